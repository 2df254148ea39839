#include "import/definite.h"

#include <math.h>
#include <stdlib.h>

#include "base/linalg.h"

/* Eigenvalues of the matrix scaled to a unit diagonal count as zero between these. */
#define MOST_ZERO 1e-13
#define LEAST_ZERO (-1e-5)

/* Cholesky's factor has nothing left of a row's first entry, so a banded matrix costs little. */
struct factor {
    double *values;
    size_t *first;
};

static bool is_empty(const struct ds_matrix *matrix, size_t row)
{
    for (size_t j = 0; j < matrix->size; j++) {
        if (matrix->values[row * matrix->size + j] != 0)
            return false;
    }
    return true;
}

/* The row at which the scaled matrix less `shift` has no factor, or the size. */
static size_t factorise(const struct ds_matrix *matrix, double shift, struct factor factor)
{
    const double *a = matrix->values;
    double *l = factor.values;
    size_t n = matrix->size;

    for (size_t i = 0; i < n; i++) {
        size_t first = 0;

        while (first < i && a[i * n + first] == 0)
            first++;
        factor.first[i] = first;

        for (size_t j = first; j < i; j++) {
            size_t from = first > factor.first[j] ? first : factor.first[j];

            l[i * n + j] = (a[i * n + j] - ds_dot(j - from, l + i * n + from, l + j * n + from)) /
                           l[j * n + j];
        }

        double pivot =
            a[i * n + i] * (1 - shift) - ds_dot(i - first, l + i * n + first, l + i * n + first);

        if (!(pivot > 0) && !is_empty(matrix, i))
            return i;
        l[i * n + i] = pivot > 0 ? sqrt(pivot) : 1;
    }
    return n;
}

bool ds_matrix_definiteness(const struct ds_matrix *matrix, struct ds_definiteness *found,
                            struct ds_error *error)
{
    size_t n = matrix->size;
    struct factor factor = {calloc(n * n, sizeof(double)), calloc(n, sizeof(size_t))};
    bool allocated = factor.values && factor.first;

    *found = (struct ds_definiteness){0};
    for (size_t i = 0; i < n; i++)
        found->empty_rows += is_empty(matrix, i);

    if (allocated && factorise(matrix, MOST_ZERO, factor) < n) {
        found->row = factorise(matrix, LEAST_ZERO, factor);
        found->indefinite = found->row < n;
        found->singular = !found->indefinite;
    }
    free(factor.values);
    free(factor.first);
    return allocated || DS_FAIL(error, "out of memory");
}
