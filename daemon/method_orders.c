/* The methods that are one order to the loop. */
#include "daemon/methods.h"

#include "rpc/json.h"
#include "setup/orders.h"

#define MAX_MARK_BYTES 1000

static void order(struct ds_daemon *daemon, struct ds_call *call, enum ds_order_kind kind)
{
    ds_daemon_order(daemon, (struct ds_order){.kind = kind},
                    (struct ds_errand){.call = call, .event = call->method});
}

static void start(struct ds_daemon *daemon, struct ds_proposal proposal)
{
    ds_daemon_order(daemon, (struct ds_order){.kind = DS_ORDER_START},
                    (struct ds_errand){proposal.call, "start", .details = proposal.details});
}

void ds_method_start(struct ds_daemon *daemon, struct ds_call *call)
{
    if (daemon->status.state == DS_FAULT && daemon->errand_count == 0)
        DS_REFUSE(call, "there is a fault (%s); remove its cause and reset first",
                  daemon->fault_reason.message);
    else
        ds_gate_propose(daemon,
                        (struct ds_proposal){call, NULL, json_pack("{s[]}", "warnings"), start});
}

void ds_method_estop(struct ds_daemon *daemon, struct ds_call *call)
{
    ds_gate_cancel(daemon, "start", call);
    ds_gate_cancel(daemon, "reset", call);
    ds_reopen_cancel(&daemon->reopen, "the reset was cancelled: an estop came while it waited");
    order(daemon, call, DS_ORDER_ESTOP);
}

void ds_method_stop(struct ds_daemon *daemon, struct ds_call *call)
{
    bool release = json_is_true(json_object_get(call->params, "release"));

    ds_gate_cancel(daemon, "start", call);
    ds_daemon_order(
        daemon, (struct ds_order){DS_ORDER_STOP, .release = release},
        (struct ds_errand){call, call->method, .details = json_pack("{sb}", "release", release)});
}

/* One more order follows it through, so that the answer shows a fault that comes straight back. */
static void answer_reset(struct ds_daemon *daemon, struct ds_call *call, json_t *result)
{
    json_t *warnings = json_array();

    if (json_object_del(result, "reopened") == 0 && *daemon->station.daq->warning)
        json_array_append_new(warnings, ds_json_text(daemon->station.daq->warning));
    if (*daemon->unsafe.message)
        json_array_append_new(warnings, ds_json_text(daemon->unsafe.message));
    json_object_set_new(result, "warnings", warnings);
    ds_daemon_order(daemon, (struct ds_order){.kind = DS_ORDER_NOTHING},
                    (struct ds_errand){call, .details = result, .answer = ds_answer_at_rest});
}

/* The safe actions go on after a reset, and no start is taken until they end. */
void ds_order_reset(struct ds_daemon *daemon, struct ds_call *call, bool reopened)
{
    json_t *details = reopened ? json_pack("{sb}", "reopened", true) : NULL;

    ds_daemon_order(daemon, (struct ds_order){.kind = DS_ORDER_RESET},
                    (struct ds_errand){call, call->method, details, .answer = answer_reset});
}

void ds_method_reset(struct ds_daemon *daemon, struct ds_call *call)
{
    if (ds_reopen_is_needed(daemon))
        ds_reopen_begin(daemon, call);
    else
        ds_order_reset(daemon, call, false);
}

static void answer_mark(struct ds_daemon *daemon, struct ds_call *call, json_t *result)
{
    json_object_set_new(result, "recorded", json_boolean(ds_logging_is_active(&daemon->logging)));
    ds_call_answer(call, result);
}

void ds_method_mark(struct ds_daemon *daemon, struct ds_call *call)
{
    json_t *text = json_object_get(call->params, "text");

    if (json_string_length(text) > MAX_MARK_BYTES)
        DS_REFUSE(call, "a mark has at most %d bytes", MAX_MARK_BYTES);
    else
        ds_daemon_order(daemon, (struct ds_order){DS_ORDER_NOTHING, .at = ds_argument_at(call)},
                        (struct ds_errand){call, call->method, json_pack("{sO}", "text", text),
                                           .answer = answer_mark});
}

void ds_method_kick(struct ds_daemon *daemon, struct ds_call *call)
{
    const struct ds_test *test = daemon->station.test;
    struct ds_argument amplitude = ds_argument(call, "amplitude");
    struct ds_argument width = ds_argument(call, "width");
    struct ds_error error;
    struct ds_kick kick;

    if (!ds_kick_shape(test, json_string_value(json_object_get(call->params, "name")),
                       json_object_get(call->params, "amplitude") ? amplitude.text : NULL,
                       json_object_get(call->params, "width") ? width.text : NULL, &kick, &error)) {
        DS_REFUSE(call, "%s", error.message);
        return;
    }
    ds_daemon_order(
        daemon,
        (struct ds_order){DS_ORDER_KICK, .wave = kick.wave, .amplitude = kick.amplitude,
                          .width = kick.width, .at = ds_argument_at(call)},
        (struct ds_errand){call, call->method, .details = ds_describe_kick(test, kick)});
}
