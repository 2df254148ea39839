/*
 * Solves M x = mu (K + shift M) x, so that omega^2 = 1 / mu - shift. Unlike K x = omega^2 M x, this
 * bears a singular M, and its slowest modes are its most accurate however stiff the others are.
 */
#include <math.h>
#include <stdlib.h>

#include "base/linalg.h"
#include "model/matrices.h"

/* In 1/s2. The later ones serve where the first is lost in rounding, and to find what is wrong. */
static const double shifts[] = {1e2, 1e6, 1e10};

#define ROUNDING 1e-14
#define FILE_ROUNDING 1e-6 /* of entries with seven digits */

/* What a shape would give if only the diagonal counted, and the row that gives most of it. */
struct weight {
    double sum;
    size_t row;
};

static struct weight weigh(size_t n, const double *matrix, const double *shape)
{
    struct weight weight = {0};
    double most = 0;

    for (size_t i = 0; i < n; i++) {
        double part = fabs(matrix[i * n + i]) * shape[i] * shape[i];

        weight.sum += part;
        weight.row = part > most ? i : weight.row;
        most = fmax(most, part);
    }
    return weight;
}

static bool check_diagonal(const struct ds_matrices *matrices, struct ds_error *error)
{
    size_t n = matrices->size;
    bool has_mass = false;

    for (size_t i = 0; i < n; i++) {
        double m = matrices->M[i * n + i];
        double k = matrices->K[i * n + i];

        if (m < 0 || k < 0)
            return DS_FAIL(error, "the %s matrix is indefinite: row %zu has %g on its diagonal",
                           m < 0 ? "mass" : "stiffness", i + 1, m < 0 ? m : k);
        if (m == 0 && k == 0)
            return DS_FAIL(error,
                           "row %zu has neither mass nor stiffness in the matrices; give it one, "
                           "or remove it",
                           i + 1);
        has_mass |= m > 0;
    }
    return has_mass || DS_FAIL(error, "the mass matrix is zero, which only a specimen's may be");
}

/* Leaves mu in `omega`, descending, and gives the shift; or 0. */
static double solve(const struct ds_matrices *matrices, struct ds_undamped *modes,
                    struct ds_error *error)
{
    size_t n = matrices->size;
    double *shifted = malloc(n * n * sizeof *shifted);
    double found = 0;
    size_t row = 0;

    for (size_t k = 0; shifted && found == 0 && k < DS_COUNT(shifts); k++) {
        for (size_t i = 0; i < n * n; i++) {
            modes->shapes[i] = -matrices->M[i];
            shifted[i] = matrices->K[i] + shifts[k] * matrices->M[i];
        }
        if (ds_eigen_large(n, modes->shapes, shifted, modes->omega, &row))
            found = shifts[k];
    }
    free(shifted);

    for (size_t j = 0; found > 0 && j < n; j++)
        modes->omega[j] = -modes->omega[j];
    if (found == 0 && row)
        ds_error_set(error,
                     "the matrices are indefinite, or a motion has neither mass nor stiffness; it "
                     "first shows in rows 1 to %zu, so check signs and supports near row %zu",
                     row, row);
    else if (found == 0)
        ds_error_set(error, "its modes cannot be found: a value is too large, or memory is short");
    return found;
}

static bool check_mass(const struct ds_matrices *matrices, const struct ds_undamped *modes,
                       struct ds_error *error)
{
    size_t n = matrices->size;

    for (size_t j = n; j-- > 0 && modes->omega[j] < 0;) {
        struct weight weight = weigh(n, matrices->M, modes->shapes + j * n);

        if (-modes->omega[j] > FILE_ROUNDING * weight.sum + 100 * ROUNDING * modes->omega[0])
            return DS_FAIL(error,
                           "the mass matrix is indefinite: a motion, mainly of row %zu, has a "
                           "negative mass; check the entries beside the diagonal",
                           weight.row + 1);
    }
    return true;
}

static size_t count_finite(const struct ds_matrices *matrices, const double *mu)
{
    size_t massive = 0;
    size_t count = 0;

    for (size_t i = 0; i < matrices->size; i++)
        massive += matrices->M[i * matrices->size + i] > 0;
    while (count < massive && mu[count] > ROUNDING * mu[0])
        count++;
    return count;
}

/* Turns a finite mode's mu into its frequency. */
static bool finish_mode(const struct ds_matrices *matrices, struct ds_undamped *modes, size_t j,
                        double shift, struct ds_error *error)
{
    size_t n = matrices->size;
    double *shape = modes->shapes + j * n;
    double square = 1 / modes->omega[j] - shift;
    double scale = 1 / sqrt(modes->omega[j]);

    for (size_t i = 0; i < n; i++)
        shape[i] *= scale;

    struct weight weight = weigh(n, matrices->K, shape);
    double noise = ROUNDING * (weight.sum / 2 + 100 * shift);

    if (square < -noise - FILE_ROUNDING * weight.sum)
        return DS_FAIL(error,
                       "the stiffness matrix is indefinite: a mode, mainly of row %zu, has "
                       "omega^2 = %.4g 1/s2 and would collapse; check signs and supports",
                       weight.row + 1, square);

    modes->rounded |= square < -noise;
    modes->rigid += modes->rigid == j && square <= noise;
    modes->omega[j] = j < modes->rigid ? 0 : sqrt(fmax(square, noise));
    return true;
}

static bool find(const struct ds_matrices *matrices, struct ds_undamped *modes,
                 struct ds_error *error)
{
    double shift = solve(matrices, modes, error);

    if (shift == 0 || !check_mass(matrices, modes, error))
        return false;

    modes->finite = count_finite(matrices, modes->omega);
    for (size_t j = 0; j < modes->size; j++) {
        if (j >= modes->finite)
            modes->omega[j] = INFINITY;
        else if (!finish_mode(matrices, modes, j, shift, error))
            return false;
    }
    return true;
}

struct ds_undamped *ds_undamped_find(const struct ds_matrices *matrices, struct ds_error *error)
{
    size_t n = matrices->size;

    if (!check_diagonal(matrices, error))
        return NULL;

    struct ds_undamped *modes = calloc(1, sizeof *modes + n * (n + 1) * sizeof(double));

    if (!modes) {
        ds_error_set(error, "out of memory");
        return NULL;
    }
    modes->size = n;
    modes->omega = modes->values;
    modes->shapes = modes->values + n;
    if (find(matrices, modes, error))
        return modes;

    free(modes);
    return NULL;
}
