/* A user's record or matrix. The first line is the file's extension, and the rest its content. */
#include <math.h>

#include "import/import.h"
#include "tests/fuzz/fuzz.h"

#define CHECKED_ROWS 50 /* a few bytes can state a matrix of thousands */

static void check_record(const char *path, const char *column)
{
    struct ds_error error = {""};
    struct ds_record record;

    if (!ds_import_record(path, (struct ds_import_hints){.column = column}, NULL, &record,
                          &error)) {
        require(ds_text_starts(error.message, path));
        return;
    }
    require(record.count > 0 && isfinite(record.start));
    require(isnan(record.step) || (record.step > 0 && isfinite(record.step)));
    for (size_t i = 0; i < record.count; i++)
        require(isfinite(record.values[i]));
    free(record.values);
}

static void check_matrix(const char *path)
{
    struct ds_error error = {""};
    struct ds_matrix matrix;

    if (!ds_import_matrix(path, (struct ds_import_hints){0}, NULL, &matrix, &error)) {
        require(ds_text_starts(error.message, path));
        return;
    }
    require(matrix.size > 0 && matrix.size <= DS_IMPORT_MAX_SIZE);
    for (size_t i = 0; i < matrix.size && i < CHECKED_ROWS; i++) {
        for (size_t j = 0; j <= i; j++) {
            double value = matrix.values[i * matrix.size + j];

            require(isfinite(value) && value == matrix.values[j * matrix.size + i]);
        }
    }
    free(matrix.values);
}

static void check_either(const char *path)
{
    struct ds_error error = {""};
    struct ds_record record;
    struct ds_matrix matrix;
    bool read = ds_import_either(path, (struct ds_import_hints){0}, NULL, &record, &matrix, &error);

    require((record.values != NULL) + (matrix.values != NULL) == read);
    free(record.values);
    free(matrix.values);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const names[] = {"a.txt", "a.csv", "a.at2", "a.mtx", "a.npy", "a.mat"};
    const uint8_t *end = memchr(data, '\n', size);
    size_t i = DS_COUNT(names) - 1;

    if (!end)
        return 0;
    while (i > 0 && (end - data != 3 || memcmp(data, names[i] + 2, 3) != 0))
        i--;

    fuzz_write(names[i], end + 1, size - (size_t)(end + 1 - data));
    check_record(names[i], NULL);
    check_record(names[i], "all");
    check_record(names[i], "x");
    check_matrix(names[i]);
    check_either(names[i]);
    return 0;
}
