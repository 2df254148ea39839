/*
 * A linear system with delays, as one real matrix. Its rows give the states' rates and then each
 * channel's sample z. Its columns take the states and then each channel's taps:
 *
 *     continuous:  dx/dt                 = A x + B w,      w = z(t - delay)
 *     sampled:     (x_next - x) / period = A x + B w,      tap i is z(t - delay - i period)
 */
#ifndef DS_STABILITY_JACOBIAN_H
#define DS_STABILITY_JACOBIAN_H

#include "base/error.h"
#include "signal/exposure.h"

#define DS_MAX_UNKNOWNS (DS_MAX_STATES + DS_MAX_LINES)
#define DS_MAX_TAPS 8
#define DS_MAX_COLUMNS (DS_MAX_STATES + DS_MAX_LINES * DS_MAX_TAPS)

/* First steps for central differences, as parts of |value| + DS_PROBE_FLOOR. Zero cancels nothing.
 */
#define DS_PROBE_AT_ZERO 0x1p-34
#define DS_PROBE_ELSEWHERE 0x1p-17
#define DS_PROBE_FLOOR 0.01

struct ds_jacobian {
    size_t states, channels, taps;
    double period; /* 0 if continuous */
    double delays[DS_MAX_LINES];
    bool fed_back[DS_MAX_LINES]; /* of a sampled one: the feedback's lines */
    double noise;                /* the relative error of its entries */
    double blur;                 /* the error that large values have left on its diagonal */
    double entries[];
};

struct ds_jacobian *ds_jacobian_create(size_t states, size_t channels, size_t taps,
                                       struct ds_error *error);

static inline size_t ds_jacobian_rows(const struct ds_jacobian *jacobian)
{
    return jacobian->states + jacobian->channels;
}

static inline size_t ds_jacobian_columns(const struct ds_jacobian *jacobian)
{
    return jacobian->states + jacobian->channels * jacobian->taps;
}

/* The row of the state or channel that a column takes. */
static inline size_t ds_jacobian_source(const struct ds_jacobian *jacobian, size_t column)
{
    size_t n = jacobian->states;

    return column < n ? column : n + (column - n) / jacobian->taps;
}

static inline double *ds_jacobian_row(struct ds_jacobian *jacobian, size_t row)
{
    return jacobian->entries + row * ds_jacobian_columns(jacobian);
}

/* Fills it by central differences of a function from its columns to its rows. */
bool ds_jacobian_difference(struct ds_jacobian *jacobian,
                            bool (*function)(void *context, const double *in, double *out),
                            void *context, const double *at, double probe, struct ds_error *error);

bool ds_jacobian_has_instant(const struct ds_jacobian *jacobian);

/* Solves the channels without delay out of a continuous one. False if one has a direct gain of 1.
 */
bool ds_jacobian_close_instant(struct ds_jacobian *jacobian);

/* Marks the rows that lie on a loop through some channel. The others' roots are A's own. */
void ds_jacobian_find_loops(struct ds_jacobian *jacobian, bool *looped);

#endif
