/*
 * Horiuchi's prediction: the polynomial through n + 1 samples that are one lead apart, taken one
 * lead further. That is the sum over i = 0..n of (-1)^i C(n + 1, i + 1) x(t - i lead).
 *
 * Each sample has a line of its own, since the analysis gives a line one delay.
 */
#include <math.h>

#include "signal/compensator_private.h"

static bool prepare(struct ds_compensator *compensator, struct ds_error *error)
{
    int n = compensator->order;
    double weight = -compensator->a0;

    for (int i = 0; i <= n; i++) {
        weight = -weight * (n + 1 - i) / (i + 1);
        compensator->sample_weights[i] = weight;
    }
    for (int i = 0; i < DS_MAX_ORDER; i++)
        compensator->taps[i] = ds_delay_ticks((i + 1) * compensator->lead, compensator->period);
    compensator->tap_count = (size_t)n;
    return ds_predictor_finish(compensator, n + 1, compensator->lead, error);
}

static double retune(struct ds_compensation compensation, struct ds_pace pace)
{
    const struct ds_compensator *settings = compensation.settings;
    struct ds_compensator_state *state = compensation.state;
    double ticks = 0;

    for (size_t i = 0; i <= DS_MAX_ORDER; i++)
        ticks = fmax(ticks, ds_ramp_aim(&state->tap_weights[i], settings->sample_weights[i], pace));
    for (size_t i = 0; i < DS_MAX_ORDER; i++)
        ticks = fmax(ticks, ds_ramp_aim(&state->taps[i], settings->taps[i], pace));
    return ticks;
}

static void expose(struct ds_compensation compensation, struct ds_exposure *exposure)
{
    for (size_t i = 0; i < compensation.settings->tap_count; i++)
        ds_expose_line(exposure, &compensation.lines[i], &compensation.settings->taps[i]);
}

static void rest(struct ds_compensation compensation, double x)
{
    for (size_t i = 0; i < DS_MAX_ORDER; i++)
        ds_delay_fill(&compensation.lines[i], x);
}

static void store(struct ds_compensation compensation, double x)
{
    for (size_t i = 0; i < DS_MAX_ORDER; i++)
        ds_delay_push(&compensation.lines[i], x);
}

static double predict(struct ds_compensation compensation, double x)
{
    struct ds_compensator_state *state = compensation.state;
    double sum = ds_ramp_next(&state->tap_weights[0]) * x;

    for (size_t i = 0; i < DS_MAX_ORDER; i++)
        sum += ds_ramp_next(&state->tap_weights[i + 1]) *
               ds_delay_read(&compensation.lines[i], ds_ramp_next(&state->taps[i]));
    return sum;
}

const struct ds_compensator_type ds_polynomial_type = {.prepare = prepare,
                                                       .retune = retune,
                                                       .expose = expose,
                                                       .rest = rest,
                                                       .store = store,
                                                       .predict = predict};
