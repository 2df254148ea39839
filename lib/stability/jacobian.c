#include "stability/jacobian.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define INSTANT 1e-14 /* s */

/* Away from zero: the error that an entry is taken to have, and the one that is aimed at. */
#define NOISE 1e-9
#define SHARP 1e-11
#define RUNG 64             /* from one step to the next */
#define FINEST_STEP 0x1p-44 /* against the value */

struct ds_jacobian *ds_jacobian_create(size_t states, size_t channels, size_t taps,
                                       struct ds_error *error)
{
    size_t count = (states + channels) * (states + channels * taps);
    struct ds_jacobian *jacobian = calloc(1, sizeof *jacobian + count * sizeof(double));

    if (!jacobian) {
        ds_error_set(error, "out of memory");
        return NULL;
    }
    jacobian->states = states;
    jacobian->channels = channels;
    jacobian->taps = taps;
    return jacobian;
}

struct differencing {
    struct ds_jacobian *jacobian;
    bool (*function)(void *context, const double *in, double *out);
    void *context;
    double in[DS_MAX_COLUMNS];
    double rounding[DS_MAX_UNKNOWNS]; /* of each row's value */
    bool first;
};

static bool find_slopes(struct differencing *work, size_t column, double step, double *slopes)
{
    double at = work->in[column];
    double high = at + step;
    double low = at - step;
    double below[DS_MAX_UNKNOWNS];

    work->in[column] = high;

    bool defined = work->function(work->context, work->in, slopes);

    work->in[column] = low;
    defined = defined && work->function(work->context, work->in, below);
    work->in[column] = at;

    for (size_t row = 0; defined && row < ds_jacobian_rows(work->jacobian); row++) {
        if (work->first)
            work->rounding[row] = DBL_EPSILON * fabs(below[row]);
        slopes[row] = (slopes[row] - below[row]) / (high - low);
        defined = isfinite(slopes[row]);
    }
    return defined;
}

/* An angle is as nonlinear many turns out as in the first, so the step grows only where it must. */
static double first_step(double at, double probe)
{
    return fmax(ldexp(probe, ilogb(fmin(fabs(at), 1) + DS_PROBE_FLOOR)),
                at == 0 ? 0 : ldexp(FINEST_STEP, ilogb(at)));
}

/* A row is rounded to the size of its terms, even where they cancel. */
static void add_terms(struct differencing *work)
{
    for (size_t row = 0; row < ds_jacobian_rows(work->jacobian); row++) {
        const double *entries = ds_jacobian_row(work->jacobian, row);

        for (size_t column = 0; column < ds_jacobian_columns(work->jacobian); column++)
            work->rounding[row] += DBL_EPSILON * fabs(entries[column] * work->in[column]);
    }
}

static bool is_blurred(double entry, double error)
{
    return error > (entry == 0 ? NOISE : SHARP * fmax(fabs(entry), 1));
}

/*
 * Rounding in a large value swamps a small step. So each blurred entry takes ever larger steps, for
 * as long as the new slope differs from the last by no more than that one's rounding.
 */
static void sharpen(struct differencing *work, size_t column, double step, double longest)
{
    size_t rows = ds_jacobian_rows(work->jacobian);
    bool open[DS_MAX_UNKNOWNS];
    bool any = false;
    double blur = column < work->jacobian->states ? work->rounding[column] / step : 0;

    for (size_t row = 0; row < rows; row++) {
        open[row] =
            is_blurred(ds_jacobian_row(work->jacobian, row)[column], work->rounding[row] / step);
        any |= open[row];
    }
    for (bool linear = true; any && linear && step * RUNG <= longest; step *= RUNG) {
        double slopes[DS_MAX_UNKNOWNS];

        if (!find_slopes(work, column, step * RUNG, slopes))
            break;

        any = false;
        for (size_t row = 0; row < rows; row++) {
            double *entry = &ds_jacobian_row(work->jacobian, row)[column];
            double error = work->rounding[row] / step;
            double change = fabs(slopes[row] - *entry);

            linear &= change <= error + 0.01 * fmax(fabs(*entry), 1);
            if (open[row] && row == column && blur > 0)
                blur = change <= error ? error / RUNG : error + change / (RUNG * RUNG);
            if (open[row] && change <= error)
                *entry = slopes[row];
            open[row] &= change <= error && is_blurred(*entry, error / RUNG);
            any |= open[row];
        }
    }
    if (blur > 0 && ds_jacobian_row(work->jacobian, column)[column] != 0)
        work->jacobian->blur = fmax(work->jacobian->blur, blur);
}

bool ds_jacobian_difference(struct ds_jacobian *jacobian,
                            bool (*function)(void *context, const double *in, double *out),
                            void *context, const double *at, double probe, struct ds_error *error)
{
    struct differencing work = {jacobian, function, context, {0}, {0}, true};
    size_t columns = ds_jacobian_columns(jacobian);
    double largest = 1;
    bool defined = true;

    memcpy(work.in, at, columns * sizeof *at);
    jacobian->noise = probe < DS_PROBE_ELSEWHERE ? 1e-14 : NOISE;

    for (size_t column = 0; defined && column < columns; column++) {
        double slopes[DS_MAX_UNKNOWNS];

        largest = fmax(largest, fabs(at[column]));
        defined = find_slopes(&work, column, first_step(at[column], probe), slopes);
        work.first = false;
        for (size_t row = 0; defined && row < ds_jacobian_rows(jacobian); row++)
            ds_jacobian_row(jacobian, row)[column] = slopes[row];
    }
    if (probe >= DS_PROBE_ELSEWHERE) {
        add_terms(&work);
        for (size_t column = 0; defined && column < columns; column++)
            sharpen(&work, column, first_step(at[column], probe), largest / 32);
    }
    return defined || DS_FAIL(error, "the equations break down at the equilibrium");
}

bool ds_jacobian_has_instant(const struct ds_jacobian *jacobian)
{
    for (size_t j = 0; j < jacobian->channels; j++) {
        if (jacobian->delays[j] <= INSTANT)
            return true;
    }
    return false;
}

bool ds_jacobian_close_instant(struct ds_jacobian *jacobian)
{
    size_t size = ds_jacobian_rows(jacobian);

    for (size_t j = jacobian->states; j < size; j++) {
        double *own = ds_jacobian_row(jacobian, j);
        double pivot = 1 - own[j];

        if (jacobian->delays[j - jacobian->states] > INSTANT)
            continue;
        if (fabs(pivot) < 1e-13)
            return false;

        for (size_t row = 0; row < size; row++) {
            double *other = ds_jacobian_row(jacobian, row);
            double factor = other[j] / pivot;

            for (size_t column = 0; column < size && row != j; column++)
                other[column] = column == j ? 0 : other[column] + factor * own[column];
        }
        memset(own, 0, size * sizeof *own);
    }
    return true;
}

/* Marks all that a row's value reaches, or all that reaches it. */
static void spread(struct ds_jacobian *jacobian, size_t node, bool forward, bool *marked)
{
    for (size_t row = forward ? 0 : node; row < (forward ? ds_jacobian_rows(jacobian) : node + 1);
         row++) {
        const double *entries = ds_jacobian_row(jacobian, row);
        size_t n = jacobian->states;
        size_t first = node < n ? node : n + (node - n) * jacobian->taps;
        size_t end =
            forward ? first + (node < n ? 1 : jacobian->taps) : ds_jacobian_columns(jacobian);

        for (size_t column = forward ? first : 0; column < end; column++) {
            size_t next = forward ? row : ds_jacobian_source(jacobian, column);

            if (entries[column] != 0 && !marked[next]) {
                marked[next] = true;
                spread(jacobian, next, forward, marked);
            }
        }
    }
}

void ds_jacobian_find_loops(struct ds_jacobian *jacobian, bool *looped)
{
    size_t size = ds_jacobian_rows(jacobian);

    memset(looped, 0, size * sizeof *looped);
    for (size_t channel = jacobian->states; channel < size; channel++) {
        bool after[DS_MAX_UNKNOWNS] = {0};
        bool before[DS_MAX_UNKNOWNS] = {0};

        if (looped[channel])
            continue;

        spread(jacobian, channel, true, after);
        spread(jacobian, channel, false, before);
        for (size_t i = 0; i < size; i++)
            looped[i] |= after[i] && before[i];
    }
}
