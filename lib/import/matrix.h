/* From a sheet to a matrix. */
#ifndef DS_IMPORT_MATRIX_H
#define DS_IMPORT_MATRIX_H

#include "import/import.h"
#include "import/sheet.h"

/* Whether the sheet has the shape of a matrix, be it a faulty one. */
bool ds_matrix_is_likely(const struct ds_sheet *sheet);

/* After a failure of any of these, the caller still frees `values`. */
bool ds_matrix_of_sheet(const struct ds_sheet *sheet, struct ds_matrix *matrix,
                        struct ds_error *error);

/* All zeros, with room for labels if it is to have them. */
bool ds_matrix_allocate(struct ds_matrix *matrix, size_t size, bool labelled,
                        struct ds_error *error);

/* Finds an entry below the diagonal that differs from its mirror by more than rounding. */
bool ds_matrix_find_unsymmetric(const struct ds_matrix *matrix, size_t *row, size_t *column);

/* Gives each pair of entries its mean. */
void ds_matrix_symmetrise(struct ds_matrix *matrix);

/* Sorts labels, drops those that repeat, and gives how many are left. */
size_t ds_labels_sort(struct ds_dof *labels, size_t count);

/* The row of a label that the matrix has. */
size_t ds_labels_find(const struct ds_matrix *matrix, struct ds_dof label);

enum ds_storage {
    DS_STORAGE_UNSTATED, /* entries on one side of the diagonal stand for both */
    DS_STORAGE_GENERAL,
    DS_STORAGE_SYMMETRIC, /* any entry may stand for its mirror */
};

/* Whether rows of 3 or 5 numbers could be entries: whole indices, and some on the diagonal. */
bool ds_entries_are_likely(const struct ds_sheet *sheet, size_t width);

/* Rows of row, column and value. `size` is 0 if the file states none. */
bool ds_entries_read_triplets(const struct ds_sheet *sheet, size_t size, enum ds_storage storage,
                              struct ds_matrix *matrix, struct ds_error *error);

/* Abaqus's rows of node, direction, node, direction and value. */
bool ds_entries_read_labelled(const struct ds_sheet *sheet, struct ds_matrix *matrix,
                              struct ds_error *error);

/* The number of the line with Matrix Market's banner, or 0. */
size_t ds_market_banner(const struct ds_sheet *sheet);

/* Whether the first row is that format's line of sizes. */
bool ds_market_has_sizes(const struct ds_sheet *sheet);

bool ds_market_read(const struct ds_sheet *sheet, struct ds_matrix *matrix, struct ds_error *error);

#endif
