#include "signal/feedback.h"

#include <math.h>

#define FIELD(name) offsetof(struct ds_feedback_settings, name)

const struct ds_param ds_feedback_params[] = {
    {"delay", "The delay of both sensors.", FIELD(delay), .unit = "s", .alternative = "tau",
     .flags = DS_PARAM_LIVE | DS_PARAM_OPTIONAL | DS_PARAM_NOT_NEGATIVE},
    {"tau", "The delay in the scale's unit of time: 2 pi x scale.frequency x delay.", FIELD(tau),
     .flags = DS_PARAM_LIVE | DS_PARAM_OPTIONAL | DS_PARAM_NOT_NEGATIVE, .alternative = "delay"},
    {"max_delay", "The longest delay that can be set; by default 1 s or twice the first delay.",
     FIELD(max_delay), .unit = "s", .flags = DS_PARAM_OPTIONAL | DS_PARAM_POSITIVE},
    {"ramp", "The time in which a gain moves to a new value, and the least for the delay.",
     FIELD(ramp), .unit = "s", .fallback = "0.5 s", .max = 3600, .flags = DS_PARAM_LIVE},
    {"delay_rate", "The fastest change of the delay, in seconds a second.", FIELD(delay_rate),
     .fallback = "0.1", .min = 1e-6, .max = 0.5, .flags = DS_PARAM_LIVE},
    {"cubic_limit", "The cubic term stays within plus and minus this.", FIELD(cubic_limit),
     .unit = "U", .flags = DS_PARAM_OPTIONAL | DS_PARAM_POSITIVE},
    {0},
};

const struct ds_param ds_feedback_gain_params[DS_SENSORS][3] = {
    {
        {"kappa1", "The linear gain of sensor 1.", FIELD(kappa[0]), .unit = "U/X", .fallback = "0",
         .flags = DS_PARAM_LIVE},
        {"kappa_nl1", "The cubic gain of sensor 1.", FIELD(kappa_nl[0]), .unit = "U/X3",
         .fallback = "0", .flags = DS_PARAM_LIVE},
    },
    {
        {"kappa2", "The linear gain of sensor 2.", FIELD(kappa[1]), .unit = "U/X", .fallback = "0",
         .flags = DS_PARAM_LIVE},
        {"kappa_nl2", "The cubic gain of sensor 2.", FIELD(kappa_nl[1]), .unit = "U/X3",
         .fallback = "0", .flags = DS_PARAM_LIVE},
    },
};

const struct ds_param ds_feedback_scale_params[] = {
    {"mass", "The mass m that the feedback drives.", FIELD(mass), .unit = "U/X",
     .flags = DS_PARAM_POSITIVE},
    {"length", "The unit of length, L.", FIELD(length), .unit = "X s2", .flags = DS_PARAM_POSITIVE},
    {"frequency", "The unit of frequency, w / 2 pi.", FIELD(frequency), .unit = "Hz",
     .flags = DS_PARAM_POSITIVE},
    {0},
};

/* With a scale, force = m (kappa a + kappa_nl a^3 / (L w^2)^2). */
void ds_feedback_prepare(const struct ds_feedback_settings *settings, double period,
                         struct ds_feedback_law *law)
{
    bool scaled = settings->mass > 0;
    double w = 2 * M_PI * settings->frequency;
    double mass = scaled ? settings->mass : 1;
    double acceleration = scaled ? settings->length * w * w : 1;

    for (size_t i = 0; i < DS_SENSORS; i++) {
        law->linear[i] = mass * settings->kappa[i];
        law->cubic[i] = mass * settings->kappa_nl[i] / (acceleration * acceleration);
    }
    law->cubic_limit = settings->cubic_limit > 0 ? settings->cubic_limit : INFINITY;
    law->delay = ds_delay_ticks(settings->delay, period);
    law->max_delay = ds_delay_ticks(settings->max_delay, period);
    law->gain_pace = (struct ds_pace){settings->ramp / period, 0};
    law->delay_pace = (struct ds_pace){settings->ramp / period, settings->delay_rate};
}

bool ds_feedback_create(struct ds_feedback *feedback, const struct ds_feedback_law *law)
{
    *feedback = (struct ds_feedback){0};
    for (size_t i = 0; i < DS_SENSORS; i++) {
        if (law->used[i] && !ds_delay_create(&feedback->lines[i], law->max_delay))
            return false;
    }
    ds_feedback_retune(feedback, law, false);
    return true;
}

void ds_feedback_destroy(struct ds_feedback *feedback)
{
    for (size_t i = 0; i < DS_SENSORS; i++)
        ds_delay_destroy(&feedback->lines[i]);
}

static void set_gains(struct ds_gains *gains, size_t sensor, double linear, double cubic)
{
    gains->linear[sensor] = linear;
    gains->cubic[sensor] = cubic;
    gains->acts[sensor] = linear != 0 || cubic != 0;
}

static void set_delay(struct ds_gains *gains, double delay)
{
    for (size_t halves = 0; halves < DS_COUNT(gains->taps); halves++)
        gains->taps[halves] = ds_tap_at(delay - (double)halves / 2);
}

static void take_gains(struct ds_feedback *feedback)
{
    set_delay(&feedback->gains, feedback->delay.value);
    for (size_t i = 0; i < DS_SENSORS; i++)
        set_gains(&feedback->gains, i, feedback->linear[i].value, feedback->cubic[i].value);
}

double ds_feedback_retune(struct ds_feedback *feedback, const struct ds_feedback_law *law,
                          bool smoothly)
{
    struct ds_pace at_once = {0, 0};
    struct ds_pace pace = smoothly ? law->gain_pace : at_once;
    double ticks = ds_ramp_aim(&feedback->delay, law->delay, smoothly ? law->delay_pace : at_once);

    for (size_t i = 0; i < DS_SENSORS; i++) {
        ticks = fmax(ticks, ds_ramp_aim(&feedback->linear[i], law->linear[i], pace));
        ticks = fmax(ticks, ds_ramp_aim(&feedback->cubic[i], law->cubic[i], pace));
    }
    feedback->ramping = ticks > 0;
    take_gains(feedback);
    return ticks;
}

/* The law's two terms, summed over the sensors so far. */
struct terms {
    double linear, cubic;
};

static inline void add_sensor(struct terms *terms, double linear_gain, double cubic_gain, double a)
{
    terms->linear += linear_gain * a;
    terms->cubic += cubic_gain * a * a * a;
}

static inline double total(struct terms terms, double cubic_limit, bool *clamped)
{
    if (fabs(terms.cubic) > cubic_limit) {
        terms.cubic = copysign(cubic_limit, terms.cubic);
        *clamped = true;
    }
    return terms.linear + terms.cubic;
}

double ds_feedback_output(const struct ds_feedback_law *law, const double sensors[DS_SENSORS])
{
    struct terms terms = {0};
    bool clamped = false;

    for (size_t i = 0; i < DS_SENSORS; i++)
        add_sensor(&terms, law->linear[i], law->cubic[i], sensors[i]);
    return total(terms, law->cubic_limit, &clamped);
}

/* The output at a point of the step. The cube follows the interpolation. */
__attribute__((always_inline)) static inline double evaluate(struct ds_feedback *feedback,
                                                             const struct ds_feedback_law *law,
                                                             const struct ds_gains *gains,
                                                             enum ds_step_point point)
{
    struct terms terms = {0};

#pragma GCC unroll 2
    for (size_t i = 0; i < DS_SENSORS; i++) {
        if (!gains->acts[i])
            continue;

        const struct ds_tap *tap = &gains->taps[feedback->stored[i] ? point : point + 2];

        add_sensor(&terms, gains->linear[i], gains->cubic[i],
                   ds_delay_tap(&feedback->lines[i], tap));
    }
    return total(terms, law->cubic_limit, &feedback->clamped);
}

__attribute__((flatten)) double ds_feedback_start(struct ds_feedback *feedback,
                                                  const struct ds_feedback_law *law)
{
    return evaluate(feedback, law, &feedback->gains, DS_START);
}

static double move_to_middle(struct ds_ramp *ramp, bool *ramping)
{
    double start = ds_ramp_next(ramp);

    *ramping |= ramp->layer_count > 0;
    return (start + ramp->value) / 2;
}

/* Gives the gains at the middle of the step. */
__attribute__((noinline)) static void move_ramps(struct ds_feedback *feedback,
                                                 struct ds_gains *middle)
{
    feedback->ramping = false;
    set_delay(middle, move_to_middle(&feedback->delay, &feedback->ramping));
    for (size_t i = 0; i < DS_SENSORS; i++)
        set_gains(middle, i, move_to_middle(&feedback->linear[i], &feedback->ramping),
                  move_to_middle(&feedback->cubic[i], &feedback->ramping));
    take_gains(feedback);
}

__attribute__((flatten)) void ds_feedback_advance(struct ds_feedback *feedback,
                                                  const struct ds_feedback_law *law, double *values)
{
    struct ds_gains moving;
    const struct ds_gains *middle = feedback->ramping ? &moving : &feedback->gains;

    if (feedback->ramping)
        move_ramps(feedback, &moving);
    if (values) {
        values[DS_MIDDLE] = evaluate(feedback, law, middle, DS_MIDDLE);
        values[DS_END] = evaluate(feedback, law, &feedback->gains, DS_END);
    }
}
