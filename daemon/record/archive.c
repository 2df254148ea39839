#include "daemon/record/archive.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "daemon/host/journal.h"
#include "daemon/host/thread.h"
#include "daemon/record/stall.h"
#include "record/store.h"
#include "record/summary.h"

#define STACK_SIZE ((size_t)256 * 1024)
#define POLL 0.5 /* s, between two looks at the room */

STAILQ_HEAD(jobs, ds_archive_job);

struct ds_archive {
    struct ds_shelves shelves;
    pthread_t thread;
    int done_fd; /* counts the jobs that are done */
    struct ds_stall stall;
    _Atomic double room;

    /* The lock is never held across a call to the disk. */
    pthread_mutex_t lock;
    pthread_cond_t wake;
    struct jobs waiting, done;
    bool quitting;
};

static void recover_runs(struct ds_archive *archive)
{
    struct ds_store_place place = {.directory = archive->shelves.directory.text};
    struct ds_error ignored;
    json_t *users =
        archive->shelves.per_user ? ds_run_names(place.directory, true, &ignored) : NULL;
    json_t *marked = json_array();

    /* The turn after the last user's is for the directory itself. */
    for (size_t i = 0; i <= json_array_size(users); i++) {
        struct ds_path shelf;

        ds_stall_note(&archive->stall, 0);
        place.user = json_string_value(json_array_get(users, i));
        if (ds_store_shelf(place, &shelf, &ignored))
            ds_store_recover(shelf.text, marked);
    }
    for (size_t i = 0; i < json_array_size(marked); i++)
        ds_journal(LOG_WARNING, "the run %s was cut off",
                   json_string_value(json_array_get(marked, i)));
    json_decref(marked);
    json_decref(users);
}

/* Hands a job back, if there is one, and gives the next or NULL. False if it is time to quit. */
static bool exchange(struct ds_archive *archive, struct ds_archive_job **job)
{
    ds_stall_clear(&archive->stall);
    pthread_mutex_lock(&archive->lock);
    if (*job) {
        STAILQ_INSERT_TAIL(&archive->done, *job, link);
        eventfd_write(archive->done_fd, 1);
    }
    if (STAILQ_EMPTY(&archive->waiting) && !archive->quitting)
        ds_doze(&archive->wake, &archive->lock, POLL);

    bool going = !archive->quitting;

    *job = STAILQ_FIRST(&archive->waiting);
    if (*job)
        STAILQ_REMOVE_HEAD(&archive->waiting, link);
    pthread_mutex_unlock(&archive->lock);
    return going;
}

static void measure_room(struct ds_archive *archive)
{
    ds_stall_note(&archive->stall, 0);
    archive->room = ds_store_room(archive->shelves.directory.text);
}

static void *serve(void *argument)
{
    struct ds_archive *archive = argument;
    struct ds_archive_job *job = NULL;

    pthread_setname_np(pthread_self(), "ds-archive");
    measure_room(archive);
    recover_runs(archive);
    while (exchange(archive, &job)) {
        ds_stall_note(&archive->stall, 0);
        if (job)
            job->result = job->run(&archive->shelves, job);
        measure_room(archive);
    }
    return NULL;
}

void ds_archive_destroy(struct ds_archive *archive)
{
    if (archive->done_fd >= 0)
        close(archive->done_fd);
    pthread_cond_destroy(&archive->wake);
    pthread_mutex_destroy(&archive->lock);
    free(archive);
}

struct ds_archive *ds_archive_create(const char *directory, bool per_user, struct ds_error *error)
{
    struct ds_archive *archive = calloc(1, sizeof *archive);

    if (!archive) {
        ds_error_set(error, "out of memory");
        return NULL;
    }
    ds_text_copy(archive->shelves.directory.text, sizeof archive->shelves.directory.text,
                 directory);
    archive->shelves.per_user = per_user;
    archive->room = NAN;
    pthread_mutex_init(&archive->lock, NULL);
    pthread_cond_init(&archive->wake, NULL);
    STAILQ_INIT(&archive->waiting);
    STAILQ_INIT(&archive->done);
    archive->done_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK | EFD_SEMAPHORE);

    int failure = archive->done_fd < 0
                      ? errno
                      : ds_thread_start(&archive->thread, STACK_SIZE, serve, archive);

    if (!failure)
        return archive;

    ds_error_set(error, "cannot start the archive's thread: %s", strerror(failure));
    ds_archive_destroy(archive);
    return NULL;
}

bool ds_archive_stop(struct ds_archive *archive, double patience)
{
    pthread_mutex_lock(&archive->lock);
    archive->quitting = true;
    STAILQ_CONCAT(&archive->done, &archive->waiting);
    pthread_cond_signal(&archive->wake);
    pthread_mutex_unlock(&archive->lock);
    return ds_stall_join(&archive->stall, archive->thread, patience);
}

void ds_archive_give(struct ds_archive *archive, struct ds_archive_job *job)
{
    pthread_mutex_lock(&archive->lock);
    STAILQ_INSERT_TAIL(&archive->waiting, job, link);
    pthread_cond_signal(&archive->wake);
    pthread_mutex_unlock(&archive->lock);
}

int ds_archive_fd(const struct ds_archive *archive)
{
    return archive->done_fd;
}

struct ds_archive_job *ds_archive_take(struct ds_archive *archive)
{
    eventfd_t one;

    pthread_mutex_lock(&archive->lock);

    struct ds_archive_job *job = STAILQ_FIRST(&archive->done);

    if (job) {
        STAILQ_REMOVE_HEAD(&archive->done, link);
        eventfd_read(archive->done_fd, &one);
    }
    pthread_mutex_unlock(&archive->lock);
    return job;
}

double ds_archive_room(const struct ds_archive *archive)
{
    return archive->room;
}

double ds_archive_stall(const struct ds_archive *archive)
{
    return ds_stall_age(&archive->stall);
}
