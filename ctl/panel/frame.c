/*
 * What has changed since a page's last frame. The page asks for each one, and says what it has. So
 * nothing is kept for it here, and no backlog of old numbers can build up in a slow tunnel.
 */
#include "ctl/panel/panel.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/clock.h"
#include "ctl/call.h"
#include "ctl/panel/reduce.h"
#include "rpc/json.h"
#include "rpc/member.h"

#define COLUMNS 1000 /* across a trace */
#define PATH_COLUMNS_A_COLUMN 3
#define SHORTEST_WINDOW 0.1 /* s */
#define MAX_TRACES 8
#define MAX_SPECTRUM_ROWS (1 << 18)
#define MAX_TICKS_A_FRAME (1 << 17) /* the monitor waits meanwhile, so more takes several */
#define FLOAT_DIGITS 7

static int64_t window_ticks(const struct ds_trail *trail, const json_t *body)
{
    double window = ds_member_number(body, "window");

    return (int64_t)(fmin(fmax(window, SHORTEST_WINDOW), DS_MONITOR_SECONDS) * trail->rate);
}

/* Columns lie at fixed ticks and are sent once, when complete, so a trace never shimmers. */
static struct ds_columns new_columns(const struct ds_live *live, const json_t *body)
{
    const struct ds_trail *trail = live->trail;
    int64_t ticks = window_ticks(trail, body);
    int64_t step = ticks / COLUMNS + 1;
    int64_t to = trail->end / step * step;
    int64_t oldest = (to - ticks > trail->begin ? to - ticks : trail->begin) / step * step;
    int64_t had = ds_member_whole(body, "from");
    bool continues =
        ds_member_whole(body, "epoch") == (long long)live->trails && had > oldest && had <= to;
    int64_t from = continues ? had : oldest;
    int64_t reach = from + MAX_TICKS_A_FRAME / step * step;

    return (struct ds_columns){from, to < reach ? to : reach, step};
}

static json_t *describe_traces(struct ds_monitor *monitor, const json_t *names,
                               struct ds_columns columns)
{
    json_t *traces = json_object();

    for (size_t i = 0, signal = 0; i < json_array_size(names) && i < MAX_TRACES; i++) {
        const char *name = json_string_value(json_array_get(names, i));

        if (ds_monitor_want(monitor, name, &signal))
            json_object_set_new(traces, name,
                                ds_reduce_trace(monitor->live.trail, signal, columns));
    }
    return traces;
}

static json_t *describe_path(struct ds_monitor *monitor, const json_t *names,
                             struct ds_columns columns)
{
    size_t signals[2];
    bool has_x = ds_monitor_want(monitor, json_string_value(json_array_get(names, 0)), &signals[0]);
    bool has_y = ds_monitor_want(monitor, json_string_value(json_array_get(names, 1)), &signals[1]);

    columns.step = (columns.step - 1) / PATH_COLUMNS_A_COLUMN + 1;
    return has_x && has_y ? ds_reduce_path(monitor->live.trail, signals, columns) : json_null();
}

/* Under the monitor's lock. */
static json_t *describe_plots(struct ds_monitor *monitor, const json_t *body)
{
    const struct ds_trail *trail = monitor->live.trail;
    struct ds_columns columns =
        trail ? new_columns(&monitor->live, body) : (struct ds_columns){.step = 1};
    json_t *plots =
        json_pack("{sI sI sI so so}", "epoch", (json_int_t)monitor->live.trails, "from",
                  (json_int_t)columns.from, "to", (json_int_t)columns.to, "traces",
                  describe_traces(monitor, json_object_get(body, "traces"), columns), "path",
                  describe_path(monitor, json_object_get(body, "path"), columns));
    size_t signal = 0;

    if (ds_monitor_want(monitor, json_string_value(json_object_get(body, "spectrum")), &signal) &&
        trail) {
        int64_t ticks = (int64_t)fmin((double)window_ticks(trail, body), MAX_SPECTRUM_ROWS);

        json_object_set_new(plots, "spectrum", ds_reduce_spectrum(trail, signal, ticks));
    }
    return plots;
}

char *ds_panel_frame(struct ds_panel_request *request)
{
    struct ds_panel_context *panel = request->panel;
    struct ds_error problem;

    pthread_mutex_lock(&panel->monitor.lock);

    bool live = ds_monitor_check(&panel->monitor, &problem);
    json_t *news = ds_monitor_news(&panel->monitor, ds_member_whole(request->body, "version"));
    json_t *plots = live ? describe_plots(&panel->monitor, request->body) : json_null();

    pthread_mutex_unlock(&panel->monitor.lock);
    json_object_update_new(news, json_pack("{sf sb so}", "clock", ds_clock_seconds(), "read_only",
                                           panel->read_only, "problem",
                                           ds_json_text(live ? NULL : problem.message)));

    /* A parameter needs every digit, and a plot does not. */
    char *exact = ds_allocated(ds_json_dump(news, JSON_COMPACT));
    char *rounded = ds_allocated(
        json_dumps(plots, JSON_COMPACT | JSON_ENCODE_ANY | JSON_REAL_PRECISION(FLOAT_DIGITS)));
    char *text = NULL;
    int length = asprintf(&text, "{\"news\":%s,\"plots\":%s}", exact, rounded);

    free(exact);
    free(rounded);
    json_decref(news);
    json_decref(plots);
    return ds_allocated(length < 0 ? NULL : text);
}
