/* The commands that shape a run: log start, log stop and mark. */
#include <stdlib.h>

#include "ctl/client.h"
#include "ctl/options.h"
#include "ctl/output.h"
#include "rpc/json.h"

static const struct ds_option next = {.name = "--next"};
static const struct ds_option text = {NULL, "TEXT", DS_VALUE_TEXT, .repeats = true};

static json_t *run_start(struct ds_call *call)
{
    json_t *params = json_object();

    ds_client_pass(params, "name", call, &ds_option_name);
    ds_client_pass(params, "signals", call, &ds_option_signals);
    ds_client_pass(params, "decimation", call, &ds_option_decimation);
    ds_client_pass(params, "next", call, &next);
    return ds_client_ask_within(call, DS_PATIENCE_DISK, "log.start", params);
}

static void print_start(const struct ds_call *call, const json_t *result)
{
    size_t signals = json_array_size(json_object_get(result, "signals"));
    long long decimation = ds_member_whole(result, "decimation");

    (void)call;
    printf("recording %s", ds_show_count((long long)signals, "signal").text);
    if (decimation > 1)
        printf(" every %lld ticks", decimation);
    printf(" from tick %lld to %s\n", ds_member_whole(result, "tick"),
           ds_member_text(result, "path"));
    ds_print_warnings(result);
}

static json_t *run_stop(struct ds_call *call)
{
    return ds_client_ask_within(call, DS_PATIENCE_DISK, "log.stop", NULL);
}

static void print_stop(const struct ds_call *call, const json_t *result)
{
    long long dropped = ds_member_whole(result, "dropped");

    (void)call;
    printf("recorded %s in %s\n", ds_show_count(ds_member_whole(result, "rows"), "row").text,
           ds_member_text(result, "path"));
    if (dropped > 0)
        ds_warn("the run lacks %s, since the disk fell behind; record fewer signals, or use "
                "--decimation",
                ds_show_count(dropped, "tick").text);
}

static json_t *run_mark(struct ds_call *call)
{
    char *note = ds_call_joined(call, &text, " ");
    json_t *params = json_pack("{so}", "text", ds_json_text(note));

    free(note);
    return ds_client_ask(call, "mark", params);
}

static void print_mark(const struct ds_call *call, const json_t *result)
{
    (void)call;
    printf("marked tick %lld\n", ds_member_whole(result, "tick"));
    if (!ds_member_flag(result, "recorded"))
        ds_warn("no run is open, so the mark is in none; 'dsctl log start' opens one");
}

const struct ds_command ds_command_log_start = {
    .name = "log start",
    .summary = "begin to record a run",
    .description = "Begins to record a run: a new folder under log.directory with the samples, the "
                   "configuration and every event. It works in any state.",
    .result = "Gives tick, path, decimation, warnings, and signals, each with name and unit.",
    .uses = DS_USES(
        {&ds_option_name, .help = "A name for the run's folder."},
        {&ds_option_signals, .help = "The signals to record, separated by commas; * and ? are "
                                     "wildcards. Default: log.signals."},
        {&ds_option_decimation, .help = "Keep a row every N ticks, filtered against aliasing. "
                                        "Default: log.decimation."},
        {&next, .help = "End the open run on the tick where this one begins."}),
    .examples = DS_TEXTS("dsctl log start --name sweep",
                         "dsctl log start --next --signals 'model.*' --decimation 10"),
    .run = run_start,
    .print = print_start,
};

const struct ds_command ds_command_log_stop = {
    .name = "log stop",
    .summary = "end the run",
    .description = "Ends the open run, and returns once it is on the disk. The test goes on.",
    .result = "Gives tick, path, rows and dropped.",
    .examples = DS_TEXTS("dsctl log start && dsctl wait 200ms && dsctl log stop"),
    .run = run_stop,
    .print = print_stop,
};

const struct ds_command ds_command_mark = {
    .name = "mark",
    .summary = "put a note in the run",
    .description = "Puts a note among the open run's events, with the present tick. Plots show it.",
    .result = "Gives tick, text, and recorded: whether a run was open.",
    .uses = DS_USES({&text, "The note. Several words are joined by spaces.", true}),
    .examples = DS_TEXTS("dsctl mark 'tightened the clamp'"),
    .run = run_mark,
    .print = print_mark,
};
