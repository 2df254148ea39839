#include "daemon/record/recorder.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/queue.h>
#include <unistd.h>

#include "daemon/host/thread.h"
#include "daemon/record/stall.h"
#include "record/disk.h"
#include "record/follower.h"
#include "setup/copies.h"

#define STACK_SIZE                                                                                 \
    ((size_t)256 * 1024) /* the daemon's memory is locked, and the default is 8 MiB */
#define POLL 0.02        /* s */
#define MAX_EVENT_BYTES ((size_t)4 * 1024 * 1024) /* of those that wait, as text */

struct report {
    STAILQ_ENTRY(report) link;
    struct ds_recorder_report content;
};

/* A run has its reports from the start, so that none is lost for want of memory. */
struct run {
    struct ds_recorder_task task;
    char *directory, *user, *name; /* of its place */
    struct ds_follower follower;
    struct ds_recorder_status status;
    struct report *first_report;
    struct report *last_report;
};

/* To begin a run, to note an event or, with neither, to end the open run. */
struct order {
    STAILQ_ENTRY(order) link;
    struct run *run;
    json_t *event;
    uint64_t end_tick;
};

struct ds_recorder {
    pthread_t thread;
    int report_fd; /* counts the reports */

    /* The server thread's. */
    const char *io;
    uint64_t runs;
    struct order *end_order; /* set aside by a begin, so that an end cannot fail */
    uint64_t end_tick;       /* of the last run, as ordered */

    /* The recorder thread's. */
    struct run *open;
    struct ds_stall stall;

    /* Shared. The lock is never held across a call to the disk. */
    pthread_mutex_t lock;
    pthread_cond_t wake;
    STAILQ_HEAD(, order) orders;
    STAILQ_HEAD(, report) reports;
    size_t event_bytes; /* among the orders */
    struct ds_recorder_status status;
    struct ds_follower progress; /* of that run */
    bool quitting;
};

void ds_recorder_task_release(const struct ds_recorder_task *task)
{
    ds_sampler_destroy(task->sampler);
    json_decref(task->about);
    free(task->snapshot);
    ds_store_destroy(task->copies);
}

static void destroy_run(struct run *run)
{
    ds_recorder_task_release(&run->task);
    free(run->directory);
    free(run->user);
    free(run->name);
    free(run->first_report);
    free(run->last_report);
    free(run);
}

static void publish_status(struct ds_recorder *recorder, const struct run *run)
{
    pthread_mutex_lock(&recorder->lock);
    recorder->status = run->status;
    recorder->progress = run->follower;
    pthread_mutex_unlock(&recorder->lock);
}

static void send_report(struct ds_recorder *recorder, struct run *run,
                        enum ds_recorder_outcome outcome)
{
    struct report **kept = outcome == DS_RECORDER_CLOSED ? &run->last_report : &run->first_report;
    struct report *report = *kept;

    *kept = NULL;
    report->content = (struct ds_recorder_report){outcome, run->status};

    pthread_mutex_lock(&recorder->lock);
    STAILQ_INSERT_TAIL(&recorder->reports, report, link);
    eventfd_write(recorder->report_fd, 1);
    pthread_mutex_unlock(&recorder->lock);
}

static void count_rows(struct run *run)
{
    run->status.rows = ds_run_writer_rows(run->follower.writer);
    run->status.dropped = run->follower.dropped + ds_run_writer_lost(run->follower.writer);
    run->status.io = ds_run_writer_io(run->follower.writer);
}

static bool is_behind(const struct run *run, uint64_t end_tick)
{
    return run->follower.place < end_tick && run->follower.place < ds_rows_end(run->task.rows);
}

static bool take_stride(struct ds_recorder *recorder, struct run *run, uint64_t end_tick)
{
    if (!ds_follower_catch_up(&run->follower, end_tick, &run->status.error))
        return false;

    count_rows(run);
    publish_status(recorder, run);
    ds_stall_note(&recorder->stall, ds_run_writer_lag(run->follower.writer));
    return true;
}

static void finish(struct ds_recorder *recorder, struct run *run, uint64_t end_tick)
{
    uint64_t published = ds_rows_end(run->task.rows);
    uint64_t end = end_tick < published ? end_tick : published;

    while (is_behind(run, end) && take_stride(recorder, run, end))
        continue;
    if (ds_follower_end(&run->follower, end, &run->status.error))
        ds_run_writer_sync(run->follower.writer, &run->status.error);
    count_rows(run);
    ds_stall_note(&recorder->stall, 0);
    ds_run_writer_close(run->follower.writer, run->follower.dropped, &run->status.error);
    run->status.active = false;
}

/* `next` is the run that takes over, or NULL. */
static void close_run(struct ds_recorder *recorder, uint64_t end_tick, struct run *next)
{
    struct run *run = recorder->open;

    recorder->open = next;
    if (run)
        finish(recorder, run, end_tick);
    if (next || run)
        publish_status(recorder, next ? next : run);
    if (run) {
        send_report(recorder, run, DS_RECORDER_CLOSED);
        destroy_run(run);
    }
}

static void close_at_newest_row(struct ds_recorder *recorder)
{
    close_run(recorder, UINT64_MAX, NULL);
}

static bool create_writer(struct run *run)
{
    const struct ds_recorder_task *task = &run->task;
    struct ds_path folder;
    struct ds_error ignored;
    struct ds_run_description description = {
        .rate = task->rate,
        .decimation = ds_sampler_decimation(task->sampler),
        .signals = ds_sampler_signals(task->sampler),
        .signal_count = ds_sampler_width(task->sampler),
        .about = task->about,
    };

    run->follower.writer = ds_store_create(task->place, &description, &folder, &run->status.error);
    if (!run->follower.writer)
        return false;

    /* The rows are worth having without these, and a failing disk will show in them. */
    if (task->snapshot)
        ds_run_writer_snapshot(run->follower.writer, task->snapshot, task->snapshot_size, &ignored);
    ds_copies_save(task->copies, folder.text, &ignored);
    ds_text_copy(run->status.path, sizeof run->status.path, folder.text);
    run->status.room = ds_store_room(folder.text);
    run->status.active = true;
    count_rows(run);
    return true;
}

static void open_run(struct ds_recorder *recorder, struct run *run)
{
    if (create_writer(run)) {
        close_run(recorder, run->follower.place, run);
        send_report(recorder, run, DS_RECORDER_OPENED);
    } else {
        send_report(recorder, run, DS_RECORDER_REFUSED);
        destroy_run(run);
    }
}

static void carry_out(struct ds_recorder *recorder, struct order *order)
{
    struct run *open = recorder->open;

    ds_stall_note(&recorder->stall, open ? ds_run_writer_lag(open->follower.writer) : 0);
    if (order->run)
        open_run(recorder, order->run);
    else if (!order->event)
        close_run(recorder, order->end_tick, NULL);
    else if (open && !ds_run_writer_event(open->follower.writer, order->event, &open->status.error))
        close_at_newest_row(recorder);

    json_decref(order->event);
    free(order);
}

/* The loop cannot signal that it has published rows, so an open run is polled. */
static void await_work(struct ds_recorder *recorder, bool caught_up)
{
    if (!recorder->open) {
        ds_stall_clear(&recorder->stall);
        pthread_cond_wait(&recorder->wake, &recorder->lock);
    } else if (caught_up) {
        ds_doze(&recorder->wake, &recorder->lock, POLL);
    }
}

/* Gives whether it got as far as the rows had come. */
static bool catch_up(struct ds_recorder *recorder)
{
    struct run *run = recorder->open;

    if (!run)
        return true;

    uint64_t published = ds_rows_end(run->task.rows);

    if (take_stride(recorder, run, UINT64_MAX))
        return !is_behind(run, published);

    close_at_newest_row(recorder);
    return true;
}

/* Takes all the orders that wait, as a chain. False if it is time to quit after them. */
static bool take_orders(struct ds_recorder *recorder, bool caught_up, struct order **first)
{
    pthread_mutex_lock(&recorder->lock);
    if (STAILQ_EMPTY(&recorder->orders) && !recorder->quitting)
        await_work(recorder, caught_up);

    bool quitting = recorder->quitting;

    *first = STAILQ_FIRST(&recorder->orders);
    STAILQ_INIT(&recorder->orders);
    recorder->event_bytes = 0;
    pthread_mutex_unlock(&recorder->lock);
    return !quitting;
}

static void *record(void *argument)
{
    struct ds_recorder *recorder = argument;

    pthread_setname_np(pthread_self(), "ds-recorder");
    for (bool going = true, caught_up = true; going;) {
        struct order *order;

        going = take_orders(recorder, caught_up, &order);
        while (order) {
            struct order *next = STAILQ_NEXT(order, link);

            carry_out(recorder, order);
            order = next;
        }
        caught_up = catch_up(recorder);
    }
    close_at_newest_row(recorder);
    return NULL;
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
                      : ds_thread_start(&recorder->thread, STACK_SIZE, record, recorder);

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

    struct report *first = STAILQ_FIRST(&recorder->reports);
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

static void place_order(struct ds_recorder *recorder, struct order *order)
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
static struct run *create_run(const struct ds_recorder_task *task)
{
    struct run *run = calloc(1, sizeof *run);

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

    destroy_run(run);
    return NULL;
}

uint64_t ds_recorder_begin(struct ds_recorder *recorder, const struct ds_recorder_task *task)
{
    struct run *run = create_run(task);
    struct order *order = calloc(1, sizeof *order);

    if (!recorder->end_order)
        recorder->end_order = calloc(1, sizeof *recorder->end_order);
    if (!run || !order || !recorder->end_order) {
        if (run)
            destroy_run(run);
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
    struct order *order = admitted ? calloc(1, sizeof *order) : NULL;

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
