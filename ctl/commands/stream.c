#include <limits.h>
#include <math.h>
#include <stdio_ext.h>

#include "convert/csv.h"
#include "ctl/client.h"
#include "ctl/options.h"
#include "ctl/output.h"

static const struct ds_option names = {NULL, "SIGNAL", DS_VALUE_SIGNALS, .repeats = true};

struct stream {
    struct ds_call *call;
    json_t *columns; /* their names */
    long long dropped;
};

static json_t *subscribe(struct ds_call *call)
{
    if (ds_call_has(call, &ds_option_count) && ds_call_has(call, &ds_option_duration))
        return ds_call_fail(call, DS_EXIT_USAGE, "give --count or --duration, not both");

    json_t *params = json_pack("{so*}", "signals", ds_call_signals(call));

    ds_client_pass(params, "decimation", call, &ds_option_decimation);
    ds_client_pass(params, "count", call, &ds_option_count);
    ds_client_pass(params, "duration", call, &ds_option_duration);
    return ds_client_ask(call, "stream", params);
}

static json_t *column_names(const json_t *signals)
{
    json_t *columns = ds_allocated(json_pack("[sss]", "tick", "time", "flags"));

    for (size_t i = 0; i < json_array_size(signals); i++)
        json_array_append(columns, json_object_get(json_array_get(signals, i), "name"));
    return columns;
}

static void print_csv(const json_t *row)
{
    struct ds_csv csv = {.out = stdout};

    for (size_t i = 0; i < json_array_size(row); i++) {
        const json_t *value = json_array_get(row, i);

        if (json_is_string(value))
            ds_csv_text(&csv, json_string_value(value));
        else
            ds_csv_number(&csv, json_is_number(value) ? json_number_value(value) : NAN);
    }
    ds_csv_end_row(&csv);
}

static void print_object(const json_t *columns, const json_t *row)
{
    json_t *object = json_object();

    for (size_t i = 0; i < json_array_size(columns); i++)
        json_object_set(object, json_string_value(json_array_get(columns, i)),
                        json_array_get(row, i));
    ds_print_json(object, JSON_COMPACT);
    json_decref(object);
}

/* False once the output takes no more. Writes end with a row, so Ctrl-C leaves no half of one. */
static bool print_rows(struct stream *stream, const json_t *params)
{
    const json_t *rows = json_object_get(params, "rows");
    long long dropped = ds_member_whole(params, "dropped");

    if (dropped > stream->dropped)
        ds_warn("lost %s by reading too slowly; ask for fewer signals, or use --decimation",
                ds_show_count(dropped - stream->dropped, "tick").text);
    stream->dropped = dropped;

    for (size_t i = 0; i < json_array_size(rows); i++) {
        if (stream->call->json)
            print_object(stream->columns, json_array_get(rows, i));
        else
            print_csv(json_array_get(rows, i));
        if (__fpending(stdout) > PIPE_BUF / 2 && fflush(stdout) != 0)
            return false;
    }
    return fflush(stdout) == 0 && !ferror(stdout);
}

static const char *explain(const char *reason)
{
    if (ds_text_equal(reason, "load"))
        return "the daemon's test was replaced";
    return ds_text_equal(reason, "shutdown") ? "the daemon shut down" : reason;
}

/* False at the stream's end. */
static bool handle(struct stream *stream, const json_t *message)
{
    const char *method = ds_member_text(message, "method");
    const json_t *params = json_object_get(message, "params");
    const char *reason = ds_member_text(params, "reason");

    if (ds_text_equal(method, "rows"))
        return print_rows(stream, params);
    if (!ds_text_equal(method, "stream.end"))
        return true;

    if (!ds_text_equal(reason, "count"))
        ds_call_fail(stream->call, DS_EXIT_FAILED, "the stream ended early: %s", explain(reason));
    return false;
}

static json_t *run(struct ds_call *call)
{
    static char buffer[1 << 16]; /* holds the longest row; stdout uses it until the exit */
    json_t *answer = subscribe(call);

    if (!answer)
        return NULL;

    struct stream stream = {call, column_names(json_object_get(answer, "signals")), 0};

    setvbuf(stdout, buffer, _IOFBF, sizeof buffer);
    if (!call->json)
        print_csv(stream.columns);

    for (bool more = fflush(stdout) == 0; more;) {
        json_t *message = ds_client_receive(call);

        more = message && handle(&stream, message);
        json_decref(message);
    }
    json_decref(stream.columns);
    json_decref(answer);
    return NULL;
}

const struct ds_command ds_command_stream = {
    .name = "stream",
    .summary = "print signals as CSV, live",
    .description = "Prints rows as CSV while the loop makes them: a header, then tick, time, flags "
                   "and the signals, in SI units and with every digit. It goes on until Ctrl-C or "
                   "until the pipe closes.\n"
                   "A reader that is too slow never holds the loop. It loses rows instead, which "
                   "is reported on standard error.",
    .result = "Gives an object a line, with tick, time, flags and a member for each signal.",
    .lines = true,
    .uses = DS_USES(
        {&names, .help = "A signal's name; * and ? are wildcards. Default: all."},
        {&ds_option_signals, .help = "The same, separated by commas."},
        {&ds_option_decimation, .help = "Print a row every N ticks, filtered against aliasing."},
        {&ds_option_count, .help = "End after this many rows."},
        {&ds_option_duration, .help = "End after this much of the rig's time."}),
    .examples = DS_TEXTS("dsctl stream model.y --duration 500ms > y.csv",
                         "dsctl stream 'model.*' --decimation 10 | head"),
    .run = run,
};
