/* Matrix Market: a banner, a line of sizes, then entries, or all values column after column. */
#include "import/matrix.h"
#include "import/number.h"

size_t ds_market_banner(const struct ds_sheet *sheet)
{
    for (size_t i = 0; i < sheet->head.count; i++) {
        const char *line = sheet->head.at[i];

        if (ds_line_after(line, "%MatrixMarket") && ds_line_after(line, "matrix"))
            return i + 1;
    }
    return 0;
}

static bool are_sizes(const struct ds_sheet *sheet)
{
    const double *top = ds_sheet_row(sheet, 0);
    size_t count = sheet->rows[0].count;

    return (count == 2 || count == 3) && ds_is_whole(top[0]) && ds_is_whole(top[1]) &&
           top[0] >= 1 && top[1] >= 1 && (count == 2 || (ds_is_whole(top[2]) && top[2] >= 0));
}

/* A list of entries does not begin with its last one, so such a row states sizes, met or not. */
bool ds_market_has_sizes(const struct ds_sheet *sheet)
{
    if (sheet->row_count < 2 || !are_sizes(sheet))
        return false;

    const double *top = ds_sheet_row(sheet, 0);
    struct ds_sheet rest = ds_sheet_from(sheet, 1);
    bool within = true;
    bool descends = false;

    if (sheet->rows[0].count == 2)
        return ds_sheet_width(&rest) == 1 && top[0] == top[1] &&
               (top[0] > 1) == (rest.row_count > 1);
    if (ds_sheet_width(&rest) != 3)
        return false;

    for (size_t i = 0; i < rest.row_count; i++) {
        const double *row = ds_sheet_row(&rest, i);

        within &= rest.rows[i].count != 3 || (row[0] <= top[0] && row[1] <= top[1]);
        descends |= row[0] < top[0];
    }
    if (top[2] == (double)rest.row_count)
        return within || (top[0] == top[1] && descends);
    return within && top[0] == top[1];
}

static bool read_banner(const struct ds_sheet *sheet, enum ds_storage *storage,
                        struct ds_error *error)
{
    static const char *const refused[] = {"complex", "pattern", "skew", "hermitian"};
    size_t line = ds_market_banner(sheet);
    const char *banner = line ? sheet->head.at[line - 1] : "";

    for (size_t i = 0; i < DS_COUNT(refused); i++) {
        if (ds_line_after(banner, refused[i]))
            return DS_FAIL(error,
                           "line %zu: the banner says \"%s\", but a structure's matrix is "
                           "real and symmetric",
                           line, refused[i]);
    }

    *storage = DS_STORAGE_UNSTATED;
    if (ds_line_after(banner, "general"))
        *storage = DS_STORAGE_GENERAL;
    if (ds_line_after(banner, "symmetric"))
        *storage = DS_STORAGE_SYMMETRIC;

    size_t sizes = ds_line_after(banner, "array") ? 2 : 3;

    if (line && (!are_sizes(sheet) || sheet->rows[0].count != sizes))
        return DS_FAIL(error, "line %zu should give the numbers of %s", sheet->rows[0].line,
                       sizes == 2 ? "rows and columns" : "rows, columns and entries");
    return true;
}

static bool refuse_count(const struct ds_sheet *sheet, size_t promised, struct ds_error *error)
{
    size_t found = sheet->row_count - 1;

    return DS_FAIL(error, "line %zu promises %zu entries, but %zu follow; %s", sheet->rows[0].line,
                   promised, found,
                   found < promised ? "the file may have been cut short" : "correct the count");
}

static bool read_array(const struct ds_sheet *sheet, size_t n, enum ds_storage storage,
                       struct ds_matrix *matrix, struct ds_error *error)
{
    size_t count = sheet->row_count - 1;
    bool halved = storage == DS_STORAGE_SYMMETRIC ||
                  (storage == DS_STORAGE_UNSTATED && count == n * (n + 1) / 2);
    size_t promised = halved ? n * (n + 1) / 2 : n * n;

    if (count != promised)
        return refuse_count(sheet, promised, error);

    struct ds_sheet rest = ds_sheet_from(sheet, 1);
    const double *next = ds_sheet_row(&rest, 0);
    size_t row = 0;
    size_t column = 0;

    if (!ds_sheet_check_width(&rest, 1, false, error) ||
        !ds_matrix_allocate(matrix, n, false, error))
        return false;

    for (size_t j = 0; j < n; j++) {
        for (size_t i = halved ? j : 0; i < n; i++, next++) {
            matrix->values[i * n + j] = *next;
            if (halved)
                matrix->values[j * n + i] = *next;
        }
    }
    if (ds_matrix_find_unsymmetric(matrix, &row, &column))
        return DS_FAIL(error,
                       "line %zu: the matrix is not symmetric: this entry is %.10g, but its "
                       "mirror on line %zu is %.10g",
                       rest.rows[row * n + column].line, matrix->values[column * n + row],
                       rest.rows[column * n + row].line, matrix->values[row * n + column]);
    ds_matrix_symmetrise(matrix);
    return true;
}

bool ds_market_read(const struct ds_sheet *sheet, struct ds_matrix *matrix, struct ds_error *error)
{
    const double *top = ds_sheet_row(sheet, 0);
    enum ds_storage storage;

    if (!read_banner(sheet, &storage, error))
        return false;
    if (top[0] != top[1])
        return DS_FAIL(error, "line %zu: the matrix is %.0f x %.0f, but must be square",
                       sheet->rows[0].line, top[0], top[1]);

    ds_text_copy(matrix->format, sizeof matrix->format, "Matrix Market");
    if (sheet->rows[0].count == 2)
        return read_array(sheet, (size_t)top[0], storage, matrix, error);
    if (top[2] != (double)(sheet->row_count - 1))
        return refuse_count(sheet, (size_t)top[2], error);
    if (sheet->row_count == 1)
        return ds_matrix_allocate(matrix, (size_t)top[0], false, error);

    struct ds_sheet rest = ds_sheet_from(sheet, 1);

    return ds_entries_read_triplets(&rest, (size_t)top[0], storage, matrix, error);
}
