/* Users' records and matrices, as they saved them. Nothing that a file leaves open is guessed. */
#ifndef DS_IMPORT_IMPORT_H
#define DS_IMPORT_IMPORT_H

#include <stddef.h>

#include "base/error.h"
#include "base/text.h"

#define DS_IMPORT_MAX_SIZE 5000               /* rows of a matrix */
#define DS_IMPORT_MAX_NUMBERS 25000000        /* in one file */
#define DS_IMPORT_MAX_BYTES ((size_t)1 << 29) /* of one file */

/* What the user says about a file. All zeros says nothing. */
struct ds_import_hints {
    const char *variable; /* of a MATLAB file that holds several */
    const char *column;   /* of a record: a heading, a number from 1, or "all" for row after row */
    double step;          /* s; of a record */
};

struct ds_record {
    size_t count;
    double *values; /* as in the file */
    double step;    /* s; NaN if neither the file nor the hints give it */
    double start;   /* s; the first sample's time in the file, or 0 */

    /* That the file states, as ds_unit_parse reads it, with g for gravity; or empty. */
    char unit[DS_NAME_SIZE];
    char format[DS_NAME_SIZE], title[DS_TEXT_SIZE];
};

/* A degree of freedom, as a finite-element program names it. */
struct ds_dof {
    int node, direction;
};

struct ds_matrix {
    size_t size;
    double *values; /* square, whole and exactly symmetric, by rows */
    char format[DS_NAME_SIZE];
    struct ds_dof *labels; /* one a row, ascending, in the allocation of `values`; or NULL */
    bool open_ended;       /* the file states no size, so empty last rows may be missing */
};

/*
 * A reader of the files that need a library which only the client links. It gives a dense array by
 * rows, which the caller frees.
 */
typedef double *ds_array_reader(const char *path, const char *variable, size_t *rows,
                                size_t *columns, struct ds_error *error);

/*
 * `matlab` may be NULL, and such a file is then refused. The caller frees `values`. A message
 * begins with the path.
 */
bool ds_import_record(const char *path, struct ds_import_hints hints, ds_array_reader *matlab,
                      struct ds_record *record, struct ds_error *error);
bool ds_import_matrix(const char *path, struct ds_import_hints hints, ds_array_reader *matlab,
                      struct ds_matrix *matrix, struct ds_error *error);

/* Reads whichever the file's shape shows it to be, and leaves the other without values. */
bool ds_import_either(const char *path, struct ds_import_hints hints, ds_array_reader *matlab,
                      struct ds_record *record, struct ds_matrix *matrix, struct ds_error *error);

/*
 * Gives the matrices of one model the same rows, with zeros where one lacks entries: labelled ones
 * get every label, and an open-ended one grows to the largest size. Fails if sizes still differ.
 * It may replace `values`; the caller frees them either way.
 */
bool ds_import_align(struct ds_matrix *const *matrices, size_t count, struct ds_error *error);

#endif
