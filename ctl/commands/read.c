#include <errno.h>
#include <math.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <unistd.h>

#include "ctl/client.h"
#include "ctl/diagnose/derive.h"
#include "ctl/diagnose/outlook.h"
#include "ctl/diagnose/reading.h"
#include "ctl/output.h"
#include "ctl/procedure/conduct.h"
#include "rpc/json.h"

#define USUAL_INTERVAL 0.25 /* s */
#define RAIL 1e-4           /* of the range */

static const struct ds_option names = {NULL, "INPUT", DS_VALUE_SIGNALS, .repeats = true};
static const struct ds_option every = {"--every", "TIME", .kind = DS_VALUE_TIME};

struct display {
    struct ds_call *call;
    struct ds_basis basis;
    struct ds_channels shown;
    struct ds_test *derived; /* NULL if the daemon's test has them all */
    struct ds_reading reading;
};

static bool has_all(const struct ds_channels *channels, const json_t *wanted)
{
    for (size_t i = 0; i < json_array_size(wanted); i++) {
        if (ds_channel_named(channels, json_string_value(json_array_get(wanted, i))) < 0)
            return false;
    }
    return true;
}

/* `wanted` is NULL for all. */
static bool choose(struct display *display, const struct ds_channels *inputs, const json_t *wanted)
{
    if (!wanted)
        display->shown = *inputs;
    for (size_t i = 0; i < json_array_size(wanted); i++) {
        const char *name = json_string_value(json_array_get(wanted, i));
        int index = ds_basis_find(display->call, inputs, name, "input");

        if (index < 0)
            return false;
        if (ds_channel_named(&display->shown, name) < 0)
            display->shown.at[display->shown.count++] = inputs->at[index];
    }
    return display->shown.count > 0 ||
           ds_call_fail(display->call, DS_EXIT_FAILED,
                        "this rig has no inputs; name a bench with --bench");
}

static bool may_load(struct ds_call *call)
{
    json_t *status = ds_client_ask(call, "status", NULL);
    bool free_to = ds_text_equal(ds_member_text(status, "phase"), "rest") &&
                   !ds_member_flag(status, "holding") &&
                   !ds_member_flag(json_object_get(status, "log"), "active");

    json_decref(status);
    return free_to;
}

static bool derive(struct display *display, const struct ds_test *test, const json_t *wanted)
{
    struct ds_error error;

    if (!ds_basis_open(&display->basis, display->call, test) ||
        !choose(display, ds_basis_inputs(&display->basis), wanted))
        return false;

    display->derived = ds_basis_build(&display->basis, ds_basis_tree(&display->basis), &error);
    return display->derived || ds_call_fail_error(display->call, &error);
}

static bool plan(struct display *display, const struct ds_test *test, const json_t *wanted)
{
    struct ds_call *call = display->call;
    const struct ds_channels *own = &test->request.inputs;
    const struct ds_channels *all = test->backend->hardware ? ds_bench_inputs(test->bench) : own;
    bool other_bench = ds_call_has(call, &ds_option_bench);

    if (!other_bench && (own->count == all->count || (wanted && has_all(own, wanted))))
        return choose(display, own, wanted);
    if (may_load(call))
        return derive(display, test, wanted);
    if (!other_bench && !wanted && own->count) {
        ds_warn("the bench's other inputs can be read once the rig is at rest and no run is open");
        return choose(display, own, NULL);
    }
    return (other_bench || choose(display, all, wanted)) &&
           ds_call_fail(call, DS_EXIT_FAILED,
                        "the daemon's test does not read that; stop the test and its run first");
}

static bool prepare(struct ds_call *call, const struct ds_test *test, void *context)
{
    json_t *wanted = ds_call_signals(call);
    bool planned = plan(context, test, wanted);

    json_decref(wanted);
    return planned;
}

static bool is_at_rail(const struct ds_wire *wire, double raw)
{
    double slack = RAIL * (wire->range.max - wire->range.min);

    return raw <= wire->range.min + slack || raw >= wire->range.max - slack;
}

static json_t *describe_input(const struct ds_test *test, const struct ds_reading *reading,
                              size_t input)
{
    const struct ds_wire *wire = ds_input_wire(test, input);
    bool saturated = wire && (is_at_rail(wire, ds_input_raw(test, input, reading->min[input])) ||
                              is_at_rail(wire, ds_input_raw(test, input, reading->max[input])));

    return json_pack(
        "{ss ss so so so so so ss sb}", "name", test->request.inputs.at[input].name, "unit",
        test->plan.signals[input].unit.text, "value", ds_json_number(reading->mean[input]), "noise",
        ds_json_number(ds_reading_noise(reading, input)), "min",
        ds_json_number(reading->min[input]), "max", ds_json_number(reading->max[input]), "raw",
        ds_json_number(ds_input_raw(test, input, reading->mean[input])), "raw_unit",
        wire ? ds_wire_raw_unit(wire) : "", "saturated", saturated);
}

static void print_input(const json_t *input, int width, int unit_width)
{
    double raw = ds_member_number(input, "raw");

    printf("%-*s %#13.6g %-*s  +- %-*.2g", width, ds_member_text(input, "name"),
           ds_member_number(input, "value"), unit_width, ds_member_text(input, "unit"),
           isnan(raw) ? 0 : 8, ds_member_number(input, "noise"));
    if (!isnan(raw))
        printf(" %11.*f %s", ds_text_equal(ds_member_text(input, "raw_unit"), "counts") ? 0 : 5,
               raw, ds_member_text(input, "raw_unit"));
    puts(ds_member_flag(input, "saturated") ? "  at the end of its range" : "");
}

/* On a terminal each table replaces the last. */
static void print_table(const json_t *inputs, bool first)
{
    size_t count = json_array_size(inputs);

    if (!first && isatty(STDOUT_FILENO))
        printf("\033[%zuA\r\033[J", count);
    else if (!first && count > 1)
        putchar('\n');
    for (size_t i = 0; i < count; i++)
        print_input(json_array_get(inputs, i), ds_column_width(inputs, "name", 0),
                    ds_column_width(inputs, "unit", 0));
}

/* False once the output takes no more. A reader that has seen enough is no failure. */
static bool flush(struct ds_call *call)
{
    if (fflush(stdout) == 0 && !ferror(stdout))
        return true;

    if (errno != EPIPE)
        ds_call_fail(call, DS_EXIT_FAILED, "cannot write the output: %s", strerror(errno));
    __fpurge(stdout);
    clearerr(stdout);
    return false;
}

static bool show(const struct display *display, const struct ds_test *test, bool first)
{
    const struct ds_reading *reading = &display->reading;
    json_t *inputs = json_array();
    json_t *line = json_pack("{sI sf so}", "tick", (json_int_t)reading->last_tick, "time",
                             (double)reading->last_tick / test->loop.rate, "inputs", inputs);

    for (size_t i = 0; i < display->shown.count; i++) {
        int input = ds_channel_named(&test->request.inputs, display->shown.at[i].name);

        json_array_append_new(inputs, describe_input(test, reading, (size_t)input));
    }
    if (display->call->json)
        ds_print_json(line, JSON_COMPACT);
    else
        print_table(inputs, first);
    json_decref(line);
    return flush(display->call);
}

static bool perform(struct ds_stand *stand, struct ds_logbook *book, void *context,
                    struct ds_error *error)
{
    struct display *display = context;
    struct ds_test *derived = display->derived;
    double interval = ds_call_number(display->call, &every, USUAL_INTERVAL);
    double count = ds_call_number(display->call, &ds_option_count, INFINITY);

    (void)book;
    display->derived = NULL;
    if ((derived && !ds_stand_load_test(stand, derived, error)) || !ds_reading_watch(stand, error))
        return false;

    for (uint64_t i = 0; (double)i < count; i++) {
        if (!ds_reading_take(&display->reading, stand, interval, error))
            return false;
        if (!show(display, ds_stand_test(stand), i == 0))
            break;
    }
    return true;
}

static json_t *conclude(struct ds_call *call, const struct ds_test *test, struct ds_logbook *book,
                        void *context)
{
    (void)call;
    (void)test;
    (void)book;
    (void)context;
    return NULL;
}

static json_t *run(struct ds_call *call)
{
    /* Without a daemon, ds_conduct would offer a FILE, which this command does not take. */
    json_t *status = ds_client_ask(call, "status", NULL);

    if (!status)
        return NULL;
    json_decref(status);

    struct display *display = ds_allocated(calloc(1, sizeof *display));

    display->call = call;
    json_decref(ds_conduct(call, &(struct ds_procedure){prepare, perform, conclude, display,
                                                        .folderless = true, .observing = true}));
    ds_test_destroy(display->derived);
    ds_basis_close(&display->basis);
    free(display);
    return NULL;
}

const struct ds_command ds_command_read = {
    .name = "read",
    .summary = "show the rig's inputs live, in their units and in volts",
    .description =
        "Shows each input's mean and its standard deviation, and what the card sees, until "
        "Ctrl-C. It moves nothing, and works in a fault too.\n"
        "To read inputs of the bench that the daemon's test does not name, it loads a test of "
        "its own, which needs the rig at rest and no open run. Your test comes back at the end.",
    .result = "Gives an object a line, with tick, time and inputs, each with name, unit, value, "
              "noise, min, max, raw, raw_unit and saturated.",
    .lines = true,
    .uses =
        DS_USES({&names, .help = "An input's name. Default: all."},
                {&ds_option_bench, .help = "Read this bench of the daemon's. Default: the test's."},
                {&every, .help = "Average over this time. Default: 250 ms."},
                {&ds_option_count, .help = "End after this many readings."}),
    .examples = DS_TEXTS("dsctl read --count 1", "dsctl read force --every 20ms --count 5"),
    .run = run,
};
