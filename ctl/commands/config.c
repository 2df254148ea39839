#include <stdlib.h>

#include "convert/draft.h"
#include "convert/settings.h"
#include "ctl/output.h"
#include "ctl/plot/run_plot.h"
#include "ctl/report/playback.h"
#include "ctl/source.h"
#include "rpc/json.h"
#include "setup/copies.h"
#include "setup/describe.h"

static const struct ds_option at_option = {"--at", "TIME", .kind = DS_VALUE_TIME};
static const struct ds_option end_option = {.name = "--at-end"};
static const struct ds_option bench_option = {"--save-bench", "FILE", .kind = DS_VALUE_FILE};

static bool choose_tick(struct ds_call *call, const struct ds_playback *recording, uint64_t *tick)
{
    uint64_t last = recording->last + (uint64_t)recording->info->decimation;
    size_t count = json_array_size(recording->events);
    double time = ds_call_number(call, &at_option, 0);

    if (count > 0 && ds_event_tick(json_array_get(recording->events, count - 1)) > last)
        last = ds_event_tick(json_array_get(recording->events, count - 1));
    if (ds_call_has(call, &at_option) && ds_call_has(call, &end_option))
        return ds_call_fail(call, DS_EXIT_USAGE, "a file holds the settings of one time; give one");
    if (ds_call_has(call, &end_option)) {
        *tick = last;
        return true;
    }

    *tick = ds_playback_tick(recording, time);
    return *tick <= last ||
           ds_call_fail(
               call, DS_EXIT_FAILED,
               "the run lasts from 0 to %g s, not to %g s; --at-end gives its last settings",
               ds_playback_time(recording, recording->last), time);
}

static json_t *changes_until(const struct ds_playback *recording, uint64_t tick)
{
    json_t *changes = json_array();

    for (size_t i = 0; i < json_array_size(recording->events); i++) {
        const json_t *event = json_array_get(recording->events, i);

        if (ds_event_changes(event) && ds_event_tick(event) <= tick)
            json_array_extend(changes, json_object_get(event, "changes"));
    }
    return changes;
}

/* YAML would end the comment at a line separator of Unicode's, so it is kept to ASCII. */
static json_t *commented(const struct ds_playback *recording, uint64_t tick, const char *file)
{
    struct ds_run_source source = ds_run_source(recording->name, recording->info);

    for (char *at = source.text; *at; at++) {
        if ((unsigned char)*at < ' ' || (unsigned char)*at > '~')
            *at = '?';
    }
    return json_sprintf("# The settings at %g s of %s\n%s", ds_playback_time(recording, tick),
                        source.text, file);
}

static json_t *describe(struct ds_call *call, const struct ds_playback *recording, uint64_t tick,
                        struct ds_stock **stock)
{
    const char *out = ds_call_text(call, &ds_option_out_file);
    const json_t *bench = json_object_get(recording->info->metadata, "bench");
    struct ds_error error;
    struct ds_test *test = ds_run_test_at(recording->info, recording->events, tick, &error);

    if (!test)
        return ds_call_fail_error(call, &error);

    char *file = ds_allocated(ds_describe_file(test));
    json_t *result = json_pack("{so so so sI sf so}", "text", commented(recording, tick, file),
                               "bench", ds_json_text(json_string_value(bench)), "path",
                               ds_json_text(out && !ds_text_equal(out, "-") ? out : NULL), "tick",
                               (json_int_t)tick, "time", ds_playback_time(recording, tick),
                               "changes", changes_until(recording, tick));

    if (!ds_stock_merge(stock, test->stock))
        ds_allocated(NULL);
    json_object_set_new(result, "data", ds_copies_describe(test->stock));
    json_object_set_new(result, "warnings", json_array());
    if (ds_playback_lacks_events(recording, tick))
        json_array_append_new(json_object_get(result, "warnings"),
                              json_string("the recorder lost events, so a change may be missing"));
    free(file);
    ds_test_destroy(test);
    return result;
}

/* Both names are checked before either file is written. */
static bool save(struct ds_call *call, const json_t *result, const struct ds_stock *stock)
{
    const char *paths[] = {json_string_value(json_object_get(result, "path")),
                           ds_call_text(call, &bench_option)};
    const char *texts[] = {ds_member_text(result, "text"), ds_member_text(result, "bench")};
    bool force = ds_call_has(call, &ds_option_force);
    struct ds_error error;
    bool saved = !paths[1] || *texts[1] || DS_FAIL(&error, "the run had no bench file");

    for (size_t i = 0; saved && i < DS_COUNT(paths); i++)
        saved = !paths[i] || ds_draft_check(paths[i], force, &error);
    saved = saved && (!paths[0] || ds_copies_save_beside(stock, paths[0], &error));
    for (size_t i = 0; saved && i < DS_COUNT(paths); i++)
        saved = !paths[i] || ds_draft_save(paths[i], texts[i], strlen(texts[i]), force, &error);
    return saved || ds_call_fail_error(call, &error);
}

static json_t *run(struct ds_call *call)
{
    struct ds_playback recording;
    struct ds_stock *stock = NULL;
    uint64_t tick = 0;
    bool chosen = ds_playback_open(call, ds_call_text(call, &ds_operand_run), &recording) &&
                  choose_tick(call, &recording, &tick);
    json_t *result = chosen ? describe(call, &recording, tick, &stock) : NULL;
    bool saved = result && save(call, result, stock);

    ds_playback_close(&recording);
    ds_stock_destroy(stock);
    if (saved)
        return result;

    json_decref(result);
    return NULL;
}

static void print(const struct ds_call *call, const json_t *result)
{
    if (*ds_member_text(result, "path"))
        printf("saved %s\n", ds_member_text(result, "path"));
    else
        fputs(ds_member_text(result, "text"), stdout);
    ds_print_warnings(result);
    if (!*ds_member_text(result, "path"))
        ds_source_warn_of_copies(result, "give --out");
    if (*ds_member_text(result, "bench") && !ds_call_has(call, &bench_option))
        ds_warn("the test names a bench file; --save-bench writes it as it was in the run");
}

const struct ds_command ds_command_config = {
    .name = "config",
    .summary = "write a run's settings as a test file",
    .description = "Writes the settings that were in force at one time of a run, after every set "
                   "and tare until then, as a test file that load, simulate and dynsubd take. A "
                   "value that was still on its ramp is given as its target. Copies of its "
                   "matrices and records are written beside the file.",
    .result = "Gives text, bench, data, path, tick, time, changes and warnings.",
    .uses =
        DS_USES(DS_RUN_USE, {&at_option, .help = "The time from the run's first row. Default: 0."},
                {&end_option, .help = "Take the settings with which the run ended."},
                {&ds_option_out_file, .help = "Where to write. Default: standard output."},
                {&bench_option, .help = "Also write the bench file that was in force."},
                {&ds_option_force, .help = "Replace files that exist."}),
    .examples = DS_TEXTS("dsctl config runs/decay --at 2s --out decay-at-2s.yaml"),
    .run = run,
    .print = print,
};
