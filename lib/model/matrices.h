/* A linear structure's matrices at full size, and what is done to them. Not for the loop thread. */
#ifndef DS_MODEL_MATRICES_H
#define DS_MODEL_MATRICES_H

#include "base/error.h"
#include "model/structure.h"

/* M a + C v + K x = ground a_g. The matrices are symmetric and whole, by rows. */
struct ds_matrices {
    size_t size;
    double *M, *C, *K;
    double *ground;
};

/* Rows, counted from 0. */
struct ds_row_list {
    size_t count;
    size_t at[DS_MAX_COORDINATES];
};

/* The place of a row in the list, or -1. */
int ds_row_list_find(const struct ds_row_list *list, size_t row);

/* Adds a row to an ascending list, unless it is there. False if there is no room. */
bool ds_row_list_add(struct ds_row_list *list, size_t row);

/* Turns a diagonal of storeys' values, from the ground up, into the matrix of their chain. */
void ds_matrix_chain(size_t size, double *matrix);

/*
 * Eliminates a massless row, which from then on follows the others statically, and leaves it zero.
 * False if it has no stiffness. Sets `approximate` if its damping would not let it follow so.
 */
bool ds_matrices_condense(struct ds_matrices *matrices, size_t row, bool *approximate);

/* All the modes of M and K. Each direction without mass counts as one of infinite frequency. */
struct ds_undamped {
    size_t size;
    size_t finite, rigid; /* the first so many */
    bool rounded;         /* a slightly negative stiffness has been taken for none */
    double *omega;        /* rad/s, ascending */

    /* A row each: of unit modal mass if its frequency is finite, and else of unit stiffness. */
    double *shapes;
    double values[];
};

/* The caller frees it. Fails with the cause if M or K is indefinite, or a motion has neither. */
struct ds_undamped *ds_undamped_find(const struct ds_matrices *matrices, struct ds_error *error);

/* Adds to C the matrix that gives each finite mode this 2 zeta omega. False if out of memory. */
bool ds_matrices_damp(struct ds_matrices *matrices, const struct ds_undamped *modes,
                      const double *coefficients);

/*
 * C in the first `count` modes, as a matrix that the caller frees; NULL if out of memory. Sets
 * `approximate` as condensing does.
 */
double *ds_matrices_project(const struct ds_matrices *matrices, const struct ds_undamped *modes,
                            size_t count, bool *approximate);

#endif
