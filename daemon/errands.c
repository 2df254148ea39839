/* The work that waits on the loop: orders and their reports, and watchers. */
#include "daemon/daemon_private.h"

#include <stdlib.h>
#include <systemd/sd-daemon.h>
#include <unistd.h>

#include "daemon/host/journal.h"
#include "rpc/json.h"
#include "rpc/member.h"
#include "setup/describe.h"

/* Places in the queue that only an estop or a shutdown may take, and only those or a stop. */
#define ESTOP_RESERVE 16
#define STOP_RESERVE 32

#define WATCHING_USEC 2000 /* at a stretch, so that many streams do not delay an estop */

uint64_t ds_daemon_next_tick(const struct ds_daemon *daemon)
{
    return ds_rows_end(daemon->station.rows);
}

struct ds_row ds_daemon_newest_row(const struct ds_daemon *daemon)
{
    struct ds_row row;

    while (!ds_rows_read(daemon->station.rows, ds_daemon_next_tick(daemon) - 1, &row))
        continue;
    return row;
}

/* A person reads the journal. The guard's figures are left out unless it was overruled. */
static void journal_event(uint64_t tick, const char *event, const char *by, json_t *details)
{
    json_t *brief = json_copy(details);

    if (!ds_member_flag(json_object_get(brief, "guard"), "forced"))
        json_object_del(brief, "guard");
    if (json_array_size(json_object_get(brief, "warnings")) == 0)
        json_object_del(brief, "warnings");

    char *text = json_object_size(brief) ? ds_json_dump(brief, 0) : NULL;

    ds_journal(ds_text_equal(event, "fault") ? LOG_ERR : LOG_INFO, "tick %llu: %s%s%s%s%s",
               (unsigned long long)tick, event, by ? " by " : "", by ? by : "", text ? " " : "",
               text ? text : "");
    free(text);
    json_decref(brief);
}

void ds_daemon_note(struct ds_daemon *daemon, uint64_t tick, const char *event, const char *by,
                    json_t *details)
{
    json_t *line = ds_describe_event(tick, event, by);
    char *text = json_object_size(details) ? ds_json_dump(details, 0) : NULL;

    journal_event(tick, event, by, details);
    json_object_update(line, details);
    ds_recent_note(&daemon->recent, line, text ? strlen(text) : 0);
    free(text);
    ds_logging_note(daemon, line);
}

/* Takes `details` over. */
static void note_own(struct ds_daemon *daemon, uint64_t tick, const char *event, json_t *details)
{
    ds_daemon_note(daemon, tick, event, NULL, details);
    json_decref(details);
}

static void take_status(struct ds_daemon *daemon, const struct ds_report *report)
{
    const struct ds_engine_status *status = &report->status;
    enum ds_state before = daemon->status.state;
    bool began =
        status->tested && (!daemon->status.tested || status->test_tick != daemon->status.test_tick);

    daemon->status = *status;
    if (began)
        ds_daemon_note(daemon, status->test_tick, "begin", NULL, NULL);
    if (status->state == DS_FAULT && before != DS_FAULT) {
        daemon->fault_reason = ds_fault_reason(&status->fault, &daemon->station.test->plan);
        daemon->fault_tick = status->fault.tick;
        note_own(daemon, daemon->fault_tick, "fault",
                 ds_describe_fault_details(&status->fault, &daemon->station.test->plan));
    }
    if (status->state != before) {
        note_own(daemon, report->tick, "state",
                 json_pack("{ss}", "state", ds_state_name(status->state)));
        sd_notifyf(0, "STATUS=%s%s%s", ds_state_name(status->state),
                   status->state == DS_FAULT ? ": " : "",
                   status->state == DS_FAULT ? daemon->fault_reason.message : "");
    }
    if (began && daemon->station.test->backend->hardware)
        daemon->unsafe = (struct ds_error){""};
    if (status->phase == DS_PHASE_REST)
        ds_logging_test_ended(daemon, report->tick);
}

static void answer_errand(struct ds_daemon *daemon, const struct ds_errand *errand,
                          const struct ds_report *report)
{
    if (report->refusal) {
        DS_REFUSE(errand->call, "%s", report->refusal);
        return;
    }

    json_t *result = json_pack("{sI ss}", "tick", (json_int_t)report->tick, "state",
                               ds_state_name(report->status.state));

    json_object_update(result, errand->details);
    if (errand->answer)
        errand->answer(daemon, errand->call, result);
    else
        ds_call_answer(errand->call, result);
}

static void strike_off(struct ds_daemon *daemon, const struct ds_errand *errand)
{
    struct ds_errand **link = &daemon->errands;

    while (*link != errand)
        link = &(*link)->next;
    *link = errand->next;

    daemon->errand_count--;
    if (errand->timed && --daemon->timed_count == 0)
        ds_gate_give_turn(&daemon->gate);
}

static void take_report(struct ds_daemon *daemon, const struct ds_report *report)
{
    struct ds_errand *errand = report->token;

    ds_logging_take_report(daemon, report, errand ? &errand->order : NULL,
                           errand ? errand->call : NULL);
    if (errand && errand->event && !report->refusal)
        ds_daemon_note(daemon, report->tick, errand->event, *errand->by ? errand->by : NULL,
                       errand->details);
    take_status(daemon, report);
    if (!errand)
        return;

    strike_off(daemon, errand);
    if (errand->call)
        answer_errand(daemon, errand, report);
    if (errand->retired)
        ds_station_retire(&daemon->station, errand->retired);
    json_decref(errand->details);
    free(errand);
}

void ds_daemon_catch_up(struct ds_daemon *daemon)
{
    struct ds_report report;

    while (daemon->station.loop && ds_loop_take_report(daemon->station.loop, &report))
        take_report(daemon, &report);
}

bool ds_daemon_flush(struct ds_daemon *daemon)
{
    struct ds_error hang;

    ds_daemon_catch_up(daemon);
    while (daemon->errand_count && !daemon->timed_count && ds_pulse_check(&daemon->pulse, &hang)) {
        usleep(DS_ERRAND_USEC);
        ds_pulse_take(daemon);
        ds_daemon_catch_up(daemon);
    }
    return daemon->errand_count == 0;
}

void ds_daemon_fail_stops(struct ds_daemon *daemon, const struct ds_error *hang)
{
    for (struct ds_errand *errand = daemon->errands; errand; errand = errand->next) {
        if (errand->stops && errand->call) {
            DS_REFUSE(errand->call, "%s", hang->message);
            errand->call = NULL;
        }
    }
}

static void wake_within(struct ds_daemon *daemon, uint64_t usec)
{
    uint64_t now = 0;
    uint64_t due = 0;

    sd_event_now(daemon->event, CLOCK_MONOTONIC, &now);
    if (sd_event_source_get_time(daemon->timer, &due) >= 0 && due > now + usec)
        sd_event_source_set_time(daemon->timer, now + usec);
}

static size_t room_for(enum ds_order_kind kind)
{
    if (kind == DS_ORDER_ESTOP || kind == DS_ORDER_HALT)
        return DS_LOOP_MAX_ORDERS;
    return DS_LOOP_MAX_ORDERS - (kind == DS_ORDER_STOP ? ESTOP_RESERVE : STOP_RESERVE);
}

bool ds_daemon_order(struct ds_daemon *daemon, struct ds_order order, struct ds_errand errand)
{
    struct ds_errand *kept =
        daemon->errand_count < room_for(order.kind) ? malloc(sizeof *kept) : NULL;

    ds_logging_equip(daemon, &order, errand.details);
    order.token = kept;
    errand.order = order;
    errand.timed = order.at > ds_daemon_next_tick(daemon);
    errand.stops = ds_order_releases(order.kind);
    errand.next = daemon->errands;
    if (errand.call)
        ds_text_copy(errand.by, sizeof errand.by, errand.call->by);
    if (kept)
        *kept = errand;
    if (kept && ds_loop_order(daemon->station.loop, &order)) {
        daemon->errands = kept;
        daemon->errand_count++;
        daemon->timed_count += errand.timed;
        if (order.at > daemon->last_at || errand.stops)
            daemon->last_at = order.at;
        wake_within(daemon, DS_ERRAND_USEC);
        return true;
    }

    if (errand.call)
        DS_REFUSE(errand.call, "too many orders are waiting for the loop; try again");
    json_decref(errand.details);
    free(order.snapshot);
    free(kept);
    return false;
}

/* Ends it, or puts it at the back of the line. */
static void poll_watcher(struct ds_daemon *daemon, struct ds_watcher *watcher, const char *reason)
{
    struct ds_watcher **link = &daemon->watchers;

    if (watcher->poll(daemon, watcher, reason)) {
        free(watcher);
        return;
    }
    while (*link)
        link = &(*link)->next;
    watcher->next = NULL;
    *link = watcher;
}

void ds_daemon_watch(struct ds_daemon *daemon, struct ds_watcher *watcher)
{
    poll_watcher(daemon, watcher, NULL);
    wake_within(daemon, DS_WATCHER_USEC);
}

bool ds_daemon_poll_watchers(struct ds_daemon *daemon, const char *reason)
{
    uint64_t deadline = ds_now_usec() + WATCHING_USEC;
    size_t count = 0;

    for (const struct ds_watcher *watcher = daemon->watchers; watcher; watcher = watcher->next)
        count++;
    for (; daemon->watchers && (reason || (count && ds_now_usec() < deadline)); count--) {
        struct ds_watcher *watcher = daemon->watchers;

        daemon->watchers = watcher->next;
        poll_watcher(daemon, watcher, ds_call_is_abandoned(watcher->call) ? "gone" : reason);
    }
    return count == 0 || !daemon->watchers;
}
