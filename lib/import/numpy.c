#include "import/numpy.h"

#include <stdint.h>
#include <stdlib.h>

#include "import/import.h"
#include "import/lines.h"

#define MAX_HEADER 10000

struct array {
    char kind; /* f, i or u */
    size_t item_size;
    bool big_endian, by_columns;
    size_t rows, columns;
};

static uint64_t assemble(const unsigned char *bytes, size_t size, bool big_endian)
{
    uint64_t bits = 0;

    for (size_t i = 0; i < size; i++)
        bits = bits << 8 | bytes[big_endian ? i : size - 1 - i];
    return bits;
}

static bool read_header(FILE *file, char *header, struct ds_error *error)
{
    unsigned char start[12];
    bool read = fread(start, 1, 8, file) == 8;

    if (read && (start[6] < 1 || start[6] > 3))
        return DS_FAIL(error, "version %d of NumPy's format is not known", start[6]);

    size_t digits = read && start[6] == 1 ? 2 : 4;

    read = read && fread(start + 8, 1, digits, file) == digits;

    size_t length = read ? assemble(start + 8, digits, false) : 0;

    if (!read || length > MAX_HEADER || fread(header, 1, length, file) != length)
        return DS_FAIL(error, "NumPy's header is damaged or cut short");
    header[length] = '\0';
    return true;
}

/* The text of a value in Python's dictionary, to the end of the header. */
static const char *value_of(const char *header, const char *key)
{
    const char *after = ds_line_after(header, key);

    return after ? after + strspn(after, "'\": ") : "";
}

static bool read_type(const char *type, struct array *array, struct ds_error *error)
{
    bool plain = strlen(type) > 3 && strchr("<>|", type[0]) && strchr("'\"", type[3]) &&
                 ((type[1] == 'f' && strchr("48", type[2])) ||
                  (strchr("iu", type[1]) && strchr("1248", type[2])));

    if (!plain)
        return DS_FAIL(error,
                       "the array does not hold plain real numbers; save it with "
                       "numpy.save(path, array.astype(float)), one field of it if it has any");
    array->big_endian = type[0] == '>';
    array->kind = type[1];
    array->item_size = (size_t)(type[2] - '0');
    return true;
}

static bool read_shape(const char *at, struct array *array, struct ds_error *error)
{
    size_t sizes[2] = {1, 1};
    size_t count = 0;

    if (*at++ != '(')
        return DS_FAIL(error, "NumPy's header gives no shape");
    while (ds_is_digit(*at)) {
        char *end = NULL;

        if (count == DS_COUNT(sizes))
            return DS_FAIL(error, "the array has more than two dimensions");
        sizes[count++] = strtoul(at, &end, 10);
        at = end + strspn(end, "L, ");
    }
    if (*at != ')')
        return DS_FAIL(error, "NumPy's header gives no shape");
    if (!sizes[0] || !sizes[1])
        return DS_FAIL(error, "the array is empty");
    if (sizes[0] > DS_IMPORT_MAX_NUMBERS / sizes[1])
        return DS_FAIL(error, "the array holds more than %d numbers", DS_IMPORT_MAX_NUMBERS);

    array->rows = sizes[0];
    array->columns = sizes[1];
    return true;
}

static double decode(const struct array *array, const unsigned char *bytes)
{
    uint64_t bits = assemble(bytes, array->item_size, array->big_endian);
    uint64_t sign = (uint64_t)0x80 << 8 * (array->item_size - 1);
    uint32_t half = (uint32_t)bits;
    double wide = 0;
    float narrow = 0;

    if (array->kind != 'f')
        return array->kind == 'i' && (bits & sign) ? -(double)(~bits & (sign - 1)) - 1
                                                   : (double)bits;
    memcpy(&wide, &bits, sizeof wide);
    memcpy(&narrow, &half, sizeof narrow);
    return array->item_size == sizeof wide ? wide : narrow;
}

static bool read_values(FILE *file, const struct array *array, double *values,
                        struct ds_error *error)
{
    size_t count = array->rows * array->columns;

    for (size_t i = 0; i < count; i++) {
        unsigned char bytes[sizeof(double)];
        size_t place = array->by_columns ? i % array->rows * array->columns + i / array->rows : i;

        if (fread(bytes, array->item_size, 1, file) != 1)
            return DS_FAIL(error,
                           "the header promises %zu numbers, but the file holds %zu; it may "
                           "have been cut short",
                           count, i);
        values[place] = decode(array, bytes);
    }
    return fgetc(file) == EOF ||
           DS_FAIL(error,
                   "more follows the %zu numbers that the header promises; keep one array "
                   "in a file",
                   count);
}

double *ds_numpy_read(FILE *file, size_t *rows, size_t *columns, struct ds_error *error)
{
    char header[MAX_HEADER + 1];
    struct array array = {0};

    if (!read_header(file, header, error) || !read_type(value_of(header, "descr"), &array, error) ||
        !read_shape(value_of(header, "shape"), &array, error))
        return NULL;
    array.by_columns = ds_text_starts(value_of(header, "fortran_order"), "True");

    double *values = calloc(array.rows * array.columns, sizeof *values);

    if (!values)
        ds_error_set(error, "out of memory");
    if (!values || !read_values(file, &array, values, error)) {
        free(values);
        return NULL;
    }
    *rows = array.rows;
    *columns = array.columns;
    return values;
}
