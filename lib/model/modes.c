#include "model/modes.h"

#include <math.h>
#include <stdlib.h>

#include "base/linalg.h"
#include "model/linear.h"

#define ROUNDING 1e-13        /* of a sum, relative to its terms */
#define LEAST_STIFFNESS 1e-12 /* 1/s2: a period of ten weeks */
#define MAX_POLES (2 * DS_MAX_COORDINATES)

/* a . matrix b, or 0 if its terms cancel to rounding. */
static double project(size_t n, const double *a, const double matrix[][DS_MAX_COORDINATES],
                      const double *b)
{
    double sum = 0;
    double size = 0;

    for (size_t i = 0; i < n; i++) {
        for (size_t j = 0; j < n; j++) {
            sum += a[i] * matrix[i][j] * b[j];
            size += fabs(a[i] * matrix[i][j] * b[j]);
        }
    }
    return fabs(sum) > ROUNDING * size ? sum : 0;
}

/*
 * Finds the undamped modes, and the equations in their coordinates. An eigenvalue is only as exact
 * as the largest one, so each stiffness comes from its shape instead.
 */
static bool find_undamped(const struct ds_linear *linear, struct ds_modes *modes,
                          struct ds_linear *modal)
{
    struct ds_linear work = *linear;
    size_t n = linear->size;
    double values[DS_MAX_COORDINATES];
    double shapes[DS_MAX_COORDINATES][DS_MAX_COORDINATES];

    if (!ds_eigen_symmetric(n, work.K[0], work.M[0], DS_MAX_COORDINATES, values))
        return false;

    *modes = (struct ds_modes){.count = n};
    for (size_t i = 0; i < n; i++) {
        for (size_t k = 0; k < n; k++)
            modes->at[i].shape[linear->coordinates[k]] = shapes[i][k] = work.K[k][i];
    }

    *modal = (struct ds_linear){.size = n};
    for (size_t i = 0; i < n; i++) {
        double stiffness = project(n, shapes[i], linear->K, shapes[i]);

        if (fabs(stiffness) < LEAST_STIFFNESS + ROUNDING * ROUNDING * fabs(values[n - 1]))
            stiffness = 0;
        modes->at[i].kind = stiffness > 0   ? DS_MODE_ELASTIC
                            : stiffness < 0 ? DS_MODE_UNSTABLE
                                            : DS_MODE_RIGID;
        modes->at[i].omega = sqrt(fmax(stiffness, 0));

        modal->M[i][i] = 1;
        modal->K[i][i] = stiffness;
        for (size_t j = 0; j < n; j++)
            modal->C[i][j] = project(n, shapes[i], linear->C, shapes[j]);
    }
    return true;
}

/* Hands out poles, two to a mode. */
struct dealer {
    struct ds_modes *modes;
    double complex poles[MAX_POLES];
    double share[MAX_POLES][DS_MAX_COORDINATES]; /* of each mode in a pole's motion */
    bool dealt[MAX_POLES];
    size_t held[DS_MAX_COORDINATES];
};

static bool find_poles(const struct ds_linear *modal, struct dealer *dealer)
{
    double complex vectors[MAX_POLES * MAX_POLES];
    size_t n = modal->size;

    if (!ds_linear_poles(modal, dealer->poles, vectors))
        return false;

    for (size_t p = 0; p < 2 * n; p++) {
        double *share = dealer->share[p];

        for (size_t i = 0; i < n; i++)
            share[i] = cabs(vectors[i * 2 * n + p]);

        double size = sqrt(ds_dot(n, share, share));

        for (size_t i = 0; i < n; i++)
            share[i] /= size;
    }
    return true;
}

/* Deals the clearest of the pairs that are left, or of the real poles. False if there is none. */
static bool deal(struct dealer *dealer, bool pair)
{
    size_t n = dealer->modes->count;
    size_t pole = 0;
    size_t mode = 0;
    double best = -1;

    for (size_t p = 0; p < 2 * n; p++) {
        if (dealer->dealt[p] ||
            !(pair ? cimag(dealer->poles[p]) > 0 : cimag(dealer->poles[p]) == 0))
            continue;

        for (size_t i = 0; i < n; i++) {
            bool may_swing = dealer->modes->at[i].kind == DS_MODE_ELASTIC;
            double share = pair && !may_swing ? 0 : dealer->share[p][i];

            if (dealer->held[i] < 2 && share > best) {
                best = share;
                pole = p;
                mode = i;
            }
        }
    }
    if (best < 0)
        return false;

    double complex *poles = dealer->modes->at[mode].poles;

    dealer->dealt[pole] = true;
    poles[dealer->held[mode]++] = dealer->poles[pole];
    if (pair)
        poles[dealer->held[mode]++] = conj(dealer->poles[pole]);
    return true;
}

static void tidy_poles(struct ds_mode *mode, double fastest)
{
    double complex first = mode->poles[0];
    double complex second = mode->poles[1];

    if (creal(first) < creal(second)) {
        mode->poles[0] = second;
        mode->poles[1] = first;
    }
    if (cimag(first) != 0 && fabs(creal(first)) < ROUNDING * fastest) {
        mode->poles[0] = cimag(first) * I;
        mode->poles[1] = conj(mode->poles[0]);
    }
}

static bool take_lowest(const struct ds_structure *structure, struct ds_modes *modes,
                        struct ds_error *error)
{
    size_t count = 0;
    struct ds_mode *all = ds_modes_of_reduced(structure, &count, error);

    if (!all)
        return false;

    modes->count = 0;
    for (size_t i = 0; i < count && i < DS_MAX_COORDINATES && all[i].kind != DS_MODE_TRUNCATED; i++)
        modes->at[modes->count++] = all[i];
    free(all);
    return true;
}

bool ds_modes_find(const struct ds_structure *structure, ds_coordinate_set held,
                   struct ds_modes *modes, struct ds_error *error)
{
    struct ds_linear linear;
    struct ds_linear modal;
    struct dealer dealer = {.modes = modes};
    double fastest = 0;

    if (structure->reduction)
        return take_lowest(structure, modes, error);

    ds_linearise(structure, held, &linear);
    if (!find_undamped(&linear, modes, &modal) || !find_poles(&modal, &dealer))
        return DS_FAIL(error, "its mass matrix is not positive definite, or a value is too large");

    while (deal(&dealer, true) || deal(&dealer, false))
        continue;
    for (size_t p = 0; p < 2 * modes->count; p++)
        fastest = fmax(fastest, cabs(dealer.poles[p]));
    for (size_t i = 0; i < modes->count; i++)
        tidy_poles(&modes->at[i], fastest);
    return true;
}

double ds_mode_damping_ratio(const struct ds_mode *mode)
{
    double decay = -creal(mode->poles[0] + mode->poles[1]) / 2;

    return decay == 0 ? 0 : decay / sqrt(cabs(mode->poles[0]) * cabs(mode->poles[1]));
}
