/*
 * Dense linear algebra. Matrices are stored by rows, `stride` entries apart or else packed, and
 * every function overwrites its matrices.
 */
#ifndef DS_BASE_LINALG_H
#define DS_BASE_LINALG_H

#include <complex.h>
#include <stdbool.h>
#include <stddef.h>

static inline double ds_dot(size_t n, const double *a, const double *b)
{
    double sum = 0;

    for (size_t i = 0; i < n; i++)
        sum += a[i] * b[i];
    return sum;
}

/* The same in another order of additions, which is quicker from a dozen terms up. */
double ds_dot_long(size_t n, const double *a, const double *b);

#define DS_LINE 64 /* bytes of a cache line, across which a wide load takes twice as long */

/* Zeroed memory that begins on such a line, or NULL. The caller frees it. */
void *ds_allocate_lines(size_t bytes);

/* to -= factor x from */
void ds_subtract(size_t count, double factor, const double *restrict from, double *restrict to);

/* |z|^2 and 1 / z, without the library's guards against overflow, which cost several times more. */
static inline double ds_norm(double complex z)
{
    return creal(z) * creal(z) + cimag(z) * cimag(z);
}

static inline double complex ds_reciprocal(double complex z)
{
    return conj(z) * (1 / ds_norm(z));
}

/*
 * Solves a x = b for a symmetric matrix, of which it reads the upper triangle. It overwrites b with
 * x, and leaves the pivots on the diagonal of a. False unless a is positive definite. Real-time
 * safe, which LAPACK is not.
 */
bool ds_solve_definite(size_t n, double *a, size_t stride, double *b);

/* One step of elimination: the rows and columns after k become that entry's Schur complement. */
void ds_eliminate(size_t n, double complex *a, size_t stride, size_t k);

double complex ds_determinant(size_t n, double complex *a, size_t stride);

/* Gaussian elimination for matrices whose rows are in different units. Not for the loop thread. */
struct ds_lu {
    size_t n;
    double *a; /* by rows: the caller's matrix, and then its factors */
    double *scales;
    size_t *pivots;
};

/* A matrix of zeros. False when out of memory; it may be destroyed all the same. */
bool ds_lu_create(struct ds_lu *lu, size_t n);
void ds_lu_destroy(struct ds_lu *lu);

/*
 * False unless the matrix is finite. A pivot of zero becomes one of rounding's size, so a singular
 * matrix gives a very large solution along its null vector. Zeros in the matrix save work.
 */
bool ds_lu_factor(struct ds_lu *lu);

/* Overwrites b with the solution. */
void ds_lu_solve(const struct ds_lu *lu, double *b);

/* Sets an entry of a complex matrix of half the size. It acts on an array of complex numbers. */
void ds_lu_set_complex(struct ds_lu *lu, size_t row, size_t column, double complex value);

/* The rest calls LAPACK, and gives false if that fails. */

/* Inverts a symmetric matrix in place. False unless it is positive definite. */
bool ds_invert_definite(size_t n, double *a, size_t stride);

/*
 * Values are exactly real, or in exactly conjugate pairs. `vectors` is NULL, or gets the right
 * eigenvectors as the columns of an n by n matrix.
 */
bool ds_eigen(size_t n, double *a, double complex *values, double complex *vectors);

/* The values alone, of a matrix with only zeros below its first subdiagonal. */
bool ds_eigen_hessenberg(size_t n, double *a, double complex *values);

/* The size of the largest eigenvalue; infinite after a failure. */
double ds_spectral_radius(size_t n, double complex *a);

/* Solves k x = value m x, for symmetric k and definite m. Ascending; k gets the x as columns. */
bool ds_eigen_symmetric(size_t n, double *k, double *m, size_t stride, double *values);

/*
 * The same for large packed matrices, by divide and conquer. k gets the x as rows, with x' m x = 1.
 * `indefinite` gets the size of the first leading block of m that is not definite, or 0.
 */
bool ds_eigen_large(size_t n, double *k, double *m, double *values, size_t *indefinite);

/* The unit vector that an n by n matrix shrinks the most. */
bool ds_null_vector(size_t n, double *a, double *vector);

/* The shortest x that comes nearest to a x = b, into b. It scales a, so units may be mixed. */
bool ds_least_squares(size_t n, double *a, double *b);

/*
 * a = V t V^-1 with t upper triangular, where V = diag(scale) unitary. The scale balances a, so
 * that units may be mixed.
 */
bool ds_schur(size_t n, double *a, double complex *t, double complex *unitary, double *scale);

#endif
