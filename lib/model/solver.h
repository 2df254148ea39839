/*
 * Solves M(q) a + f = 0 for the free accelerations of a structure. The constant part of M is
 * inverted once, so each solve factorises only the Schur complement of the block that varies.
 */
#ifndef DS_MODEL_SOLVER_H
#define DS_MODEL_SOLVER_H

#include "model/structure.h"

/*
 * v stands for the free coordinates on whose rows M varies, and c for the other free ones. An index
 * of kind v counts through `varying`. One of kind c is the structure's own, with zeros for the
 * rest.
 */
struct ds_solver {
    const struct ds_structure *structure;
    size_t imposed_count;
    size_t imposed[DS_MAX_PORTS]; /* the coordinates whose accelerations are given */
    ds_coordinate_set held;       /* the same as a set */
    size_t varying_count;
    size_t varying[DS_MAX_COORDINATES];
    bool is_diagonal;
    double diagonal[DS_MAX_COORDINATES];                     /* of the inverse */
    double least_pivot[DS_MAX_COORDINATES];                  /* from the structure's mass_margin */
    double per_pivot[DS_MAX_COORDINATES];                    /* 1 / the constant part's pivot */
    double inverse[DS_MAX_COORDINATES][DS_MAX_COORDINATES];  /* of M_cc */
    double coupling[DS_MAX_COORDINATES][DS_MAX_COORDINATES]; /* M_vc M_cc^-1 */
    double schur[DS_MAX_COORDINATES][DS_MAX_COORDINATES];    /* M_vv - M_vc M_cc^-1 M_cv */
};

/* False if the constant block is not positive definite. */
bool ds_solver_prepare(struct ds_solver *solver, const struct ds_structure *structure,
                       const size_t *imposed, size_t count);

/*
 * Reads the imposed entries of a, and sets the others. False if M is not positive definite, by the
 * structure's margin. Real-time safe.
 */
bool ds_solver_solve(const struct ds_solver *solver, const struct ds_terms *terms, double *a);

#endif
