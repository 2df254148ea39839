/*
 * Arithmetic on many 2 by 2 blocks at once, laid out as in model/reduction.h: a matrix is four
 * arrays of `stride` entries, and a vector two. Real-time safe.
 */
#ifndef DS_MODEL_BLOCKS_H
#define DS_MODEL_BLOCKS_H

#include <stddef.h>

/* to = matrix from. The two may be the same. */
void ds_blocks_multiply(size_t stride, const double *matrix, const double *from, double *to);

/* The same for two matrices. */
void ds_blocks_compose(size_t stride, const double *left, const double *right, double *to);

/*
 * The matrices of a step of dw/dt = A w + g. Where g is the parabola through three values, the step
 * is exact:
 *
 *     w(h) = WHOLE w + LOAD_START g(0) + LOAD_MIDDLE g(h / 2) + LOAD_END g(h)
 *
 * and so is w(h / 2) = HALF w + HALF_LOAD g for a constant g.
 */
enum ds_factor {
    DS_WHOLE,
    DS_LOAD_START,
    DS_LOAD_MIDDLE,
    DS_LOAD_END,
    DS_HALF,
    DS_HALF_LOAD,
    DS_FACTORS
};

/* Gives them one after the other. */
void ds_blocks_discretise(size_t stride, const double *A, double h, double *factors);

static inline const double *ds_blocks_factor(size_t stride, const double *factors,
                                             enum ds_factor which)
{
    return factors + 4 * stride * which;
}

#endif
