/* A user's record as a waveform. */
#include <math.h>
#include <stdlib.h>

#include "signal/wave.h"

#define FIELD(name) offsetof(struct ds_wave, name)
#define CUTOFF 0.4 /* of the loop's rate */
#define REACH 16   /* ticks to either side, which make the edge 0.17 of the rate wide */

static const struct ds_param record_params[] = {
    {"scale", "The factor on its values.", FIELD(amplitude), .fallback = "1",
     .flags = DS_PARAM_LIVE},
    {"start", "When it begins, in the test's time. It also waits for the end of the fade in.",
     FIELD(start), .unit = "s", .fallback = "0", .flags = DS_PARAM_NOT_NEGATIVE},
    {"taper", "The time in which it rises smoothly at its start, and falls before its end.",
     FIELD(taper), .unit = "s", .fallback = "0", .flags = DS_PARAM_NOT_NEGATIVE},
    {"ramp", "The time in which the scale moves to a new value.", FIELD(ramp), .unit = "s",
     .fallback = "0.5 s", .max = 3600, .flags = DS_PARAM_LIVE},
    {0},
};

static double length_of(const struct ds_samples *samples)
{
    return (double)(samples->count - 1) * samples->step;
}

static bool prepare_record(struct ds_wave *wave, struct ds_error *error)
{
    wave->duration = length_of(&wave->samples) + wave->tail;
    return isfinite(wave->duration) || DS_FAIL(error, "its step is too long");
}

static double record(const struct ds_wave *wave, const struct ds_wave_state *state, double t,
                     enum ds_step_point point)
{
    const struct ds_samples *samples = &wave->samples;
    double place = fmax(t, 0) / samples->step;
    size_t last = samples->count - 1;

    (void)state;
    (void)point;
    if (place >= (double)last)
        return wave->gain * samples->values[last] *
               (1 - ds_smooth_step(fmin(fmax(t - length_of(samples), 0) / wave->tail, 1)));

    size_t i = (size_t)place;
    const double *at = samples->values + i;

    return wave->gain * (at[0] + (place - (double)i) * (at[1] - at[0]));
}

const struct ds_wave_type ds_wave_record = {
    "record",
    "A file's samples, joined by straight lines. It has a scale in place of an amplitude.",
    record_params,
    .prepare = prepare_record,
    .shape = record,
};

/* A sinc under a Blackman window. */
static double weight_at(double ticks)
{
    double angle = M_PI * ticks / REACH;
    double x = 2 * M_PI * CUTOFF * ticks;

    return (0.42 + 0.5 * cos(angle) + 0.08 * cos(2 * angle)) * (x == 0 ? 1 : sin(x) / x);
}

/* The window is cut short at the record's ends. */
static double filtered(const struct ds_samples *samples, double time, double period)
{
    double first = fmax(ceil((time - REACH * period) / samples->step), 0);
    double last = fmin((time + REACH * period) / samples->step, (double)(samples->count - 1));
    double sum = 0;
    double weights = 0;

    for (size_t i = (size_t)first; i <= (size_t)last; i++) {
        double weight = weight_at(((double)i * samples->step - time) / period);

        sum += weight * samples->values[i];
        weights += weight;
    }
    return sum / weights;
}

bool ds_samples_are_too_fine(const struct ds_samples *samples, double period)
{
    return samples->step < period * (1 - 1e-6);
}

struct ds_samples *ds_samples_thin(const struct ds_samples *samples, double period)
{
    size_t count = (size_t)(length_of(samples) / (period / 2) + 1e-6) + 1;
    struct ds_samples *thin = malloc(sizeof *thin + count * sizeof(double));

    if (!thin)
        return NULL;

    double *values = (double *)(thin + 1);

    for (size_t i = 0; i < count; i++)
        values[i] = filtered(samples, (double)i * period / 2, period);
    *thin = (struct ds_samples){values, count, period / 2};
    return thin;
}
