/* Waiting for a tick or a state. */
#include "daemon/methods.h"

#include <stdlib.h>

#include "rpc/json.h"

enum condition {
    TICK,
    STATE,
    SETTLED,
    NOT_STOPPING
};

struct wait {
    struct ds_watcher base;
    enum condition condition;
    uint64_t tick;
    enum ds_state state;
    json_t *result; /* of an order, with its own tick; NULL for a plain wait */
};

bool ds_is_settled(const struct ds_daemon *daemon)
{
    return daemon->status.settled && !ds_logging_is_busy(&daemon->logging) &&
           daemon->reopen.stage == DS_REOPEN_NONE;
}

json_t *ds_describe_fault(const struct ds_daemon *daemon)
{
    if (daemon->status.state != DS_FAULT)
        return json_null();
    return json_pack("{so sI}", "reason", ds_json_text(daemon->fault_reason.message), "tick",
                     (json_int_t)daemon->fault_tick);
}

static bool holds(const struct ds_daemon *daemon, const struct wait *wait)
{
    const struct ds_engine_status *status = &daemon->status;

    if (wait->condition == TICK)
        return ds_daemon_next_tick(daemon) >= wait->tick;
    if (wait->condition == NOT_STOPPING)
        return status->phase != DS_PHASE_SAFE;
    if (wait->condition == SETTLED)
        return ds_is_settled(daemon);
    return status->state == wait->state || (status->state == DS_FAULT && status->settled);
}

static bool poll_wait(struct ds_daemon *daemon, struct ds_watcher *watcher, const char *reason)
{
    struct wait *wait = (struct wait *)watcher;

    if (!reason && !holds(daemon, wait))
        return false;

    json_t *result = wait->result ? wait->result : json_object();

    json_object_set_new(result, wait->result ? "settled_tick" : "tick",
                        json_integer((json_int_t)ds_daemon_next_tick(daemon)));
    json_object_set_new(result, "state", json_string(ds_state_name(daemon->status.state)));
    json_object_set_new(result, "fault", ds_describe_fault(daemon));
    if (reason) {
        json_decref(result);
        DS_REFUSE(watcher->call, "the wait was ended by a %s", reason);
    } else {
        ds_call_answer(watcher->call, result);
    }
    return true;
}

static void begin_wait(struct ds_daemon *daemon, struct ds_call *call, struct wait wait)
{
    struct wait *kept = malloc(sizeof *kept);

    if (!kept) {
        json_decref(wait.result);
        DS_REFUSE(call, "out of memory");
        return;
    }
    *kept = wait;
    kept->base = (struct ds_watcher){.call = call, .poll = poll_wait};
    ds_daemon_watch(daemon, &kept->base);
}

void ds_answer_at_rest(struct ds_daemon *daemon, struct ds_call *call, json_t *result)
{
    begin_wait(daemon, call, (struct wait){.condition = NOT_STOPPING, .result = result});
}

static bool parse_state(const char *name, enum ds_state *state)
{
    for (*state = DS_IDLE; *state <= DS_FAULT; (*state)++) {
        if (ds_text_equal(name, ds_state_name(*state)))
            return true;
    }
    return false;
}

static void parse_wait(struct ds_daemon *daemon, struct ds_call *call, json_t *unused_result)
{
    const json_t *params = call->params;
    const char *state = json_string_value(json_object_get(params, "state"));
    struct wait wait = {.condition = TICK};
    uint64_t ticks = (uint64_t)json_integer_value(json_object_get(params, "ticks"));

    json_decref(unused_result);
    if (json_object_size(params) != 1 || json_is_false(json_object_get(params, "settled"))) {
        ds_call_fail(call, DS_RPC_INVALID_PARAMS, NULL,
                     "wait takes one of tick, ticks, duration, state and settled");
        return;
    }
    if (state && !parse_state(state, &wait.state)) {
        DS_REFUSE(call, "there is no state '%s'; give idle, running, stopping or fault", state);
        return;
    }
    if (json_object_get(params, "duration") && !ds_argument_duration(daemon, call, &ticks))
        return;

    if (state || json_object_get(params, "settled"))
        wait.condition = state ? STATE : SETTLED;
    wait.tick = ds_daemon_next_tick(daemon) + ticks;
    if (json_object_get(params, "tick"))
        wait.tick = (uint64_t)json_integer_value(json_object_get(params, "tick"));
    begin_wait(daemon, call, wait);
}

/* Orders that were sent first must have had their effect, so the wait follows them through. */
void ds_method_wait(struct ds_daemon *daemon, struct ds_call *call)
{
    if (daemon->errand_count == 0)
        parse_wait(daemon, call, NULL);
    else
        ds_daemon_order(daemon, (struct ds_order){.kind = DS_ORDER_NOTHING},
                        (struct ds_errand){call, .answer = parse_wait});
}
