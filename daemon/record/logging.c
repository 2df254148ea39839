#include "daemon/record/logging.h"

#include <stdlib.h>

#include "daemon/journal.h"
#include "daemon/methods.h"
#include "rpc/json.h"
#include "setup/describe.h"

struct ds_logged_run {
    struct ds_logged_run *next;
    uint64_t number;
    struct ds_rows *rows;
    bool owns_rows;
    bool automatic, opened, ending;
    struct ds_call *call; /* that waits for it to be opened, or to be closed; or NULL */
    json_t *result;       /* of that call, so far */
};

struct choice {
    const char *name, *signals;
    int decimation;
};

static struct ds_logged_run *active_run(const struct ds_logging *logging)
{
    return logging->runs && !logging->runs->ending ? logging->runs : NULL;
}

bool ds_logging_is_active(const struct ds_logging *logging)
{
    return active_run(logging) != NULL;
}

bool ds_logging_is_busy(const struct ds_logging *logging)
{
    for (const struct ds_logged_run *run = logging->runs; run; run = run->next) {
        if (!run->opened || run->ending)
            return true;
    }
    return false;
}

bool ds_logging_check_closed(const struct ds_logging *logging, struct ds_error *error)
{
    return !active_run(logging) ||
           DS_FAIL(error,
                   "a run is being recorded, and holds one test; end it with 'dsctl log stop'");
}

void ds_logging_retire_rows(struct ds_logging *logging, struct ds_rows *rows)
{
    /* Runs close in turn, so the newest that reads the ring is the last. */
    for (struct ds_logged_run *run = logging->runs; run; run = run->next) {
        if (run->rows == rows) {
            run->owns_rows = true;
            return;
        }
    }
    ds_rows_destroy(rows);
}

static void forget(struct ds_logging *logging, struct ds_logged_run *run)
{
    struct ds_logged_run **link = &logging->runs;

    while (*link != run)
        link = &(*link)->next;
    *link = run->next;

    if (run->owns_rows)
        ds_logging_retire_rows(logging, run->rows);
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

static void take_report(struct ds_logging *logging, struct ds_logged_run *run,
                        const struct ds_recorder_report *report)
{
    const struct ds_recorder_status *status = &report->status;

    if (report->outcome == DS_RECORDER_OPENED) {
        ds_journal(LOG_INFO, "recording to %s", status->path);
        run->opened = true;
        if (run->next)
            run->next->ending = true;
        if (!run->ending)
            answer(run, status);
        return;
    }

    if (*status->error.message)
        ds_journal(LOG_ERR, "cannot record: %s", status->error.message);
    else
        ds_journal(status->dropped ? LOG_WARNING : LOG_INFO,
                   "recorded %llu rows to %s; %llu dropped", (unsigned long long)status->rows,
                   status->path, (unsigned long long)status->dropped);
    if (report->outcome == DS_RECORDER_REFUSED && run->automatic)
        logging->refusal = status->error;

    json_object_set_new(run->result, "rows", json_integer((json_int_t)status->rows));
    json_object_set_new(run->result, "dropped", json_integer((json_int_t)status->dropped));
    answer(run, status);
    forget(logging, run);
}

static int on_report(sd_event_source *source, int fd, uint32_t events, void *context)
{
    struct ds_logging *logging = context;
    struct ds_recorder_report report;

    (void)source;
    (void)fd;
    (void)events;
    while (ds_recorder_take_report(logging->recorder, &report)) {
        struct ds_logged_run *run = logging->runs;

        while (run && run->number != report.run)
            run = run->next;
        if (run)
            take_report(logging, run, &report);
    }
    return 0;
}

bool ds_logging_open(struct ds_daemon *daemon, struct ds_error *error)
{
    struct ds_logging *logging = &daemon->logging;

    logging->recorder = ds_recorder_create(error);
    return logging->recorder &&
           (sd_event_add_io(daemon->event, &logging->source, ds_recorder_fd(logging->recorder),
                            EPOLLIN, on_report, logging) >= 0 ||
            DS_FAIL(error, "cannot watch the recorder"));
}

void ds_logging_close(struct ds_logging *logging)
{
    logging->source = sd_event_source_disable_unref(logging->source);
    if (logging->recorder)
        ds_recorder_destroy(logging->recorder);
    logging->recorder = NULL;

    while (logging->runs) {
        if (logging->runs->call)
            DS_REFUSE(logging->runs->call, "the daemon is shutting down");
        forget(logging, logging->runs);
    }
}

static struct ds_logged_run *begin_run(struct ds_daemon *daemon, struct choice choice,
                                       uint64_t tick, struct ds_error *error)
{
    const struct ds_test *test = daemon->station.test;
    struct ds_logging *logging = &daemon->logging;
    struct ds_sampler *sampler =
        ds_sampler_create(test->plan.signals, ds_plan_signal_count(&test->plan), choice.signals,
                          choice.decimation, error);

    if (!sampler)
        return NULL;

    struct ds_logged_run *run = calloc(1, sizeof *run);

    if (!run) {
        ds_sampler_destroy(sampler);
        ds_error_set(error, "out of memory");
        return NULL;
    }

    struct ds_recording recording = {test->log.directory,
                                     choice.name,
                                     test->loop.rate,
                                     daemon->station.rows,
                                     tick,
                                     sampler,
                                     ds_describe_run(test, daemon->station.daq->card)};

    *run = (struct ds_logged_run){.next = logging->runs, .rows = daemon->station.rows};
    run->result =
        json_pack("{sI so si}", "tick", (json_int_t)tick, "signals",
                  ds_describe_signals(ds_sampler_signals(sampler), ds_sampler_width(sampler)),
                  "decimation", choice.decimation);
    run->number = ds_recorder_begin(logging->recorder, &recording);
    logging->runs = run;
    logging->refusal = (struct ds_error){""};
    if (run->number)
        return run;

    forget(logging, run);
    ds_error_set(error, "out of memory");
    return NULL;
}

static void end_run(struct ds_daemon *daemon, struct ds_logged_run *run)
{
    uint64_t tick = ds_daemon_next_tick(daemon);

    json_decref(run->result);
    run->result = json_pack("{sI}", "tick", (json_int_t)tick);
    run->ending = true;
    ds_recorder_end(daemon->logging.recorder, tick);
}

void ds_logging_test_began(struct ds_daemon *daemon, uint64_t tick)
{
    const struct ds_log_settings *log = &daemon->station.test->log;

    if (!log->automatic || active_run(&daemon->logging))
        return;

    struct ds_logged_run *run =
        begin_run(daemon, (struct choice){NULL, log->signals, log->decimation}, tick,
                  &daemon->logging.refusal);

    if (run)
        run->automatic = true;
}

void ds_logging_test_ended(struct ds_daemon *daemon)
{
    struct ds_logged_run *run = active_run(&daemon->logging);

    if (run && run->automatic)
        end_run(daemon, run);
}

void ds_method_log_start(struct ds_daemon *daemon, struct ds_call *call)
{
    struct ds_error error;

    /* The run's configuration must be the one in force at its first row. */
    ds_daemon_flush(daemon);

    const struct ds_log_settings *log = &daemon->station.test->log;
    struct ds_logged_run *open = active_run(&daemon->logging);
    struct ds_argument signals = ds_argument(call, "signals");
    struct choice choice = {json_string_value(json_object_get(call->params, "name")),
                            *signals.text ? signals.text : log->signals,
                            ds_argument_decimation(call, log->decimation)};

    if (open && open->call) {
        DS_REFUSE(call, "another run is just being opened; try again");
        return;
    }
    if (open && !open->automatic && !json_is_true(json_object_get(call->params, "next"))) {
        DS_REFUSE(call, "a run is being recorded already; end it with 'dsctl log stop', or go on "
                        "into a new one with 'dsctl log start --next'");
        return;
    }

    struct ds_logged_run *run = begin_run(daemon, choice, ds_daemon_next_tick(daemon), &error);

    if (run)
        run->call = call;
    else
        DS_REFUSE(call, "%s", error.message);
}

void ds_method_log_stop(struct ds_daemon *daemon, struct ds_call *call)
{
    ds_daemon_flush(daemon);

    struct ds_logged_run *run = active_run(&daemon->logging);

    if (!run) {
        DS_REFUSE(call, "no run is being recorded");
    } else if (run->call) {
        DS_REFUSE(call, "the run is just being opened; try again");
    } else {
        end_run(daemon, run);
        run->call = call;
    }
}
