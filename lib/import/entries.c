/* Matrices that are listed an entry a row. */
#include <stdlib.h>

#include "import/matrix.h"
#include "import/number.h"

#define TRIPLET 3
#define LABELLED 5

struct entry {
    size_t row, column;
    double value;
};

/* Which entries the file has given. */
struct filling {
    const struct ds_sheet *sheet;
    struct ds_matrix *matrix;
    bool *given;
    bool above, below, paired;
};

static bool has_indices(const double *row, size_t width)
{
    for (size_t i = 0; i + 1 < width; i++) {
        bool node = width == LABELLED && i % 2 == 0;

        if (!ds_is_whole(row[i]) || (row[i] < 0 && !node))
            return false;
    }
    return true;
}

static bool is_on_diagonal(const double *row, size_t width)
{
    return width == TRIPLET ? row[0] == row[1] : row[0] == row[2] && row[1] == row[3];
}

bool ds_entries_are_likely(const struct ds_sheet *sheet, size_t width)
{
    size_t indexed = 0;
    size_t diagonal = 0;

    for (size_t i = 0; (width == TRIPLET || width == LABELLED) && i < sheet->row_count; i++) {
        const double *row = ds_sheet_row(sheet, i);

        if (sheet->rows[i].count == width && has_indices(row, width)) {
            indexed++;
            diagonal += is_on_diagonal(row, width) && row[width - 2] > 0;
        }
    }
    return diagonal && 4 * indexed >= 3 * sheet->row_count;
}

static struct ds_dof label_at(const double *fields)
{
    return (struct ds_dof){(int)fields[0], (int)fields[1]};
}

static struct entry entry_at(const struct filling *filling, size_t index)
{
    const double *row = ds_sheet_row(filling->sheet, index);

    if (!filling->matrix->labels)
        return (struct entry){(size_t)row[0] - 1, (size_t)row[1] - 1, row[2]};
    return (struct entry){ds_labels_find(filling->matrix, label_at(row)),
                          ds_labels_find(filling->matrix, label_at(row + 2)), row[4]};
}

/* The index of the first row that gives the entry, or the number of rows. */
static size_t find_entry(const struct filling *filling, size_t row, size_t column)
{
    size_t i = 0;

    while (i < filling->sheet->row_count &&
           (entry_at(filling, i).row != row || entry_at(filling, i).column != column))
        i++;
    return i;
}

static bool place_entries(struct filling *filling, struct ds_error *error)
{
    const struct ds_sheet *sheet = filling->sheet;
    size_t n = filling->matrix->size;

    for (size_t i = 0; i < sheet->row_count; i++) {
        struct entry entry = entry_at(filling, i);
        size_t at = entry.row * n + entry.column;

        if (filling->given[at])
            return DS_FAIL(
                error,
                "%s repeats the entry of %s, and may either add to it or replace it; "
                "export the assembled matrix",
                ds_sheet_place(sheet, i).text,
                ds_sheet_place(sheet, find_entry(filling, entry.row, entry.column)).text);

        filling->paired |= filling->given[entry.column * n + entry.row];
        filling->above |= entry.row < entry.column;
        filling->below |= entry.row > entry.column;
        filling->given[at] = true;
        filling->matrix->values[at] = entry.value;
    }
    return true;
}

static bool refuse_unsymmetric(const struct filling *filling, size_t row, size_t column,
                               struct ds_error *error)
{
    const struct ds_sheet *sheet = filling->sheet;
    size_t one = find_entry(filling, row, column);
    size_t other = find_entry(filling, column, row);
    size_t first = one < other ? one : other;
    size_t second = one < other ? other : one;

    if (second == sheet->row_count)
        return DS_FAIL(error,
                       "%s: the matrix is not symmetric: this entry is %.10g, but its "
                       "mirror across the diagonal is missing",
                       ds_sheet_place(sheet, first).text, entry_at(filling, first).value);
    return DS_FAIL(error,
                   "%s: the matrix is not symmetric: this entry is %.10g, but its mirror on "
                   "%s is %.10g",
                   ds_sheet_place(sheet, second).text, entry_at(filling, second).value,
                   ds_sheet_place(sheet, first).text, entry_at(filling, first).value);
}

static bool complete(const struct filling *filling, enum ds_storage storage, struct ds_error *error)
{
    struct ds_matrix *matrix = filling->matrix;
    bool halved = storage == DS_STORAGE_SYMMETRIC
                      ? !filling->paired
                      : storage == DS_STORAGE_UNSTATED && !(filling->above && filling->below);
    size_t row = 0;
    size_t column = 0;

    for (size_t i = 0; halved && i < filling->sheet->row_count; i++) {
        struct entry entry = entry_at(filling, i);

        matrix->values[entry.column * matrix->size + entry.row] = entry.value;
    }
    if (halved)
        return true;
    if (ds_matrix_find_unsymmetric(matrix, &row, &column))
        return refuse_unsymmetric(filling, row, column, error);
    ds_matrix_symmetrise(matrix);
    return true;
}

static bool fill(const struct ds_sheet *sheet, enum ds_storage storage, struct ds_matrix *matrix,
                 struct ds_error *error)
{
    struct filling filling = {sheet, matrix,
                              .given = calloc(matrix->size * matrix->size, sizeof(bool))};
    bool filled = (filling.given || DS_FAIL(error, "out of memory")) &&
                  place_entries(&filling, error) && complete(&filling, storage, error);

    free(filling.given);
    return filled;
}

static bool check_index(const struct ds_sheet *sheet, size_t row, double index, size_t size,
                        struct ds_error *error)
{
    if (!ds_is_whole(index) || index < 1)
        return DS_FAIL(error, "%s: %.10g is no row or column; they are whole numbers from 1",
                       ds_sheet_place(sheet, row).text, index);
    if (size && index > (double)size)
        return DS_FAIL(error, "%s: there is no row or column %.0f in a matrix of %zu",
                       ds_sheet_place(sheet, row).text, index, size);
    return true;
}

bool ds_entries_read_triplets(const struct ds_sheet *sheet, size_t size, enum ds_storage storage,
                              struct ds_matrix *matrix, struct ds_error *error)
{
    double largest = 0;

    if (!ds_sheet_check_width(sheet, TRIPLET, false, error))
        return false;
    for (size_t i = 0; i < sheet->row_count; i++) {
        const double *row = ds_sheet_row(sheet, i);

        if (!check_index(sheet, i, row[0], size, error) ||
            !check_index(sheet, i, row[1], size, error))
            return false;
        largest = fmax(largest, fmax(row[0], row[1]));
    }

    matrix->open_ended = !size;
    return ds_matrix_allocate(matrix, size ? size : (size_t)largest, false, error) &&
           fill(sheet, storage, matrix, error);
}

static bool take_labels(const struct ds_sheet *sheet, struct ds_dof *labels,
                        struct ds_matrix *matrix, struct ds_error *error)
{
    for (size_t i = 0; i < sheet->row_count; i++) {
        const double *row = ds_sheet_row(sheet, i);

        if (!has_indices(row, LABELLED) || row[1] < 1 || row[3] < 1)
            return DS_FAIL(error,
                           "%s: an entry of five numbers begins with a node, a direction "
                           "from 1, a node and a direction",
                           ds_sheet_place(sheet, i).text);
        labels[2 * i] = label_at(row);
        labels[2 * i + 1] = label_at(row + 2);
    }

    size_t size = ds_labels_sort(labels, 2 * sheet->row_count);

    if (!ds_matrix_allocate(matrix, size, true, error))
        return false;
    memcpy(matrix->labels, labels, size * sizeof *labels);
    return true;
}

bool ds_entries_read_labelled(const struct ds_sheet *sheet, struct ds_matrix *matrix,
                              struct ds_error *error)
{
    struct ds_dof *labels = calloc(2 * sheet->row_count, sizeof *labels);
    bool read = (labels || DS_FAIL(error, "out of memory")) &&
                ds_sheet_check_width(sheet, LABELLED, false, error) &&
                take_labels(sheet, labels, matrix, error) &&
                fill(sheet, DS_STORAGE_SYMMETRIC, matrix, error);

    free(labels);
    return read;
}
