/*
 * A linear structure as blocks of two states each, seen from a few coordinates:
 *
 *     dw/dt = A w + sum of in_i load_i,     x_i = out_i . w,     v_i = out_i . A w
 *
 * A vector like w holds each block's first number, and then each block's second, `stride` apart.
 * A holds its blocks' four entries by rows, likewise in four arrays. The padding is zero.
 *
 * The first blocks are the modes that are kept. The flexibility of all others, massless ones too,
 * is the static correction: a few more blocks, which follow a load with only their damping's lag.
 * As blocks they stay passive, and leave no algebraic loop through an element or a specimen.
 */
#ifndef DS_MODEL_REDUCTION_H
#define DS_MODEL_REDUCTION_H

#include <complex.h>

#include "base/linalg.h"
#include "model/matrices.h"

#define DS_LANES 4 /* of which the stride is a multiple */

struct ds_reduction {
    size_t size;              /* the coordinates */
    ds_coordinate_set loaded; /* those that may bear a load */
    size_t modes, blocks, stride;

    /* If not, `in` has only second numbers, and `out` only first ones: those over A's second. */
    bool mixed;
    bool energetic; /* its damping is indefinite, so some motion gains energy */

    double *A;
    double *out, *in; /* a vector for each coordinate */
    double *from_q,
        *from_v; /* the same: the w that a unit of it gives, with all other rows still */
    double mobility[DS_MAX_COORDINATES][DS_MAX_COORDINATES]; /* the acceleration of a unit load */

    /* Of the undamped modes: all finite frequencies, and each coordinate's part in the kept ones.
     */
    size_t finite;
    double *omega;
    double *shapes;  /* `stride` for each coordinate */
    double *damping; /* `modes` for each kept one */

    _Alignas(DS_LINE) double values[];
};

struct ds_reduction_request {
    const struct ds_matrices *matrices;
    const struct ds_undamped *undamped;
    size_t modes;
    const double *damping;   /* modes by modes, in their coordinates */
    struct ds_row_list rows; /* the coordinates; the row after the last is the ground's load */
    ds_coordinate_set loaded;
    double period;
    const double
        *coefficients; /* NULL, or the damping of each of undamped's shapes in place of C */
};

/* The caller frees it. Not for the loop thread. */
struct ds_reduction *ds_reduce(const struct ds_reduction_request *request, struct ds_error *error);

/* A conjugate pair, or real with the greater first. */
void ds_reduction_poles(const struct ds_reduction *reduction, size_t block,
                        double complex poles[2]);

/*
 * decouple.c, for ds_reduce. Given each mode's block with its own damping, replaces those that
 * damping couples by complex modes.
 */
bool ds_decouple(struct ds_reduction *reduction, struct ds_error *error);

/* The most of these modes that their damping ties into one group; 0 for want of memory. */
size_t ds_most_coupled(size_t modes, const double *omega, const double *damping);

#endif
