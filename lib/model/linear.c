#include "model/linear.h"

#include <stdlib.h>
#include <string.h>

#include "base/linalg.h"

/* About zero nothing cancels, so the step can be far below any scale of a nonlinearity. */
#define PROBE 0x1p-30

/*
 * The derivative of f by the entry of the motion that `entry` points to. Four points cancel a cubic
 * term, which would otherwise pass for a faint spring where there is no other.
 */
static void difference(const struct ds_structure *structure, const struct ds_motion *motion,
                       double *entry, double *derivative)
{
    static const double probes[] = {PROBE, -PROBE, 2 * PROBE, -2 * PROBE};
    struct ds_terms at[DS_COUNT(probes)];

    for (size_t k = 0; k < DS_COUNT(probes); k++) {
        *entry = probes[k];
        structure->ops->dynamics(structure, motion, &at[k]);
    }
    *entry = 0;

    for (size_t i = 0; i < structure->size; i++)
        derivative[i] = (8 * (at[0].f[i] - at[1].f[i]) - (at[2].f[i] - at[3].f[i])) / (12 * PROBE);
}

void ds_linearise(const struct ds_structure *structure, ds_coordinate_set held,
                  struct ds_linear *linear)
{
    double q[DS_MAX_COORDINATES] = {0};
    double v[DS_MAX_COORDINATES] = {0};
    double z[DS_MAX_INTERNAL] = {0};
    struct ds_motion motion = {.q = q, .v = v, .z = z};
    struct ds_terms rest = {0};

    *linear = (struct ds_linear){0};
    for (size_t i = 0; i < structure->size; i++) {
        if (!ds_is_held(held, i))
            linear->coordinates[linear->size++] = i;
    }
    structure->ops->dynamics(structure, &motion, &rest);

    for (size_t j = 0; j < linear->size; j++) {
        size_t column = linear->coordinates[j];
        double by_q[DS_MAX_COORDINATES] = {0};
        double by_v[DS_MAX_COORDINATES] = {0};

        difference(structure, &motion, &q[column], by_q);
        difference(structure, &motion, &v[column], by_v);
        for (size_t i = 0; i < linear->size; i++) {
            size_t row = linear->coordinates[i];

            linear->M[i][j] = structure->mass[row][column] + rest.mass[row][column];
            linear->C[i][j] = by_v[row];
            linear->K[i][j] = by_q[row];
        }
    }
}

bool ds_linear_poles(const struct ds_linear *linear, double complex *poles, double complex *vectors)
{
    size_t n = linear->size;
    double inverse[DS_MAX_COORDINATES][DS_MAX_COORDINATES];

    memcpy(inverse, linear->M, sizeof inverse);
    if (!ds_invert_definite(n, inverse[0], DS_MAX_COORDINATES))
        return false;

    double *a = calloc(4 * n * n + 1, sizeof *a);

    for (size_t i = 0; a && i < n; i++) {
        double *row = a + (n + i) * 2 * n;

        a[i * 2 * n + n + i] = 1;
        for (size_t j = 0; j < n; j++) {
            for (size_t k = 0; k < n; k++) {
                row[j] -= inverse[i][k] * linear->K[k][j];
                row[n + j] -= inverse[i][k] * linear->C[k][j];
            }
        }
    }

    bool found = a && ds_eigen(2 * n, a, poles, vectors);

    free(a);
    return found;
}
