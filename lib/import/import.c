#include "import/import.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/stat.h>

#include "base/file.h"
#include "import/matrix.h"
#include "import/numpy.h"
#include "import/record.h"

#define MATLAB_HEADER 128

struct source {
    const char *path;
    struct ds_import_hints hints;
    ds_array_reader *matlab;

    char *text;
    struct ds_text_lines lines;
    struct ds_sheet sheet; /* of all but an SMC file */
    bool smc;
};

/* Version 4 has no mark, but begins with a small integer, as no text does. */
static bool is_matlab(const char *path, const char *start, size_t size)
{
    const char *extension = strrchr(path, '.');

    if (size == MATLAB_HEADER && memmem(start, size, "MAT-file", strlen("MAT-file")) &&
        (memcmp(start + size - 2, "IM", 2) == 0 || memcmp(start + size - 2, "MI", 2) == 0))
        return true;
    return extension && strcasecmp(extension, ".mat") == 0 && size > 4 &&
           ((!start[0] && !start[1]) || (!start[2] && !start[3]));
}

static bool load_text(struct source *source, size_t size, struct ds_error *error)
{
    source->text = ds_file_read_text(source->path, size, error);
    if (!source->text)
        return DS_FAIL(error, "it is neither text nor a NumPy or MATLAB file; save it as CSV");
    if (!ds_text_lines_split(source->text, &source->lines, error))
        return false;

    source->smc = ds_smc_find(source->lines) < source->lines.count;
    return source->smc || ds_sheet_parse(source->lines, 0, &source->sheet, error);
}

static bool load_file(struct source *source, FILE *file, size_t size, struct ds_error *error)
{
    char start[MATLAB_HEADER + 1] = "";
    bool matlab = is_matlab(source->path, start, fread(start, 1, MATLAB_HEADER, file));
    const char *variable = source->hints.variable;
    size_t rows = 0;
    size_t columns = 0;

    variable = variable && *variable ? variable : NULL;
    if (ds_text_starts(start, "PK\3\4"))
        return DS_FAIL(error, "it is an archive, such as a workbook or .npz; save the one sheet or "
                              "array as CSV or .npy");
    if (variable && !matlab)
        return DS_FAIL(error, "only a MATLAB file has variables; leave \"%s\" out", variable);
    if (matlab && !source->matlab)
        return DS_FAIL(error, "only dsctl reads MATLAB files; use dsctl load, or save it as CSV");
    if (!matlab && !ds_text_starts(start, DS_NUMPY_MAGIC))
        return load_text(source, size, error);

    if (fseek(file, 0, SEEK_SET) != 0)
        return DS_FAIL(error, "cannot read it: %s", strerror(errno));

    double *values = matlab ? source->matlab(source->path, variable, &rows, &columns, error)
                            : ds_numpy_read(file, &rows, &columns, error);

    return values && ds_sheet_of_array(values, rows, columns, matlab ? "MATLAB" : "NumPy",
                                       &source->sheet, error);
}

static bool load(struct source *source, struct ds_error *error)
{
    struct stat status;

    if (stat(source->path, &status) != 0)
        return DS_FAIL(error, "cannot read it: %s", strerror(errno));
    if (!S_ISREG(status.st_mode))
        return DS_FAIL(error, "it is %s, not a file",
                       S_ISDIR(status.st_mode) ? "a folder" : "a pipe or a device");
    if ((size_t)status.st_size > DS_IMPORT_MAX_BYTES)
        return DS_FAIL(error, "it is larger than %zu MiB", DS_IMPORT_MAX_BYTES >> 20);

    FILE *file = fopen(source->path, "re");

    if (!file)
        return DS_FAIL(error, "cannot read it: %s", strerror(errno));

    bool loaded = load_file(source, file, (size_t)status.st_size, error);

    fclose(file);
    return loaded;
}

static bool finish(struct source *source, bool done, struct ds_error *error)
{
    ds_sheet_free(&source->sheet);
    free(source->lines.at);
    free(source->text);
    if (!done)
        ds_error_prefix(error, "%s", source->path);
    return done;
}

static bool read_record(const struct source *source, struct ds_record *record,
                        struct ds_error *error)
{
    struct ds_notes notes;

    if (source->smc)
        return ds_smc_read(source->lines, source->hints, record, error);
    if (ds_market_banner(&source->sheet))
        return DS_FAIL(error, "it is a Matrix Market file, not a record");
    return ds_notes_read(source->sheet.head, &notes, error) &&
           ds_record_of_sheet(&source->sheet, &notes, source->hints, record, error);
}

static bool read_matrix(const struct source *source, struct ds_matrix *matrix,
                        struct ds_error *error)
{
    if (source->smc)
        return DS_FAIL(error, "it is an SMC record, not a matrix");
    if (ds_matrix_of_sheet(&source->sheet, matrix, error))
        return true;

    free(matrix->values);
    *matrix = (struct ds_matrix){0};
    return false;
}

bool ds_import_record(const char *path, struct ds_import_hints hints, ds_array_reader *matlab,
                      struct ds_record *record, struct ds_error *error)
{
    struct source source = {path, hints, .matlab = matlab};

    *record = (struct ds_record){0};
    return finish(&source, load(&source, error) && read_record(&source, record, error), error);
}

bool ds_import_matrix(const char *path, struct ds_import_hints hints, ds_array_reader *matlab,
                      struct ds_matrix *matrix, struct ds_error *error)
{
    struct source source = {path, hints, .matlab = matlab};

    *matrix = (struct ds_matrix){0};
    return finish(&source, load(&source, error) && read_matrix(&source, matrix, error), error);
}

static bool says_record(const struct source *source)
{
    struct ds_headings headings;
    struct ds_notes notes;
    struct ds_error ignored;

    if (source->smc || source->hints.column)
        return true;
    if (ds_market_banner(&source->sheet))
        return false;

    ds_headings_read(&source->sheet, ds_sheet_width(&source->sheet), &headings);
    return !ds_notes_read(source->sheet.head, &notes, &ignored) || notes.count ||
           (headings.count && ds_heading_is_time(&headings.at[0]));
}

static bool read_either(const struct source *source, struct ds_record *record,
                        struct ds_matrix *matrix, struct ds_error *error)
{
    const struct ds_sheet *sheet = &source->sheet;
    struct ds_error ignored;

    if (says_record(source) || !ds_matrix_is_likely(sheet))
        return read_record(source, record, error);
    if (read_matrix(source, matrix, error))
        return true;

    /* A short record may have a matrix's shape, but a faulty matrix must not pass for a record. */
    size_t width = ds_sheet_width(sheet);

    if ((source->hints.step > 0 || (width == 2 && sheet->row_count > 2)) &&
        !ds_market_banner(sheet))
        return read_record(source, record, error);
    if (width == 2 || sheet->row_count != 2)
        return false;
    if (read_record(source, record, &ignored) && !isnan(record->step))
        return true;

    free(record->values);
    *record = (struct ds_record){0};
    return false;
}

bool ds_import_either(const char *path, struct ds_import_hints hints, ds_array_reader *matlab,
                      struct ds_record *record, struct ds_matrix *matrix, struct ds_error *error)
{
    struct source source = {path, hints, .matlab = matlab};

    *record = (struct ds_record){0};
    *matrix = (struct ds_matrix){0};
    return finish(&source, load(&source, error) && read_either(&source, record, matrix, error),
                  error);
}
