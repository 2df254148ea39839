/*
 * The adaptive time-series method. It commands a0 x + a1 v + a2 a, and keeps fitting those weights:
 * to the commands that were sent, from the measured position and its derivatives.
 */
#include <math.h>
#include <string.h>

#include "signal/compensator_private.h"

/* One frequency cannot tell a0 from a2. This much of a pull towards a prior then decides. */
#define PULL 1e-3
#define FILTER_ORDER 4

enum {
    SENT,
    MEASURED
};

#define FIELD(name) offsetof(struct ds_adaptation, name)

const struct ds_param ds_adaptation_params[] = {
    {"window", "The time that adaptive's fit remembers.", FIELD(window), .unit = "s",
     .fallback = "0.5 s", .min = 0.05, .max = 3600, .flags = DS_PARAM_LIVE},
    {"filter", "The corner of the low-pass filter on what it fits.", FIELD(filter), .unit = "Hz",
     .fallback = "20 Hz", .flags = DS_PARAM_LIVE | DS_PARAM_POSITIVE},
    {"threshold", "It is frozen while the RMS motion is below this.", FIELD(threshold), .unit = "U",
     .fallback = "5e-5", .flags = DS_PARAM_LIVE | DS_PARAM_POSITIVE},
    {"extra_lead",
     "It leads by this much more than it sees; by default the lag of the force behind the "
     "position, "
     "from sampling and filters.",
     FIELD(extra_lead), .unit = "s", .min = -DS_MAX_LEAD, .max = DS_MAX_LEAD,
     .flags = DS_PARAM_LIVE | DS_PARAM_OPTIONAL},
    {"a0_min", "It keeps a0 above this.", FIELD(min[0]), .fallback = "0.7", .min = 0.1, .max = 10,
     .flags = DS_PARAM_LIVE},
    {"a0_max", "It keeps a0 below this.", FIELD(max[0]), .fallback = "1.3", .min = 0.1, .max = 10,
     .flags = DS_PARAM_LIVE},
    {"a1_max", "It keeps a1 from 0 to this.", FIELD(max[1]), .unit = "s", .fallback = "50 ms",
     .max = 1, .flags = DS_PARAM_LIVE},
    {"a2_max", "It keeps a2 from 0 to this.", FIELD(max[2]), .unit = "s2", .fallback = "1.25e-3 s2",
     .max = 1, .flags = DS_PARAM_LIVE},
    {"slew_time", "A weight takes at least this long from one of its bounds to the other.",
     FIELD(slew_time), .unit = "s", .fallback = "5 s", .min = 0.1, .max = 3600,
     .flags = DS_PARAM_LIVE},
    {0},
};

static bool prepare(struct ds_compensator *compensator, struct ds_error *error)
{
    struct ds_adaptation *adaptation = &compensator->adaptation;

    ds_feedforward_type.prepare(compensator, error);
    for (size_t i = 0; i < DS_WEIGHTS; i++) {
        if (compensator->weights[i] < adaptation->min[i] ||
            compensator->weights[i] > adaptation->max[i])
            return DS_FAIL(error,
                           "adaptive begins at a%zu = %g, outside its bounds, %g to %g; change the "
                           "one or the other",
                           i, compensator->weights[i], adaptation->min[i], adaptation->max[i]);
    }
    adaptation->smoother =
        ds_filter_butterworth(false, FILTER_ORDER, adaptation->filter, compensator->period);
    if (ds_filter_check_frequency(adaptation->filter, compensator->period, error))
        return true;

    ds_error_prefix(error, "filter");
    return false;
}

static void rest(struct ds_compensation compensation, double x)
{
    struct ds_compensator_state *state = compensation.state;

    (void)x;
    state->fit.primed = false;
    for (size_t i = 0; i < DS_WEIGHTS; i++)
        ds_ramp_jump(&state->weights[DS_COMPENSATOR_ADAPTIVE][i],
                     state->stated[DS_COMPENSATOR_ADAPTIVE][i]);
}

/* Both signals pass the same filters, which therefore leave their relation as it is. */
static void gather(const struct ds_compensator *settings, struct ds_inverse_fit *fit,
                   const struct ds_compensator_input *input)
{
    const struct ds_adaptation *adaptation = &settings->adaptation;
    const double values[] = {[SENT] = input->sent, [MEASURED] = input->position};
    double share = settings->period / adaptation->window;
    struct ds_kinematics motions[2];

    if (!fit->primed) {
        *fit = (struct ds_inverse_fit){.primed = true};
        for (size_t i = 0; i < 2; i++) {
            ds_filter_prime(&adaptation->smoother, &fit->smoothers[i], values[i]);
            fit->traces[i].mean = values[i];
        }
    }
    for (size_t i = 0; i < 2; i++)
        motions[i] = ds_trace_step(
            &fit->traces[i], ds_filter_step(&adaptation->smoother, &fit->smoothers[i], values[i]),
            share, settings->period);

    /* The last command was held until now, and so stands for half a tick ago. */
    double shift = settings->period / 2 + adaptation->extra_lead;
    double command = motions[SENT].x + shift * (motions[SENT].v + shift / 2 * motions[SENT].a);
    const double terms[DS_WEIGHTS] = {motions[MEASURED].x, motions[MEASURED].v,
                                      motions[MEASURED].a};

    for (size_t i = 0; i < DS_WEIGHTS; i++) {
        for (size_t j = 0; j < DS_WEIGHTS; j++)
            ds_average(&fit->squares[i][j], terms[i] * terms[j], share);
        ds_average(&fit->products[i], terms[i] * command, share);
    }
    ds_average(&fit->command_square, command * command, share);

    bool large = fmin(fit->squares[0][0], fit->command_square) > pow(adaptation->threshold, 2);

    fit->age = large ? fit->age + settings->period : 0;
}

/* Rows of a positive definite matrix or of the identity, so elimination needs no pivots. */
static void eliminate(double equations[DS_WEIGHTS][DS_WEIGHTS + 1], double *weights)
{
    double rows[DS_WEIGHTS][DS_WEIGHTS + 1];

    memcpy(rows, equations, sizeof rows);
    for (size_t pivot = 0; pivot < DS_WEIGHTS; pivot++) {
        for (size_t i = 0; i < DS_WEIGHTS; i++) {
            double factor = i == pivot ? 0 : rows[i][pivot] / rows[pivot][pivot];

            for (size_t j = pivot; j <= DS_WEIGHTS; j++)
                rows[i][j] -= factor * rows[pivot][j];
        }
    }
    for (size_t i = 0; i < DS_WEIGHTS; i++)
        weights[i] = rows[i][DS_WEIGHTS] / rows[i][i];
}

/* The prior is the stated weights, and a pure delay for the change of a1 since. */
static void solve(const struct ds_compensator *settings, const struct ds_inverse_fit *fit,
                  double a1, double *weights)
{
    const struct ds_adaptation *adaptation = &settings->adaptation;
    const double prior[DS_WEIGHTS] = {settings->a0, a1,
                                      settings->a2 + (a1 * a1 - settings->a1 * settings->a1) /
                                                         (2 * settings->a0)};
    double rows[DS_WEIGHTS][DS_WEIGHTS + 1];

    for (size_t i = 0; i < DS_WEIGHTS; i++) {
        for (size_t j = 0; j < DS_WEIGHTS; j++)
            rows[i][j] = fit->squares[i][j] * (i == j ? 1 + PULL : 1);
        rows[i][DS_WEIGHTS] = fit->products[i] + PULL * fit->squares[i][i] * prior[i];
    }
    eliminate(rows, weights);

    /* A weight that would pass a bound is fixed there, and the others make up for it. */
    for (size_t i = DS_WEIGHTS; i-- > 0;) {
        if (weights[i] >= adaptation->min[i] && weights[i] <= adaptation->max[i])
            continue;

        for (size_t j = 0; j < DS_WEIGHTS; j++)
            rows[i][j] = i == j;
        rows[i][DS_WEIGHTS] =
            weights[i] < adaptation->min[i] ? adaptation->min[i] : adaptation->max[i];
        if (isfinite(weights[i]))
            eliminate(rows, weights);
    }
}

/* The weights go in a straight line, at the pace of the slowest. */
static void approach(const struct ds_compensator *settings, struct ds_ramp *weights,
                     const double *goal)
{
    const struct ds_adaptation *adaptation = &settings->adaptation;
    double gaps[DS_WEIGHTS];
    double part = 1;

    for (size_t i = 0; i < DS_WEIGHTS; i++) {
        double min = adaptation->min[i];
        double max = adaptation->max[i];
        double span = fmax(max, weights[i].value) - fmin(min, weights[i].value);
        double most = span * settings->period / adaptation->slew_time;

        gaps[i] =
            fmin(fmax(isfinite(goal[i]) ? goal[i] : weights[i].value, min), max) - weights[i].value;
        if (fabs(gaps[i]) * part > most)
            part = most / fabs(gaps[i]);
    }
    for (size_t i = 0; i < DS_WEIGHTS; i++)
        ds_ramp_jump(&weights[i], weights[i].value + part * gaps[i]);
}

static void adapt(struct ds_compensation compensation, const struct ds_compensator_input *input)
{
    const struct ds_compensator *settings = compensation.settings;
    struct ds_inverse_fit *fit = &compensation.state->fit;
    struct ds_ramp *weights = compensation.state->weights[DS_COMPENSATOR_ADAPTIVE];
    double goal[DS_WEIGHTS] = {weights[0].value, weights[1].value, weights[2].value};

    if (settings->adaptation.frozen)
        return;

    gather(settings, fit, input);
    if (weights[0].layer_count || weights[1].layer_count || weights[2].layer_count)
        return;
    if (fit->age >= settings->adaptation.window)
        solve(settings, fit, weights[1].value, goal);
    approach(settings, weights, goal);
}

const struct ds_compensator_type ds_adaptive_type = {
    .prepare = prepare, .adapt = adapt, .rest = rest};
