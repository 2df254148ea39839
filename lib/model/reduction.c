#include "model/reduction.h"

#include <math.h>
#include <stdlib.h>

/*
 * A block of the correction lags a load as its damping says, but by at least a ninth of a tick. Its
 * damping ratio lies between these two: with more, a joined specimen would need many sub-steps.
 */
#define LEAST_LAG 0.11
#define LEAST_RATIO 0.7
#define MOST_RATIO 2
#define NEGLIGIBLE 1e-12 /* of a coordinate's whole flexibility */

/* What the modes that are left out yield to static loads: the sum of column x column. */
struct correction {
    size_t count;
    double columns[DS_MAX_COORDINATES][DS_MAX_COORDINATES];
    size_t pivots[DS_MAX_COORDINATES];
    double lags[DS_MAX_COORDINATES];                     /* s */
    double left[DS_MAX_COORDINATES][DS_MAX_COORDINATES]; /* what they do not yet hold */
    double whole[DS_MAX_COORDINATES];                    /* with the kept modes' too */
};

static double part_in(const struct ds_reduction_request *request, size_t coordinate, size_t mode)
{
    size_t n = request->matrices->size;
    size_t row = request->rows.at[coordinate];
    const double *shape = request->undamped->shapes + mode * n;

    return row < n ? shape[row] : ds_dot_long(n, shape, request->matrices->ground);
}

/* Turns a mode's shape into that of unit stiffness. */
static double softness(const struct ds_undamped *undamped, size_t mode)
{
    return mode < undamped->finite ? 1 / undamped->omega[mode] : 1;
}

static void add_up_flexibility(const struct ds_reduction_request *request,
                               struct correction *correction)
{
    const struct ds_undamped *undamped = request->undamped;
    size_t size = request->rows.count;

    for (size_t j = undamped->rigid; j < undamped->size; j++) {
        double parts[DS_MAX_COORDINATES];

        for (size_t i = 0; i < size; i++) {
            parts[i] = part_in(request, i, j) * softness(undamped, j);
            correction->whole[i] += parts[i] * parts[i];
        }
        for (size_t i = 0; j >= request->modes && i < size; i++)
            ds_subtract(size, -parts[i], parts, correction->left[i]);
    }
}

static int choose_pivot(const struct ds_reduction_request *request,
                        const struct correction *correction)
{
    double best = NEGLIGIBLE;
    int pivot = -1;

    for (size_t i = 0; i < request->rows.count; i++) {
        if (ds_is_held(request->loaded, i) &&
            correction->left[i][i] > best * correction->whole[i]) {
            best = correction->left[i][i] / correction->whole[i];
            pivot = (int)i;
        }
    }
    return pivot;
}

/* Cholesky's method, with only loaded coordinates as pivots. */
static void find_correction(const struct ds_reduction_request *request,
                            struct correction *correction)
{
    size_t size = request->rows.count;

    add_up_flexibility(request, correction);
    while (correction->count < size) {
        int pivot = choose_pivot(request, correction);
        double *column = correction->columns[correction->count];

        if (pivot < 0)
            return;

        for (size_t i = 0; i < size; i++)
            column[i] = correction->left[pivot][i] / sqrt(correction->left[pivot][pivot]);
        for (size_t i = 0; i < size; i++)
            ds_subtract(size, column[i], column, correction->left[i]);
        correction->pivots[correction->count++] = (size_t)pivot;
    }
}

/* The damping of a sum of the modes that are left out, each of unit stiffness. */
static double damping_of(const struct ds_reduction_request *request, const double *weights,
                         double *shape)
{
    size_t n = request->matrices->size;
    double sum = 0;

    memset(shape, 0, n * sizeof *shape);
    for (size_t j = request->modes; j < n; j++) {
        double weight = weights[j] * softness(request->undamped, j);

        if (request->coefficients)
            sum += request->coefficients[j] * weight * weight;
        else
            ds_subtract(n, -weight, request->undamped->shapes + j * n, shape);
    }
    for (size_t i = 0; !request->coefficients && i < n; i++)
        sum += shape[i] * ds_dot_long(n, request->matrices->C + i * n, shape);
    return sum;
}

/* Each column is such a sum of unit stiffness, whose weights follow by the same elimination. */
static bool find_lags(const struct ds_reduction_request *request, struct correction *correction)
{
    size_t n = request->matrices->size;
    double *all = calloc((correction->count + 1) * n, sizeof *all);

    if (!all)
        return false;

    for (size_t k = 0; k < correction->count; k++) {
        size_t pivot = correction->pivots[k];
        double size = correction->columns[k][pivot];
        double *weights = all + k * n;

        for (size_t j = request->modes; j < n; j++)
            weights[j] = part_in(request, pivot, j) * softness(request->undamped, j) / size;
        for (size_t before = 0; before < k; before++)
            ds_subtract(n, correction->columns[before][pivot] / size, all + before * n, weights);
        correction->lags[k] = fmax(damping_of(request, weights, all + correction->count * n),
                                   LEAST_LAG * request->period);
    }
    free(all);
    return true;
}

static struct ds_reduction *allocate(const struct ds_reduction_request *request, size_t blocks)
{
    size_t size = request->rows.count;
    size_t stride = (blocks + DS_LANES - 1) / DS_LANES * DS_LANES;
    size_t vectors = 2 * stride * size;
    size_t finite = request->undamped->finite;
    size_t couplings = request->modes * request->modes;
    size_t count = 4 * stride + 4 * vectors + stride * size + finite + couplings;
    struct ds_reduction *reduction = ds_allocate_lines(sizeof *reduction + count * sizeof(double));

    if (!reduction)
        return NULL;

    reduction->size = size;
    reduction->loaded = request->loaded;
    reduction->modes = request->modes;
    reduction->blocks = blocks;
    reduction->stride = stride;
    reduction->finite = finite;

    reduction->A = reduction->values;
    reduction->out = reduction->A + 4 * stride;
    reduction->in = reduction->out + vectors;
    reduction->from_q = reduction->in + vectors;
    reduction->from_v = reduction->from_q + vectors;
    reduction->shapes = reduction->from_v + vectors;
    reduction->omega = reduction->shapes + stride * size;
    reduction->damping = reduction->omega + finite;
    memcpy(reduction->damping, request->damping, couplings * sizeof(double));
    memcpy(reduction->omega, request->undamped->omega, finite * sizeof(double));
    return reduction;
}

/* A mode's states are its coordinate times this, and its speed; so both are of one size. */
static double scale_of(double omega)
{
    return omega > 0 ? omega : 1;
}

static void set_block(struct ds_reduction *reduction, size_t block, double omega, double damping,
                      const double *parts)
{
    size_t stride = reduction->stride;

    reduction->A[stride + block] = scale_of(omega);
    reduction->A[2 * stride + block] = -omega;
    reduction->A[3 * stride + block] = -damping;
    for (size_t i = 0; i < reduction->size; i++) {
        reduction->out[2 * stride * i + block] = parts[i] / scale_of(omega);
        reduction->in[2 * stride * i + stride + block] = parts[i];
        reduction->shapes[stride * i + block] = parts[i];
        ds_subtract(reduction->size, -parts[i], parts, reduction->mobility[i]);
    }
}

static void set_mode(struct ds_reduction *reduction, const struct ds_reduction_request *request,
                     size_t mode)
{
    size_t n = request->matrices->size;
    size_t stride = reduction->stride;
    double omega = reduction->omega[mode];
    double parts[DS_MAX_COORDINATES] = {0};

    for (size_t i = 0; i < reduction->size; i++) {
        size_t row = request->rows.at[i];
        double share = row < n ? ds_dot_long(n, request->matrices->M + row * n,
                                             request->undamped->shapes + mode * n)
                               : 0;

        parts[i] = part_in(request, i, mode);
        reduction->from_q[2 * stride * i + mode] = share * scale_of(omega);
        reduction->from_v[2 * stride * i + stride + mode] = share;
    }
    set_block(reduction, mode, omega, request->damping[mode * request->modes + mode], parts);
}

struct ds_reduction *ds_reduce(const struct ds_reduction_request *request, struct ds_error *error)
{
    struct correction correction = {0};
    double quickest = 2 * LEAST_RATIO / (LEAST_LAG * request->period);

    find_correction(request, &correction);

    struct ds_reduction *reduction = find_lags(request, &correction)
                                         ? allocate(request, request->modes + correction.count)
                                         : NULL;

    if (!reduction) {
        ds_error_set(error, "out of memory");
        return NULL;
    }
    for (size_t j = 0; j < request->modes; j++)
        set_mode(reduction, request, j);
    for (size_t j = 0; j < correction.count; j++) {
        double omega = fmin(quickest, 2 * MOST_RATIO / correction.lags[j]);

        for (size_t i = 0; i < reduction->size; i++)
            correction.columns[j][i] *= omega;
        set_block(reduction, request->modes + j, omega, correction.lags[j] * omega * omega,
                  correction.columns[j]);
    }
    if (ds_decouple(reduction, error))
        return reduction;

    free(reduction);
    return NULL;
}

void ds_reduction_poles(const struct ds_reduction *reduction, size_t block, double complex poles[2])
{
    const double *A = reduction->A + block;
    size_t stride = reduction->stride;
    double mean = (A[0] + A[3 * stride]) / 2;
    double product = A[0] * A[3 * stride] - A[stride] * A[2 * stride];
    double square = mean * mean - product;

    if (square < 0) {
        poles[0] = CMPLX(mean, sqrt(-square));
        poles[1] = conj(poles[0]);
        return;
    }

    double larger = mean + copysign(sqrt(square), mean);
    double smaller = larger == 0 ? 0 : product / larger;

    poles[0] = fmax(larger, smaller);
    poles[1] = fmin(larger, smaller);
}
