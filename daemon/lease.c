#include "daemon/lease.h"

#include "daemon/host/journal.h"
#include "daemon/methods.h"
#include "rpc/json.h"

#define DEFAULT_TIMEOUT 2.0 /* s */
#define MAX_LABEL_BYTES (DS_TEXT_SIZE - 1)
#define STALL_USEC 100000 /* between two polls: the server itself was held up */
#define BY "the lease"

bool ds_lease_allows(const struct ds_lease *lease, const struct ds_peer *peer,
                     struct ds_error *error)
{
    if (*peer->dismissal.message)
        return DS_FAIL(error, "%s", peer->dismissal.message);
    if (lease->stage == DS_LEASE_FREE || lease->peer == peer)
        return true;
    if (lease->stage == DS_LEASE_HELD)
        return DS_FAIL(error,
                       "the rig is leased to '%.200s' by %s; wait until that has ended, or "
                       "interrupt it with 'dsctl stop'",
                       lease->label, lease->holder);
    return DS_FAIL(error,
                   "the lease of '%.200s' by %s has lapsed, and the rig is not at rest yet; "
                   "wait, or if a PID is holding, let go with 'dsctl stop --release'",
                   lease->label, lease->holder);
}

json_t *ds_lease_describe(const struct ds_lease *lease)
{
    if (lease->stage == DS_LEASE_FREE)
        return json_null();
    return json_pack("{so so sf sb}", "label", ds_json_text(lease->label), "holder",
                     ds_json_text(lease->holder), "timeout", lease->timeout, "lapsed",
                     lease->stage != DS_LEASE_HELD);
}

static void let_go(struct ds_lease *lease)
{
    if (lease->client)
        ds_client_keep(lease->client, false);
    lease->client = NULL;
    lease->peer = NULL;
}

void ds_lease_clear(struct ds_lease *lease)
{
    let_go(lease);
    ds_test_destroy(lease->restore);
    *lease = (struct ds_lease){0};
}

/* `reason` may be NULL. */
static void note(struct ds_daemon *daemon, const char *event, const char *reason)
{
    json_t *details = json_pack("{so so*}", "label", ds_json_text(daemon->lease.label), "reason",
                                reason ? ds_json_text(reason) : NULL);

    ds_daemon_note(daemon, ds_daemon_next_tick(daemon), event, daemon->lease.holder, details);
    json_decref(details);
}

void ds_lease_revoke(struct ds_daemon *daemon, const char *reason)
{
    struct ds_lease *lease = &daemon->lease;

    if (lease->stage != DS_LEASE_HELD)
        return;

    ds_error_set(&lease->peer->dismissal,
                 "the lease of '%.200s' has lapsed: %s; the test was stopped", lease->label,
                 reason);
    note(daemon, "lease.lapse", reason);
    let_go(lease);
    lease->stage = DS_LEASE_LAPSED;
}

/* A renewal may lie unread after the server has been held up, so that time does not count. */
static void watch_holder(struct ds_daemon *daemon, uint64_t now)
{
    struct ds_lease *lease = &daemon->lease;
    char reason[DS_PATH_SIZE];

    if (now > lease->polled_usec + STALL_USEC)
        lease->deadline_usec += now - lease->polled_usec;
    lease->polled_usec = now;

    if (ds_client_has_ended(lease->client)) {
        ds_lease_revoke(daemon, "its connection closed");
    } else if (now > lease->deadline_usec) {
        ds_text_format(reason, sizeof reason, "it was not renewed within %g s", lease->timeout);
        ds_lease_revoke(daemon, reason);
    }
}

static bool order_stop(struct ds_daemon *daemon)
{
    return ds_daemon_order(
        daemon, (struct ds_order){.kind = DS_ORDER_STOP},
        (struct ds_errand){NULL, "stop", json_pack("{sb}", "release", false), .by = BY});
}

static void restore(struct ds_daemon *daemon)
{
    struct ds_test *test = daemon->lease.restore;
    struct ds_error error;

    if (!ds_daemon_replace(daemon, test, &error)) {
        ds_journal(LOG_ERR, "cannot restore the test from before '%.200s': %s", daemon->lease.label,
                   error.message);
        return;
    }
    daemon->lease.restore = NULL;
    if (!daemon->ending)
        ds_daemon_order(daemon, (struct ds_order){.kind = DS_ORDER_NOTHING},
                        (struct ds_errand){NULL, "load",
                                           json_pack("{so}", "file", ds_json_text(test->file)),
                                           .by = BY});
}

/* The run ends only at rest, so that it holds the fade out. */
static void wind_up(struct ds_daemon *daemon)
{
    struct ds_lease *lease = &daemon->lease;

    if (!ds_daemon_flush(daemon) || daemon->status.phase != DS_PHASE_REST)
        return;

    ds_logging_end_for(daemon, lease->connection);
    if (lease->restore && (daemon->status.holding || ds_gate_is_busy(&daemon->gate) ||
                           ds_flight_is_owed(&daemon->logging.flight)))
        return;
    if (lease->restore)
        restore(daemon);
    ds_lease_clear(lease);
}

void ds_lease_poll(struct ds_daemon *daemon, uint64_t now)
{
    struct ds_lease *lease = &daemon->lease;

    if (daemon->ending)
        return;

    if (lease->stage == DS_LEASE_HELD)
        watch_holder(daemon, now);
    if (lease->stage == DS_LEASE_STOPPING && daemon->status.phase == DS_PHASE_REST)
        wind_up(daemon);
    if (lease->stage == DS_LEASE_LAPSED && order_stop(daemon))
        lease->stage = DS_LEASE_STOPPING;
}

static bool read_timeout(const struct ds_call *call, double *timeout, struct ds_error *error)
{
    static const struct ds_param param = {.name = "timeout", .unit = "s", .min = 0.01, .max = 60};
    struct ds_argument argument = ds_argument(call, param.name);

    if (!json_object_get(call->params, param.name) ||
        ds_param_parse(&param, ds_unit_of(param.unit, NULL), argument.text, timeout, error))
        return true;

    ds_error_prefix(error, "timeout = %s", argument.text);
    return false;
}

/* Gives false if it has ended the call. */
static bool take(struct ds_daemon *daemon, struct ds_call *call)
{
    struct ds_lease *lease = &daemon->lease;
    const char *label = json_string_value(json_object_get(call->params, "label"));
    const char *text = json_string_value(json_object_get(call->params, "restore"));

    if (!label || !*label || strlen(label) > MAX_LABEL_BYTES) {
        DS_REFUSE(call, "a lease needs a label of 1 to %d bytes", MAX_LABEL_BYTES);
        return false;
    }
    if (text) {
        json_t *warnings = json_array();

        lease->restore =
            ds_read_sent_test(daemon, call, text, daemon->station.test->file, warnings);
        json_decref(warnings);
        if (!lease->restore)
            return false;
    }

    lease->stage = DS_LEASE_HELD;
    lease->client = call->client;
    lease->peer = call->peer;
    lease->connection = call->peer->connection;
    ds_text_copy(lease->label, sizeof lease->label, label);
    ds_journal_flatten(lease->label);
    ds_text_copy(lease->holder, sizeof lease->holder, call->by);
    call->peer->eager = true;
    ds_client_keep(call->client, true);
    note(daemon, "lease", NULL);
    return true;
}

static void answer(const struct ds_daemon *daemon, struct ds_call *call)
{
    ds_call_answer(call, json_pack("{sI ss}", "tick", (json_int_t)ds_daemon_next_tick(daemon),
                                   "state", ds_state_name(daemon->status.state)));
}

void ds_method_lease(struct ds_daemon *daemon, struct ds_call *call)
{
    struct ds_lease *lease = &daemon->lease;
    double timeout = lease->stage == DS_LEASE_HELD ? lease->timeout : DEFAULT_TIMEOUT;
    struct ds_error error;

    if (!read_timeout(call, &timeout, &error)) {
        DS_REFUSE(call, "%s", error.message);
        return;
    }
    if (lease->stage == DS_LEASE_FREE && !take(daemon, call))
        return;

    sd_event_now(daemon->event, CLOCK_MONOTONIC, &lease->polled_usec);
    lease->timeout = timeout;
    lease->deadline_usec = lease->polled_usec + (uint64_t)(timeout * 1e6);
    answer(daemon, call);
}

void ds_method_lease_end(struct ds_daemon *daemon, struct ds_call *call)
{
    if (daemon->lease.peer != call->peer) {
        DS_REFUSE(call, "%s",
                  *call->peer->dismissal.message ? call->peer->dismissal.message
                                                 : "this connection holds no lease");
        return;
    }
    note(daemon, "lease.end", NULL);
    ds_lease_clear(&daemon->lease);
    answer(daemon, call);
}
