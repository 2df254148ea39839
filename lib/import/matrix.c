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
static bool has_top_row(const struct ds_sheet *sheet)
{
    const double *top = ds_sheet_row(sheet, 0);
    size_t count = sheet->rows[0].count;
    size_t n = sheet->row_count - 1;

    if (sheet->array || n < 2 || sheet->rows[1].count < n)
        return false;
    if (count < n || (count == 2 && n == 2 && top[0] == 2))
        return count <= 2 && top[0] == (double)n && top[count - 1] == (double)n;
    return count == n && is_numbering(top, count, 1) && (n != 3 || top[0] == 0);
}

static bool is_triangle(const struct ds_sheet *sheet, bool lower)
{
    size_t n = sheet->row_count;

    for (size_t i = 0; i < n; i++) {
        if (sheet->rows[i].count != (lower ? i + 1 : n - i))
            return false;
    }

    /* Two rows might as well be a square that has lost a number. */
    return n > 2;
}

static bool read_triangle(const struct ds_sheet *sheet, bool lower, struct ds_matrix *matrix,
                          struct ds_error *error)
{
    size_t n = sheet->row_count;

    if (!ds_matrix_allocate(matrix, n, false, error))
        return false;

    for (size_t i = 0; i < n; i++) {
        for (size_t k = 0; k < sheet->rows[i].count; k++) {
            size_t j = lower ? k : i + k;

            matrix->values[i * n + j] = matrix->values[j * n + i] = ds_sheet_row(sheet, i)[k];
        }
    }
    ds_text_copy(matrix->format, sizeof matrix->format, "one triangle");
    return true;
}

static bool read_dense(const struct ds_sheet *sheet, bool headed, struct ds_matrix *matrix,
                       struct ds_error *error)
{
    size_t n = sheet->row_count;
    size_t width = sheet->rows[0].count == n ? n : ds_sheet_width(sheet);
    size_t row = 0;
    size_t column = 0;

    if (!ds_sheet_check_width(sheet, width, false, error))
        return false;

    size_t skipped = headed && width == n + 1 && is_numbering(ds_sheet_row(sheet, 0), n, width);

    if (width - skipped != n)
        return DS_FAIL(error,
                       "%s: %zu row%s of %zu number%s begin%s here, but a matrix must be square",
                       ds_sheet_place(sheet, 0).text, n, n == 1 ? "" : "s", width,
                       width == 1 ? "" : "s", n == 1 ? "s" : "");
    if (!ds_matrix_allocate(matrix, n, false, error))
        return false;

    for (size_t i = 0; i < n; i++)
        memcpy(matrix->values + i * n, ds_sheet_row(sheet, i) + skipped, n * sizeof(double));
    if (ds_matrix_find_unsymmetric(matrix, &row, &column))
        return DS_FAIL(error,
                       "%s: the matrix is not symmetric: entry (%zu, %zu) is %.10g, but "
                       "entry (%zu, %zu) is %.10g",
                       ds_sheet_place(sheet, row).text, row + 1, column + 1,
                       matrix->values[row * n + column], column + 1, row + 1,
                       matrix->values[column * n + row]);

    ds_matrix_symmetrise(matrix);
    ds_text_copy(matrix->format, sizeof matrix->format, sheet->array ? sheet->array : "dense text");
    return true;
}

static bool read_listed(const struct ds_sheet *sheet, size_t width, struct ds_matrix *matrix,
                        struct ds_error *error)
{
    if (ds_market_has_sizes(sheet))
        return ds_market_read(sheet, matrix, error);

    ds_text_copy(matrix->format, sizeof matrix->format,
                 width == 3 ? "row, column, value" : "Abaqus");
    return width == 3 ? ds_entries_read_triplets(sheet, 0, DS_STORAGE_UNSTATED, matrix, error)
                      : ds_entries_read_labelled(sheet, matrix, error);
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
static bool read_either(const struct ds_sheet *sheet, struct ds_matrix *matrix,
                        struct ds_error *error)
{
    size_t n = sheet->row_count;
    struct ds_matrix listed = {0};
    struct ds_error ignored;
    bool as_list = read_listed(sheet, n, &listed, &ignored) && is_structural(&listed);
    bool as_dense = read_dense(sheet, false, matrix, error);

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
            ds_sheet_place(sheet, 0).text, n, n, n);
    return as_dense;
}

bool ds_matrix_of_sheet(const struct ds_sheet *sheet, struct ds_matrix *matrix,
                        struct ds_error *error)
{
    size_t width = ds_sheet_width(sheet);
    bool listed = !sheet->array && ds_entries_are_likely(sheet, width);
    bool square = width == sheet->row_count;

    *matrix = (struct ds_matrix){0};
    if (ds_market_banner(sheet))
        return ds_market_read(sheet, matrix, error);
    if (has_top_row(sheet) && !(listed && sheet->rows[0].count == width)) {
        struct ds_sheet rest = ds_sheet_from(sheet, 1);

        return read_dense(&rest, true, matrix, error);
    }
    if (listed && square)
        return read_either(sheet, matrix, error);
    if (listed || (!sheet->array && !square && ds_market_has_sizes(sheet)))
        return read_listed(sheet, width, matrix, error);
    if (is_triangle(sheet, true) || is_triangle(sheet, false))
        return read_triangle(sheet, sheet->rows[0].count == 1, matrix, error);
    return read_dense(sheet, sheet->head.count > 0, matrix, error);
}

bool ds_matrix_is_likely(const struct ds_sheet *sheet)
{
    size_t width = ds_sheet_width(sheet);
    size_t rows = sheet->row_count;

    if (sheet->count == 1 || (width > 1 && rows > 1 && rows <= 2 * width && width <= 2 * rows))
        return true;
    return !sheet->array && (ds_market_banner(sheet) || ds_entries_are_likely(sheet, width) ||
                             ds_market_has_sizes(sheet) || is_triangle(sheet, true));
}
