#include <math.h>

#include "signal/compensator_private.h"

#define NOTCH_WIDTH 0.3 /* of its frequency */

static const struct ds_compensator_type none_type = {0};

static const struct ds_compensator_type *const types[DS_COMPENSATOR_KINDS] = {
    &none_type, &ds_feedforward_type, &ds_polynomial_type, &ds_least_squares_type,
    &ds_adaptive_type};

static const char *const names[DS_COMPENSATOR_KINDS + 1] = {"none", "feedforward", "polynomial",
                                                            "least_squares", "adaptive"};

#define FIELD(name) offsetof(struct ds_compensator, name)

const struct ds_param ds_compensator_params[] = {
    {"type",
     "none commands x. feedforward commands a0 x + a1 v + a2 a from the port's motion, and "
     "adaptive "
     "fits those weights as the test runs. polynomial and least_squares predict x from its past.",
     FIELD(type), DS_PARAM_CHOICE, DS_PARAM_LIVE, .fallback = "feedforward", .choices = names},
    {"a0", "The weight of the position, or of a prediction: one over the actuator's gain.",
     FIELD(a0), .fallback = "1", .min = 0.1, .max = 10, .flags = DS_PARAM_LIVE},
    {"a1", "The weight of the velocity: about the actuator's lag.", FIELD(a1), .unit = "s",
     .fallback = "0", .min = -1, .max = 1, .flags = DS_PARAM_LIVE},
    {"a2", "The weight of the acceleration: about half the square of the lag.", FIELD(a2),
     .unit = "s2", .fallback = "0", .min = -1, .max = 1, .flags = DS_PARAM_LIVE},
    {"lead", "How far ahead polynomial and least_squares predict; by default a1 / a0.", FIELD(lead),
     .unit = "s", .max = DS_MAX_LEAD, .flags = DS_PARAM_LIVE | DS_PARAM_OPTIONAL},
    {"order", "The degree of their polynomial.", FIELD(order), DS_PARAM_INTEGER, DS_PARAM_LIVE,
     .fallback = "2", .min = 1, .max = DS_MAX_ORDER},
    {"points", "least_squares fits it to this many ticks.", FIELD(points), DS_PARAM_INTEGER,
     DS_PARAM_LIVE, .fallback = "5", .min = 2, .max = DS_MAX_POINTS},
    {"notch", "Takes this frequency out of the command of any type: a resonance of the actuator.",
     FIELD(notch), .unit = "Hz", .flags = DS_PARAM_OPTIONAL | DS_PARAM_POSITIVE},
    {"notch_width", "The distance between its -3 dB points; by default 0.3 of its frequency.",
     FIELD(notch_width), .unit = "Hz", .flags = DS_PARAM_OPTIONAL | DS_PARAM_POSITIVE},
    {0},
};

static bool prepare_notch(struct ds_compensator *compensator, struct ds_error *error)
{
    if (compensator->notch == 0)
        return compensator->notch_width == 0 || DS_FAIL(error, "notch_width needs a notch");

    if (compensator->notch_width == 0)
        compensator->notch_width = NOTCH_WIDTH * compensator->notch;
    compensator->filter =
        ds_filter_notch(compensator->notch, compensator->notch_width, 0, compensator->period);
    if (ds_filter_check_frequency(fmax(compensator->notch, compensator->notch_width),
                                  compensator->period, error))
        return true;

    ds_error_prefix(error, "notch");
    return false;
}

bool ds_compensator_prepare(struct ds_compensator *compensator, double period,
                            struct ds_error *error)
{
    const struct ds_compensator_type *type = types[compensator->type];

    compensator->period = period;
    compensator->weights[0] = 1;
    return (!type->prepare || type->prepare(compensator, error)) &&
           prepare_notch(compensator, error);
}

bool ds_predictor_finish(struct ds_compensator *compensator, int count, double spacing,
                         struct ds_error *error)
{
    compensator->weights[0] = compensator->a0;
    compensator->weights[1] = compensator->a0 * compensator->lead;
    for (int i = 0; i < count; i++)
        compensator->weights[2] += compensator->sample_weights[i] * pow(i * spacing, 2) / 2;
    return (compensator->lead >= 0 && compensator->lead <= DS_MAX_LEAD) ||
           DS_FAIL(error, "%s predicts from 0 to %g s ahead, but a1 / a0 is %g s; give a lead",
                   names[compensator->type], DS_MAX_LEAD, compensator->lead);
}

static double weigh(const double *weights, struct ds_kinematics port)
{
    return weights[0] * port.x + weights[1] * port.v + weights[2] * port.a;
}

double ds_compensator_command(const struct ds_compensator *compensator, struct ds_kinematics port)
{
    return weigh(compensator->weights, port);
}

double ds_compensator_lead(const struct ds_compensator *compensator)
{
    return compensator->weights[1] / compensator->weights[0];
}

double ds_compensator_notch_lag(const struct ds_compensator *compensator)
{
    return compensator->filter.section_count ? ds_filter_lag(&compensator->filter) : 0;
}

static bool is_out(const struct ds_ramp *share)
{
    return share->value == 0 && !share->layer_count;
}

/* A weight that is stated as before is left alone, wherever adaptation has taken it. */
double ds_compensation_retune(struct ds_compensation compensation, struct ds_pace pace)
{
    struct ds_compensator_state *state = compensation.state;
    int chosen = compensation.settings->type;
    bool unheard = is_out(&state->shares[chosen]);
    struct ds_pace own = unheard ? (struct ds_pace){0, 0} : pace;
    double ticks = types[chosen]->retune ? types[chosen]->retune(compensation, own) : 0;

    for (size_t i = 0; i < DS_WEIGHTS; i++) {
        struct ds_ramp *weight = &state->weights[chosen][i];
        double stated = compensation.settings->weights[i];

        if (unheard || weight->layer_count || stated != state->stated[chosen][i])
            ticks = fmax(ticks, ds_ramp_aim(weight, stated, own));
        state->stated[chosen][i] = stated;
    }
    for (int kind = 0; kind < DS_COMPENSATOR_KINDS; kind++)
        ticks = fmax(ticks, ds_ramp_aim(&state->shares[kind], kind == chosen, pace));
    state->fit.primed &= chosen == DS_COMPENSATOR_ADAPTIVE;
    return ticks;
}

void ds_compensation_rest(struct ds_compensation compensation, double x)
{
    for (size_t kind = 0; kind < DS_COMPENSATOR_KINDS; kind++) {
        if (types[kind]->rest)
            types[kind]->rest(compensation, x);
    }
    ds_filter_prime(&compensation.settings->filter, &compensation.state->notch,
                    compensation.settings->weights[0] * x);
}

double ds_compensation_step(struct ds_compensation compensation,
                            const struct ds_compensator_input *input, double weights[DS_WEIGHTS])
{
    struct ds_compensator_state *state = compensation.state;
    double sums[DS_WEIGHTS] = {0};
    double command = 0;
    double whole = 0;

    if (types[compensation.settings->type]->adapt)
        types[compensation.settings->type]->adapt(compensation, input);

    for (size_t kind = 0; kind < DS_COMPENSATOR_KINDS; kind++) {
        const struct ds_compensator_type *type = types[kind];
        double own[DS_WEIGHTS];

        if (type->store)
            type->store(compensation, input->port.x);
        if (is_out(&state->shares[kind]))
            continue;

        double share = ds_ramp_next(&state->shares[kind]);

        for (size_t i = 0; i < DS_WEIGHTS; i++) {
            own[i] = ds_ramp_next(&state->weights[kind][i]);
            sums[i] += share * own[i];
        }
        command += share * (type->predict ? type->predict(compensation, input->port.x)
                                          : weigh(own, input->port));
        whole += share;
    }

    /* After a second change of type within one ramp, the shares need not add up to 1. */
    for (size_t i = 0; i < DS_WEIGHTS; i++)
        weights[i] = sums[i] / whole;
    return ds_filter_step(&compensation.settings->filter, &state->notch, command / whole);
}

void ds_compensation_expose(struct ds_compensation compensation, struct ds_exposure *exposure)
{
    if (types[compensation.settings->type]->expose)
        types[compensation.settings->type]->expose(compensation, exposure);
    ds_filter_expose(&compensation.settings->filter, &compensation.state->notch, exposure);
}

bool ds_compensator_is_sound(const struct ds_compensator_state *state)
{
    bool sound = ds_ramps_are_sound(state->shares, DS_COUNT(state->shares)) &&
                 ds_ramps_are_sound(state->tap_weights, DS_COUNT(state->tap_weights)) &&
                 ds_ramps_are_sound(state->taps, DS_COUNT(state->taps)) &&
                 ds_ramps_are_sound(state->point_weights, DS_COUNT(state->point_weights));

    for (size_t kind = 0; kind < DS_COMPENSATOR_KINDS; kind++)
        sound &= ds_ramps_are_sound(state->weights[kind], DS_WEIGHTS);
    return sound;
}
