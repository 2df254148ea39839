#include "stability/floquet.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/linalg.h"
#include "stability/monodromy.h"

#define MARGIN 1e-6 /* a multiplier this near the unit circle does not grow */

enum {
    FIRST_BASIS = 12,
    MAX_BASIS = 192,
    MAX_FIRST_STEPS = 512,
    REFINEMENTS = 3,
};

/* Arnoldi's method. Vector 0 is the shift in time: the rest see the map with that taken out. */
struct krylov {
    struct ds_monodromy *map;
    size_t size, count; /* `count` columns are done */
    bool complete;      /* the map leads to no further direction */
    double *basis;
    double (*hessenberg)[MAX_BASIS];
    double *work;
};

static double *vector_of(const struct krylov *krylov, size_t index)
{
    return krylov->basis + index * krylov->size;
}

/* Against the vectors before it, whose shares it adds up. Gives the length that was left. */
static double orthonormalise(struct krylov *krylov, size_t index, double *shares)
{
    double *vector = vector_of(krylov, index);

    for (int pass = 0; pass < 2; pass++) {
        for (size_t k = 0; k < index; k++) {
            const double *other = vector_of(krylov, k);
            double share = ds_dot_long(krylov->size, vector, other);

            ds_subtract(krylov->size, share, other, vector);
            shares[k] += share;
        }
    }

    double length = sqrt(ds_dot(krylov->size, vector, vector));

    for (size_t i = 0; length > 0 && i < krylov->size; i++)
        vector[i] /= length;
    return length;
}

/* Gives how far the shift is from coming back, which measures the error of the steps. */
static double begin(struct krylov *krylov)
{
    double *shift = vector_of(krylov, 0);
    double *start = vector_of(krylov, 1);
    double shares[1] = {0};
    double square = 0;

    ds_monodromy_shift(krylov->map, shift);
    orthonormalise(krylov, 0, shares);
    memcpy(start, shift, krylov->size * sizeof *start);
    ds_monodromy_apply(krylov->map, start);
    for (size_t i = 0; i < krylov->size; i++) {
        square += (start[i] - shift[i]) * (start[i] - shift[i]);
        start[i] = cos((double)(i * i));
    }
    orthonormalise(krylov, 1, shares);
    return sqrt(square);
}

static void extend(struct krylov *krylov, size_t count)
{
    while (krylov->count < count && !krylov->complete) {
        size_t column = krylov->count++;
        double *next = vector_of(krylov, column + 2);
        double shares[MAX_BASIS + 2] = {0};

        memcpy(next, vector_of(krylov, column + 1), krylov->size * sizeof *next);
        ds_monodromy_apply(krylov->map, next);
        shares[column + 2] = orthonormalise(krylov, column + 2, shares);
        for (size_t row = 0; row <= column + 1; row++)
            krylov->hessenberg[row][column] = shares[row + 1];
        krylov->complete = krylov->count + 1 >= krylov->size || shares[column + 2] < 1e-13;
    }
}

/* By Hyman's recurrence, which builds the value's vector from its last entry upwards. */
static double residual_of(const struct krylov *krylov, double complex value)
{
    size_t m = krylov->count;
    double real[MAX_BASIS];
    double imaginary[MAX_BASIS];
    double complex entry = 1;
    double square = 1;

    for (size_t i = m - 1; i > 0 && square < 1e40; i--) {
        const double *row = krylov->hessenberg[i];

        real[i] = creal(entry);
        imaginary[i] = cimag(entry);
        entry = (value * entry - ds_dot_long(m - i, row + i, real + i) -
                 I * ds_dot_long(m - i, row + i, imaginary + i)) /
                row[i - 1];
        square += ds_norm(entry);
    }
    return krylov->hessenberg[m][m - 1] / sqrt(square);
}

/*
 * One converged multiplier outside the circle settles it. But a small basis can hide one among a
 * neutral cluster, so only a complete basis, or the largest, may find an orbit stable.
 */
static struct ds_floquet read_multipliers(struct krylov *krylov)
{
    size_t m = krylov->count;
    struct ds_floquet found = {DS_ORBIT_UNKNOWN, .multiplier = 0};
    double complex values[MAX_BASIS];
    double doubt = 0;
    double reach = 0;

    for (size_t row = 0; row < m; row++)
        memcpy(krylov->work + row * m, krylov->hessenberg[row], m * sizeof *krylov->work);
    if (!ds_eigen_hessenberg(m, krylov->work, values))
        return found;

    for (size_t i = 0; i < m; i++) {
        if (cimag(values[i]) < 0)
            continue;

        double residual = krylov->complete ? 0 : residual_of(krylov, values[i]);

        reach = fmax(reach, cabs(values[i]) + 3 * residual);
        if (cabs(values[i]) > cabs(found.multiplier)) {
            found.multiplier = values[i];
            doubt = residual;
        }
    }

    double excess = cabs(found.multiplier) - 1 - MARGIN;

    if (doubt < (m == MAX_BASIS ? 1e-3 : 1e-6) * excess)
        found.stability = DS_ORBIT_UNSTABLE;
    else if (reach <= 1 + MARGIN && (krylov->complete || m == MAX_BASIS))
        found.stability = DS_ORBIT_STABLE;
    return found;
}

static struct ds_floquet search(struct ds_monodromy *map, double *error)
{
    struct ds_floquet found = {DS_ORBIT_UNKNOWN};
    size_t size = ds_monodromy_size(map);
    size_t most = size < MAX_BASIS ? size : MAX_BASIS;
    struct krylov krylov = {.map = map,
                            .size = size,
                            .basis = malloc((most + 2) * size * sizeof(double)),
                            .hessenberg = calloc(most + 1, sizeof *krylov.hessenberg),
                            .work = malloc(most * most * sizeof(double))};

    if (krylov.basis && krylov.hessenberg && krylov.work) {
        *error = begin(&krylov);
        for (size_t count = FIRST_BASIS; count <= MAX_BASIS && !found.stability; count *= 4) {
            extend(&krylov, count);
            found = read_multipliers(&krylov);
        }
    }
    free(krylov.basis);
    free(krylov.hessenberg);
    free(krylov.work);
    return found;
}

/* Enough for the orbit's harmonics, and for the first waves that fit into the longest delay. */
static size_t first_steps(const struct ds_field *field, const struct ds_orbit *orbit)
{
    double period = 2 * M_PI / orbit->values[DS_ORBIT_OMEGA];
    double steps = fmax(16, 1.5 * ds_orbit_order(orbit, orbit->terms));
    double longest = 0;

    for (size_t c = 0; c < field->flow->channels; c++)
        longest = fmax(longest, field->flow->delays[c]);
    if (longest > 0)
        steps = fmax(steps, 3 * period / longest);
    return (size_t)fmin(steps, MAX_FIRST_STEPS);
}

/* The steps are halved until their error cannot change the verdict, or it stays the same. */
struct ds_floquet ds_floquet_judge(const struct ds_field *field, const struct ds_orbit *orbit,
                                   const struct ds_scales *scales)
{
    enum ds_orbit_stability coarser = DS_ORBIT_UNKNOWN;

    for (int level = 0; level < REFINEMENTS; level++) {
        struct ds_monodromy *map =
            ds_monodromy_create(field, orbit, scales, first_steps(field, orbit) << level);
        struct ds_floquet found = {DS_ORBIT_UNSTABLE, true, NAN};
        double error = 0;

        if (!map)
            break;
        if (!(ds_monodromy_neutral_gain(map) >= 1))
            found = search(map, &error);
        ds_monodromy_destroy(map);

        if (found.stability == DS_ORBIT_UNKNOWN)
            break;
        if (found.neutral || found.stability == coarser ||
            error < 0.1 * fabs(cabs(found.multiplier) - 1))
            return found;
        coarser = found.stability;
    }
    return (struct ds_floquet){DS_ORBIT_UNKNOWN, false, NAN};
}
