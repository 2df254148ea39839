/* The server thread's side of a recorder: its orders, and the reports that come back. */
#include "daemon/record/recorder_private.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "daemon/host/thread.h"
#include "record/disk.h"

/* The daemon's memory is locked, and the default is 8 MiB. */
#define STACK_SIZE ((size_t)256 * 1024)

#define MAX_EVENT_BYTES ((size_t)4 * 1024 * 1024) /* of those that wait, as text */

void ds_recorder_task_release(const struct ds_recorder_task *task)
{
    ds_sampler_destroy(task->sampler);
    json_decref(task->about);
    free(task->snapshot);
    ds_stock_destroy(task->copies);
}

void ds_recorder_run_destroy(struct ds_recorder_run *run)
{
    ds_recorder_task_release(&run->task);
    free(run->directory);
    free(run->user);
    free(run->name);
    free(run->first_report);
    free(run->last_report);
    free(run);
}

static void release(struct ds_recorder *recorder)
{
    if (recorder->report_fd >= 0)
        close(recorder->report_fd);
    pthread_cond_destroy(&recorder->wake);
    pthread_mutex_destroy(&recorder->lock);
    free(recorder->end_order);
    free(recorder);
}

struct ds_recorder *ds_recorder_create(struct ds_error *error)
{
    struct ds_recorder *recorder = calloc(1, sizeof *recorder);

    if (!recorder) {
        ds_error_set(error, "out of memory");
        return NULL;
    }
    pthread_mutex_init(&recorder->lock, NULL);
    pthread_cond_init(&recorder->wake, NULL);
    STAILQ_INIT(&recorder->orders);
    STAILQ_INIT(&recorder->reports);
    recorder->io = ds_disk_probe();
    recorder->status.io = recorder->io;
    recorder->report_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK | EFD_SEMAPHORE);

    int failure = recorder->report_fd < 0
                      ? errno
                      : ds_thread_start(&recorder->thread, STACK_SIZE, ds_recorder_serve, recorder);

    if (!failure)
        return recorder;

    ds_error_set(error, "cannot start the recorder: %s", strerror(failure));
    release(recorder);
    return NULL;
}

bool ds_recorder_destroy(struct ds_recorder *recorder, double patience)
{
    struct ds_recorder_report unread;

    if (!recorder)
        return true;

    pthread_mutex_lock(&recorder->lock);
    recorder->quitting = true;
    pthread_cond_signal(&recorder->wake);
    pthread_mutex_unlock(&recorder->lock);
    if (!ds_stall_join(&recorder->stall, recorder->thread, patience))
        return false;

    while (ds_recorder_take_report(recorder, &unread))
        continue;
    release(recorder);
    return true;
}

int ds_recorder_fd(const struct ds_recorder *recorder)
{
    return recorder->report_fd;
}

bool ds_recorder_take_report(struct ds_recorder *recorder, struct ds_recorder_report *report)
{
    eventfd_t one;

    pthread_mutex_lock(&recorder->lock);

    struct ds_recorder_notice *first = STAILQ_FIRST(&recorder->reports);
    bool taken = first;

    if (taken) {
        STAILQ_REMOVE_HEAD(&recorder->reports, link);
        eventfd_read(recorder->report_fd, &one);
        *report = first->content;
        free(first);
    }
    pthread_mutex_unlock(&recorder->lock);
    return taken;
}

static void place_order(struct ds_recorder *recorder, struct ds_recorder_order *order)
{
    pthread_mutex_lock(&recorder->lock);
    STAILQ_INSERT_TAIL(&recorder->orders, order, link);
    pthread_cond_signal(&recorder->wake);
    pthread_mutex_unlock(&recorder->lock);
}

/* Gives whether it could. */
static bool copy_text(const char **text, char **copy)
{
    bool wanted = *text != NULL;

    *copy = wanted ? strdup(*text) : NULL;
    *text = *copy;
    return *copy || !wanted;
}

/* Takes the task's parts over, also when out of memory. */
static struct ds_recorder_run *create_run(const struct ds_recorder_task *task)
{
    struct ds_recorder_run *run = calloc(1, sizeof *run);

    if (!run) {
        ds_recorder_task_release(task);
        return NULL;
    }
    run->task = *task;
    run->follower = (struct ds_follower){
        .ring = task->rows, .place = task->first_tick, .sampler = task->sampler};
    run->first_report = malloc(sizeof *run->first_report);
    run->last_report = malloc(sizeof *run->last_report);
    if (copy_text(&run->task.place.directory, &run->directory) &&
        copy_text(&run->task.place.user, &run->user) &&
        copy_text(&run->task.place.name, &run->name) && run->first_report && run->last_report)
        return run;

    ds_recorder_run_destroy(run);
    return NULL;
}

uint64_t ds_recorder_begin(struct ds_recorder *recorder, const struct ds_recorder_task *task)
{
    struct ds_recorder_run *run = create_run(task);
    struct ds_recorder_order *order = calloc(1, sizeof *order);

    if (!recorder->end_order)
        recorder->end_order = calloc(1, sizeof *recorder->end_order);
    if (!run || !order || !recorder->end_order) {
        if (run)
            ds_recorder_run_destroy(run);
        free(order);
        return 0;
    }
    run->status.io = recorder->io;
    run->status.run = ++recorder->runs;
    recorder->end_tick = UINT64_MAX;
    order->run = run;
    place_order(recorder, order);
    return recorder->runs;
}

void ds_recorder_end(struct ds_recorder *recorder, uint64_t end_tick)
{
    if (!recorder->end_order)
        return;

    recorder->end_tick = recorder->end_order->end_tick = end_tick;
    place_order(recorder, recorder->end_order);
    recorder->end_order = NULL;
}

/* Gives the event, or what stands for it if there is no room: an overflow, and then NULL. */
static json_t *admit(struct ds_recorder *recorder, json_t *event)
{
    size_t bytes = json_dumpb(event, NULL, 0, 0);

    pthread_mutex_lock(&recorder->lock);

    size_t before = recorder->event_bytes;

    recorder->event_bytes += bytes;
    pthread_mutex_unlock(&recorder->lock);
    if (before + bytes <= MAX_EVENT_BYTES)
        return event;

    json_t *overflow = before > MAX_EVENT_BYTES
                           ? NULL
                           : json_pack("{sO ss ss}", "tick", json_object_get(event, "tick"),
                                       "event", "overflow", "by", "recorder");

    json_decref(event);
    return overflow;
}

void ds_recorder_event(struct ds_recorder *recorder, json_t *event)
{
    json_t *admitted = event ? admit(recorder, event) : NULL;
    struct ds_recorder_order *order = admitted ? calloc(1, sizeof *order) : NULL;

    if (!order) {
        json_decref(admitted);
        return;
    }
    order->event = admitted;
    place_order(recorder, order);
}

void ds_recorder_status(struct ds_recorder *recorder, struct ds_recorder_status *status)
{
    pthread_mutex_lock(&recorder->lock);
    *status = recorder->status;

    struct ds_follower progress = recorder->progress;

    pthread_mutex_unlock(&recorder->lock);

    uint64_t gone = status->active ? ds_rows_begin(progress.ring) : 0;

    gone = gone < recorder->end_tick ? gone : recorder->end_tick;
    status->dropped += gone > progress.place ? gone - progress.place : 0;
}

double ds_recorder_stall(const struct ds_recorder *recorder)
{
    return ds_stall_age(&recorder->stall);
}
