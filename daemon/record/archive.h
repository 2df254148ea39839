/*
 * The archive thread: does the disk's work on runs that are not being written, a job at a time, and
 * watches the free room. It begins by marking the runs that a dead daemon left as cut off.
 */
#ifndef DS_DAEMON_ARCHIVE_H
#define DS_DAEMON_ARCHIVE_H

#include <jansson.h>
#include <sys/queue.h>

#include "base/error.h"
#include "base/text.h"
#include "record/folder.h"

struct ds_shelves {
    struct ds_path directory;
    bool per_user;
};

struct ds_archive_job {
    STAILQ_ENTRY(ds_archive_job) link;
    void *token;

    /* Runs on the archive thread. Gives the result, or NULL and the job's error. */
    json_t *(*run)(const struct ds_shelves *shelves, struct ds_archive_job *job);
    json_t *params;          /* the job's own */
    char user[DS_PATH_SIZE]; /* who asks */
    bool privileged;         /* root, or the daemon's own user */

    json_t *result;
    struct ds_error error;
};

struct ds_archive;

struct ds_archive *ds_archive_create(const char *directory, bool per_user, struct ds_error *error);

/*
 * Ends the thread after the job in hand, and hands the others back undone. False if the disk has
 * not answered for `patience` s: the archive and that job must then stay.
 */
bool ds_archive_stop(struct ds_archive *archive, double patience);
void ds_archive_destroy(struct ds_archive *archive);

/* Borrows the job until ds_archive_take gives it back. */
void ds_archive_give(struct ds_archive *archive, struct ds_archive_job *job);

/* Readable while a job waits to be taken. */
int ds_archive_fd(const struct ds_archive *archive);
struct ds_archive_job *ds_archive_take(struct ds_archive *archive);

/* The bytes that were free a moment ago; NaN if that is unknown. */
double ds_archive_room(const struct ds_archive *archive);

/* How long the thread has been waiting for the disk, in s. */
double ds_archive_stall(const struct ds_archive *archive);

#endif
