/* The low-pass, high-pass and notch blocks. */
#include <math.h>

#include "signal/block.h"
#include "signal/filter.h"
#include "signal/ramp.h"

struct settings {
    double frequency, width, depth, ramp;
    int order;
    struct ds_filter filter;
};

struct state {
    struct ds_ramp warp, damping, band; /* the last two are the first section's, for a notch */
    struct ds_filter_state memory;
};

#define FIELD(name) offsetof(struct settings, name)

static const struct ds_param pass_params[] = {
    {"frequency", "The corner, where the gain is -3 dB.", FIELD(frequency), .unit = "Hz",
     .flags = DS_PARAM_LIVE | DS_PARAM_POSITIVE},
    {"order", "The order of the Butterworth filter.", FIELD(order), DS_PARAM_INTEGER,
     .fallback = "2", .min = 1, .max = DS_FILTER_MAX_ORDER},
    {"ramp", "The time in which it moves to new values.", FIELD(ramp), .unit = "s",
     .fallback = "0.5 s", .max = 3600, .flags = DS_PARAM_LIVE},
    {0},
};

static const struct ds_param notch_params[] = {
    {"frequency", "The centre.", FIELD(frequency), .unit = "Hz",
     .flags = DS_PARAM_LIVE | DS_PARAM_POSITIVE},
    {"width", "The distance between the -3 dB points of a full notch.", FIELD(width), .unit = "Hz",
     .flags = DS_PARAM_LIVE | DS_PARAM_POSITIVE},
    {"depth", "The gain that is left at the centre.", FIELD(depth), .fallback = "0", .max = 1,
     .flags = DS_PARAM_LIVE},
    {"ramp", "The time in which it moves to new values.", FIELD(ramp), .unit = "s",
     .fallback = "0.5 s", .max = 3600, .flags = DS_PARAM_LIVE},
    {0},
};

static bool prepare_pass(struct settings *settings, bool high, double period,
                         struct ds_error *error)
{
    settings->filter = ds_filter_butterworth(high, settings->order, settings->frequency, period);
    return ds_filter_check_frequency(settings->frequency, period, error);
}

static bool prepare_lowpass(void *settings, double period, struct ds_error *error)
{
    return prepare_pass(settings, false, period, error);
}

static bool prepare_highpass(void *settings, double period, struct ds_error *error)
{
    return prepare_pass(settings, true, period, error);
}

static bool prepare_notch(void *opaque, double period, struct ds_error *error)
{
    struct settings *settings = opaque;

    settings->filter =
        ds_filter_notch(settings->frequency, settings->width, settings->depth, period);
    return ds_filter_check_frequency(settings->frequency, period, error) &&
           ds_filter_check_frequency(settings->width, period, error);
}

static const struct ds_filter *filter_of(const void *settings)
{
    return &((const struct settings *)settings)->filter;
}

static double lag(const void *settings)
{
    return ds_filter_lag(filter_of(settings));
}

static double aim(const struct ds_filter *filter, struct state *state, struct ds_pace pace)
{
    double ticks = ds_ramp_aim(&state->warp, filter->warp, pace);

    ticks = fmax(ticks, ds_ramp_aim(&state->damping, filter->sections[0].damping, pace));
    return fmax(ticks, ds_ramp_aim(&state->band, filter->sections[0].band, pace));
}

static double prime(const void *settings, void *opaque, struct ds_block_input input)
{
    struct state *state = opaque;

    ds_filter_prime(filter_of(settings), &state->memory, input.source);
    return aim(filter_of(settings), state, (struct ds_pace){0, 0});
}

static double retune(const void *opaque, void *state)
{
    const struct settings *settings = opaque;

    return aim(&settings->filter, state,
               (struct ds_pace){settings->ramp / settings->filter.period, 0});
}

static double step(const void *settings, void *opaque, struct ds_block_input input)
{
    struct state *state = opaque;
    struct ds_filter present = *filter_of(settings);

    present.warp = ds_ramp_next(&state->warp);
    present.sections[0].damping = ds_ramp_next(&state->damping);
    present.sections[0].band = ds_ramp_next(&state->band);
    return ds_filter_step(&present, &state->memory, input.source);
}

static void expose(const void *settings, void *state, struct ds_exposure *exposure)
{
    ds_filter_expose(filter_of(settings), &((struct state *)state)->memory, exposure);
}

#define FILTER_METHODS                                                                             \
    .settings_size = sizeof(struct settings), .state_size = sizeof(struct state), .ramp_count = 3, \
    .retune = retune, .lag = lag, .prime = prime, .step = step, .expose = expose

const struct ds_block_type ds_lowpass_block = {"lowpass", "A Butterworth low-pass filter.",
                                               pass_params, .prepare = prepare_lowpass,
                                               FILTER_METHODS};

const struct ds_block_type ds_highpass_block = {"highpass", "A Butterworth high-pass filter.",
                                                pass_params, .prepare = prepare_highpass,
                                                FILTER_METHODS};

const struct ds_block_type ds_notch_block = {"notch", "A second-order notch filter.", notch_params,
                                             .prepare = prepare_notch, FILTER_METHODS};
