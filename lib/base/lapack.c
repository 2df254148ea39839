/* The part of linalg.h that LAPACK does. */
#include <lapacke.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/linalg.h"

#define SCALING_ROUNDS 8
#define RANK_TOLERANCE 1e-9

bool ds_invert_definite(size_t n, double *a, size_t stride)
{
    if (n > 0 && (LAPACKE_dpotrf(LAPACK_ROW_MAJOR, 'U', (int)n, a, (int)stride) != 0 ||
                  LAPACKE_dpotri(LAPACK_ROW_MAJOR, 'U', (int)n, a, (int)stride) != 0))
        return false;

    for (size_t i = 0; i < n; i++) {
        for (size_t j = 0; j < i; j++)
            a[i * stride + j] = a[j * stride + i];
    }
    return true;
}

/* LAPACK gives the vectors of a pair as two columns: the first's real and imaginary parts. */
static void unpack_vectors(size_t n, const double *imaginary, const double *packed,
                           double complex *vectors)
{
    for (size_t i = 0; i < n * n; i++) {
        if (imaginary[i % n] > 0)
            vectors[i] = packed[i] + packed[i + 1] * I;
        else
            vectors[i] = imaginary[i % n] < 0 ? conj(vectors[i - 1]) : packed[i];
    }
}

/* LAPACK ends the program over an infinite entry. */
static bool is_finite(size_t count, const double *values)
{
    for (size_t i = 0; i < count; i++) {
        if (!isfinite(values[i]))
            return false;
    }
    return true;
}

bool ds_eigen(size_t n, double *a, double complex *values, double complex *vectors)
{
    if (n == 0)
        return true;

    double *real = is_finite(n * n, a) ? calloc(n * (n + 2), sizeof *real) : NULL;

    if (!real)
        return false;

    double *imaginary = real + n;
    double *packed = imaginary + n;
    bool found = LAPACKE_dgeev(LAPACK_ROW_MAJOR, 'N', vectors ? 'V' : 'N', (int)n, a, (int)n, real,
                               imaginary, NULL, (int)n, packed, (int)n) == 0;

    for (size_t i = 0; found && i < n; i++)
        values[i] = real[i] + imaginary[i] * I;
    if (found && vectors)
        unpack_vectors(n, imaginary, packed, vectors);
    free(real);
    return found;
}

bool ds_eigen_hessenberg(size_t n, double *a, double complex *values)
{
    double *real = is_finite(n * n, a) ? calloc(2 * n + 1, sizeof *real) : NULL;
    bool found = real && LAPACKE_dhseqr(LAPACK_ROW_MAJOR, 'E', 'N', (int)n, 1, (int)n, a, (int)n,
                                        real, real + n, NULL, (int)n) == 0;

    for (size_t i = 0; found && i < n; i++)
        values[i] = real[i] + real[n + i] * I;
    free(real);
    return found;
}

double ds_spectral_radius(size_t n, double complex *a)
{
    if (n <= 1)
        return n ? cabs(a[0]) : 0;
    if (n == 2) {
        double complex mean = (a[0] + a[3]) / 2;
        double complex split = csqrt(mean * mean - a[0] * a[3] + a[1] * a[2]);

        return fmax(cabs(mean + split), cabs(mean - split));
    }

    double complex *values = is_finite(2 * n * n, (double *)a) ? calloc(n, sizeof *values) : NULL;
    bool found = values && LAPACKE_zgeev(LAPACK_COL_MAJOR, 'N', 'N', (int)n, a, (int)n, values,
                                         NULL, (int)n, NULL, (int)n) == 0;
    double radius = found ? 0 : INFINITY;

    for (size_t i = 0; found && i < n; i++)
        radius = fmax(radius, cabs(values[i]));
    free(values);
    return radius;
}

bool ds_eigen_symmetric(size_t n, double *k, double *m, size_t stride, double *values)
{
    return n == 0 || LAPACKE_dsygv(LAPACK_ROW_MAJOR, 1, 'V', 'U', (int)n, k, (int)stride, m,
                                   (int)stride, values) == 0;
}

/* Symmetric matrices are the same by columns, which spares LAPACKE's copies. */
bool ds_eigen_large(size_t n, double *k, double *m, double *values, size_t *indefinite)
{
    int info = -1;

    if (is_finite(n * n, k) && is_finite(n * n, m))
        info = LAPACKE_dsygvd(LAPACK_COL_MAJOR, 1, 'V', 'U', (int)n, k, (int)n, m, (int)n, values);
    *indefinite = info > (int)n ? (size_t)info - n : 0;
    return info == 0 && is_finite(n * n, k) && is_finite(n, values);
}

bool ds_null_vector(size_t n, double *a, double *vector)
{
    double *work = calloc(2 * n, sizeof *work);
    bool found = work && LAPACKE_dgesvd(LAPACK_ROW_MAJOR, 'N', 'O', (int)n, (int)n, a, (int)n, work,
                                        NULL, (int)n, NULL, (int)n, work + n) == 0;

    if (found)
        memcpy(vector, a + (n - 1) * n, n * sizeof *vector);
    free(work);
    return found;
}

/* Divides a row or a column by the root of its largest entry, and gives that factor. */
static double shrink(size_t n, double *first, size_t stride)
{
    double largest = 0;

    for (size_t i = 0; i < n; i++)
        largest = fmax(largest, fabs(first[i * stride]));

    double factor = largest > 0 ? 1 / sqrt(largest) : 1;

    for (size_t i = 0; i < n; i++)
        first[i * stride] *= factor;
    return factor;
}

bool ds_least_squares(size_t n, double *a, double *b)
{
    double *scale = calloc(2 * n + 1, sizeof *scale);
    int rank = 0;

    if (!scale)
        return false;

    for (size_t i = 0; i < n; i++)
        scale[i] = 1;
    for (int round = 0; round < SCALING_ROUNDS; round++) {
        for (size_t i = 0; i < n; i++)
            b[i] *= shrink(n, a + i * n, 1);
        for (size_t i = 0; i < n; i++)
            scale[i] *= shrink(n, a + i, n);
    }

    bool solved = n == 0 || LAPACKE_dgelss(LAPACK_ROW_MAJOR, (int)n, (int)n, 1, a, (int)n, b, 1,
                                           scale + n, RANK_TOLERANCE, &rank) == 0;

    for (size_t i = 0; i < n; i++)
        b[i] *= scale[i];
    free(scale);
    return solved;
}

/* Turns columns k and k + 1 of an n by n matrix. */
static void turn_columns(size_t n, double complex *a, size_t k, double complex c, double s)
{
    for (double complex *pair = a + k; pair < a + n * n; pair += n) {
        double complex first = pair[0];

        pair[0] = c * first + s * pair[1];
        pair[1] = conj(c) * pair[1] - s * first;
    }
}

/* Makes the 2 by 2 block at k triangular, by the rotation whose first column is its eigenvector. */
static void split_block(size_t n, double complex *t, double complex *unitary, size_t k,
                        double complex value)
{
    double complex *upper = t + k * n;
    double complex *lower = upper + n;
    double length = hypot(cabs(value - lower[k + 1]), creal(lower[k]));
    double complex c = (value - lower[k + 1]) / length;
    double s = creal(lower[k]) / length;

    for (size_t j = k; j < n; j++) {
        double complex first = upper[j];

        upper[j] = conj(c) * first + s * lower[j];
        lower[j] = c * lower[j] - s * first;
    }
    turn_columns(n, t, k, c, s);
    turn_columns(n, unitary, k, c, s);
    lower[k] = 0;
}

/* By way of the real Schur form, which takes a third of the work. */
bool ds_schur(size_t n, double *a, double complex *t, double complex *unitary, double *scale)
{
    int low = 0;
    int high = 0;
    int sorted = 0;

    if (n == 0)
        return true;

    double *vectors = is_finite(n * n, a) ? malloc(n * (n + 2) * sizeof *vectors) : NULL;

    if (!vectors)
        return false;

    double *real = vectors + n * n;
    double *imaginary = real + n;
    bool found =
        LAPACKE_dgebal(LAPACK_ROW_MAJOR, 'S', (int)n, a, (int)n, &low, &high, scale) == 0 &&
        LAPACKE_dgees(LAPACK_ROW_MAJOR, 'V', 'N', NULL, (int)n, a, (int)n, &sorted, real, imaginary,
                      vectors, (int)n) == 0;

    for (size_t i = 0; found && i < n * n; i++) {
        t[i] = a[i];
        unitary[i] = vectors[i];
    }
    for (size_t k = 0; found && k < n; k++) {
        if (imaginary[k] > 0)
            split_block(n, t, unitary, k, real[k] + imaginary[k] * I);
    }
    free(vectors);
    return found;
}
