#include "model/matrices.h"

#include <math.h>
#include <stdlib.h>

#include "base/linalg.h"

#define CANCELLED 1e-5 /* a sum against its terms, which a file may give to six digits */

int ds_row_list_find(const struct ds_row_list *list, size_t row)
{
    for (size_t i = 0; i < list->count; i++) {
        if (list->at[i] == row)
            return (int)i;
    }
    return -1;
}

bool ds_row_list_add(struct ds_row_list *list, size_t row)
{
    if (ds_row_list_find(list, row) >= 0)
        return true;
    if (list->count == DS_MAX_COORDINATES)
        return false;

    size_t place = list->count++;

    for (; place > 0 && list->at[place - 1] > row; place--)
        list->at[place] = list->at[place - 1];
    list->at[place] = row;
    return true;
}

void ds_matrix_chain(size_t size, double *matrix)
{
    for (size_t i = 1; i < size; i++) {
        double storey = matrix[i * size + i];

        matrix[(i - 1) * size + i - 1] += storey;
        matrix[(i - 1) * size + i] = matrix[i * size + i - 1] = -storey;
    }
}

/* T' matrix T for x_row = -follows . x, where follows[row] is 1. */
static void substitute(size_t n, double *matrix, size_t row, const double *follows)
{
    for (size_t i = 0; i < n; i++)
        ds_subtract(n, matrix[i * n + row], follows, matrix + i * n);
    for (size_t i = 0; i < n; i++) {
        if (i != row)
            ds_subtract(n, follows[i], matrix + row * n, matrix + i * n);
    }
    memset(matrix + row * n, 0, n * sizeof *matrix);
}

bool ds_matrices_condense(struct ds_matrices *matrices, size_t row, bool *approximate)
{
    size_t n = matrices->size;
    double *follows = matrices->M + row * n; /* which is free, since it holds only zeros */
    const double *damping = matrices->C + row * n;
    double pivot = matrices->K[row * n + row];
    double load = matrices->ground[row];

    if (!(pivot > 0))
        return false;

    for (size_t j = 0; j < n; j++) {
        follows[j] = matrices->K[row * n + j] / pivot;
        *approximate |= fabs(damping[j] - damping[row] * follows[j]) >
                        CANCELLED * (fabs(damping[j]) + fabs(damping[row]));
    }
    substitute(n, matrices->K, row, follows);
    substitute(n, matrices->C, row, follows);
    ds_subtract(n, load, follows, matrices->ground);
    memset(follows, 0, n * sizeof *follows);
    return true;
}

/* The columns outside which a row is zero. */
struct span {
    size_t first, count;
};

static struct span span_of(size_t n, const double *row)
{
    struct span span = {0, n};

    while (span.count && row[span.count - 1] == 0)
        span.count--;
    for (; span.count && row[span.first] == 0; span.first++)
        span.count--;
    return span;
}

/* The matrix times each of the first `count` shapes, as rows. The caller frees it. */
static double *multiply(const double *matrix, const struct ds_undamped *modes, size_t count)
{
    size_t n = modes->size;
    double *products = calloc(count * n + 1, sizeof *products);

    for (size_t i = 0; products && i < n; i++) {
        struct span span = span_of(n, matrix + i * n);

        for (size_t j = 0; j < count; j++)
            products[j * n + i] = ds_dot_long(span.count, matrix + i * n + span.first,
                                              modes->shapes + j * n + span.first);
    }
    return products;
}

bool ds_matrices_damp(struct ds_matrices *matrices, const struct ds_undamped *modes,
                      const double *coefficients)
{
    size_t n = matrices->size;
    double *momenta = multiply(matrices->M, modes, modes->finite);

    if (!momenta)
        return false;

    for (size_t i = 0; i < n; i++) {
        double *row = matrices->C + i * n;

        for (size_t j = 0; j < modes->finite; j++)
            ds_subtract(i + 1, -coefficients[j] * momenta[j * n + i], momenta + j * n, row);
        for (size_t k = 0; k < i; k++)
            matrices->C[k * n + i] = row[k];
    }
    free(momenta);
    return true;
}

static bool damps_massless(const struct ds_matrices *matrices, const double *shape,
                           const double *forces)
{
    size_t n = matrices->size;
    double peak = 0;

    for (size_t i = 0; i < n; i++)
        peak = fmax(peak, fabs(shape[i]));
    for (size_t i = 0; i < n; i++) {
        if (matrices->M[i * n + i] == 0 &&
            fabs(forces[i]) > CANCELLED * peak * fabs(matrices->C[i * n + i]))
            return true;
    }
    return false;
}

double *ds_matrices_project(const struct ds_matrices *matrices, const struct ds_undamped *modes,
                            size_t count, bool *approximate)
{
    size_t n = matrices->size;
    double *forces = multiply(matrices->C, modes, count);
    double *modal = forces ? calloc(count * count + 1, sizeof *modal) : NULL;

    for (size_t i = 0; modal && i < count; i++) {
        *approximate |= damps_massless(matrices, modes->shapes + i * n, forces + i * n);
        for (size_t j = 0; j <= i; j++)
            modal[i * count + j] = modal[j * count + i] =
                ds_dot_long(n, forces + i * n, modes->shapes + j * n);
    }
    free(forces);
    return modal;
}
