/* The eliminations that LAPACK cannot do in real time, or not quickly at these sizes. */
#include "base/linalg.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    PANEL = 4 /* pivots that are applied together, so that a large matrix is read less often */
};

void *ds_allocate_lines(size_t bytes)
{
    size_t whole = (bytes / DS_LINE + 1) * DS_LINE;
    void *memory = aligned_alloc(DS_LINE, whole);

    return memory ? memset(memory, 0, whole) : NULL;
}

double ds_dot_long(size_t n, const double *a, const double *b)
{
    double sums[4] = {0};
    size_t i = 0;

    for (; i + 4 <= n; i += 4) {
        sums[0] += a[i] * b[i];
        sums[1] += a[i + 1] * b[i + 1];
        sums[2] += a[i + 2] * b[i + 2];
        sums[3] += a[i + 3] * b[i + 3];
    }
    return sums[0] + sums[2] + (sums[1] + sums[3]) + ds_dot(n - i, a + i, b + i);
}

/* Four at a time, which the compiler turns into vector instructions. */
void ds_subtract(size_t count, double factor, const double *restrict from, double *restrict to)
{
    size_t j = 0;

    for (; j + 4 <= count; j += 4) {
        to[j] -= factor * from[j];
        to[j + 1] -= factor * from[j + 1];
        to[j + 2] -= factor * from[j + 2];
        to[j + 3] -= factor * from[j + 3];
    }
    for (; j < count; j++)
        to[j] -= factor * from[j];
}

bool ds_solve_definite(size_t n, double *a, size_t stride, double *b)
{
    for (size_t k = 0; k < n; k++) {
        const double *pivot_row = a + k * stride;

        if (pivot_row[k] <= 0)
            return false;

        for (size_t i = k + 1; i < n; i++) {
            double factor = pivot_row[i] / pivot_row[k];

            for (size_t j = i; j < n; j++)
                a[i * stride + j] -= factor * pivot_row[j];
            b[i] -= factor * b[k];
        }
    }
    for (size_t k = n; k-- > 0;) {
        const double *row = a + k * stride;

        b[k] = (b[k] - ds_dot(n - k - 1, row + k + 1, b + k + 1)) / row[k];
    }
    return true;
}

void ds_eliminate(size_t n, double complex *a, size_t stride, size_t k)
{
    const double complex *pivot_row = a + k * stride;

    for (size_t i = k + 1; i < n; i++) {
        double complex factor = a[i * stride + k] * ds_reciprocal(pivot_row[k]);

        for (size_t j = k + 1; j < n; j++)
            a[i * stride + j] -= factor * pivot_row[j];
    }
}

double complex ds_determinant(size_t n, double complex *a, size_t stride)
{
    double complex product = 1;

    for (size_t k = 0; k < n && product != 0; k++) {
        size_t best = k;

        for (size_t i = k + 1; i < n; i++)
            best = ds_norm(a[i * stride + k]) > ds_norm(a[best * stride + k]) ? i : best;
        for (size_t j = k; j < n && best != k; j++) {
            double complex entry = a[k * stride + j];

            a[k * stride + j] = a[best * stride + j];
            a[best * stride + j] = -entry;
        }
        product *= a[k * stride + k];
        ds_eliminate(n, a, stride, k);
    }
    return product;
}

bool ds_lu_create(struct ds_lu *lu, size_t n)
{
    *lu = (struct ds_lu){n, calloc(n * n, sizeof *lu->a), calloc(n, sizeof *lu->scales),
                         calloc(n, sizeof *lu->pivots)};
    return lu->a && lu->scales && lu->pivots;
}

void ds_lu_destroy(struct ds_lu *lu)
{
    free(lu->a);
    free(lu->scales);
    free(lu->pivots);
    *lu = (struct ds_lu){0};
}

static bool equilibrate(struct ds_lu *lu)
{
    for (size_t i = 0; i < lu->n; i++) {
        double *row = lu->a + i * lu->n;
        double sum = 0;

        for (size_t j = 0; j < lu->n; j++)
            sum += fabs(row[j]);
        if (!isfinite(sum))
            return false;

        lu->scales[i] = sum > DBL_MIN ? 1 / sum : 1;
        for (size_t j = 0; j < lu->n; j++)
            row[j] *= lu->scales[i];
    }
    return true;
}

static void swap(double *a, double *b)
{
    double kept = *a;

    *a = *b;
    *b = kept;
}

static void bring_pivot(struct ds_lu *lu, size_t k)
{
    size_t n = lu->n;
    size_t best = k;

    for (size_t i = k + 1; i < n; i++) {
        if (fabs(lu->a[i * n + k]) > fabs(lu->a[best * n + k]))
            best = i;
    }
    lu->pivots[k] = best;
    for (size_t j = 0; best != k && j < n; j++)
        swap(&lu->a[k * n + j], &lu->a[best * n + j]);
    if (lu->a[k * n + k] == 0)
        lu->a[k * n + k] = DBL_EPSILON * DBL_EPSILON;
}

/* Only within the panel's own columns. */
static void factor_panel(struct ds_lu *lu, size_t first, size_t end)
{
    size_t n = lu->n;

    for (size_t k = first; k < end; k++) {
        const double *pivot = lu->a + k * n + k;

        bring_pivot(lu, k);
        for (size_t i = k + 1; i < n; i++) {
            double *entry = lu->a + i * n + k;

            if (*entry == 0)
                continue;
            *entry /= *pivot;
            for (size_t j = 1; j < end - k; j++)
                entry[j] -= *entry * pivot[j];
        }
    }
}

/* Two at a time, for the same reason as ds_subtract. */
static void subtract_panel(size_t count, const double *factors, const double *restrict from,
                           size_t stride, double *restrict to)
{
    double f[PANEL] = {factors[0], factors[1], factors[2], factors[3]};
    const double *rows[PANEL] = {from, from + stride, from + 2 * stride, from + 3 * stride};
    size_t j = 0;

    if (f[0] == 0 && f[1] == 0 && f[2] == 0 && f[3] == 0)
        return;

    for (; j + 2 <= count; j += 2) {
        for (size_t i = j; i < j + 2; i++)
            to[i] -= f[0] * rows[0][i] + f[1] * rows[1][i] + f[2] * rows[2][i] + f[3] * rows[3][i];
    }
    for (size_t k = 0; k < PANEL && j < count; k++)
        to[j] -= f[k] * rows[k][j];
}

bool ds_lu_factor(struct ds_lu *lu)
{
    size_t n = lu->n;
    double *a = lu->a;

    if (!equilibrate(lu))
        return false;

    for (size_t first = 0; first < n; first += PANEL) {
        size_t end = first + PANEL < n ? first + PANEL : n;

        factor_panel(lu, first, end);
        for (size_t i = first + 1; i < end; i++) {
            for (size_t k = first; k < i; k++)
                ds_subtract(n - end, a[i * n + k], a + k * n + end, a + i * n + end);
        }
        for (size_t i = end; i < n; i++)
            subtract_panel(n - end, a + i * n + first, a + first * n + end, n, a + i * n + end);
    }
    return true;
}

void ds_lu_solve(const struct ds_lu *lu, double *b)
{
    size_t n = lu->n;

    for (size_t k = 0; k < n; k++)
        b[k] *= lu->scales[k];
    for (size_t k = 0; k < n; k++) {
        swap(&b[k], &b[lu->pivots[k]]);
        b[k] -= ds_dot_long(k, lu->a + k * n, b);
    }
    for (size_t k = n; k-- > 0;) {
        const double *row = lu->a + k * n;

        b[k] = (b[k] - ds_dot_long(n - k - 1, row + k + 1, b + k + 1)) / row[k];
    }
}

void ds_lu_set_complex(struct ds_lu *lu, size_t row, size_t column, double complex value)
{
    double *corner = lu->a + 2 * (row * lu->n + column);

    corner[0] = corner[lu->n + 1] = creal(value);
    corner[1] = -cimag(value);
    corner[lu->n] = cimag(value);
}
