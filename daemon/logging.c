#include "daemon/logging.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "daemon/host/journal.h"
#include "daemon/method_runs.h"
#include "daemon/methods.h"
#include "engine/snapshot.h"
#include "rpc/json.h"
#include "setup/describe.h"

#define WATCH_USEC 50000
#define SNAPSHOT_COST 0.3e-9 /* s a byte, with a margin */
#define SNAPSHOT_TICKS 2.0   /* that it may take */
#define MAX_SNAPSHOTS 4      /* on their way at once; a flood of orders gets no more */
#define LEAST_PATIENCE 1.0   /* s */

struct choice {
    const char *name, *signals;
    int decimation;
    const char *user, *by;
};

bool ds_logging_is_active(const struct ds_logging *logging)
{
    return ds_track_active(&logging->track) != NULL;
}

bool ds_logging_is_busy(const struct ds_logging *logging)
{
    return ds_track_is_busy(&logging->track) || ds_track_is_busy(&logging->flight.track);
}

bool ds_logging_check_closed(const struct ds_logging *logging, struct ds_error *error)
{
    return !ds_logging_is_active(logging) ||
           DS_FAIL(error,
                   "a run is being recorded, and holds one test; end it with 'dsctl log stop'");
}

void ds_logging_retire_rows(struct ds_logging *logging, struct ds_rows *rows)
{
    if (rows == logging->rows) {
        ds_flight_tend(&logging->flight, ds_rows_end(rows), true);
        logging->rows = NULL;
    }

    bool kept = ds_track_keeps_rows(&logging->track, rows);

    if (!ds_track_keeps_rows(&logging->flight.track, rows) && !kept)
        ds_rows_destroy(rows);
}

static json_t *describe_test(const struct ds_daemon *daemon, const struct ds_test *test)
{
    return ds_describe_run(test, daemon->station.daq ? daemon->station.daq->card : NULL);
}

void ds_logging_take_station(struct ds_daemon *daemon)
{
    const struct ds_station *station = &daemon->station;
    const struct ds_log_settings *log = &station->test->log;
    struct ds_logging *logging = &daemon->logging;

    if (logging->rows == station->rows) {
        ds_logging_note(daemon, ds_describe_event(ds_daemon_next_tick(daemon), "new_engine", NULL));
        return;
    }

    logging->rows = station->rows;
    logging->patience = fmax(log->buffer + log->before_fault, LEAST_PATIENCE);
    ds_history_begin(&logging->history, ds_daemon_next_tick(daemon),
                     describe_test(daemon, station->test));
}

static int on_timer(sd_event_source *source, uint64_t due, void *context)
{
    struct ds_daemon *daemon = context;
    uint64_t tick = ds_daemon_next_tick(daemon);

    /* The events before that tick come first: a fault among them prolongs the flight's run. */
    (void)due;
    ds_daemon_catch_up(daemon);
    ds_flight_tend(&daemon->logging.flight, tick, false);
    ds_gate_give_turn(&daemon->gate);
    ds_history_forget_before(&daemon->logging.history, ds_rows_begin(daemon->station.rows));
    ds_health_watch(daemon);
    return sd_event_source_set_time_relative(source, WATCH_USEC);
}

bool ds_logging_open(struct ds_daemon *daemon, struct ds_error *error)
{
    struct ds_logging *logging = &daemon->logging;
    struct ds_user user = ds_users_recall(&daemon->server.users, geteuid());

    ds_text_copy(logging->user, sizeof logging->user, user.name);
    logging->patience = LEAST_PATIENCE;
    if (sd_event_add_time_relative(daemon->event, &logging->timer, CLOCK_MONOTONIC, WATCH_USEC, 1,
                                   on_timer, daemon) < 0 ||
        sd_event_source_set_enabled(logging->timer, SD_EVENT_ON) < 0)
        return DS_FAIL(error, "cannot watch the disk");

    return ds_track_open(&logging->track, daemon, "the run", error) &&
           ds_track_open(&logging->flight.track, daemon, "the fault", error) &&
           ds_runs_open(daemon, error);
}

void ds_logging_close(struct ds_daemon *daemon)
{
    struct ds_logging *logging = &daemon->logging;

    logging->timer = sd_event_source_disable_unref(logging->timer);
    if (logging->rows)
        ds_flight_tend(&logging->flight, ds_rows_end(logging->rows), true);

    bool ended = ds_track_close(&logging->track);

    if (!ds_track_close(&logging->flight.track) || !ended)
        daemon->station.rows = NULL;
    ds_runs_close(daemon);
    ds_history_clear(&logging->history);
    free(logging->snapshot);
}

void ds_logging_note(struct ds_daemon *daemon, json_t *event)
{
    struct ds_logging *logging = &daemon->logging;
    uint64_t tick = (uint64_t)json_integer_value(json_object_get(event, "tick"));

    if (!event)
        return;

    if (logging->track.runs)
        ds_recorder_event(logging->track.recorder, json_deep_copy(event));
    ds_flight_note(daemon, tick, event);
    ds_history_note(&logging->history, tick, event);
}

static struct ds_logged_run *begin_run(struct ds_daemon *daemon, struct choice choice,
                                       uint64_t tick, struct ds_error *error)
{
    const struct ds_plan *plan = &daemon->station.test->plan;
    struct ds_logging *logging = &daemon->logging;
    struct ds_recorder_task task = {
        .place.name = choice.name,
        .first_tick = tick,
        .sampler = ds_sampler_create(plan->signals, ds_plan_signal_count(plan), choice.signals,
                                     choice.decimation, error),
        .about = json_deep_copy(logging->history.newest),
        .snapshot = logging->snapshot,
        .snapshot_size = ds_snapshot_size(plan),
    };
    json_t *signals = task.sampler ? ds_describe_signals(ds_sampler_signals(task.sampler),
                                                         ds_sampler_width(task.sampler))
                                   : NULL;

    logging->snapshot = NULL;
    json_object_set_new(task.about, "by", ds_json_text(choice.by));

    struct ds_logged_run *run = ds_track_begin(&logging->track, task, choice.user, error);

    if (run)
        run->result = json_pack("{sI sO si s[]}", "tick", (json_int_t)tick, "signals", signals,
                                "decimation", choice.decimation, "warnings");
    if (run && !task.snapshot && choice.decimation == 1)
        json_array_append_new(json_object_get(run->result, "warnings"),
                              json_string("this run cannot be replayed, since copying the delay "
                                          "lines would hold up the loop; begin it before the "
                                          "test, or shorten max_delay"));
    json_decref(signals);
    return run;
}

/* Beginning a run must not bring a card's loop near an overrun while it drives the rig. */
static bool has_time_for_snapshot(const struct ds_daemon *daemon)
{
    const struct ds_test *test = daemon->station.test;
    double ticks = (double)ds_snapshot_size(&test->plan) * SNAPSHOT_COST * test->plan.rate;
    bool at_rest =
        daemon->status.phase == DS_PHASE_REST && !daemon->status.holding && !daemon->errand_count;

    return !test->backend->hardware || at_rest ||
           ticks < fmin(SNAPSHOT_TICKS, (test->loop.max_late + 1) / 2.0);
}

static size_t count_snapshots(const struct ds_daemon *daemon)
{
    size_t count = 0;

    for (const struct ds_errand *errand = daemon->errands; errand; errand = errand->next)
        count += errand->order.snapshot != NULL;
    return count;
}

/* NULL for a run that cannot be replayed, and when out of memory. */
static void *room_for_snapshot(const struct ds_daemon *daemon, int decimation)
{
    return decimation == 1 && has_time_for_snapshot(daemon) &&
                   count_snapshots(daemon) < MAX_SNAPSHOTS
               ? calloc(1, ds_snapshot_size(&daemon->station.test->plan))
               : NULL;
}

void ds_logging_equip(struct ds_daemon *daemon, struct ds_order *order, json_t *details)
{
    const struct ds_log_settings *log = &daemon->station.test->log;
    struct ds_error shortage;

    if (order->kind != DS_ORDER_START || !log->automatic)
        return;

    order->snapshot = room_for_snapshot(daemon, log->decimation);
    if (!ds_health_check_present_room(daemon, &shortage))
        json_array_append_new(json_object_get(details, "warnings"), ds_json_text(shortage.message));
}

static void begin_automatic_run(struct ds_daemon *daemon, uint64_t tick, const struct ds_call *call)
{
    const struct ds_log_settings *log = &daemon->station.test->log;
    struct ds_logging *logging = &daemon->logging;
    struct choice choice = {NULL, log->signals, log->decimation, logging->user,
                            call ? call->by : NULL};
    struct ds_error error;

    if (log->automatic && !ds_logging_is_active(logging) &&
        !begin_run(daemon, choice, tick, &error))
        ds_track_refuse(&logging->track, &error);
}

void ds_logging_take_report(struct ds_daemon *daemon, const struct ds_report *report,
                            const struct ds_order *order, const struct ds_call *call)
{
    struct ds_logging *logging = &daemon->logging;
    bool starts = report->status.state == DS_RUNNING && daemon->status.state != DS_RUNNING;

    free(logging->snapshot);
    logging->snapshot = order ? order->snapshot : NULL;
    if (call && (starts || !logging->user_known || ds_text_equal(call->method, "load"))) {
        ds_text_copy(logging->user, sizeof logging->user, call->peer->user);
        logging->user_known = true;
    }
    if (order && order->kind == DS_ORDER_RETUNE && !report->refusal)
        ds_history_change(&logging->history, report->tick, describe_test(daemon, order->test));
    if (starts)
        begin_automatic_run(daemon, report->tick, call);
}

static void end_for(struct ds_track *track, uint64_t connection, uint64_t end_tick)
{
    struct ds_logged_run *run = ds_track_active(track);

    if (!run || run->connection != connection)
        return;

    if (run->call)
        DS_REFUSE(run->call, "the run was ended before the disk had opened it");
    run->call = NULL;
    ds_track_end(track, end_tick);
}

void ds_logging_end_for(struct ds_daemon *daemon, uint64_t connection)
{
    end_for(&daemon->logging.track, connection, ds_daemon_next_tick(daemon));
}

void ds_logging_test_ended(struct ds_daemon *daemon, uint64_t tick)
{
    end_for(&daemon->logging.track, 0, tick + 1);
}

static bool check_may_begin(const struct ds_daemon *daemon, const struct ds_call *call,
                            struct ds_error *error)
{
    const struct ds_logged_run *open = ds_track_active(&daemon->logging.track);

    if (open && open->call)
        return DS_FAIL(error, "another run is just being opened; try again");
    return !open || !open->connection || json_is_true(json_object_get(call->params, "next")) ||
           DS_FAIL(error, "a run is being recorded already; end it with 'dsctl log stop', or go on "
                          "into a new one with 'dsctl log start --next'");
}

/* The loop has named the run's first tick, and taken its snapshot there. */
static void begin_asked_run(struct ds_daemon *daemon, struct ds_call *call, json_t *result)
{
    const struct ds_log_settings *log = &daemon->station.test->log;
    uint64_t tick = (uint64_t)json_integer_value(json_object_get(result, "tick"));
    struct ds_argument signals = ds_argument(call, "signals");
    struct choice choice = {json_string_value(json_object_get(call->params, "name")),
                            *signals.text ? signals.text : log->signals,
                            ds_argument_decimation(call, log->decimation), call->peer->user,
                            call->by};
    struct ds_error error;
    struct ds_logged_run *run =
        check_may_begin(daemon, call, &error) ? begin_run(daemon, choice, tick, &error) : NULL;

    json_decref(result);
    if (!run) {
        DS_REFUSE(call, "%s", error.message);
        return;
    }
    ds_journal(LOG_INFO, "tick %llu: log.start by %s", (unsigned long long)tick, call->by);
    run->connection = call->peer->connection;
    run->call = call;
}

void ds_method_log_start(struct ds_daemon *daemon, struct ds_call *call)
{
    int decimation = ds_argument_decimation(call, daemon->station.test->log.decimation);
    struct ds_order order = {DS_ORDER_NOTHING, .snapshot = room_for_snapshot(daemon, decimation)};

    ds_daemon_order(daemon, order, (struct ds_errand){call, .answer = begin_asked_run});
}

/* The loop has named the tick, so every event before it is in the run. */
static void end_asked_run(struct ds_daemon *daemon, struct ds_call *call, json_t *result)
{
    uint64_t tick = (uint64_t)json_integer_value(json_object_get(result, "tick"));
    struct ds_track *track = &daemon->logging.track;
    struct ds_logged_run *run = ds_track_active(track);
    struct ds_error error;

    json_decref(result);
    if (!run) {
        bool failed = ds_logging_trouble(&daemon->logging, &error);

        DS_REFUSE(call, "no run is being recorded%s%s", failed ? ": " : "",
                  failed ? error.message : "");
    } else if (ds_track_is_hung(track)) {
        ds_journal(LOG_INFO, "tick %llu: log.stop by %s", (unsigned long long)tick, call->by);
        end_for(track, run->connection, tick);
        ds_health_describe_hang(daemon, &error);
        DS_REFUSE(call, "the run has ended, but is not saved yet: %s", error.message);
    } else if (run->call) {
        DS_REFUSE(call, "the run is just being opened; try again");
    } else {
        ds_journal(LOG_INFO, "tick %llu: log.stop by %s", (unsigned long long)tick, call->by);
        ds_track_end(track, tick);
        run->call = call;
    }
}

void ds_method_log_stop(struct ds_daemon *daemon, struct ds_call *call)
{
    ds_daemon_order(daemon, (struct ds_order){.kind = DS_ORDER_NOTHING},
                    (struct ds_errand){call, .answer = end_asked_run});
}
