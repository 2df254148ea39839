/*
 * A variable a column. matio appends to those of version 7.3, but takes one of version 5 only
 * whole. So there it is handed zeros, which take no memory, and the rows are written over them.
 */
#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#include "convert/job.h"
#include "convert/matlab_values.h"
#include "rpc/json.h"

#define HEADER_SIZE 128

enum {
    NAMES,
    UNITS,
    SETTINGS,
    EVENTS,
    RATE,
    RUN_NAME,
    COMMAND,
    RUN_JSON,
    EXTRAS
};

static const char *const extras[EXTRAS] = {"names", "units",    "settings", "events",
                                           "rate",  "run_name", "command",  "run_json"};

/* What begins each element of a file of version 5. */
struct tag {
    uint32_t type, size;
};

struct writer {
    struct ds_export_job *job;
    mat_t *file;
    struct ds_matlab_name names[DS_MAX_COLUMNS];
    off_t places[DS_MAX_COLUMNS]; /* of each column's values, in version 5 */
};

/* NOLINTNEXTLINE(readability-non-const-parameter): matio's signature */
static void ignore_message(int level, char *message)
{
    (void)level;
    (void)message;
}

static void name_columns(struct writer *writer)
{
    json_t *taken = json_object();

    for (size_t i = 0; i < EXTRAS; i++)
        ds_matlab_name(extras[i], taken);
    for (size_t i = 0; i < writer->job->column_count; i++)
        writer->names[i] = ds_matlab_name(writer->job->columns[i].name, taken);
    json_decref(taken);
}

/* Frees the variable. */
static void put(const struct writer *writer, matvar_t *variable)
{
    if (!writer->job->failed)
        ds_export_check(writer->job,
                        variable && !Mat_VarWrite(writer->file, variable, MAT_COMPRESSION_NONE));
    Mat_VarFree(variable);
}

static void put_text(const struct writer *writer, const char *name, const char *text)
{
    json_t *value = ds_json_text(text);

    put(writer, value ? ds_matlab_value(name, value) : NULL);
    json_decref(value);
}

static void put_extras(const struct writer *writer)
{
    const struct ds_export_job *job = writer->job;
    json_t *metadata = job->info->metadata;
    json_t *names = json_object();
    json_t *units = json_object();

    for (size_t i = 0; i < job->column_count; i++) {
        json_object_set_new(names, writer->names[i].text, json_string(job->columns[i].name));
        json_object_set_new(units, writer->names[i].text, ds_json_text(job->columns[i].unit));
    }
    put(writer, ds_matlab_structure(extras[NAMES], names));
    put(writer, ds_matlab_structure(extras[UNITS], units));
    put(writer, ds_matlab_structure(extras[SETTINGS], json_object_get(metadata, "parameters")));
    put(writer, ds_matlab_events(extras[EVENTS], job->export->events, job->export->event_count));
    put(writer, ds_matlab_value(extras[RATE], json_object_get(metadata, "rate")));
    put_text(writer, extras[RUN_NAME], job->export->name);
    put_text(writer, extras[COMMAND], job->export->command);
    put(writer, ds_matlab_value(extras[RUN_JSON], metadata));
    json_decref(names);
    json_decref(units);
}

/* It borrows the values. */
static matvar_t *column_of(const struct writer *writer, size_t index, void *values, size_t count)
{
    bool tick = index == DS_COLUMN_TICK;
    bool flags = index == DS_COLUMN_FLAGS;

    return Mat_VarCreate(writer->names[index].text,
                         tick    ? MAT_C_UINT64
                         : flags ? MAT_C_UINT32
                                 : MAT_C_DOUBLE,
                         tick    ? MAT_T_UINT64
                         : flags ? MAT_T_UINT32
                                 : MAT_T_DOUBLE,
                         2, (size_t[]){count, 1}, values, MAT_F_DONT_COPY_DATA);
}

static void put_zeros(const struct writer *writer)
{
    struct ds_export_job *job = writer->job;
    size_t size = (job->export->rows + 1) * sizeof(double);
    void *zeros = mmap(NULL, size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

    if (zeros == MAP_FAILED) {
        ds_error_set(job->error, "version 5 needs %.0f MB of address space; add --format mat73",
                     (double)size / 1e6);
        job->failed = true;
        return;
    }
    for (size_t i = 0; !job->failed && i < job->column_count; i++) {
        put(writer, column_of(writer, i, zeros, job->export->rows));
        job->failed = job->failed || !ds_draft_may_go_on(job->draft, job->error);
    }
    munmap(zeros, size);
}

static bool read_tag(const struct writer *writer, off_t place, struct tag *tag)
{
    return pread(writer->job->draft->fd, tag, sizeof *tag, place) == sizeof *tag;
}

/* The values end their variable. matio overlooks a full disk, so this checks the whole file too. */
static bool find_places(struct writer *writer)
{
    const struct ds_export_job *job = writer->job;
    off_t end = HEADER_SIZE;
    struct tag tag;

    for (size_t i = 0; i < job->column_count + EXTRAS; i++) {
        if (!read_tag(writer, end, &tag) || tag.type != MAT_T_MATRIX || tag.size == 0)
            return false;

        end += (off_t)sizeof tag + tag.size;
        if (i >= job->column_count || job->export->rows == 0)
            continue;

        size_t size = job->export->rows * job->columns[i].size;

        writer->places[i] = end - (off_t)((size + 7) / 8 * 8);
        if (!read_tag(writer, writer->places[i] - (off_t)sizeof tag, &tag) || tag.size != size)
            return false;
    }
    return errno != ENOSPC && errno != EDQUOT && errno != EFBIG && errno != EIO &&
           lseek(job->draft->fd, 0, SEEK_END) == end;
}

static void overwrite_zeros(struct writer *writer)
{
    struct ds_export_job *job = writer->job;

    ds_export_check(job, find_places(writer));
    while (ds_export_next(job)) {
        for (size_t i = 0; !job->failed && i < job->column_count; i++) {
            const struct ds_column *column = &job->columns[i];

            job->failed =
                !ds_draft_write(job->draft, column->values, job->count * column->size,
                                writer->places[i] + (off_t)(job->first * column->size), job->error);
        }
    }
}

static void append_rows(const struct writer *writer)
{
    struct ds_export_job *job = writer->job;

    while (ds_export_next(job)) {
        for (size_t i = 0; !job->failed && i < job->column_count; i++) {
            matvar_t *part = column_of(writer, i, job->columns[i].values, job->count);

            ds_export_check(
                job, part && !Mat_VarWriteAppend(writer->file, part, MAT_COMPRESSION_NONE, 1));
            Mat_VarFree(part);
        }
    }
}

void ds_export_matlab(struct ds_export_job *job)
{
    bool appends = job->export->format == DS_EXPORT_MAT73;
    struct writer writer = {.job = job};

    ds_export_quieten_hdf5();
    Mat_LogInitFunc("dsctl", ignore_message);
    writer.file = Mat_CreateVer(job->draft->name, NULL, appends ? MAT_FT_MAT73 : MAT_FT_MAT5);
    if (!ds_export_check(job, writer.file))
        return;

    name_columns(&writer);
    if (appends && job->export->rows > 0)
        append_rows(&writer);
    else
        put_zeros(&writer);
    put_extras(&writer);
    ds_export_check(job, Mat_Close(writer.file) == 0);
    if (!appends)
        overwrite_zeros(&writer);
}
