#include "ctl/watch/glance.h"

#include "base/clock.h"
#include "ctl/client.h"
#include "ctl/live/live.h"
#include "ctl/watch/glyphs.h"
#include "ctl/watch/lines.h"
#include "rpc/json.h"

#define PERIOD 0.05 /* s */
#define LABEL "%-10s "
#define EVENTS_PRINTED 10

static bool is_whole(const struct ds_live *live)
{
    const struct ds_trail *trail = live->trail;

    return trail && trail->end - trail->begin == trail->capacity;
}

static bool check_health(struct ds_call *call, const struct ds_live *live, double *fresh)
{
    enum ds_live_health health = ds_live_health(live);
    const char *path = live->address.sun_path;

    if (health == DS_LIVE_FRESH)
        *fresh = ds_clock_seconds();
    if (health == DS_LIVE_LOST)
        return ds_call_fail(call, DS_EXIT_UNREACHABLE, "lost the daemon at %s", path);
    if (ds_clock_seconds() - *fresh < DS_PATIENCE_USUAL / 1e3)
        return true;

    if (health == DS_LIVE_HUNG)
        return ds_call_fail(call, DS_EXIT_FAILED, "the loop hangs; see 'dsctl status'");
    if (health == DS_LIVE_LAGGING)
        return ds_call_fail(call, DS_EXIT_FAILED,
                            "the signals come late, or the test no longer has them; name fewer");
    return ds_call_fail(call, DS_EXIT_UNREACHABLE, "the daemon at %s did not answer within %d s",
                        path, DS_PATIENCE_USUAL / 1000);
}

static json_t *describe_signals(const struct ds_trail *trail)
{
    json_t *signals = ds_allocated(json_deep_copy(trail->signals));

    for (size_t i = 0; i < trail->width; i++) {
        struct ds_trail_column whole = ds_trail_column(trail, i, 0, trail->end);
        double value = ds_trail_value(trail, i, trail->end - 1);

        json_object_update_new(json_array_get(signals, i),
                               json_pack("{so so so}", "value", ds_json_number(value), "min",
                                         ds_json_number(whole.min), "max",
                                         ds_json_number(whole.max)));
    }
    return signals;
}

/* Both are asked for after the last row, so that a fault in the rows is never left untold. */
static json_t *describe(struct ds_call *call, const struct ds_trail *trail)
{
    json_t *status = ds_client_ask(call, "status", NULL);
    json_t *events = status ? ds_client_ask(call, "events", NULL) : NULL;
    json_t *result = NULL;

    if (events)
        result = json_pack(
            "{sO sI sf sI so sO}", "status", status, "tick", (json_int_t)trail->end - 1, "span",
            (double)trail->capacity / trail->rate, "dropped", (json_int_t)trail->dropped, "signals",
            describe_signals(trail), "events", json_object_get(events, "events"));
    json_decref(status);
    json_decref(events);
    return result;
}

json_t *ds_glance_take(struct ds_call *call, json_t *names, double span)
{
    struct ds_live live;
    struct pollfd fds[DS_LIVE_FDS];
    double fresh = ds_clock_seconds();

    ds_live_open(&live, &call->address, span, PERIOD);
    ds_live_want(&live, names);
    do {
        poll(fds, DS_LIVE_FDS, ds_live_prepare(&live, fds));
        ds_live_step(&live);
    } while (!is_whole(&live) && check_health(call, &live, &fresh));

    json_t *result = is_whole(&live) ? describe(call, live.trail) : NULL;

    ds_live_close(&live);
    return result;
}

static void print_line(const char *label, const char *text, bool unicode)
{
    printf(LABEL "%ls\n", label, ds_glyphs(text, unicode).text);
}

static void print_signals(const json_t *result, bool unicode)
{
    static const char *const keys[] = {"value", "min", "max"};
    const json_t *signals = json_object_get(result, "signals");
    int width = ds_column_width(signals, "name", (int)strlen("signal"));

    printf("\n%-*s %13s %13s %13s  over %g s\n", width, "signal", "now", "min", "max",
           ds_member_number(result, "span"));
    for (size_t i = 0; i < json_array_size(signals); i++) {
        const json_t *signal = json_array_get(signals, i);
        const char *unit = ds_member_text(signal, "unit");

        printf("%-*ls", width, ds_glyphs(ds_member_text(signal, "name"), unicode).text);
        for (size_t k = 0; k < DS_COUNT(keys); k++)
            printf(" %13.6g", ds_member_number(signal, keys[k]));
        printf("%s%ls\n", *unit ? "  " : "", ds_glyphs(unit, unicode).text);
    }
}

void ds_glance_print(const struct ds_call *call, const json_t *result)
{
    const json_t *status = json_object_get(result, "status");
    const json_t *fault = json_object_get(status, "fault");
    const json_t *events = json_object_get(result, "events");
    size_t count = json_array_size(events);
    json_t *notes = ds_lines_notes(status);
    bool unicode = ds_glyphs_use_locale();

    (void)call;
    print_line("state",
               json_is_object(fault) ? ds_show_fault(fault).text : ds_line_state(status).text,
               unicode);
    print_line("timing", ds_line_timing(json_object_get(status, "timing")).text, unicode);
    print_line("log", ds_line_log(json_object_get(status, "log")).text, unicode);
    for (size_t i = 0; i < json_array_size(notes); i++)
        print_line("note", ds_show_exact(json_array_get(notes, i)).text, unicode);
    for (size_t i = count > EVENTS_PRINTED ? count - EVENTS_PRINTED : 0; i < count; i++)
        print_line("event", ds_line_event(json_array_get(events, i)).text, unicode);
    print_signals(result, unicode);

    if (ds_member_whole(result, "dropped") > 0)
        ds_warn("lost %s, and any peak in them; name fewer signals",
                ds_show_count(ds_member_whole(result, "dropped"), "tick").text);
    json_decref(notes);
}
