/* The recorder thread's side: it carries out the orders, and follows the rows of the open run. */
#include "daemon/record/recorder_private.h"

#include <stdlib.h>
#include <sys/eventfd.h>

#include "setup/copies.h"

#define POLL 0.02 /* s */

static void publish_status(struct ds_recorder *recorder, const struct ds_recorder_run *run)
{
    pthread_mutex_lock(&recorder->lock);
    recorder->status = run->status;
    recorder->progress = run->follower;
    pthread_mutex_unlock(&recorder->lock);
}

static void send_report(struct ds_recorder *recorder, struct ds_recorder_run *run,
                        enum ds_recorder_outcome outcome)
{
    struct ds_recorder_notice **kept =
        outcome == DS_RECORDER_CLOSED ? &run->last_report : &run->first_report;
    struct ds_recorder_notice *report = *kept;

    *kept = NULL;
    report->content = (struct ds_recorder_report){outcome, run->status};

    pthread_mutex_lock(&recorder->lock);
    STAILQ_INSERT_TAIL(&recorder->reports, report, link);
    eventfd_write(recorder->report_fd, 1);
    pthread_mutex_unlock(&recorder->lock);
}

static void count_rows(struct ds_recorder_run *run)
{
    run->status.rows = ds_run_writer_rows(run->follower.writer);
    run->status.dropped = run->follower.dropped + ds_run_writer_lost(run->follower.writer);
    run->status.io = ds_run_writer_io(run->follower.writer);
}

static bool is_behind(const struct ds_recorder_run *run, uint64_t end_tick)
{
    return run->follower.place < end_tick && run->follower.place < ds_rows_end(run->task.rows);
}

static bool take_stride(struct ds_recorder *recorder, struct ds_recorder_run *run,
                        uint64_t end_tick)
{
    if (!ds_follower_catch_up(&run->follower, end_tick, &run->status.error))
        return false;

    count_rows(run);
    publish_status(recorder, run);
    ds_stall_note(&recorder->stall, ds_run_writer_lag(run->follower.writer));
    return true;
}

static void finish(struct ds_recorder *recorder, struct ds_recorder_run *run, uint64_t end_tick)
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
static void close_run(struct ds_recorder *recorder, uint64_t end_tick, struct ds_recorder_run *next)
{
    struct ds_recorder_run *run = recorder->open;

    recorder->open = next;
    if (run)
        finish(recorder, run, end_tick);
    if (next || run)
        publish_status(recorder, next ? next : run);
    if (run) {
        send_report(recorder, run, DS_RECORDER_CLOSED);
        ds_recorder_run_destroy(run);
    }
}

static void close_at_newest_row(struct ds_recorder *recorder)
{
    close_run(recorder, UINT64_MAX, NULL);
}

static bool create_writer(struct ds_recorder_run *run)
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

static void open_run(struct ds_recorder *recorder, struct ds_recorder_run *run)
{
    if (create_writer(run)) {
        close_run(recorder, run->follower.place, run);
        send_report(recorder, run, DS_RECORDER_OPENED);
    } else {
        send_report(recorder, run, DS_RECORDER_REFUSED);
        ds_recorder_run_destroy(run);
    }
}

static void carry_out(struct ds_recorder *recorder, struct ds_recorder_order *order)
{
    struct ds_recorder_run *open = recorder->open;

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
    struct ds_recorder_run *run = recorder->open;

    if (!run)
        return true;

    uint64_t published = ds_rows_end(run->task.rows);

    if (take_stride(recorder, run, UINT64_MAX))
        return !is_behind(run, published);

    close_at_newest_row(recorder);
    return true;
}

/* Takes all the orders that wait, as a chain. False if it is time to quit after them. */
static bool take_orders(struct ds_recorder *recorder, bool caught_up,
                        struct ds_recorder_order **first)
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

void *ds_recorder_serve(void *argument)
{
    struct ds_recorder *recorder = argument;

    pthread_setname_np(pthread_self(), "ds-recorder");
    for (bool going = true, caught_up = true; going;) {
        struct ds_recorder_order *order;

        going = take_orders(recorder, caught_up, &order);
        while (order) {
            struct ds_recorder_order *next = STAILQ_NEXT(order, link);

            carry_out(recorder, order);
            order = next;
        }
        caught_up = catch_up(recorder);
    }
    close_at_newest_row(recorder);
    return NULL;
}
