/* The mix block: gives a weighted sum a name, a live gain and a live offset. */
#include <math.h>

#include "signal/block.h"
#include "signal/ramp.h"

struct settings {
    double gain, offset, ramp;
    struct ds_pace pace;
};

struct state {
    struct ds_ramp gain, offset;
};

#define FIELD(name) offsetof(struct settings, name)

static const struct ds_param params[] = {
    {"gain", "Multiplies the source.", FIELD(gain), .unit = "U/X", .fallback = "1",
     .flags = DS_PARAM_LIVE},
    {"offset", "Is added after that.", FIELD(offset), .unit = "U", .fallback = "0",
     .flags = DS_PARAM_LIVE},
    {"ramp", "The time in which either moves to a new value.", FIELD(ramp), .unit = "s",
     .fallback = "0.5 s", .max = 3600, .flags = DS_PARAM_LIVE},
    {0},
};

static bool prepare(void *opaque, double period, struct ds_error *error)
{
    struct settings *settings = opaque;

    (void)error;
    settings->pace = (struct ds_pace){settings->ramp / period, 0};
    return true;
}

static double aim(const struct settings *settings, struct state *state, struct ds_pace pace)
{
    return fmax(ds_ramp_aim(&state->gain, settings->gain, pace),
                ds_ramp_aim(&state->offset, settings->offset, pace));
}

static double prime(const void *settings, void *state, struct ds_block_input input)
{
    (void)input;
    return aim(settings, state, (struct ds_pace){0, 0});
}

static double retune(const void *settings, void *state)
{
    return aim(settings, state, ((const struct settings *)settings)->pace);
}

static double step(const void *settings, void *opaque, struct ds_block_input input)
{
    struct state *state = opaque;

    (void)settings;
    return ds_ramp_next(&state->gain) * input.source + ds_ramp_next(&state->offset);
}

static bool inverts(const void *state)
{
    return ((const struct state *)state)->gain.value < 0;
}

const struct ds_block_type ds_mix_block = {
    .name = "mix",
    .help = "gain x source + offset.",
    .params = params,
    .settings_size = sizeof(struct settings),
    .state_size = sizeof(struct state),
    .ramp_count = 2,
    .converts = true,
    .prepare = prepare,
    .prime = prime,
    .retune = retune,
    .step = step,
    .inverts = inverts,
};
