/* The modes of a structure that has a reduction. Whatever is attached to it enters as it is at
 * rest. */
#include <math.h>
#include <stdlib.h>

#include "base/linalg.h"
#include "model/linear.h"
#include "model/modes.h"
#include "model/reduction.h"

static struct ds_mode *list(const struct ds_reduction *reduction, size_t count,
                            struct ds_error *error)
{
    struct ds_mode *modes = calloc(count + 1, sizeof *modes);

    if (!modes)
        ds_error_set(error, "out of memory");

    for (size_t j = 0; modes && j < count; j++) {
        modes[j].omega = reduction->omega[j];
        modes[j].kind = j >= reduction->modes ? DS_MODE_TRUNCATED
                        : modes[j].omega > 0  ? DS_MODE_ELASTIC
                                              : DS_MODE_RIGID;
        if (j >= reduction->modes)
            continue;

        ds_reduction_poles(reduction, j, modes[j].poles);
        for (size_t i = 0; i < reduction->size; i++)
            modes[j].shape[i] = reduction->shapes[i * reduction->stride + j];
    }
    return modes;
}

static bool adds_nothing(const struct ds_linear *rest)
{
    bool nothing = true;

    for (size_t i = 0; i < rest->size; i++) {
        for (size_t j = 0; j < rest->size; j++)
            nothing &= rest->M[i][j] == 0 && rest->C[i][j] == 0 && rest->K[i][j] == 0;
    }
    return nothing;
}

/* The whole's coordinates are the undamped blocks', and then the structure's own others. */
static void place(const struct ds_structure *structure, size_t n, double *places)
{
    const struct ds_reduction *reduction = structure->reduction;

    for (size_t i = 0; i < structure->size; i++) {
        if (i < reduction->size)
            memcpy(places + i * n, reduction->shapes + i * reduction->stride,
                   reduction->blocks * sizeof *places);
        else
            places[i * n + reduction->blocks + i - reduction->size] = 1;
    }
}

static void attach(size_t size, const double part[][DS_MAX_COORDINATES], const double *places,
                   size_t n, double *whole)
{
    for (size_t i = 0; i < size; i++) {
        for (size_t j = 0; j < size; j++) {
            for (size_t k = 0; part[i][j] != 0 && k < n; k++)
                ds_subtract(n, -part[i][j] * places[i * n + k], places + j * n, whole + k * n);
        }
    }
}

static void fill(const struct ds_reduction *reduction, const struct ds_linear *rest,
                 const double *places, struct ds_matrices *whole)
{
    size_t n = whole->size;
    size_t kept = reduction->modes;

    for (size_t j = 0; j < reduction->blocks; j++) {
        double omega = j < kept ? reduction->omega[j] : reduction->A[reduction->stride + j];

        whole->M[j * n + j] = j < kept;
        whole->K[j * n + j] = omega * omega;
        if (j < kept)
            memcpy(whole->C + j * n, reduction->damping + j * kept, kept * sizeof *whole->C);
    }
    attach(rest->size, rest->M, places, n, whole->M);
    attach(rest->size, rest->C, places, n, whole->C);
    attach(rest->size, rest->K, places, n, whole->K);
}

/* The static correction has no mass, and adds no modes of its own. */
static struct ds_mode *list_whole(const struct ds_structure *structure,
                                  const struct ds_matrices *whole,
                                  const struct ds_undamped *undamped, const double *places,
                                  size_t *count, struct ds_error *error)
{
    size_t n = whole->size;
    size_t correction = structure->reduction->blocks - structure->reduction->modes;
    size_t kept = undamped->finite < n - correction ? undamped->finite : n - correction;
    bool approximate = false;
    double *damping = ds_matrices_project(whole, undamped, kept, &approximate);
    struct ds_reduction_request request = {whole, undamped, kept, damping, .period = 1};

    ds_error_set(error, "out of memory");

    struct ds_reduction *reduction = damping ? ds_reduce(&request, error) : NULL;
    struct ds_mode *modes = reduction ? list(reduction, kept, error) : NULL;

    for (size_t j = 0; modes && j < kept; j++) {
        for (size_t i = 0; i < structure->size; i++)
            modes[j].shape[i] = ds_dot_long(n, places + i * n, undamped->shapes + j * n);
    }
    *count = kept;
    free(reduction);
    free(damping);
    return modes;
}

struct ds_mode *ds_modes_of_reduced(const struct ds_structure *structure, size_t *count,
                                    struct ds_error *error)
{
    const struct ds_reduction *reduction = structure->reduction;
    size_t n = reduction->blocks + structure->size - reduction->size;
    struct ds_linear rest;

    ds_linearise(structure, 0, &rest);
    *count = reduction->finite;
    if (adds_nothing(&rest))
        return list(reduction, *count, error);

    double *places = calloc((structure->size + 3 * n) * n + 1, sizeof *places);

    if (!places) {
        ds_error_set(error, "out of memory");
        return NULL;
    }

    double *M = places + structure->size * n;
    struct ds_matrices whole = {n, M, M + n * n, M + 2 * n * n, NULL};

    place(structure, n, places);
    fill(reduction, &rest, places, &whole);

    struct ds_undamped *undamped = ds_undamped_find(&whole, error);
    struct ds_mode *modes =
        undamped ? list_whole(structure, &whole, undamped, places, count, error) : NULL;

    free(undamped);
    free(places);
    return modes;
}
