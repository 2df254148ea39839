#include "import/import.h"

#include <math.h>
#include <stdlib.h>

#include "base/file.h"

static double *read_table(const char *path, size_t *rows, size_t *width, struct ds_error *error)
{
    char *text = ds_file_read_text(path, DS_IMPORT_MAX_BYTES, error);
    double *values = text ? calloc(strlen(text) + 1, sizeof *values) : NULL;
    size_t count = 0;

    *rows = *width = 0;
    for (char *rest = text; values && rest;) {
        char *at = strsep(&rest, "\n");
        size_t before = count;

        for (char *end = NULL;; at = end + strspn(end, ", \t\r")) {
            values[count] = strtod(at, &end);
            if (end == at)
                break;
            count++;
        }
        *rows += count > before;
        *width = *width ? *width : count;
    }
    free(text);
    if (values && count && count == *rows * *width)
        return values;
    if (text)
        ds_error_set(error, "%s: not a table of numbers", path);
    free(values);
    return NULL;
}

bool ds_import_record(const char *path, struct ds_import_hints hints, ds_array_reader *matlab,
                      struct ds_record *record, struct ds_error *error)
{
    size_t rows = 0;
    size_t width = 0;
    double *values = read_table(path, &rows, &width, error);

    (void)matlab;
    if (!values)
        return false;
    *record = (struct ds_record){rows * width, values, .step = hints.step > 0 ? hints.step : NAN};
    if (width == 2 && rows > 1) {
        record->step = values[2] - values[0];
        record->count = rows;
        for (size_t i = 0; i < rows; i++)
            values[i] = values[2 * i + 1];
    }
    return true;
}

bool ds_import_matrix(const char *path, struct ds_import_hints hints, ds_array_reader *matlab,
                      struct ds_matrix *matrix, struct ds_error *error)
{
    size_t width = 0;

    (void)hints, (void)matlab;
    *matrix = (struct ds_matrix){0};
    matrix->values = read_table(path, &matrix->size, &width, error);
    if (!matrix->values || width == matrix->size)
        return matrix->values;
    free(matrix->values);
    matrix->values = NULL;
    return DS_FAIL(error, "%s: not square", path);
}

bool ds_import_align(struct ds_matrix *const *matrices, size_t count, struct ds_error *error)
{
    for (size_t i = 1; i < count; i++) {
        if (matrices[i]->size != matrices[0]->size)
            return DS_FAIL(error, "the matrices differ in size");
    }
    return true;
}
