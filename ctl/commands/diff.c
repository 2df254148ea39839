#include <math.h>

#include "ctl/output.h"
#include "ctl/report/comparison.h"
#include "ctl/report/grid.h"
#include "ctl/report/phrase.h"

static const struct ds_option other_run = {.value = "OTHER", .kind = DS_VALUE_RUN};

static json_t *run(struct ds_call *call)
{
    struct ds_playback a;
    struct ds_playback b = {0};
    bool opened = ds_playback_open(call, ds_call_text(call, &ds_operand_run), &a) &&
                  ds_playback_open(call, ds_call_text(call, &other_run), &b) &&
                  ds_playback_narrow(call, &a) && ds_playback_narrow(call, &b);
    json_t *result = opened ? ds_compare_runs(&a, &b) : NULL;

    if (a.failed || b.failed) {
        json_decref(result);
        result = ds_call_fail_error(call, a.failed ? &a.error : &b.error);
    }
    ds_playback_close(&a);
    ds_playback_close(&b);
    return result;
}

static void print_runs(const json_t *result)
{
    struct ds_grid grid = {0};

    for (const char *const *key = DS_TEXTS("a", "b"); *key; key++) {
        const json_t *side = json_object_get(result, *key);

        ds_grid_texts(&grid,
                      DS_TEXTS(*key, ds_member_text(side, "path"), ds_member_text(side, "start"),
                               ds_phrase_time(ds_member_number(side, "duration")).text,
                               ds_member_text(side, "file")));
    }
    ds_grid_print(&grid, "");
}

/* With every digit if six would hide the difference. */
static void add_values(struct ds_grid *grid, const json_t *difference)
{
    const json_t *values[] = {json_object_get(difference, "a"), json_object_get(difference, "b")};
    const char *unit = ds_member_text(difference, "unit");
    bool close = ds_text_equal(ds_show(values[0], unit).text, ds_show(values[1], unit).text);

    for (size_t i = 0; i < DS_COUNT(values); i++) {
        if (json_is_null(values[i]))
            ds_grid_cell(grid, "–");
        else if (close)
            ds_grid_cell(grid, "%s %s", ds_show_exact(values[i]).text, unit);
        else
            ds_grid_cell(grid, "%s", ds_show(values[i], unit).text);
    }
}

static void print_part(const json_t *result, const char *key, const char *heading)
{
    const json_t *differences = json_object_get(result, key);
    struct ds_grid grid = {0};

    if (json_array_size(differences) == 0)
        return;

    putchar('\n');
    ds_grid_texts(&grid, DS_TEXTS(heading, "a", "b"));
    for (size_t i = 0; i < json_array_size(differences); i++) {
        ds_grid_row(&grid);
        ds_grid_cell(&grid, "  %s", ds_member_text(json_array_get(differences, i), "name"));
        add_values(&grid, json_array_get(differences, i));
    }
    ds_grid_print(&grid, "");
}

static void print_signals(const json_t *signals)
{
    struct ds_grid grid = {0};

    putchar('\n');
    ds_grid_texts(&grid, DS_TEXTS("signal", "RMS of a", "RMS of b", "peak of a", "peak of b",
                                  "RMS of b - a"));
    for (size_t i = 0; i < json_array_size(signals); i++) {
        const json_t *signal = json_array_get(signals, i);
        const json_t *sides[] = {json_object_get(signal, "a"), json_object_get(signal, "b")};
        const char *unit = ds_member_text(signal, "unit");

        ds_grid_row(&grid);
        ds_grid_cell(&grid, "  %s", ds_member_text(signal, "name"));
        for (size_t k = 0; k < DS_COUNT(sides); k++)
            ds_grid_cell(&grid, "%s",
                         ds_phrase_quantity(ds_member_number(sides[k], "rms"), unit).text);
        for (size_t k = 0; k < DS_COUNT(sides); k++) {
            double peak =
                fmax(-ds_member_number(sides[k], "min"), ds_member_number(sides[k], "max"));

            ds_grid_cell(&grid, "%s", ds_phrase_quantity(peak, unit).text);
        }
        ds_grid_cell(&grid, "%s", ds_phrase_percent(ds_member_number(signal, "difference")).text);
    }
    ds_grid_print(&grid, "");
}

static void print(const struct ds_call *call, const json_t *result)
{
    char same[DS_TEXT_SIZE] = "";

    (void)call;
    print_runs(result);
    print_part(result, "versions", "made with");
    print_part(result, "settings", "setting at the start");
    print_part(result, "bench", "bench");
    print_part(result, "events", "time of an event");
    if (!ds_member_flag(result, "same_samples"))
        print_signals(json_object_get(result, "signals"));

    for (const char *const *key = DS_TEXTS("versions", "settings", "bench", "events"); *key;
         key++) {
        if (json_array_size(json_object_get(result, *key)) == 0)
            ds_text_list(same, sizeof same, *key);
    }
    if (ds_member_flag(result, "same_samples"))
        ds_text_list(same, sizeof same, "every sample");
    if (*same)
        printf("\nthe same in both: %s\n", same);
}

const struct ds_command ds_command_diff = {
    .name = "diff",
    .summary = "compare two runs",
    .description = "Lists what differs between two runs: versions, settings, the bench, events and "
                   "signals. Rows are compared where they are equally far from their runs' first, "
                   "and the RMS of their difference is given as a share of the first run's. The "
                   "status is 0 whether or not they differ.",
    .result =
        "Gives a, b, identical, same_samples; versions, settings, bench and events, each with "
        "name, a, b and unit; and signals, each with name, unit, a, b and difference.",
    .uses = DS_USES(DS_RUN_USE, {&other_run, "The run to compare with it.", true}, DS_WINDOW_USES),
    .examples = DS_TEXTS("dsctl diff runs/decay runs/rehearsal"),
    .run = run,
    .print = print,
};
