#include "setup/data.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "rpc/json.h"

#define HEADER_SIZE 128
#define PREAMBLE "\x93NUMPY\x01\x00\x76\x00" /* version 1.0, and the header's other 118 bytes */
#define PREAMBLE_SIZE (sizeof PREAMBLE - 1)
#define SHAPE "{'descr': '<f8', 'fortran_order': False, 'shape': ("
#define MAX_TRAILER ((size_t)1 << 18)
#define MAX_STEM 24
#define DIGITS 16
#define ENDING ".npy"

static uint64_t mix(uint64_t state, uint64_t word)
{
    state = (state ^ word) * 0x9e3779b97f4a7c15;
    state = (state ^ state >> 32) * 0xd6e8feb86659fd93;
    return state ^ state >> 29;
}

uint64_t ds_digest(uint64_t seed, const void *bytes, size_t size)
{
    uint64_t state = mix(seed, size + 1);

    for (size_t at = 0; at < size; at += sizeof state) {
        uint64_t word = 0;

        memcpy(&word, (const char *)bytes + at, size - at < sizeof word ? size - at : sizeof word);
        state = mix(state, word);
    }
    return state;
}

void ds_data_destroy(struct ds_data *data)
{
    if (!data)
        return;

    free(data->matrix.labels);
    free(data->bytes);
    free(data);
}

static bool is_stem(char letter)
{
    return isascii(letter) && (isalnum(letter) || letter == '_');
}

bool ds_data_is_name(const char *text)
{
    size_t stem = 0;

    while (is_stem(text[stem]))
        stem++;
    return stem > 0 && stem <= MAX_STEM && text[stem] == '-' &&
           strspn(text + stem + 1, "0123456789abcdef") == DIGITS &&
           ds_text_equal(text + stem + 1 + DIGITS, ENDING);
}

static void give_name(struct ds_data *data)
{
    const char *slash = strrchr(data->source, '/');
    const char *base = slash ? slash + 1 : data->source;
    const char *dot = strrchr(base, '.');
    char stem[MAX_STEM + 1] = "";
    size_t length = 0;

    for (; *base && base != dot && length < MAX_STEM; base++) {
        if (is_stem(*base))
            stem[length++] = *base;
        else if (length && stem[length - 1] != '_')
            stem[length++] = '_';
    }
    ds_text_format(data->name, sizeof data->name, "%s-%016" PRIx64 ENDING, length ? stem : "data",
                   data->digest);
}

/* `columns` is 0 for a record. */
static void write_header(unsigned char header[HEADER_SIZE], size_t rows, size_t columns)
{
    char text[HEADER_SIZE];

    if (columns)
        ds_text_format(text, sizeof text, SHAPE "%zu, %zu), }", rows, columns);
    else
        ds_text_format(text, sizeof text, SHAPE "%zu,), }", rows);
    memset(header, ' ', HEADER_SIZE);
    memcpy(header, PREAMBLE, PREAMBLE_SIZE);
    for (size_t i = 0; text[i]; i++)
        header[PREAMBLE_SIZE + i] = (unsigned char)text[i];
    header[HEADER_SIZE - 1] = '\n';
}

static bool read_header(const struct ds_data *data, size_t *rows, size_t *columns)
{
    unsigned char expected[HEADER_SIZE];
    char text[HEADER_SIZE + 1] = "";
    char *end = NULL;

    if (data->size < HEADER_SIZE)
        return false;

    memcpy(text, data->bytes, HEADER_SIZE);
    *rows = strtoul(text + PREAMBLE_SIZE + strlen(SHAPE), &end, 10);
    *columns = *end == ',' ? strtoul(end + 1, NULL, 10) : 0;
    write_header(expected, *rows, *columns);
    return memcmp(expected, data->bytes, HEADER_SIZE) == 0 && *rows > 0 &&
           (*columns ? *columns == *rows && *rows <= DS_IMPORT_MAX_SIZE
                     : *rows <= DS_IMPORT_MAX_NUMBERS);
}

static bool read_labels(struct ds_matrix *matrix, const json_t *labels)
{
    size_t count = json_array_size(labels);

    if (count == 0 || count != matrix->size)
        return count == 0;

    struct ds_dof *dof = matrix->labels = calloc(count, sizeof *matrix->labels);

    for (size_t i = 0; dof && i < count; i++, dof++) {
        if (json_unpack(json_array_get(labels, i), "[ii]", &dof->node, &dof->direction) != 0 ||
            (i && (dof[-1].node == dof->node ? dof[-1].direction >= dof->direction
                                             : dof[-1].node > dof->node)))
            return false;
    }
    return dof != NULL;
}

static bool read_matrix(struct ds_data *data, const json_t *trailer)
{
    struct ds_matrix *matrix = &data->matrix;
    size_t size = matrix->size;

    for (size_t i = 0; i < size; i++) {
        for (size_t j = 0; j < i; j++) {
            if (matrix->values[i * size + j] != matrix->values[j * size + i])
                return false;
        }
    }
    if (!read_labels(matrix, json_object_get(trailer, "labels")))
        return false;

    matrix->open_ended = json_is_true(json_object_get(trailer, "open_ended"));
    data->digest = ds_digest(data->digest + matrix->open_ended, matrix->labels,
                             matrix->labels ? size * sizeof *matrix->labels : 0);
    return true;
}

static void copy_member(char *out, size_t size, const json_t *trailer, const char *key)
{
    const char *text = json_string_value(json_object_get(trailer, key));

    ds_text_copy(out, size, text ? text : "");
}

static bool read_record(struct ds_data *data, const json_t *trailer)
{
    struct ds_record *record = &data->record;
    double step = json_number_value(json_object_get(trailer, "step"));

    record->step = step > 0 ? step : NAN;
    record->start = json_number_value(json_object_get(trailer, "start"));
    copy_member(record->unit, sizeof record->unit, trailer, "unit");
    copy_member(record->title, sizeof record->title, trailer, "title");
    data->digest = ds_digest(data->digest, &step, sizeof step);
    data->digest = ds_digest(data->digest, record->unit, strlen(record->unit));
    return step >= 0;
}

static bool read_parts(struct ds_data *data)
{
    size_t rows = 0;
    size_t columns = 0;

    if (!read_header(data, &rows, &columns))
        return false;

    size_t count = columns ? rows * columns : rows;
    size_t end = HEADER_SIZE + count * sizeof(double);
    double *values = (double *)(void *)(data->bytes + HEADER_SIZE);

    if (end >= data->size || data->size - end > MAX_TRAILER)
        return false;
    for (size_t i = 0; i < count; i++) {
        if (!isfinite(values[i]))
            return false;
    }

    json_t *trailer = json_loadb((const char *)data->bytes + end, data->size - end, 0, NULL);

    if (columns)
        data->matrix = (struct ds_matrix){.size = rows, .values = values};
    else
        data->record = (struct ds_record){.count = rows, .values = values};
    data->digest = ds_digest(0, data->bytes, end);
    copy_member(data->source, sizeof data->source, trailer, "source");
    copy_member(columns ? data->matrix.format : data->record.format, DS_NAME_SIZE, trailer,
                "format");

    bool read = trailer && (columns ? read_matrix : read_record)(data, trailer);

    json_decref(trailer);
    give_name(data);
    return read;
}

struct ds_data *ds_data_decode(unsigned char *bytes, size_t size, const char *name,
                               struct ds_error *error)
{
    struct ds_data *data = calloc(1, sizeof *data);

    if (!data) {
        ds_error_set(error, "out of memory");
        free(bytes);
        return NULL;
    }
    data->bytes = bytes;
    data->size = size;
    if (read_parts(data) && (!name || ds_text_equal(name, data->name)))
        return data;

    if (name)
        ds_error_set(error,
                     "%s does not hold what its name says: it is damaged, or was edited. To use "
                     "an edited copy, give it another name",
                     name);
    else
        ds_error_set(error, "it holds no numbers, too many, or one that is not finite");
    ds_data_destroy(data);
    return NULL;
}

/* Takes the trailer over. */
static struct ds_data *encode(const double *values, size_t rows, size_t columns, json_t *trailer,
                              struct ds_error *error)
{
    size_t end = HEADER_SIZE + rows * (columns ? columns : 1) * sizeof *values;
    size_t length = json_dumpb(trailer, NULL, 0, JSON_COMPACT);
    unsigned char *bytes = length ? malloc(end + length + 1) : NULL;

    if (bytes) {
        write_header(bytes, rows, columns);
        memcpy(bytes + HEADER_SIZE, values, end - HEADER_SIZE);
        json_dumpb(trailer, (char *)bytes + end, length, JSON_COMPACT);
        bytes[end + length] = '\n';
    } else {
        ds_error_set(error, "out of memory");
    }
    json_decref(trailer);
    return bytes ? ds_data_decode(bytes, end + length + 1, NULL, error) : NULL;
}

struct ds_data *ds_data_of_matrix(const struct ds_matrix *matrix, const char *source,
                                  struct ds_error *error)
{
    json_t *labels = json_array();

    for (size_t i = 0; matrix->labels && i < matrix->size; i++)
        json_array_append_new(
            labels, json_pack("[ii]", matrix->labels[i].node, matrix->labels[i].direction));
    return encode(matrix->values, matrix->size, matrix->size,
                  json_pack("{so so so sb}", "source", ds_json_text(source), "format",
                            ds_json_text(matrix->format), "labels", labels, "open_ended",
                            matrix->open_ended),
                  error);
}

struct ds_data *ds_data_of_record(const struct ds_record *record, const char *source,
                                  struct ds_error *error)
{
    return encode(record->values, record->count, 0,
                  json_pack("{so so so so so so}", "source", ds_json_text(source), "format",
                            ds_json_text(record->format), "title", ds_json_text(record->title),
                            "step", ds_json_number(record->step), "start",
                            ds_json_number(record->start), "unit", ds_json_text(record->unit)),
                  error);
}

static unsigned char *read_whole(int fd, size_t *size)
{
    struct stat status;

    if (fstat(fd, &status) != 0)
        return NULL;
    if (!S_ISREG(status.st_mode) || (size_t)status.st_size > DS_DATA_MAX_BYTES) {
        errno = S_ISREG(status.st_mode) ? EFBIG : EINVAL;
        return NULL;
    }

    unsigned char *bytes = malloc((size_t)status.st_size + 1);
    ssize_t got = 0;

    while (bytes && (got = read(fd, bytes + *size, (size_t)status.st_size - *size)) > 0)
        *size += (size_t)got;
    if (got == 0)
        return bytes;

    free(bytes);
    return NULL;
}

struct ds_data *ds_data_read(const char *path, bool follow_link, struct ds_error *error)
{
    const char *slash = strrchr(path, '/');
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC | (follow_link ? 0 : O_NOFOLLOW));
    size_t size = 0;
    unsigned char *bytes = fd >= 0 ? read_whole(fd, &size) : NULL;

    if (!bytes)
        ds_error_set(error, "cannot read %s: %s", path, strerror(errno));
    if (fd >= 0)
        close(fd);
    return bytes ? ds_data_decode(bytes, size, slash ? slash + 1 : path, error) : NULL;
}

json_t *ds_data_describe(const struct ds_data *data)
{
    const struct ds_record *record = &data->record;
    json_t *about = json_pack("{ss so sI}", "name", data->name, "source",
                              ds_json_text(data->source), "size", (json_int_t)data->size);

    json_object_update_new(
        about, record->values ? json_pack("{sI so so}", "samples", (json_int_t)record->count,
                                          "step", ds_json_number(record->step), "unit",
                                          ds_json_text(*record->unit ? record->unit : NULL))
                              : json_pack("{sI}", "rows", (json_int_t)data->matrix.size));
    return about;
}
