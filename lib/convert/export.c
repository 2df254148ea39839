#include <errno.h>
#include <stdlib.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "convert/job.h"

#define BLOCK_VALUES ((size_t)1 << 18)

static bool read_block(struct ds_export_job *job)
{
    const struct ds_choice *choice = &job->export->choice;
    struct ds_column *columns = job->columns;
    struct ds_row row;

    for (size_t i = 0; i < job->count; i++) {
        enum ds_read outcome = ds_run_reader_row(job->export->reader, &row, job->error);

        if (outcome != DS_READ_ONE)
            return outcome == DS_READ_END && DS_FAIL(job->error, "the run has become shorter");

        ((uint64_t *)columns[DS_COLUMN_TICK].values)[i] = row.tick;
        ((double *)columns[DS_COLUMN_TIME].values)[i] = (double)row.tick / job->info->rate;
        ((uint32_t *)columns[DS_COLUMN_FLAGS].values)[i] = row.flags;
        for (size_t k = 0; k < choice->count; k++)
            ((double *)columns[DS_COLUMN_SIGNALS + k].values)[i] = row.values[choice->index[k]];
    }
    return true;
}

bool ds_export_next(struct ds_export_job *job)
{
    job->first += job->count;

    uint64_t left = job->export->rows - job->first;

    job->count = left < job->room ? (size_t)left : job->room;
    job->failed = job->failed || (job->draft && !ds_draft_may_go_on(job->draft, job->error)) ||
                  !read_block(job);
    return !job->failed && job->count > 0;
}

bool ds_export_check(struct ds_export_job *job, bool done)
{
    bool known =
        errno == ENOSPC || errno == EDQUOT || errno == EFBIG || errno == EIO || errno == ENOMEM;

    if (!done && !job->failed)
        ds_error_set(job->error, "cannot write %s: %s", job->draft->path,
                     known ? strerror(errno) : "the format's library failed");
    job->failed |= !done;
    return !job->failed;
}

/* Gives the memory of the block, for the caller to free. */
static void *begin(struct ds_export_job *job, const struct ds_export *export,
                   struct ds_error *error)
{
    *job = (struct ds_export_job){
        .export = export,
        .info = ds_run_reader_info(export->reader),
        .error = error,
        .columns = {{"tick", "", sizeof(uint64_t), NULL},
                    {"time", "s", sizeof(double), NULL},
                    {"flags", "", sizeof(uint32_t), NULL}},
        .column_count = DS_COLUMN_SIGNALS + export->choice.count,
    };
    job->room = BLOCK_VALUES / job->column_count;

    for (size_t i = 0; i < export->choice.count; i++) {
        const struct ds_signal *signal = &job->info->signals[export->choice.index[i]];

        job->columns[DS_COLUMN_SIGNALS + i] =
            (struct ds_column){signal->name, signal->unit.text, sizeof(double), NULL};
    }

    double *block = calloc(BLOCK_VALUES, sizeof *block);

    for (size_t i = 0; block && i < job->column_count; i++)
        job->columns[i].values = block + i * job->room;
    if (!block)
        ds_error_set(error, "out of memory");
    return block;
}

/* So that a disk on which a test is being recorded is not filled for nothing. */
static bool check_room(const struct ds_export_job *job)
{
    size_t least = job->export->format == DS_EXPORT_CSV ? strlen("0,") : sizeof(double);
    double needed = (double)job->export->rows * (double)(least * (job->column_count - 1));
    struct statvfs disk;

    if (fstatvfs(job->draft->fd, &disk) != 0 || disk.f_blocks == 0)
        return true;

    double room = (double)disk.f_bfree * (double)disk.f_frsize;

    return needed <= room ||
           DS_FAIL(job->error,
                   "cannot write %s: it needs %.3g MB or more, and the disk has %.3g MB free; "
                   "choose another disk, fewer signals or a shorter time",
                   job->draft->path, needed / 1e6, room / 1e6);
}

static void save_csv(struct ds_export_job *job)
{
    FILE *out = fopen(job->draft->name, "we");

    if (!ds_export_check(job, out))
        return;

    ds_export_csv(job, out);
    ds_export_check(job, !ferror(out));
    ds_export_check(job, fclose(out) == 0);
}

bool ds_export_save(const struct ds_export *export, const char *path, bool replaces,
                    struct ds_error *error)
{
    struct ds_export_job job;
    struct ds_draft draft;
    void *block = begin(&job, export, error);

    if (!block || !ds_draft_begin(&draft, path, replaces, error)) {
        free(block);
        return false;
    }

    job.draft = &draft;
    errno = 0;
    if (!check_room(&job))
        job.failed = true;
    else if (export->format == DS_EXPORT_CSV)
        save_csv(&job);
    else if (export->format == DS_EXPORT_HDF5)
        ds_export_hdf5(&job);
    else
        ds_export_matlab(&job);

    free(block);
    return ds_draft_end(&draft, !job.failed, error);
}

bool ds_export_print(const struct ds_export *export, FILE *out, struct ds_error *error)
{
    struct ds_export_job job;
    void *block = begin(&job, export, error);

    if (!block)
        return false;

    ds_export_csv(&job, out);
    free(block);
    return !job.failed;
}
