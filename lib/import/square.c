/* What is done to a matrix once its entries are known. */
#include <math.h>
#include <stdlib.h>

#include "import/matrix.h"

bool ds_matrix_allocate(struct ds_matrix *matrix, size_t size, bool labelled,
                        struct ds_error *error)
{
    if (size < 1 || size > DS_IMPORT_MAX_SIZE)
        return DS_FAIL(error,
                       "the matrix has %zu rows, but may have 1 to %d; reduce the model in "
                       "the program that made it",
                       size, DS_IMPORT_MAX_SIZE);

    _Static_assert(sizeof(struct ds_dof) <= sizeof(double), "a label takes the room of a value");
    matrix->values = calloc(size * (size + labelled), sizeof *matrix->values);
    if (!matrix->values)
        return DS_FAIL(error, "out of memory");
    matrix->size = size;
    matrix->labels = labelled ? (void *)(matrix->values + size * size) : NULL;
    return true;
}

/* Six printed digits may differ in the last, and a sum that should vanish leaves a trace. */
static bool differ(double a, double b, double first_diagonal, double second_diagonal)
{
    double p = fabs(first_diagonal);
    double q = fabs(second_diagonal);

    return a != b && fabs(a - b) > 1e-5 * fmax(fabs(a), fabs(b)) + 1e-9 * sqrt(p) * sqrt(q) +
                                       1e-13 * fmax(p, q);
}

bool ds_matrix_find_unsymmetric(const struct ds_matrix *matrix, size_t *row, size_t *column)
{
    const double *a = matrix->values;
    size_t n = matrix->size;

    for (size_t i = 0; i < n; i++) {
        for (size_t j = 0; j < i; j++) {
            if (differ(a[i * n + j], a[j * n + i], a[i * n + i], a[j * n + j])) {
                *row = i;
                *column = j;
                return true;
            }
        }
    }
    return false;
}

void ds_matrix_symmetrise(struct ds_matrix *matrix)
{
    double *a = matrix->values;
    size_t n = matrix->size;

    for (size_t i = 0; i < n; i++) {
        for (size_t j = 0; j < i; j++) {
            if (a[i * n + j] != a[j * n + i])
                a[i * n + j] = a[j * n + i] = a[i * n + j] / 2 + a[j * n + i] / 2;
        }
    }
}

static int compare_labels(const void *first, const void *second)
{
    const struct ds_dof *a = first;
    const struct ds_dof *b = second;

    if (a->node != b->node)
        return a->node < b->node ? -1 : 1;
    return (a->direction > b->direction) - (a->direction < b->direction);
}

size_t ds_labels_sort(struct ds_dof *labels, size_t count)
{
    size_t kept = 0;

    qsort(labels, count, sizeof *labels, compare_labels);
    for (size_t i = 0; i < count; i++) {
        if (!kept || compare_labels(&labels[kept - 1], &labels[i]) != 0)
            labels[kept++] = labels[i];
    }
    return kept;
}

size_t ds_labels_find(const struct ds_matrix *matrix, struct ds_dof label)
{
    const struct ds_dof *found =
        bsearch(&label, matrix->labels, matrix->size, sizeof label, compare_labels);

    return (size_t)(found - matrix->labels);
}

/* Moves the entries into a larger matrix: by their labels if it has any, else to its top left. */
static bool grow(struct ds_matrix *matrix, size_t size, const struct ds_dof *labels,
                 struct ds_error *error)
{
    struct ds_matrix grown = *matrix;
    size_t n = matrix->size;
    size_t places[DS_IMPORT_MAX_SIZE];

    if (size == n)
        return true;
    if (!ds_matrix_allocate(&grown, size, labels, error))
        return false;
    if (labels)
        memcpy(grown.labels, labels, size * sizeof *labels);

    for (size_t i = 0; i < n; i++)
        places[i] = labels ? ds_labels_find(&grown, matrix->labels[i]) : i;
    for (size_t i = 0; i < n; i++) {
        for (size_t j = 0; j < n; j++)
            grown.values[places[i] * size + places[j]] = matrix->values[i * n + j];
    }
    free(matrix->values);
    *matrix = grown;
    return true;
}

static bool share_labels(struct ds_matrix *const *matrices, size_t count, struct ds_error *error)
{
    size_t size = 0;

    for (size_t i = 0; i < count; i++)
        size += matrices[i]->labels ? matrices[i]->size : 0;
    if (!size)
        return true;

    struct ds_dof *labels = calloc(size, sizeof *labels);
    bool shared = labels || DS_FAIL(error, "out of memory");

    size = 0;
    for (size_t i = 0; shared && i < count; i++) {
        for (size_t j = 0; matrices[i]->labels && j < matrices[i]->size; j++)
            labels[size++] = matrices[i]->labels[j];
    }
    size = shared ? ds_labels_sort(labels, size) : 0;
    for (size_t i = 0; shared && i < count; i++)
        shared = !matrices[i]->labels || grow(matrices[i], size, labels, error);
    free(labels);
    return shared;
}

bool ds_import_align(struct ds_matrix *const *matrices, size_t count, struct ds_error *error)
{
    size_t size = 0;
    bool labelled = false;

    if (!share_labels(matrices, count, error))
        return false;
    for (size_t i = 0; i < count; i++) {
        size = matrices[i]->size > size ? matrices[i]->size : size;
        labelled |= matrices[i]->labels != NULL;
    }

    for (size_t i = 0; i < count; i++) {
        if (matrices[i]->size != size && (!matrices[i]->open_ended || labelled))
            return DS_FAIL(error,
                           "one matrix has %zu rows and another has %zu; export them from "
                           "one model, in one format",
                           matrices[i]->size, size);
        if (!grow(matrices[i], size, NULL, error))
            return false;
    }
    return true;
}
