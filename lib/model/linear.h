/* A structure's equations near rest, found by differencing its own dynamics. */
#ifndef DS_MODEL_LINEAR_H
#define DS_MODEL_LINEAR_H

#include <complex.h>

#include "model/structure.h"

/* M a + C v + K q = 0 for small motions of the free coordinates. Internal states stay frozen. */
struct ds_linear {
    size_t size;
    size_t coordinates[DS_MAX_COORDINATES]; /* which of the structure's each one is */
    double M[DS_MAX_COORDINATES][DS_MAX_COORDINATES];
    double C[DS_MAX_COORDINATES][DS_MAX_COORDINATES];
    double K[DS_MAX_COORDINATES][DS_MAX_COORDINATES];
};

/* About q = 0, with the set of coordinates `held` fixed. */
void ds_linearise(const struct ds_structure *structure, ds_coordinate_set held,
                  struct ds_linear *linear);

/*
 * Its 2 x size poles, in 1/s. `vectors` is NULL, or gets the eigenvectors in (q, v) as the columns
 * of a square matrix. False if M is not positive definite.
 */
bool ds_linear_poles(const struct ds_linear *linear, double complex *poles,
                     double complex *vectors);

#endif
