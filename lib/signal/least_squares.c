/* Wallace's prediction: a polynomial is fitted to the last ticks, and taken one lead ahead. */
#include <math.h>
#include <string.h>

#include "signal/compensator_private.h"

/*
 * Gram's polynomial of degree k, which is orthogonal to the others over n points one apart, at u
 * from their middle. In that basis the fit needs no ill-conditioned matrix.
 */
static double gram(int k, int n, double u)
{
    double before = 0;
    double value = 1;

    for (int i = 0; i < k; i++) {
        double next = u * value - i * i * (n * n - i * i) / (4.0 * (4 * i * i - 1)) * before;

        before = value;
        value = next;
    }
    return value;
}

static bool prepare(struct ds_compensator *compensator, struct ds_error *error)
{
    int n = compensator->points;
    double newest = (n - 1) / 2.0;
    double ahead = newest + compensator->lead / compensator->period;

    if (n <= compensator->order)
        return DS_FAIL(error, "a fit of order %d needs at least %d points, but has %d",
                       compensator->order, compensator->order + 1, n);

    for (int k = 0; k <= compensator->order; k++) {
        double norm = 0;

        for (int i = 0; i < n; i++)
            norm += pow(gram(k, n, newest - i), 2);
        for (int i = 0; i < n; i++)
            compensator->sample_weights[i] +=
                compensator->a0 * gram(k, n, newest - i) * gram(k, n, ahead) / norm;
    }
    return ds_predictor_finish(compensator, n, compensator->period, error);
}

static double retune(struct ds_compensation compensation, struct ds_pace pace)
{
    struct ds_ramp *weights = compensation.state->point_weights;
    const double *targets = compensation.settings->sample_weights;
    double ticks = 0;

    for (size_t i = 1; i < DS_MAX_POINTS; i++)
        ticks = fmax(ticks, ds_ramp_aim(&weights[i], targets[i], pace));
    return fmax(ticks, ds_ramp_aim(&weights[0], compensation.settings->a0, pace));
}

static void expose(struct ds_compensation compensation, struct ds_exposure *exposure)
{
    ds_expose(exposure, compensation.state->points, (size_t)compensation.settings->points - 1);
}

static void rest(struct ds_compensation compensation, double x)
{
    for (size_t i = 0; i < DS_MAX_POINTS; i++)
        compensation.state->points[i] = x;
}

static void store(struct ds_compensation compensation, double x)
{
    double *points = compensation.state->points;

    memmove(points + 1, points, (DS_MAX_POINTS - 1) * sizeof *points);
    points[0] = x;
}

/*
 * The weights are large and nearly cancel. So they act on differences from the newest sample, and
 * the first holds their sum, which stays right however their ramps overlap.
 */
static double predict(struct ds_compensation compensation, double x)
{
    struct ds_compensator_state *state = compensation.state;
    double sum = ds_ramp_next(&state->point_weights[0]) * x;

    for (size_t i = 1; i < DS_MAX_POINTS; i++)
        sum += ds_ramp_next(&state->point_weights[i]) * (state->points[i] - x);
    return sum;
}

const struct ds_compensator_type ds_least_squares_type = {.prepare = prepare,
                                                          .retune = retune,
                                                          .expose = expose,
                                                          .rest = rest,
                                                          .store = store,
                                                          .predict = predict};
