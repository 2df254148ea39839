#include "record/writer.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "record/disk.h"
#include "record/folder.h"
#include "record/matlab.h"
#include "record/metadata.h"
#include "record/npy.h"
#include "rpc/json.h"

#define SYNC_INTERVAL 0.5 /* s */

enum {
    BUFFER_SIZE = 128 * 1024
};

struct file {
    const char *name;
    int fd;
    uint64_t size; /* once every write that has begun has ended */
    struct ds_disk_job sync;
};

struct ds_run_writer {
    struct ds_folder folder;
    int lock;
    json_t *metadata;
    double rate;
    int decimation;
    size_t width;
    size_t header_size;

    struct ds_disk *disk;
    struct file samples;
    struct file events;
    struct ds_error failure;

    uint64_t rows;
    uint64_t end_tick; /* after the last row that was appended */
    uint64_t lost;     /* ticks just before that */
    bool syncing;
    uint64_t syncing_rows; /* those that the sync under way covers */
    double sync_time;

    /* One buffer fills while the other is written. */
    struct ds_disk_job write;
    int filling;
    size_t filled;
    char buffers[2][BUFFER_SIZE];
};

static bool has_failed(const struct ds_run_writer *writer)
{
    return *writer->failure.message;
}

/* Notes the first failure. `failure` is an errno, or 0. */
static bool check(struct ds_run_writer *writer, const struct file *file, int failure)
{
    bool full = failure == ENOSPC || failure == EDQUOT;

    if (failure && !has_failed(writer))
        ds_error_set(&writer->failure, "cannot write %s/%s: %s%s", writer->folder.path.text,
                     file->name, strerror(failure),
                     full ? "; free some space, or record elsewhere" : "");
    return !failure;
}

static bool write_now(struct ds_run_writer *writer, const struct file *file, const char *bytes,
                      size_t size, uint64_t offset)
{
    struct ds_disk_job job;

    ds_disk_write(writer->disk, &job, file->fd, bytes, size, offset);
    return check(writer, file, ds_disk_wait(writer->disk, &job));
}

static bool write_count(struct ds_run_writer *writer, uint64_t rows)
{
    struct ds_npy_count count = ds_npy_count(rows);

    return write_now(writer, &writer->samples, count.text, DS_NPY_COUNT_SIZE, DS_NPY_COUNT_OFFSET);
}

static bool await_write(struct ds_run_writer *writer)
{
    return check(writer, &writer->samples, ds_disk_wait(writer->disk, &writer->write));
}

static bool await_sync(struct ds_run_writer *writer, struct file *file)
{
    return check(writer, file, ds_disk_wait(writer->disk, &file->sync));
}

static bool sync_now(struct ds_run_writer *writer, struct file *file)
{
    ds_disk_sync(writer->disk, &file->sync, file->fd);
    return await_sync(writer, file);
}

static bool truncate_to_size(struct ds_run_writer *writer, const struct file *file)
{
    return check(writer, file, ftruncate(file->fd, (off_t)file->size) == 0 ? 0 : errno);
}

static bool begin_write(struct ds_run_writer *writer)
{
    if (!await_write(writer))
        return false;

    ds_disk_write(writer->disk, &writer->write, writer->samples.fd,
                  writer->buffers[writer->filling], writer->filled, writer->samples.size);
    writer->samples.size += writer->filled;
    writer->filling = !writer->filling;
    writer->filled = 0;
    return true;
}

/* Writing to a file that has been removed succeeds, and saves nothing. */
static bool check_present(struct ds_run_writer *writer)
{
    struct stat status;

    if (fstat(writer->samples.fd, &status) != 0)
        return check(writer, &writer->samples, errno);
    if (status.st_nlink == 0 && !has_failed(writer))
        ds_error_set(&writer->failure, "%s was removed while it was being recorded",
                     writer->folder.path.text);
    return status.st_nlink > 0;
}

static bool begin_sync(struct ds_run_writer *writer)
{
    if (!check_present(writer) || !begin_write(writer) || !await_write(writer))
        return false;

    ds_disk_sync(writer->disk, &writer->samples.sync, writer->samples.fd);
    ds_disk_sync(writer->disk, &writer->events.sync, writer->events.fd);
    writer->syncing = true;
    writer->syncing_rows = writer->rows;
    writer->sync_time = ds_clock_seconds();
    return true;
}

/* NumPy refuses a file whose header counts more rows than it has, so the count follows the sync. */
static bool end_sync(struct ds_run_writer *writer)
{
    if (!writer->syncing)
        return true;

    bool samples_synced = await_sync(writer, &writer->samples);
    bool events_synced = await_sync(writer, &writer->events);

    writer->syncing = false;
    return samples_synced && write_count(writer, writer->syncing_rows) && events_synced;
}

static bool sync_all(struct ds_run_writer *writer)
{
    return end_sync(writer) && begin_sync(writer) && end_sync(writer);
}

static bool tend(struct ds_run_writer *writer)
{
    if (!ds_disk_has_ended(writer->disk, &writer->samples.sync) ||
        !ds_disk_has_ended(writer->disk, &writer->events.sync))
        return true;
    if (!end_sync(writer))
        return false;
    return ds_clock_seconds() - writer->sync_time < SYNC_INTERVAL || begin_sync(writer);
}

/* Makes the file hold only its first rows. No job may be under way. */
static bool keep_rows(struct ds_run_writer *writer, uint64_t rows)
{
    writer->rows = rows;
    writer->samples.size = writer->header_size + rows * ds_npy_row_size(writer->width);
    return sync_now(writer, &writer->samples) && write_count(writer, rows) &&
           sync_now(writer, &writer->samples) && truncate_to_size(writer, &writer->samples);
}

static bool write_event(struct ds_run_writer *writer, const json_t *event)
{
    char *line = ds_json_dump(event, JSON_COMPACT);

    if (!line)
        return check(writer, &writer->events, ENOMEM);

    size_t size = strlen(line) + 1;

    line[size - 1] = '\n';

    bool written = write_now(writer, &writer->events, line, size, writer->events.size);

    free(line);
    writer->events.size += written ? size : 0;
    return written;
}

json_t *ds_run_gap_event(uint64_t first, uint64_t end)
{
    return json_pack("{sI ss ss sI}", "tick", (json_int_t)first, "event", "gap", "by", "recorder",
                     "dropped", (json_int_t)(end - first));
}

/* After a failure, keeps the whole rows and the whole events, and notes the loss if it can. */
static void salvage(struct ds_run_writer *writer)
{
    const struct ds_disk_job *write = &writer->write;

    end_sync(writer);
    if (await_write(writer) && begin_write(writer))
        await_write(writer);

    uint64_t bytes = write->offset + write->written - writer->header_size;
    uint64_t kept = bytes / ds_npy_row_size(writer->width);

    writer->lost = (writer->rows - kept) * (uint64_t)writer->decimation;
    keep_rows(writer, kept);
    if (writer->lost) {
        json_t *gap = ds_run_gap_event(writer->end_tick - writer->lost, writer->end_tick);

        write_event(writer, gap);
        json_decref(gap);
    }
    truncate_to_size(writer, &writer->events);
}

static bool is_sound(const struct ds_run_writer *writer, struct ds_error *error)
{
    if (has_failed(writer))
        *error = writer->failure;
    return !has_failed(writer);
}

/* What a public call returns after its work on the disk. */
static bool conclude(struct ds_run_writer *writer, bool done, struct ds_error *error)
{
    if (!done)
        salvage(writer);
    return is_sound(writer, error);
}

static bool create_file(struct ds_run_writer *writer, struct file *file, struct ds_error *error)
{
    file->fd = openat(writer->folder.fd, file->name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    return file->fd >= 0 || DS_FAIL(error, "cannot create %s/%s: %s", writer->folder.path.text,
                                    file->name, strerror(errno));
}

static bool create_files(struct ds_run_writer *writer, const char *folder,
                         const struct ds_npy_header *header, struct ds_error *error)
{
    if (!ds_run_folder_prepare(folder, error) ||
        !ds_folder_open(&writer->folder, folder, true, error) ||
        !create_file(writer, &writer->samples, error) ||
        !create_file(writer, &writer->events, error))
        return false;

    writer->lock = ds_run_lock(&writer->folder);
    write_now(writer, &writer->samples, header->bytes, header->size, 0);
    writer->header_size = header->size;
    writer->samples.size = header->size;
    writer->write.offset = header->size;
    return is_sound(writer, error) &&
           ds_folder_put(&writer->folder, DS_RUN_LOADER, ds_matlab_loader, strlen(ds_matlab_loader),
                         error) &&
           ds_metadata_save(writer->metadata, &writer->folder, error);
}

static void destroy(struct ds_run_writer *writer)
{
    const int fds[] = {writer->samples.fd, writer->events.fd, writer->folder.fd, writer->lock};

    for (size_t i = 0; i < DS_COUNT(fds); i++) {
        if (fds[i] >= 0)
            close(fds[i]);
    }
    ds_disk_destroy(writer->disk);
    json_decref(writer->metadata);
    free(writer);
}

void ds_run_writer_discard(struct ds_run_writer *writer)
{
    static const char *const names[] = {DS_RUN_METADATA, DS_RUN_SNAPSHOT, DS_RUN_LOADER,
                                        DS_RUN_EVENTS, DS_RUN_SAMPLES};

    /* Whoever created samples.npy has the folder. */
    for (size_t i = 0; writer->samples.fd >= 0 && i < DS_COUNT(names); i++)
        unlinkat(writer->folder.fd, names[i], 0);
    destroy(writer);
}

static bool set_up(struct ds_run_writer *writer, const char *folder,
                   const struct ds_run_description *description, struct ds_error *error)
{
    struct ds_npy_header header;

    if (!isfinite(description->rate) || description->rate <= 0 || description->decimation < 1)
        return DS_FAIL(error, "a run's rate and decimation must be positive");
    if (!ds_npy_header_make(&header, description->signals, description->signal_count, error))
        return false;

    writer->rate = description->rate;
    writer->decimation = description->decimation;
    writer->width = description->signal_count;
    writer->sync_time = ds_clock_seconds();
    writer->metadata = ds_metadata_create(description);
    writer->disk = ds_disk_create();
    if (!writer->metadata || !writer->disk)
        return DS_FAIL(error, "out of memory");
    return create_files(writer, folder, &header, error);
}

struct ds_run_writer *ds_run_writer_create(const char *folder,
                                           const struct ds_run_description *description,
                                           struct ds_error *error)
{
    struct ds_run_writer *writer = calloc(1, sizeof *writer);

    if (!writer) {
        ds_error_set(error, "out of memory");
        return NULL;
    }
    writer->folder.fd = writer->lock = -1;
    writer->samples = (struct file){.name = DS_RUN_SAMPLES, .fd = -1};
    writer->events = (struct file){.name = DS_RUN_EVENTS, .fd = -1};
    if (set_up(writer, folder, description, error))
        return writer;

    ds_run_writer_discard(writer);
    return NULL;
}

void ds_run_writer_moved(struct ds_run_writer *writer, const char *folder)
{
    ds_text_copy(writer->folder.path.text, sizeof writer->folder.path.text, folder);
}

bool ds_run_writer_snapshot(struct ds_run_writer *writer, const void *bytes, size_t size,
                            struct ds_error *error)
{
    return ds_folder_put(&writer->folder, DS_RUN_SNAPSHOT, bytes, size, error);
}

bool ds_run_writer_append(struct ds_run_writer *writer, const struct ds_row *row,
                          struct ds_error *error)
{
    size_t size = ds_npy_row_size(writer->width);

    if (!is_sound(writer, error))
        return false;

    ds_npy_pack(writer->buffers[writer->filling] + writer->filled, row, writer->width,
                writer->rate);
    writer->filled += size;
    writer->rows++;
    writer->end_tick = row->tick + (uint64_t)writer->decimation;
    return writer->filled + size <= BUFFER_SIZE ||
           conclude(writer, begin_write(writer) && tend(writer), error);
}

bool ds_run_writer_event(struct ds_run_writer *writer, const json_t *event, struct ds_error *error)
{
    return is_sound(writer, error) && conclude(writer, write_event(writer, event), error);
}

bool ds_run_writer_sync(struct ds_run_writer *writer, struct ds_error *error)
{
    return is_sound(writer, error) && conclude(writer, sync_all(writer), error);
}

bool ds_run_writer_tend(struct ds_run_writer *writer, struct ds_error *error)
{
    return is_sound(writer, error) && conclude(writer, tend(writer), error);
}

bool ds_run_writer_cut(struct ds_run_writer *writer, uint64_t end_tick, struct ds_error *error)
{
    uint64_t rows;

    if (!ds_run_writer_sync(writer, error))
        return false;

    int failure = ds_npy_find(writer->samples.fd, writer->header_size, writer->width, writer->rows,
                              end_tick, &rows);

    if (check(writer, &writer->samples, failure) && rows < writer->rows)
        keep_rows(writer, rows);
    return is_sound(writer, error);
}

uint64_t ds_run_writer_rows(const struct ds_run_writer *writer)
{
    return writer->rows;
}

uint64_t ds_run_writer_lost(const struct ds_run_writer *writer)
{
    return writer->lost;
}

double ds_run_writer_lag(const struct ds_run_writer *writer)
{
    return writer->syncing ? ds_clock_seconds() - writer->sync_time : 0;
}

const char *ds_run_writer_io(const struct ds_run_writer *writer)
{
    return ds_disk_method(writer->disk);
}

bool ds_run_writer_close(struct ds_run_writer *writer, uint64_t dropped, struct ds_error *error)
{
    struct ds_error later;

    /* The second sync is for the count. */
    bool complete = ds_run_writer_sync(writer, error) &&
                    conclude(writer, sync_now(writer, &writer->samples), error);

    ds_metadata_end(writer->metadata, writer->rows, dropped + writer->lost,
                    complete ? NULL : writer->failure.message);

    bool saved = ds_metadata_save(writer->metadata, &writer->folder, complete ? error : &later);

    if (!saved && !complete)
        ds_metadata_squeeze(writer->metadata, &writer->folder);
    destroy(writer);
    return complete && saved;
}
