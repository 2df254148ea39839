#include "ctl/client.h"
#include "ctl/options.h"
#include "ctl/output.h"

static const struct ds_option duration = {.value = "TIME", .kind = DS_VALUE_TIME};
static const struct ds_option ticks = {"--ticks", "N", .kind = DS_VALUE_TICK};
static const struct ds_option tick = {"--tick", "TICK", .kind = DS_VALUE_TICK};
static const struct ds_option settled = {.name = "--settled"};
static const struct ds_option state = {"--state", "STATE", DS_VALUE_CHOICE,
                                       .choices = DS_TEXTS("idle", "running", "stopping", "fault")};

static json_t *condition(struct ds_call *call)
{
    json_t *params = json_object();
    bool twice = ds_call_has(call, &duration) && ds_call_has(call, &ds_option_duration);

    ds_client_pass(params, "duration", call, &duration);
    ds_client_pass(params, "duration", call, &ds_option_duration);
    ds_client_pass(params, "ticks", call, &ticks);
    ds_client_pass(params, "tick", call, &tick);
    ds_client_pass(params, "state", call, &state);
    ds_client_pass(params, "settled", call, &settled);
    if (json_object_size(params) == 1 && !twice)
        return params;

    json_decref(params);
    return ds_call_fail(call, DS_EXIT_USAGE,
                        "wait takes exactly one of TIME, --ticks, --tick, --state and --settled");
}

static json_t *run(struct ds_call *call)
{
    json_t *params = condition(call);
    json_t *result =
        params ? ds_client_ask_within(call, DS_PATIENCE_ENDLESS, "wait", params) : NULL;
    const json_t *fault = json_object_get(result, "fault");
    const char *wanted = ds_call_text(call, &state);

    if (wanted && !ds_text_equal(wanted, "fault") && json_is_object(fault))
        ds_call_fail(call, DS_EXIT_FAILED, "not %s: %s", wanted, ds_show_fault(fault).text);
    return result;
}

static void print(const struct ds_call *call, const json_t *result)
{
    const json_t *fault = json_object_get(result, "fault");

    if (json_is_object(fault) && ds_call_has(call, &state))
        puts(ds_show_fault(fault).text);
    else if (json_is_object(fault))
        ds_warn("%s", ds_show_fault(fault).text);
}

const struct ds_command ds_command_wait = {
    .name = "wait",
    .summary = "wait for a time, a tick or a state",
    .description = "Waits on the loop's own clock, which a script should use in place of sleep. "
                   "It takes one condition, and returns at once if that already holds.\n"
                   "With --state it fails if a fault comes instead. With the others a fault is "
                   "only a warning.",
    .result = "Gives tick, state and fault.",
    .uses = DS_USES({&duration, .help = "Wait for this much of the rig's time."},
                    {&ds_option_duration, .help = "The same."},
                    {&ticks, .help = "Wait for this many ticks."},
                    {&tick, .help = "Wait until this tick."},
                    {&state, .help = "Wait until the state is idle, running, stopping or fault."},
                    {&settled, .help = "Wait until every fade and ramp has ended."}),
    .examples = DS_TEXTS("dsctl wait 500ms", "dsctl set kappa1 0.2 && dsctl wait --settled"),
    .run = run,
    .print = print,
};
