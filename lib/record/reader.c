#include "record/reader.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "record/folder.h"
#include "record/metadata.h"
#include "record/npy.h"

enum {
    BUFFER_SIZE = 256 * 1024
};

struct ds_run_reader {
    struct ds_path folder;
    struct ds_run_info info;
    struct ds_npy_header header; /* as run.json describes it */
    FILE *samples;
    FILE *events;

    uint64_t index;      /* of the next row */
    uint64_t least_tick; /* that it may have */
    size_t taken;
    size_t filled;
    char buffer[BUFFER_SIZE];

    char *line;
    size_t line_room;
    unsigned long lines;
};

/* Without O_NONBLOCK, opening a FIFO would hang. */
static FILE *open_file(const struct ds_run_reader *reader, const char *name, struct ds_error *error)
{
    struct ds_path path;
    struct stat status;

    if (!ds_run_file(reader->folder.text, name, &path, error))
        return NULL;

    int fd = open(path.text, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    bool regular = fd >= 0 && fstat(fd, &status) == 0 && S_ISREG(status.st_mode);
    FILE *file = regular ? fdopen(fd, "r") : NULL;

    if (file)
        return file;

    if (fd < 0 && errno == ENOENT)
        ds_error_set(error, "%s has no %s; give the folder of one run, with all its files",
                     reader->folder.text, name);
    else
        ds_error_set(error, "cannot read %s: %s", path.text,
                     fd >= 0 && !regular ? "it is not a plain file" : strerror(errno));
    if (fd >= 0)
        close(fd);
    return NULL;
}

/* Puts the file's path before the error, and gives false. */
static bool blame(const struct ds_run_reader *reader, const char *name, struct ds_error *error)
{
    ds_error_prefix(error, "%s/%s", reader->folder.text, name);
    return false;
}

static bool read_metadata(struct ds_run_reader *reader, struct ds_error *error)
{
    FILE *file = open_file(reader, DS_RUN_METADATA, error);
    json_error_t problem;

    if (!file)
        return false;

    reader->info.metadata = json_loadf(file, 0, &problem);
    fclose(file);
    if (!reader->info.metadata)
        ds_error_set(error, "line %d is not JSON: %s", problem.line, problem.text);

    return (reader->info.metadata && ds_metadata_parse(&reader->info, error) &&
            ds_npy_header_make(&reader->header, reader->info.signals, reader->info.signal_count,
                               error)) ||
           blame(reader, DS_RUN_METADATA, error);
}

static bool read_count(struct ds_run_reader *reader, struct ds_error *error)
{
    struct ds_run_info *info = &reader->info;
    struct ds_npy_header found;
    struct stat status;
    ssize_t size = pread(fileno(reader->samples), found.bytes, reader->header.size, 0);

    if (size < 0 || fstat(fileno(reader->samples), &status) != 0)
        return DS_FAIL(error, "%s", strerror(errno));

    found.size = (size_t)size;
    if (!ds_npy_header_check(&reader->header, &found, &info->rows, error))
        return false;

    uint64_t there = ((uint64_t)status.st_size - found.size) / ds_npy_row_size(info->signal_count);
    uint64_t stated = (uint64_t)json_integer_value(json_object_get(info->metadata, "rows"));

    if (there < info->rows)
        return DS_FAIL(error,
                       "it is cut short, with %" PRIu64 " of its %" PRIu64
                       " rows; copy it again from where it was recorded",
                       there, info->rows);
    if (info->complete && stated != info->rows)
        return DS_FAIL(error,
                       "it has %" PRIu64 " rows but run.json says %" PRIu64
                       "; copy the whole run again from where it was recorded",
                       info->rows, stated);
    return true;
}

const char *ds_run_state_name(enum ds_run_state state)
{
    static const char *const names[] = {"complete", "recording", "cut_off", "failed"};

    return names[state];
}

static enum ds_run_state state_of(const struct ds_run_info *info, bool locked)
{
    if (info->complete)
        return DS_RUN_COMPLETE;
    if (json_is_true(json_object_get(info->metadata, "cut_off")))
        return DS_RUN_CUT_OFF;
    if (json_is_string(json_object_get(info->metadata, "error")))
        return DS_RUN_FAILED;
    return locked ? DS_RUN_RECORDING : DS_RUN_CUT_OFF;
}

/*
 * A writer ends with the count, run.json and the lock, so they are read in the opposite order.
 * Reading the count is not atomic with the writer's change of it, so a bad one gets a second try.
 */
static bool read_headers(struct ds_run_reader *reader, struct ds_error *error)
{
    bool locked = ds_run_is_locked(reader->folder.text);

    if (!read_metadata(reader, error))
        return false;

    reader->info.state = state_of(&reader->info, locked);
    reader->samples = open_file(reader, DS_RUN_SAMPLES, error);
    if (!reader->samples)
        return false;

    for (int attempt = 0; attempt < 2; attempt++) {
        if (read_count(reader, error))
            return true;
    }
    return blame(reader, DS_RUN_SAMPLES, error);
}

static bool open_run(struct ds_run_reader *reader, const char *folder, struct ds_error *error)
{
    struct stat status;
    char *text = reader->folder.text;

    if (stat(folder, &status) != 0)
        return DS_FAIL(error, "cannot open the run %s: %s", folder, strerror(errno));
    if (!S_ISDIR(status.st_mode))
        return DS_FAIL(error, "%s is a file; a run is the folder that holds " DS_RUN_SAMPLES,
                       folder);

    reader->info.folder = text;
    ds_text_copy(text, sizeof reader->folder.text, folder);
    for (size_t end = strlen(text); end > 1 && text[end - 1] == '/'; end--)
        text[end - 1] = '\0';
    if (!read_headers(reader, error))
        return false;

    reader->events = open_file(reader, DS_RUN_EVENTS, error);
    return reader->events;
}

struct ds_run_reader *ds_run_reader_open(const char *folder, struct ds_error *error)
{
    struct ds_run_reader *reader = calloc(1, sizeof *reader);

    if (!reader)
        ds_error_set(error, "out of memory");
    else if (open_run(reader, folder, error))
        return reader;

    ds_run_reader_close(reader);
    return NULL;
}

void ds_run_reader_close(struct ds_run_reader *reader)
{
    if (!reader)
        return;

    if (reader->samples)
        fclose(reader->samples);
    if (reader->events)
        fclose(reader->events);
    json_decref(reader->info.metadata);
    free(reader->line);
    free(reader);
}

const struct ds_run_info *ds_run_reader_info(const struct ds_run_reader *reader)
{
    return &reader->info;
}

void ds_run_reader_seek(struct ds_run_reader *reader, uint64_t index)
{
    reader->index = index;
    reader->least_tick = 0;
    reader->taken = reader->filled = 0;
}

bool ds_run_reader_seek_tick(struct ds_run_reader *reader, uint64_t tick, struct ds_error *error)
{
    uint64_t index;
    int failure = ds_npy_find(fileno(reader->samples), reader->header.size,
                              reader->info.signal_count, reader->info.rows, tick, &index);

    if (failure) {
        ds_error_set(error, "%s", strerror(failure));
        return blame(reader, DS_RUN_SAMPLES, error);
    }
    ds_run_reader_seek(reader, index);
    return true;
}

static bool fill_buffer(struct ds_run_reader *reader, size_t row_size, struct ds_error *error)
{
    ssize_t size = pread(fileno(reader->samples), reader->buffer, BUFFER_SIZE,
                         (off_t)(reader->header.size + reader->index * row_size));

    if (size < (ssize_t)row_size)
        return DS_FAIL(error, "%s", size < 0 ? strerror(errno) : "it has become shorter");

    reader->taken = 0;
    reader->filled = (size_t)size / row_size * row_size;
    return true;
}

static bool take_row(struct ds_run_reader *reader, struct ds_row *row, struct ds_error *error)
{
    size_t row_size = ds_npy_row_size(reader->info.signal_count);

    if (reader->taken == reader->filled && !fill_buffer(reader, row_size, error))
        return false;

    ds_npy_unpack(reader->buffer + reader->taken, row, reader->info.signal_count);
    if (row->tick < reader->least_tick || row->tick > INT64_MAX)
        return DS_FAIL(error, "row %" PRIu64 " is damaged: its tick, %" PRIu64 ", is out of order",
                       reader->index, row->tick);

    reader->taken += row_size;
    reader->index++;
    reader->least_tick = row->tick + 1;
    return true;
}

enum ds_read ds_run_reader_row(struct ds_run_reader *reader, struct ds_row *row,
                               struct ds_error *error)
{
    if (reader->index >= reader->info.rows)
        return DS_READ_END;
    if (take_row(reader, row, error))
        return DS_READ_ONE;

    blame(reader, DS_RUN_SAMPLES, error);
    return DS_READ_FAILED;
}

bool ds_run_reader_tick(struct ds_run_reader *reader, uint64_t index, uint64_t *tick,
                        struct ds_error *error)
{
    struct ds_row row;

    ds_run_reader_seek(reader, index);
    if (ds_run_reader_row(reader, &row, error) != DS_READ_ONE)
        return false;

    *tick = row.tick;
    return true;
}

/* Gives the length of the next line that is not blank; 0 at the end, and -1 for a failure. */
static ssize_t read_line(struct ds_run_reader *reader)
{
    for (;;) {
        clearerr(reader->events);

        ssize_t length = getline(&reader->line, &reader->line_room, reader->events);

        if (length < 0)
            return feof(reader->events) ? 0 : -1;

        /* The writer is in the middle of this line, or died there. */
        if (reader->line[length - 1] != '\n' && !reader->info.complete)
            return fseeko(reader->events, -length, SEEK_CUR);

        reader->lines++;
        if (strspn(reader->line, " \t\r\n") < (size_t)length)
            return length;
    }
}

enum ds_read ds_run_reader_event(struct ds_run_reader *reader, json_t **event,
                                 struct ds_error *error)
{
    ssize_t length = read_line(reader);

    *event = length > 0 ? json_loadb(reader->line, (size_t)length, JSON_ALLOW_NUL, NULL) : NULL;
    if (length == 0)
        return DS_READ_END;
    if (json_is_integer(json_object_get(*event, "tick")) &&
        json_is_string(json_object_get(*event, "event")))
        return DS_READ_ONE;

    if (length < 0)
        ds_error_set(error, "%s", strerror(errno));
    else
        ds_error_set(error,
                     "line %lu is not a JSON object with a tick and an event; mend or remove it",
                     reader->lines);
    json_decref(*event);
    *event = NULL;
    blame(reader, DS_RUN_EVENTS, error);
    return DS_READ_FAILED;
}
