/* The commands that move the daemon between its states: start, stop, estop and reset. */
#include "ctl/client.h"
#include "ctl/options.h"
#include "ctl/output.h"

static const struct ds_option release = {.name = "--release"};

static void copy_member(json_t *to, const char *key, const json_t *from, const char *from_key)
{
    json_t *value = json_object_get(from, from_key);

    json_object_set(to, key, value ? value : json_null());
}

/* Asks for the change and waits until it is complete, unless the user would rather not. */
static json_t *change(struct ds_call *call, enum ds_patience patience, const char *method,
                      json_t *params)
{
    json_t *result = ds_client_ask_within(call, patience, method, params);
    json_t *settled = NULL;

    if (!result)
        return NULL;

    /* Before the wait, which an unstable test may end with a fault. */
    if (!ds_call_has(call, &ds_option_json))
        ds_print_warnings(result);
    if (!ds_call_has(call, &ds_option_no_wait))
        settled = ds_client_ask_within(call, DS_PATIENCE_ENDLESS, "wait",
                                       json_pack("{sb}", "settled", true));

    copy_member(result, "state", settled ? settled : result, "state");
    copy_member(result, "settled_tick", settled, "tick");
    copy_member(result, "fault", settled, "fault");
    json_decref(settled);

    const json_t *fault = json_object_get(result, "fault");

    if (json_is_object(fault))
        ds_call_fail(call, DS_EXIT_FAILED, "%s; 'dsctl reset' clears it",
                     ds_show_fault(fault).text);
    return result;
}

static json_t *run_start(struct ds_call *call)
{
    json_t *params = json_object();

    ds_client_pass(params, "force", call, &ds_option_force);

    json_t *result = change(call, DS_PATIENCE_DISK, "start", params);

    if (result && !ds_text_equal(ds_member_text(result, "state"), "running"))
        ds_call_fail(call, DS_EXIT_FAILED, "the test was stopped before it had faded in");
    return result;
}

static json_t *run_stop(struct ds_call *call)
{
    json_t *params = json_object();

    ds_client_pass(params, "release", call, &release);

    json_t *result = change(call, DS_PATIENCE_USUAL, "stop", params);
    json_t *status =
        result && call->status != DS_EXIT_UNREACHABLE ? ds_client_ask(call, "status", NULL) : NULL;

    if (result)
        copy_member(result, "holding", status, "holding");
    json_decref(status);
    return result;
}

static json_t *run_estop(struct ds_call *call)
{
    return ds_client_ask(call, "estop", NULL);
}

static json_t *run_reset(struct ds_call *call)
{
    json_t *result = ds_client_ask_within(call, DS_PATIENCE_DISK, "reset", NULL);
    const json_t *fault = json_object_get(result, "fault");

    if (result && !ds_call_has(call, &ds_option_json))
        ds_print_warnings(result);
    if (json_is_object(fault))
        ds_call_fail(call, DS_EXIT_FAILED, "%s; it came straight back, so remove its cause",
                     ds_show_fault(fault).text);
    return result;
}

static void print(const struct ds_call *call, const json_t *result)
{
    bool waited = json_is_number(json_object_get(result, "settled_tick"));

    (void)call;
    printf("%s at tick %lld\n", ds_member_text(result, "state"),
           ds_member_whole(result, waited ? "settled_tick" : "tick"));
    if (ds_member_flag(result, "holding"))
        puts("a PID still drives its output; 'dsctl stop --release' lets go");
}

static void print_estop(const struct ds_call *call, const json_t *result)
{
    (void)call;
    printf("emergency stop at tick %lld; 'dsctl reset' clears the fault\n",
           ds_member_whole(result, "tick"));
}

const struct ds_command ds_command_start = {
    .name = "start",
    .summary = "start the test",
    .description = "Starts the test. Each position output first matches its sensor, the drive is "
                   "enabled and moves to its centre, and then the test fades in. The command "
                   "returns when that is complete, and fails if a fault comes first.",
    .result = "Gives tick (of the request), settled_tick, state, fault, warnings and guard.",
    .uses = DS_USES({&ds_option_no_wait, .help = "Return as soon as the start has begun."},
                    {&ds_option_force, .help = "Go ahead even if the guard refuses."}),
    .examples = DS_TEXTS("dsctl start"),
    .run = run_start,
    .print = print,
};

const struct ds_command ds_command_stop = {
    .name = "stop",
    .summary = "fade the test out",
    .description = "Fades the test out and brings the outputs to rest. The command returns when "
                   "the daemon is idle, and fails if it is in a fault instead. An output that a "
                   "PID holds, such as a robot's joint, stays under that PID.",
    .result = "Gives tick (of the request), settled_tick, state, fault and holding.",
    .uses = DS_USES({&release, .help = "Also let go of the outputs that a PID holds."},
                    {&ds_option_no_wait, .help = "Return as soon as the stop has begun."}),
    .examples = DS_TEXTS("dsctl stop", "dsctl stop --release"),
    .run = run_stop,
    .print = print,
};

const struct ds_command ds_command_estop = {
    .name = "estop",
    .summary = "stop at once, and make the outputs safe",
    .description = "Goes to the fault state on the next tick, without a fade. Every output takes "
                   "its safe action. This is software, and no substitute for a wired emergency "
                   "stop.",
    .result = "Gives tick and state.",
    .examples = DS_TEXTS("dsctl estop"),
    .run = run_estop,
    .print = print_estop,
};

const struct ds_command ds_command_reset = {
    .name = "reset",
    .summary = "clear a fault",
    .description = "Clears a fault and returns to idle; it fails if the cause is still there. A "
                   "card that has failed is first opened afresh, and its outputs take their safe "
                   "actions. Nothing else moves until the next start.",
    .result = "Gives tick (of the request), settled_tick, state, fault and warnings.",
    .examples = DS_TEXTS("dsctl estop && dsctl wait --settled && dsctl reset"),
    .run = run_reset,
    .print = print,
};
