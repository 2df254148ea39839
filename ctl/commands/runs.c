#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "ctl/options.h"
#include "ctl/output.h"
#include "ctl/report/grid.h"
#include "ctl/report/listing.h"

static const struct ds_option folder_operand = {.value = "DIR", .kind = DS_VALUE_DIRECTORY};

static int by_start(const void *a, const void *b)
{
    const json_t *first = *(json_t *const *)a;
    const json_t *second = *(json_t *const *)b;
    int order = strcmp(ds_member_text(first, "start"), ds_member_text(second, "start"));

    return order ? order : strverscmp(ds_member_text(first, "run"), ds_member_text(second, "run"));
}

static void sort_runs(json_t *runs)
{
    size_t count = json_array_size(runs);
    json_t **items = (json_t **)ds_allocated(calloc(count + 1, sizeof(json_t *)));

    for (size_t i = 0; i < count; i++)
        items[i] = json_incref(json_array_get(runs, i));
    qsort((void *)items, count, sizeof(json_t *), by_start);
    for (size_t i = 0; i < count; i++)
        json_array_set_new(runs, i, items[i]);
    free((void *)items);
}

/* On a computer without a daemon, those that lie here. */
static json_t *list_nearby(struct ds_call *call)
{
    struct ds_error unreachable = call->error;

    call->status = DS_EXIT_DONE;

    json_t *listing =
        ds_listing_of_folder(call, access(DS_USUAL_RUNS "/", F_OK) == 0 ? DS_USUAL_RUNS : ".");

    if (!listing || json_array_size(json_object_get(listing, "runs")) > 0)
        return listing;

    json_decref(listing);
    return ds_call_fail(call, DS_EXIT_UNREACHABLE, "%s; or name a folder of runs",
                        unreachable.message);
}

static json_t *run(struct ds_call *call)
{
    const char *folder = ds_call_text(call, &folder_operand);
    json_t *listing = folder ? ds_listing_of_folder(call, folder)
                             : ds_listing_of_daemon(call, ds_call_has(call, &ds_option_all));

    if (call->status == DS_EXIT_UNREACHABLE && !ds_call_has(call, &ds_option_socket))
        listing = list_nearby(call);
    sort_runs(json_object_get(listing, "runs"));
    return listing;
}

static struct ds_shown show_size(double bytes)
{
    static const char *const units[] = {"kB", "MB", "GB", "TB"};
    struct ds_shown shown = {""};
    size_t unit = 0;

    for (bytes /= 1000; bytes >= 999.5 && unit + 1 < DS_COUNT(units); unit++)
        bytes /= 1000;
    if (isfinite(bytes))
        ds_text_format(shown.text, sizeof shown.text, "%.3g %s", bytes, units[unit]);
    return shown;
}

static struct ds_shown show_duration(double seconds)
{
    struct ds_shown shown = {""};

    if (seconds < 600)
        ds_text_format(shown.text, sizeof shown.text, "%.4g s", seconds);
    else if (isfinite(seconds))
        ds_text_format(shown.text, sizeof shown.text, "%.3g %s",
                       seconds / (seconds < 7200 ? 60 : 3600), seconds < 7200 ? "min" : "h");
    return shown;
}

static struct ds_shown show_notes(const json_t *summary)
{
    const char *state = ds_member_text(summary, "state");
    struct ds_shown notes = {""};

    if (!ds_text_equal(state, "complete"))
        ds_text_copy(notes.text, sizeof notes.text,
                     ds_text_equal(state, "cut_off") ? "cut off" : state);
    if (*ds_member_text(summary, "error") && !ds_text_equal(state, "cut_off"))
        ds_text_append(notes.text, sizeof notes.text, ": %s", ds_member_text(summary, "error"));
    if (ds_member_whole(summary, "dropped") > 0) {
        ds_text_list(notes.text, sizeof notes.text,
                     ds_show_count(ds_member_whole(summary, "dropped"), "tick").text);
        ds_text_add(notes.text, sizeof notes.text, " lost");
    }
    if (*ds_member_text(summary, "fault")) {
        ds_text_list(notes.text, sizeof notes.text, "fault: ");
        ds_text_add(notes.text, sizeof notes.text, ds_member_text(summary, "fault"));
    }
    return notes;
}

static void print(const struct ds_call *call, const json_t *result)
{
    const json_t *runs = json_object_get(result, "runs");
    struct ds_shown room = show_size(ds_member_number(result, "free"));
    struct ds_grid grid = {0};

    (void)call;
    if (json_array_size(runs) > 0)
        ds_grid_texts(&grid, DS_TEXTS("run", "start (UTC)", "length", "size", "test", "notes"));
    for (size_t i = 0; i < json_array_size(runs); i++) {
        const json_t *summary = json_array_get(runs, i);
        char start[sizeof "2026-01-31 09:30:00"] = "";

        ds_text_copy(start, sizeof start, ds_member_text(summary, "start"));
        if (strchr(start, 'T'))
            *strchr(start, 'T') = ' ';
        ds_grid_texts(&grid, DS_TEXTS(ds_member_text(summary, "run"), start,
                                      show_duration(ds_member_number(summary, "duration")).text,
                                      show_size(ds_member_number(summary, "size")).text,
                                      basename(ds_member_text(summary, "file")),
                                      show_notes(summary).text));
    }
    ds_grid_print(&grid, "");
    printf("%s in %s%s%s%s\n", ds_show_count((long long)json_array_size(runs), "run").text,
           ds_member_text(result, "directory"), *room.text ? ", with " : "", room.text,
           *room.text ? " free" : "");
}

const struct ds_command ds_command_runs = {
    .name = "runs",
    .summary = "list recordings",
    .description = "Lists runs, the newest last, and notes those that had a fault, lost rows, were "
                   "cut off or are being recorded. Every command that takes a RUN takes the word "
                   "in the first column.",
    .result = "Gives directory, free and runs, each with run, name, path, user, state, error, "
              "start, duration, rows, dropped, rate, decimation, size, signals, file, backend, "
              "fault and flight.",
    .uses = DS_USES({&folder_operand, .help = "A folder of runs. Default: yours at the daemon; "
                                              "without one, the folder runs, or the current one."},
                    {&ds_option_all, .help = "List every user's runs at the daemon."}),
    .examples = DS_TEXTS("dsctl runs", "dsctl runs runs"),
    .run = run,
    .print = print,
};
