#include "signal/indicators.h"

#include <math.h>

#define FIELD(name) offsetof(struct ds_indicator_settings, name)

const struct ds_param ds_indicator_params[] = {
    {"enabled", "Whether the link has these signals.", FIELD(enabled), DS_PARAM_BOOLEAN,
     .fallback = "true"},
    {"window", "The time that delay, amplitude_ratio and tracking_error remember.", FIELD(window),
     .unit = "s", .fallback = "0.5 s", .min = 0.05, .max = 3600, .flags = DS_PARAM_LIVE},
    {"threshold", "They keep their values while the RMS motion is below this.", FIELD(threshold),
     .unit = "U", .fallback = "5e-5", .flags = DS_PARAM_LIVE | DS_PARAM_POSITIVE},
    {"energy_floor",
     "Is added to what energy_ratio divides by, so that noise alone leaves it small.",
     FIELD(energy_floor), .unit = "J", .fallback = "0.001 J",
     .flags = DS_PARAM_LIVE | DS_PARAM_POSITIVE},
    {0},
};

/*
 * Two fits: y = p x + q v, and a = 2 sigma v - |s|^2 x, which gives the motion's s = sigma + i w.
 * Then p + q s = ratio exp(-s lag), exactly for a sine that grows or decays.
 */
static void estimate(struct ds_indicators *state)
{
    double determinant = state->xx * state->vv - state->xv * state->xv;

    state->error = sqrt(state->ee / state->xx);
    if (!(determinant > 1e-3 * state->xx * state->vv))
        return;

    double p = (state->xy * state->vv - state->vy * state->xv) / determinant;
    double q = (state->vy * state->xx - state->xy * state->xv) / determinant;
    double sigma = (state->va * state->xx - state->xa * state->xv) / determinant / 2;
    double square = (state->va * state->xv - state->xa * state->vv) / determinant - sigma * sigma;

    /* Motion that does not swing has no phase, and the lag is then taken to first order. */
    if (square <= sigma * sigma) {
        state->lag = p > 0 ? -q / p : state->lag;
        state->ratio = fabs(p);
        return;
    }

    double w = sqrt(square);

    state->lag = atan2(-q * w, p + q * sigma) / w;
    state->ratio = hypot(q * w, p + q * sigma) * exp(sigma * state->lag);
}

static void compare_motions(const struct ds_indicator_settings *settings,
                            struct ds_indicators *state, const struct ds_indicator_input *input,
                            double period)
{
    double share = period / settings->window;
    struct ds_kinematics wanted = ds_trace_step(&state->wanted, input->wanted, share, period);
    double y = ds_trace_step(&state->measured, input->measured, share, period).x;

    ds_average(&state->xx, wanted.x * wanted.x, share);
    ds_average(&state->xv, wanted.x * wanted.v, share);
    ds_average(&state->vv, wanted.v * wanted.v, share);
    ds_average(&state->xa, wanted.x * wanted.a, share);
    ds_average(&state->va, wanted.v * wanted.a, share);
    ds_average(&state->xy, wanted.x * y, share);
    ds_average(&state->vy, wanted.v * y, share);
    ds_average(&state->ee, (y - wanted.x) * (y - wanted.x), share);

    state->age = state->xx > settings->threshold * settings->threshold ? state->age + period : 0;
    if (state->age >= settings->window)
        estimate(state);
}

/*
 * What the specimen has taken, less what the model has given. The model's step reaches half a tick
 * past the measured position, so only half of the newest counts yet.
 */
static void balance_energy(struct ds_indicators *state, const struct ds_indicator_input *input)
{
    double work = input->force * input->model_step;

    state->energy +=
        (input->force + state->last_force) / 2 * (input->measured - state->last_measured) -
        (work + state->last_work) / 2;
    state->last_force = input->force;
    state->last_measured = input->measured;
    state->last_work = work;
    state->most_supplied = fmax(state->most_supplied, input->supplied);
}

void ds_indicators_step(const struct ds_indicator_settings *settings, struct ds_indicators *state,
                        const struct ds_indicator_input *input, double period,
                        double values[DS_INDICATORS])
{
    if (!state->primed)
        *state = (struct ds_indicators){.primed = true,
                                        .wanted.mean = input->wanted,
                                        .measured.mean = input->measured,
                                        .ratio = 1,
                                        .last_measured = input->measured};
    compare_motions(settings, state, input, period);
    balance_energy(state, input);

    values[DS_INDICATOR_DELAY] = input->added_delay + state->lag;
    values[DS_INDICATOR_AMPLITUDE_RATIO] = state->ratio;
    values[DS_INDICATOR_TRACKING_ERROR] = state->error;
    values[DS_INDICATOR_ENERGY_ERROR] = state->energy;
    values[DS_INDICATOR_ENERGY_RATIO] =
        state->energy / (settings->energy_floor + settings->initial_energy + state->most_supplied);
}
