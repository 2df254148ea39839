/*
 * Complex modes. Each group of modes that damping couples gets a basis of planes that its motion
 * keeps apart: that of a conjugate pair, or of two real roots. A plane stays well defined where its
 * two roots meet, as at critical damping.
 */
#include <math.h>
#include <stdlib.h>

#include "base/linalg.h"
#include "model/reduction.h"

/*
 * The part of one mode's motion that a coupling may pass to another, and still be dropped. A large
 * matrix from a file is classical only to the file's digits, and its complex modes take minutes.
 */
#define WEAK 1e-10
#define WEAK_IF_MANY 1e-4
#define MANY 200

#define ROUNDING 1e-13
#define FILE_ROUNDING 1e-6
#define MOST_LEAK 1e-11 /* out of a plane, against the largest entry */
#define MOST_CONDITION 1e6

/* Where the roots of different planes meet, so slight a change of the damping parts them. */
static const double nudges[] = {0, 1e-12, 1e-10, 1e-8, 1e-6};

struct plane {
    size_t first, second; /* the eigenvalues that span it; the same for a conjugate pair */
    double product;       /* of its roots */
    double block[4];
};

struct group {
    struct ds_reduction *reduction;
    size_t total; /* of the modes that the next two describe */
    const double *omega, *damping;
    size_t count, n; /* modes, and twice as many states */
    size_t *modes;
    double largest; /* of A's entries */

    double *A, *basis, *vector; /* the basis has two rows for each plane */
    double complex *values, *vectors;
    struct plane *planes;
    struct ds_lu lu; /* of the basis as columns */
};

static double largest_damping(size_t modes, const double *damping)
{
    double largest = 0;

    for (size_t i = 0; i < modes; i++)
        largest = fmax(largest, fabs(damping[i * modes + i]));
    return largest;
}

static bool are_coupled(const struct group *group, size_t i, size_t j, double noise)
{
    size_t m = group->total;
    const double *omega = group->omega;
    const double *damping = group->damping;
    double apart =
        fabs(omega[i] - omega[j]) + (fabs(damping[i * m + i]) + fabs(damping[j * m + j])) / 2;

    return fabs(damping[i * m + j]) > noise + (m > MANY ? WEAK_IF_MANY : WEAK) * apart;
}

static int ascending(const void *a, const void *b)
{
    return (*(const size_t *)a > *(const size_t *)b) - (*(const size_t *)a < *(const size_t *)b);
}

static void gather(struct group *group, size_t first, bool *taken, double noise)
{
    group->count = 1;
    group->modes[0] = first;
    taken[first] = true;
    for (size_t k = 0; k < group->count; k++) {
        for (size_t j = first; j < group->total; j++) {
            if (!taken[j] && are_coupled(group, group->modes[k], j, noise)) {
                taken[j] = true;
                group->modes[group->count++] = j;
            }
        }
    }
    qsort(group->modes, group->count, sizeof *group->modes, ascending);
    group->n = 2 * group->count;
}

static double damping_of(const struct group *group, size_t i, size_t j)
{
    return group->damping[group->modes[i] * group->total + group->modes[j]];
}

static bool dissipates(const struct group *group, double slack)
{
    size_t count = group->count;

    for (size_t i = 0; i < count; i++) {
        group->vector[i] = 0;
        for (size_t j = i; j < count; j++)
            group->A[i * count + j] = damping_of(group, i, j) + (i == j ? slack : 0);
    }
    return ds_solve_definite(count, group->A, count, group->vector);
}

static void fill(struct group *group, double nudge)
{
    const struct ds_reduction *reduction = group->reduction;
    size_t count = group->count;
    size_t n = group->n;

    memset(group->A, 0, n * n * sizeof *group->A);
    for (size_t i = 0; i < count; i++) {
        double *row = group->A + (count + i) * n;
        double scale = reduction->A[reduction->stride + group->modes[i]];

        group->A[i * n + count + i] = scale;
        row[i] = reduction->A[2 * reduction->stride + group->modes[i]];
        for (size_t j = 0; j < count; j++)
            row[count + j] = -damping_of(group, i, j);
        row[count + i] -= nudge * scale * (double)(i + 1) / (double)count;
        group->largest = fmax(group->largest, fmax(scale, fabs(row[count + i])));
    }
}

/* Takes the two real roots that lie closest, and marks them. False if none are left. */
static bool pair_closest(struct group *group, struct plane *plane)
{
    double complex *values = group->values;
    double best = INFINITY;

    for (size_t i = 0; i < group->n; i++) {
        for (size_t j = 0; cimag(values[i]) == 0 && j < i; j++) {
            double gap = fabs(creal(values[i]) - creal(values[j]));

            if (cimag(values[j]) == 0 && gap < best) {
                best = gap;
                *plane = (struct plane){i, j, .product = creal(values[i]) * creal(values[j])};
            }
        }
    }
    if (isinf(best))
        return false;

    values[plane->first] = values[plane->second] = -I;
    return true;
}

static int by_product(const void *a, const void *b)
{
    const struct plane *first = a;
    const struct plane *second = b;

    if (first->product != second->product)
        return first->product > second->product ? 1 : -1;
    return ascending(&first->first, &second->first);
}

/* By rising frequency, so that each takes the place of the undamped mode that it resembles. */
static bool choose_planes(struct group *group)
{
    size_t count = 0;

    for (size_t i = 0; i < group->n; i++) {
        if (cimag(group->values[i]) > 0)
            group->planes[count++] = (struct plane){i, i, .product = ds_norm(group->values[i])};
    }
    while (count < group->count && pair_closest(group, &group->planes[count]))
        count++;
    qsort(group->planes, count, sizeof *group->planes, by_product);
    return count == group->count;
}

static void normalise(size_t n, double *vector)
{
    double length = sqrt(ds_dot_long(n, vector, vector));

    for (size_t i = 0; i < n; i++)
        vector[i] /= length;
}

/* Finds its orthonormal axes and its block. False if motion leaks out of it. */
static bool span_plane(struct group *group, struct plane *plane, double *axes)
{
    size_t n = group->n;
    bool tight = true;

    for (size_t i = 0; i < n; i++) {
        double complex second = group->vectors[i * n + plane->second];

        axes[i] = creal(group->vectors[i * n + plane->first]);
        axes[n + i] = plane->first == plane->second ? cimag(second) : creal(second);
    }
    normalise(n, axes);
    for (int round = 0; round < 2; round++) {
        ds_subtract(n, ds_dot_long(n, axes, axes + n), axes, axes + n);
        normalise(n, axes + n);
    }

    for (size_t column = 0; column < 2; column++) {
        double *rate = group->vector;

        for (size_t i = 0; i < n; i++)
            rate[i] = ds_dot_long(n, group->A + i * n, axes + column * n);
        for (size_t row = 0; row < 2; row++) {
            plane->block[2 * row + column] = ds_dot_long(n, axes + row * n, rate);
            ds_subtract(n, plane->block[2 * row + column], axes + row * n, rate);
        }
        tight &= sqrt(ds_dot_long(n, rate, rate)) <= MOST_LEAK * group->largest;
    }
    return tight;
}

/* Judges the basis by how much it magnifies a vector of no particular direction. */
static bool factor_basis(struct group *group)
{
    size_t n = group->n;

    for (size_t i = 0; i < n; i++) {
        group->vector[i] = sin((double)((i + 1) * (i + 1)));
        for (size_t k = 0; k < n; k++)
            group->lu.a[i * n + k] = group->basis[k * n + i];
    }
    if (!ds_lu_factor(&group->lu))
        return false;

    normalise(n, group->vector);
    ds_lu_solve(&group->lu, group->vector);
    return sqrt(ds_dot_long(n, group->vector, group->vector)) < MOST_CONDITION;
}

static bool find_basis(struct group *group, double nudge)
{
    fill(group, nudge);
    if (!ds_eigen(group->n, group->A, group->values, group->vectors) || !choose_planes(group))
        return false;

    fill(group, nudge);
    for (size_t k = 0; k < group->count; k++) {
        if (!span_plane(group, &group->planes[k], group->basis + 2 * k * group->n))
            return false;
    }
    return factor_basis(group);
}

/* Takes the group's part of a vector to the new basis: of states, or else of weights on them. */
static void convert(const struct group *group, double *whole, bool weights)
{
    size_t stride = group->reduction->stride;
    double *part = group->vector;

    for (size_t i = 0; i < group->count; i++) {
        part[i] = whole[group->modes[i]];
        part[group->count + i] = whole[stride + group->modes[i]];
    }
    if (!weights)
        ds_lu_solve(&group->lu, part);
    for (size_t k = 0; k < group->n; k++)
        whole[k % 2 * stride + group->modes[k / 2]] =
            weights ? ds_dot_long(group->n, part, group->basis + k * group->n) : part[k];
}

static void adopt_basis(const struct group *group)
{
    struct ds_reduction *reduction = group->reduction;
    size_t stride = reduction->stride;

    for (size_t k = 0; k < group->count; k++) {
        for (size_t entry = 0; entry < 4; entry++)
            reduction->A[entry * stride + group->modes[k]] = group->planes[k].block[entry];
    }
    for (size_t at = 0; at < 2 * stride * reduction->size; at += 2 * stride) {
        convert(group, reduction->out + at, true);
        convert(group, reduction->in + at, false);
        convert(group, reduction->from_q + at, false);
        convert(group, reduction->from_v + at, false);
    }
    reduction->mixed = true;
}

static bool try_nudges(struct group *group, double slack, struct ds_error *error)
{
    group->reduction->energetic |= !dissipates(group, slack);
    for (size_t k = 0; k < DS_COUNT(nudges); k++) {
        if (find_basis(group, nudges[k])) {
            adopt_basis(group);
            return true;
        }
    }
    return DS_FAIL(error,
                   "its damping couples modes with equal roots, which cannot be taken apart; "
                   "change it slightly, or choose another integrator");
}

static bool split(struct group *group, double slack, struct ds_error *error)
{
    size_t n = group->n;

    group->largest = 0;
    group->A = calloc(n * (2 * n + 1), sizeof *group->A);
    group->values = calloc(n * (n + 1), sizeof *group->values);
    group->planes = calloc(group->count, sizeof *group->planes);

    bool done = ds_lu_create(&group->lu, n) && group->A && group->values && group->planes;

    if (done) {
        group->basis = group->A + n * n;
        group->vector = group->basis + n * n;
        group->vectors = group->values + n;
        done = try_nudges(group, slack, error);
    } else {
        ds_error_set(error, "out of memory");
    }
    ds_lu_destroy(&group->lu);
    free(group->planes);
    free(group->values);
    free(group->A);
    return done;
}

/* A rigid mode's damping may come out just below zero. */
static void check_single(struct ds_reduction *reduction, size_t mode, double slack)
{
    double *entry = &reduction->A[3 * reduction->stride + mode];

    if (*entry > slack)
        reduction->energetic = true;
    else
        *entry = fmin(*entry, 0);
}

bool ds_decouple(struct ds_reduction *reduction, struct ds_error *error)
{
    const double *damping = reduction->damping;
    double largest = largest_damping(reduction->modes, damping);
    struct group group = {reduction, reduction->modes, reduction->omega, damping,
                          .modes = calloc(reduction->modes + 1, sizeof(size_t))};
    bool *taken = calloc(reduction->modes + 1, sizeof *taken);
    bool done = (group.modes && taken) || DS_FAIL(error, "out of memory");

    for (size_t first = 0; done && first < reduction->modes; first++) {
        if (taken[first])
            continue;

        gather(&group, first, taken, ROUNDING * largest);
        if (group.count == 1)
            check_single(reduction, first, FILE_ROUNDING * largest);
        else
            done = split(&group, FILE_ROUNDING * largest, error);
    }
    free(taken);
    free(group.modes);
    return done;
}

size_t ds_most_coupled(size_t modes, const double *omega, const double *damping)
{
    double noise = ROUNDING * largest_damping(modes, damping);
    struct group group = {NULL, modes, omega, damping, .modes = calloc(modes + 1, sizeof(size_t))};
    bool *taken = calloc(modes + 1, sizeof *taken);
    size_t most = 0;

    for (size_t first = 0; group.modes && taken && first < modes; first++) {
        if (!taken[first])
            gather(&group, first, taken, noise);
        most = group.count > most ? group.count : most;
    }
    free(taken);
    free(group.modes);
    return most;
}
