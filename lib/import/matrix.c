/* Tells the ways of writing a matrix apart, and reads the dense ones. */
#include "import/matrix.h"

#include <stdlib.h>

/* 0, 1, 2 or 1, 2, 3, as data frames number their rows and columns. */
static bool is_numbering(const double *first, size_t count, size_t stride)
{
    for (size_t i = 0; i < count; i++) {
        if (first[i * stride] != *first + (double)i)
            return false;
    }
    return count > 1 && (*first == 0 || *first == 1);
}

/* Whether the first row only gives the size of a square below it, or numbers its columns. */
static bool has_top_row(const struct ds_table *table)
{
    const double *top = ds_table_row(table, 0);
    size_t count = table->rows[0].count;
    size_t n = table->row_count - 1;

    if (table->array || n < 2 || table->rows[1].count < n)
        return false;
    if (count < n || (count == 2 && n == 2 && top[0] == 2))
        return count <= 2 && top[0] == (double)n && top[count - 1] == (double)n;
    return count == n && is_numbering(top, count, 1) && (n != 3 || top[0] == 0);
}

static bool is_triangle(const struct ds_table *table, bool lower)
{
    size_t n = table->row_count;

    for (size_t i = 0; i < n; i++) {
        if (table->rows[i].count != (lower ? i + 1 : n - i))
            return false;
    }

    /* Two rows might as well be a square that has lost a number. */
    return n > 2;
}

static bool read_triangle(const struct ds_table *table, bool lower, struct ds_matrix *matrix,
                          struct ds_error *error)
{
    size_t n = table->row_count;

    if (!ds_matrix_allocate(matrix, n, false, error))
        return false;

    for (size_t i = 0; i < n; i++) {
        for (size_t k = 0; k < table->rows[i].count; k++) {
            size_t j = lower ? k : i + k;

            matrix->values[i * n + j] = matrix->values[j * n + i] = ds_table_row(table, i)[k];
        }
    }
    ds_text_copy(matrix->format, sizeof matrix->format, "one triangle");
    return true;
}

static bool read_dense(const struct ds_table *table, bool headed, struct ds_matrix *matrix,
                       struct ds_error *error)
{
    size_t n = table->row_count;
    size_t width = table->rows[0].count == n ? n : ds_table_width(table);
    size_t row = 0;
    size_t column = 0;

    if (!ds_table_check_width(table, width, false, error))
        return false;

    size_t skipped = headed && width == n + 1 && is_numbering(ds_table_row(table, 0), n, width);

    if (width - skipped != n)
        return DS_FAIL(error,
                       "%s: %zu row%s of %zu number%s begin%s here, but a matrix must be square",
                       ds_table_place(table, 0).text, n, n == 1 ? "" : "s", width,
                       width == 1 ? "" : "s", n == 1 ? "s" : "");
    if (!ds_matrix_allocate(matrix, n, false, error))
        return false;

    for (size_t i = 0; i < n; i++)
        memcpy(matrix->values + i * n, ds_table_row(table, i) + skipped, n * sizeof(double));
    if (ds_matrix_find_unsymmetric(matrix, &row, &column))
        return DS_FAIL(error,
                       "%s: the matrix is not symmetric: entry (%zu, %zu) is %.10g, but "
                       "entry (%zu, %zu) is %.10g",
                       ds_table_place(table, row).text, row + 1, column + 1,
                       matrix->values[row * n + column], column + 1, row + 1,
                       matrix->values[column * n + row]);

    ds_matrix_symmetrise(matrix);
    ds_text_copy(matrix->format, sizeof matrix->format, table->array ? table->array : "dense text");
    return true;
}

static bool read_listed(const struct ds_table *table, size_t width, struct ds_matrix *matrix,
                        struct ds_error *error)
{
    if (ds_market_has_sizes(table))
        return ds_market_read(table, matrix, error);

    ds_text_copy(matrix->format, sizeof matrix->format,
                 width == 3 ? "row, column, value" : "Abaqus");
    return width == 3 ? ds_entries_read_triplets(table, 0, DS_STORAGE_UNSTATED, matrix, error)
                      : ds_entries_read_labelled(table, matrix, error);
}

/* A structure's matrix has something on the diagonal of each row that it uses. */
static bool is_structural(const struct ds_matrix *matrix)
{
    size_t n = matrix->size;

    for (size_t i = 0; i < n; i++) {
        for (size_t j = 0; matrix->values[i * n + i] <= 0 && j < n; j++) {
            if (matrix->values[i * n + j] != 0)
                return false;
        }
    }
    return true;
}

/* Three rows of three, or five of five, may be the matrix itself or a list of its entries. */
static bool read_either(const struct ds_table *table, struct ds_matrix *matrix,
                        struct ds_error *error)
{
    size_t n = table->row_count;
    struct ds_matrix listed = {0};
    struct ds_error ignored;
    bool as_list = read_listed(table, n, &listed, &ignored) && is_structural(&listed);
    bool as_dense = read_dense(table, false, matrix, error);

    if (as_list && !as_dense) {
        free(matrix->values);
        *matrix = listed;
        return true;
    }

    free(listed.values);
    if (as_list)
        return DS_FAIL(
            error,
            "%s: the layout is ambiguous: it may be a %zu x %zu matrix, or a list of %zu "
            "entries; save it as Matrix Market, whose banner tells which",
            ds_table_place(table, 0).text, n, n, n);
    return as_dense;
}

bool ds_matrix_of_table(const struct ds_table *table, struct ds_matrix *matrix,
                        struct ds_error *error)
{
    size_t width = ds_table_width(table);
    bool listed = !table->array && ds_entries_are_likely(table, width);
    bool square = width == table->row_count;

    *matrix = (struct ds_matrix){0};
    if (ds_market_banner(table))
        return ds_market_read(table, matrix, error);
    if (has_top_row(table) && !(listed && table->rows[0].count == width)) {
        struct ds_table rest = ds_table_from(table, 1);

        return read_dense(&rest, true, matrix, error);
    }
    if (listed && square)
        return read_either(table, matrix, error);
    if (listed || (!table->array && !square && ds_market_has_sizes(table)))
        return read_listed(table, width, matrix, error);
    if (is_triangle(table, true) || is_triangle(table, false))
        return read_triangle(table, table->rows[0].count == 1, matrix, error);
    return read_dense(table, table->head.count > 0, matrix, error);
}

bool ds_matrix_is_likely(const struct ds_table *table)
{
    size_t width = ds_table_width(table);
    size_t rows = table->row_count;

    if (table->count == 1 || (width > 1 && rows > 1 && rows <= 2 * width && width <= 2 * rows))
        return true;
    return !table->array && (ds_market_banner(table) || ds_entries_are_likely(table, width) ||
                             ds_market_has_sizes(table) || is_triangle(table, true));
}
