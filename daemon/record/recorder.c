#include "daemon/record/recorder.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/queue.h>
#include <time.h>
#include <unistd.h>

#include "daemon/thread.h"
#include "record/disk.h"
#include "record/folder.h"
#include "record/follower.h"

enum {
    STACK_SIZE = 256 * 1024, /* the daemon's memory is locked, and the default is 8 MiB */
    POLL_NS = 20 * 1000 * 1000,
};

struct report {
    STAILQ_ENTRY(report) link;
    struct ds_recorder_report content;
};

/* A run has its reports from the start, so that none is lost for want of memory. */
struct run {
    uint64_t number;
    char *directory;
    char *name;
    double rate;
    json_t *about;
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

    /* The recorder thread's. */
    struct run *open;

    /* Shared. The lock is never held across a call to the disk. */
    pthread_mutex_t lock;
    pthread_cond_t wake;
    STAILQ_HEAD(, order) orders;
    STAILQ_HEAD(, report) reports;
    struct ds_recorder_status status;
    bool quitting;
};

static void destroy_run(struct run *run)
{
    ds_sampler_destroy(run->follower.sampler);
    json_decref(run->about);
    free(run->directory);
    free(run->name);
    free(run->first_report);
    free(run->last_report);
    free(run);
}

static void publish_status(struct ds_recorder *recorder, const struct run *run)
{
    pthread_mutex_lock(&recorder->lock);
    recorder->status = run->status;
    pthread_mutex_unlock(&recorder->lock);
}

static void send_report(struct ds_recorder *recorder, struct run *run,
                        enum ds_recorder_outcome outcome)
{
    struct report **kept = outcome == DS_RECORDER_CLOSED ? &run->last_report : &run->first_report;
    struct report *report = *kept;

    *kept = NULL;
    report->content = (struct ds_recorder_report){outcome, run->number, run->status};

    pthread_mutex_lock(&recorder->lock);
    STAILQ_INSERT_TAIL(&recorder->reports, report, link);
    eventfd_write(recorder->report_fd, 1);
    pthread_mutex_unlock(&recorder->lock);
}

static void count_rows(struct run *run)
{
    run->status.rows = ds_run_writer_rows(run->follower.writer);
    run->status.dropped = run->follower.dropped;
    run->status.io = ds_run_writer_io(run->follower.writer);
}

/* `next` is the run that takes over, or NULL. */
static void close_run(struct ds_recorder *recorder, uint64_t end_tick, struct run *next)
{
    struct run *run = recorder->open;

    recorder->open = next;
    if (run) {
        if (ds_follower_end(&run->follower, end_tick, &run->status.error))
            ds_run_writer_sync(run->follower.writer, &run->status.error);
        count_rows(run);
        ds_run_writer_close(run->follower.writer, run->status.dropped, &run->status.error);
        run->status.active = false;
    }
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
    struct ds_path folder;
    struct ds_run_description description = {
        .rate = run->rate,
        .decimation = ds_sampler_decimation(run->follower.sampler),
        .signals = ds_sampler_signals(run->follower.sampler),
        .signal_count = ds_sampler_width(run->follower.sampler),
        .about = run->about,
    };

    if (!ds_run_folder_claim(run->directory, run->name, &folder, &run->status.error))
        return false;

    run->follower.writer = ds_run_writer_create(folder.text, &description, &run->status.error);
    if (!run->follower.writer) {
        rmdir(folder.text);
        return false;
    }
    ds_text_copy(run->status.path, sizeof run->status.path, folder.text);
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

    if (order->run)
        open_run(recorder, order->run);
    else if (!order->event)
        close_run(recorder, order->end_tick, NULL);
    else if (open && !ds_run_writer_event(open->follower.writer, order->event, &open->status.error))
        close_at_newest_row(recorder);

    json_decref(order->event);
    free(order);
}

static void catch_up(struct ds_recorder *recorder)
{
    struct run *run = recorder->open;

    if (!run)
        return;

    if (ds_follower_catch_up(&run->follower, UINT64_MAX, &run->status.error)) {
        count_rows(run);
        publish_status(recorder, run);
    } else {
        close_at_newest_row(recorder);
    }
}

/* The loop cannot signal that it has published rows, so an open run is polled. */
static void await_work(struct ds_recorder *recorder)
{
    struct timespec until;

    if (!recorder->open) {
        pthread_cond_wait(&recorder->wake, &recorder->lock);
        return;
    }
    clock_gettime(CLOCK_MONOTONIC, &until);
    until.tv_nsec += POLL_NS;
    until.tv_sec += until.tv_nsec / 1000000000;
    until.tv_nsec %= 1000000000;
    pthread_cond_clockwait(&recorder->wake, &recorder->lock, CLOCK_MONOTONIC, &until);
}

/* Takes all the orders that wait, as a chain. False if it is time to quit after them. */
static bool take_orders(struct ds_recorder *recorder, struct order **first)
{
    pthread_mutex_lock(&recorder->lock);
    if (STAILQ_EMPTY(&recorder->orders) && !recorder->quitting)
        await_work(recorder);

    bool quitting = recorder->quitting;

    *first = STAILQ_FIRST(&recorder->orders);
    STAILQ_INIT(&recorder->orders);
    pthread_mutex_unlock(&recorder->lock);
    return !quitting;
}

static void *record(void *argument)
{
    struct ds_recorder *recorder = argument;

    pthread_setname_np(pthread_self(), "ds-recorder");
    for (bool going = true; going;) {
        struct order *order;

        going = take_orders(recorder, &order);
        while (order) {
            struct order *next = STAILQ_NEXT(order, link);

            carry_out(recorder, order);
            order = next;
        }
        catch_up(recorder);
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

void ds_recorder_destroy(struct ds_recorder *recorder)
{
    struct ds_recorder_report unread;

    if (!recorder)
        return;

    pthread_mutex_lock(&recorder->lock);
    recorder->quitting = true;
    pthread_cond_signal(&recorder->wake);
    pthread_mutex_unlock(&recorder->lock);
    pthread_join(recorder->thread, NULL);

    while (ds_recorder_take_report(recorder, &unread))
        continue;
    release(recorder);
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

/* Takes over the sampler and `about`, also when out of memory. */
static struct run *create_run(const struct ds_recording *recording)
{
    struct run *run = calloc(1, sizeof *run);

    if (!run) {
        ds_sampler_destroy(recording->sampler);
        json_decref(recording->about);
        return NULL;
    }
    run->rate = recording->rate;
    run->about = recording->about;
    run->follower.ring = recording->rows;
    run->follower.place = recording->first_tick;
    run->follower.sampler = recording->sampler;
    run->directory = strdup(recording->directory);
    run->name = recording->name ? strdup(recording->name) : NULL;
    run->first_report = malloc(sizeof *run->first_report);
    run->last_report = malloc(sizeof *run->last_report);
    if (run->directory && (run->name || !recording->name) && run->first_report && run->last_report)
        return run;

    destroy_run(run);
    return NULL;
}

uint64_t ds_recorder_begin(struct ds_recorder *recorder, const struct ds_recording *recording)
{
    struct run *run = create_run(recording);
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
    run->number = ++recorder->runs;
    order->run = run;
    place_order(recorder, order);
    return recorder->runs;
}

void ds_recorder_end(struct ds_recorder *recorder, uint64_t end_tick)
{
    if (!recorder->end_order)
        return;

    recorder->end_order->end_tick = end_tick;
    place_order(recorder, recorder->end_order);
    recorder->end_order = NULL;
}

void ds_recorder_event(struct ds_recorder *recorder, json_t *event)
{
    struct order *order = event ? calloc(1, sizeof *order) : NULL;

    if (!order) {
        json_decref(event);
        return;
    }
    order->event = event;
    place_order(recorder, order);
}

void ds_recorder_status(struct ds_recorder *recorder, struct ds_recorder_status *status)
{
    pthread_mutex_lock(&recorder->lock);
    *status = recorder->status;
    pthread_mutex_unlock(&recorder->lock);
}
