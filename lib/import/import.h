/* Users' records and matrices, as they saved them. Nothing that a file leaves open is guessed. */
#ifndef DS_IMPORT_IMPORT_H
#define DS_IMPORT_IMPORT_H

#include <stddef.h>

#include "base/error.h"
#include "base/text.h"

/* What the user says about a file. All zeros says nothing. */
struct ds_import_hints {
    const char *variable; /* of a MATLAB file that holds several */
    const char *column;   /* of a record that has several: a heading, or a number from 1 */
    double step;          /* s; of a record */
};

struct ds_record {
    size_t count;
    double *values;          /* as in the file */
    double step;             /* s; NaN if neither the file nor the hints give it */
    char unit[DS_NAME_SIZE]; /* that the file states, as ds_unit_parse reads it; or empty */
    char format[DS_NAME_SIZE], title[DS_TEXT_SIZE];
};

struct ds_matrix {
    size_t size;
    double *values; /* square and whole, by rows */
    char format[DS_NAME_SIZE];
};

/*
 * A reader of the files that need a library which only the client links. It gives a dense array by
 * rows, which the caller frees.
 */
typedef double *ds_array_reader(const char *path, const char *variable, size_t *rows,
                                size_t *columns, struct ds_error *error);

/* `matlab` may be NULL, and such a file is then refused. The caller frees `values`. */
bool ds_import_record(const char *path, struct ds_import_hints hints, ds_array_reader *matlab,
                      struct ds_record *record, struct ds_error *error);
bool ds_import_matrix(const char *path, struct ds_import_hints hints, ds_array_reader *matlab,
                      struct ds_matrix *matrix, struct ds_error *error);

#endif
