/* The PID block. */
#include <math.h>

#include "signal/block.h"
#include "signal/filter.h"
#include "signal/ramp.h"

struct settings {
    double setpoint, kp, ki, kd;
    double limit, ramp, setpoint_rate, derivative_filter;
    double period;
    struct ds_pace gain_pace, setpoint_pace;
    struct ds_filter smoother;
};

struct state {
    struct ds_ramp setpoint, kp, ki, kd;
    double integral; /* in the output's unit, so that a change of ki makes no jump */
    double last_source;
    bool cannot_fall, cannot_rise;
    struct ds_filter_state smoother;
};

#define FIELD(name) offsetof(struct settings, name)

static const struct ds_param params[] = {
    {"setpoint", "Where it holds the source. The reference is added to this.", FIELD(setpoint),
     .unit = "X", .fallback = "0", .flags = DS_PARAM_LIVE},
    {"kp", "The proportional gain.", FIELD(kp), .unit = "U/X", .flags = DS_PARAM_LIVE},
    {"ki", "The integral gain.", FIELD(ki), .unit = "U/X s", .fallback = "0",
     .flags = DS_PARAM_LIVE},
    {"kd", "The derivative gain, which acts on the source alone.", FIELD(kd), .unit = "U s/X",
     .fallback = "0", .flags = DS_PARAM_LIVE},
    {"derivative_filter",
     "The corner of the derivative's low-pass; by default a tenth of the rate.",
     FIELD(derivative_filter), .unit = "Hz",
     .flags = DS_PARAM_LIVE | DS_PARAM_OPTIONAL | DS_PARAM_POSITIVE},
    {"limit",
     "Its output stays within plus and minus this, and does not wind up beyond this or an output's "
     "limits.",
     FIELD(limit), .unit = "U", .flags = DS_PARAM_POSITIVE},
    {"ramp", "The time in which the setpoint or a gain moves to a new value.", FIELD(ramp),
     .unit = "s", .fallback = "1 s", .max = 3600, .flags = DS_PARAM_LIVE},
    {"setpoint_rate", "The fastest that the setpoint moves.", FIELD(setpoint_rate), .unit = "X/s",
     .flags = DS_PARAM_LIVE | DS_PARAM_OPTIONAL | DS_PARAM_POSITIVE},
    {0},
};

static bool prepare(void *opaque, double period, struct ds_error *error)
{
    struct settings *settings = opaque;
    double corner = settings->derivative_filter > 0 ? settings->derivative_filter : 0.1 / period;

    settings->period = period;
    settings->gain_pace = (struct ds_pace){settings->ramp / period, 0};
    settings->setpoint_pace =
        (struct ds_pace){settings->ramp / period, settings->setpoint_rate * period};
    settings->smoother = ds_filter_butterworth(false, 1, corner, period);
    return ds_filter_check_frequency(corner, period, error);
}

static double retune(const void *opaque, void *opaque_state)
{
    const struct settings *settings = opaque;
    struct state *state = opaque_state;
    double ticks = ds_ramp_aim(&state->setpoint, settings->setpoint, settings->setpoint_pace);

    ticks = fmax(ticks, ds_ramp_aim(&state->kp, settings->kp, settings->gain_pace));
    ticks = fmax(ticks, ds_ramp_aim(&state->ki, settings->ki, settings->gain_pace));
    return fmax(ticks, ds_ramp_aim(&state->kd, settings->kd, settings->gain_pace));
}

/* It takes over where the source stands, and leads it from there to the setpoint. */
static double prime(const void *opaque, void *opaque_state, struct ds_block_input input)
{
    const struct settings *settings = opaque;
    struct state *state = opaque_state;

    ds_ramp_jump(&state->setpoint, input.source - input.reference);
    ds_ramp_jump(&state->kp, settings->kp);
    ds_ramp_jump(&state->ki, settings->ki);
    ds_ramp_jump(&state->kd, settings->kd);
    state->integral = 0;
    state->last_source = input.source;
    ds_filter_prime(&settings->smoother, &state->smoother, 0);
    return retune(settings, state);
}

static double step(const void *opaque, void *opaque_state, struct ds_block_input input)
{
    const struct settings *settings = opaque;
    struct state *state = opaque_state;
    double error = ds_ramp_next(&state->setpoint) + input.reference - input.source;
    double rate = ds_filter_step(&settings->smoother, &state->smoother,
                                 (input.source - state->last_source) / settings->period);
    double growth = ds_ramp_next(&state->ki) * error * settings->period;
    double output = ds_ramp_next(&state->kp) * error + state->integral + growth / 2 -
                    ds_ramp_next(&state->kd) * rate;
    bool limited = fabs(output) > settings->limit && isfinite(output);

    if ((!limited || growth * output < 0) &&
        !(growth > 0 ? state->cannot_rise : state->cannot_fall))
        state->integral += growth;
    state->last_source = input.source;
    return limited ? copysign(settings->limit, output) : output;
}

static void pin(void *opaque_state, bool fall, bool rise)
{
    struct state *state = opaque_state;

    state->cannot_fall = fall;
    state->cannot_rise = rise;
}

static bool inverts(const void *opaque_state)
{
    const struct state *state = opaque_state;

    return (state->kp.value != 0 ? state->kp.value : state->ki.value) > 0;
}

static void expose(const void *opaque, void *opaque_state, struct ds_exposure *exposure)
{
    const struct settings *settings = opaque;
    struct state *state = opaque_state;

    ds_expose(exposure, &state->integral, settings->ki != 0);
    ds_expose(exposure, &state->last_source, 1);
    ds_filter_expose(&settings->smoother, &state->smoother, exposure);
}

static void quieten(void *opaque)
{
    struct settings *settings = opaque;

    settings->limit = INFINITY;
    settings->setpoint_pace = (struct ds_pace){0, 0};
}

const struct ds_block_type ds_pid_block = {
    .name = "pid",
    .help = "Drives its source to the setpoint plus the reference. It takes over without a jump at "
            "start, and goes on holding after stop.",
    .params = params,
    .settings_size = sizeof(struct settings),
    .state_size = sizeof(struct state),
    .ramp_count = 4,
    .converts = true,
    .controller = true,
    .prepare = prepare,
    .prime = prime,
    .retune = retune,
    .step = step,
    .pin = pin,
    .inverts = inverts,
    .expose = expose,
    .quieten = quieten,
};
