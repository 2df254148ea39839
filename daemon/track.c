#include "daemon/track.h"

#include <stdlib.h>

#include "daemon/daemon.h"
#include "daemon/health.h"
#include "daemon/host/journal.h"
#include "record/npy.h"
#include "rpc/json.h"

#define MAX_RUNS 16 /* that a slow disk may keep waiting */

struct ds_logged_run *ds_track_active(const struct ds_track *track)
{
    return track->runs && !track->runs->ending ? track->runs : NULL;
}

bool ds_track_is_hung(const struct ds_track *track)
{
    return ds_recorder_stall(track->recorder) > track->daemon->logging.patience;
}

bool ds_track_is_busy(const struct ds_track *track)
{
    for (const struct ds_logged_run *run = track->runs; run; run = run->next) {
        if (!run->opened || run->ending)
            return !ds_track_is_hung(track);
    }
    return false;
}

bool ds_track_keeps_rows(struct ds_track *track, const struct ds_rows *rows)
{
    bool keeps = false;

    for (struct ds_logged_run *run = track->runs; run; run = run->next) {
        run->rows_retired |= run->rows == rows;
        keeps |= run->rows == rows;
    }
    return keeps;
}

static void forget(struct ds_track *track, struct ds_logged_run *run)
{
    struct ds_logged_run **link = &track->runs;

    while (*link != run)
        link = &(*link)->next;
    *link = run->next;

    if (run->rows_retired)
        ds_logging_retire_rows(&track->daemon->logging, run->rows);
    json_decref(run->result);
    free(run);
}

static void answer(struct ds_logged_run *run, const struct ds_recorder_status *status)
{
    if (!run->call)
        return;

    json_object_set_new(run->result, "path", ds_json_text(status->path));
    if (*status->error.message)
        DS_REFUSE(run->call, "%s", status->error.message);
    else
        ds_call_answer(run->call, json_incref(run->result));
    run->call = NULL;
}

static void take_opening(struct ds_track *track, struct ds_logged_run *run,
                         const struct ds_recorder_status *status)
{
    struct ds_error shortage;

    ds_journal(LOG_INFO, "recording %s to %s", track->subject, status->path);
    track->opened++;
    run->opened = true;
    if (run->next)
        run->next->ending = true;
    if (!ds_health_check_room(track->daemon, status->room, run->byte_rate, &shortage)) {
        ds_journal(LOG_WARNING, "%s", shortage.message);
        json_array_append_new(json_object_get(run->result, "warnings"),
                              ds_json_text(shortage.message));
    }
    if (!run->ending)
        answer(run, status);
}

void ds_track_refuse(struct ds_track *track, const struct ds_error *error)
{
    ds_journal(LOG_ERR, "cannot record %s: %s", track->subject, error->message);
    track->refusal = *error;
    track->failed++;
}

static void take_ending(struct ds_track *track, struct ds_logged_run *run,
                        const struct ds_recorder_status *status)
{
    if (!run->opened && !run->connection)
        ds_track_refuse(track, &status->error);
    else if (*status->error.message)
        ds_journal(LOG_ERR, "cannot record %s: %s", track->subject, status->error.message);
    if (run->opened)
        ds_journal(status->dropped ? LOG_WARNING : LOG_INFO,
                   "recorded %llu rows to %s; %llu dropped", (unsigned long long)status->rows,
                   status->path, (unsigned long long)status->dropped);
    track->failed += run->opened && *status->error.message;

    json_object_set_new(run->result, "rows", json_integer((json_int_t)status->rows));
    json_object_set_new(run->result, "dropped", json_integer((json_int_t)status->dropped));
    answer(run, status);
    forget(track, run);
}

static int on_report(sd_event_source *source, int fd, uint32_t events, void *context)
{
    struct ds_track *track = context;
    struct ds_recorder_report report;

    (void)source;
    (void)fd;
    (void)events;
    while (ds_recorder_take_report(track->recorder, &report)) {
        struct ds_logged_run *run = track->runs;

        while (run && run->number != report.status.run)
            run = run->next;
        if (run && report.outcome == DS_RECORDER_OPENED)
            take_opening(track, run, &report.status);
        else if (run)
            take_ending(track, run, &report.status);
    }
    return 0;
}

bool ds_track_open(struct ds_track *track, struct ds_daemon *daemon, const char *subject,
                   struct ds_error *error)
{
    *track = (struct ds_track){
        .daemon = daemon, .subject = subject, .recorder = ds_recorder_create(error)};
    return track->recorder &&
           (sd_event_add_io(daemon->event, &track->source, ds_recorder_fd(track->recorder), EPOLLIN,
                            on_report, track) >= 0 ||
            DS_FAIL(error, "cannot watch the recorder"));
}

bool ds_track_close(struct ds_track *track)
{
    if (!track->recorder)
        return true;

    track->source = sd_event_source_disable_unref(track->source);

    bool ended = ds_recorder_destroy(track->recorder, track->daemon->logging.patience);

    for (struct ds_logged_run *run = track->runs; run; run = run->next) {
        if (run->call)
            DS_REFUSE(run->call, "the daemon is shutting down");
    }
    if (!ended) {
        ds_journal(LOG_ERR, "the disk does not answer, so the recording of %s is cut off",
                   track->subject);
        return false;
    }
    track->recorder = NULL;
    while (track->runs)
        forget(track, track->runs);
    return true;
}

static bool check_keeps_up(const struct ds_track *track, struct ds_error *error)
{
    size_t count = 0;

    if (ds_track_is_hung(track)) {
        ds_health_describe_hang(track->daemon, error);
        return false;
    }
    for (const struct ds_logged_run *run = track->runs; run; run = run->next)
        count++;
    return count < MAX_RUNS || DS_FAIL(error, "%zu runs are still waiting for the disk", count);
}

static struct ds_logged_run *create_run(struct ds_track *track, const struct ds_recorder_task *task,
                                        struct ds_error *error)
{
    if (!check_keeps_up(track, error))
        return NULL;

    struct ds_logged_run *run = task->about ? malloc(sizeof *run) : NULL;

    if (!run) {
        ds_error_set(error, "out of memory");
        return NULL;
    }
    *run = (struct ds_logged_run){.next = track->runs,
                                  .rows = track->daemon->station.rows,
                                  .first_tick = task->first_tick,
                                  .byte_rate =
                                      (double)ds_npy_row_size(ds_sampler_width(task->sampler)) *
                                      task->rate / ds_sampler_decimation(task->sampler)};
    return run;
}

struct ds_logged_run *ds_track_begin(struct ds_track *track, struct ds_recorder_task task,
                                     const char *user, struct ds_error *error)
{
    const struct ds_station *station = &track->daemon->station;

    task.place.directory = station->test->log.directory;
    task.place.user = station->test->log.per_user ? user : NULL;
    task.rate = station->test->loop.rate;
    task.rows = station->rows;
    ds_stock_merge(&task.copies, station->test->stock);
    json_object_set_new(task.about, "user", ds_json_text(user));

    struct ds_logged_run *run = task.sampler ? create_run(track, &task, error) : NULL;

    if (!run) {
        ds_recorder_task_release(&task);
        return NULL;
    }

    run->number = ds_recorder_begin(track->recorder, &task);
    if (!run->number) {
        free(run);
        ds_error_set(error, "out of memory");
        return NULL;
    }
    track->runs = run;
    track->refusal = (struct ds_error){""};
    return run;
}

void ds_track_end(struct ds_track *track, uint64_t tick)
{
    struct ds_logged_run *run = track->runs;

    json_decref(run->result);
    run->result = json_pack("{sI}", "tick", (json_int_t)tick);
    run->ending = true;
    ds_recorder_end(track->recorder, tick);
}

void ds_track_status(const struct ds_track *track, struct ds_recorder_status *status)
{
    const struct ds_logged_run *run = ds_track_active(track);

    ds_recorder_status(track->recorder, status);
    if (*track->refusal.message)
        status->error = track->refusal;

    /* A run whose folder is never made loses its rows all the same. */
    if (run && status->run < run->number && ds_rows_begin(run->rows) > run->first_tick)
        *status = (struct ds_recorder_status){.run = run->number,
                                              .dropped = ds_rows_begin(run->rows) - run->first_tick,
                                              .io = status->io};
}
