#include "ctl/plot/run_plot.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "ctl/plot/run_events.h"
#include "ctl/plot/run_signals.h"
#include "rpc/member.h"

/* A trip's limit is drawn once the signal comes within this fraction of it. */
#define NEAR_LIMIT 0.5

/* Two level lines with a break between them. */
struct limit_lines {
    double x[5], y[5];
};

struct panel {
    struct ds_series series[DS_FIGURE_COLOURS + 1];
    struct limit_lines limits;
    char limit_label[DS_PATH_SIZE + 16];
};

struct drawing {
    struct ds_run_reader *reader;
    struct ds_run_view *view;
    struct ds_run_events events;
    struct ds_choice choice;
    char name[NAME_MAX + 1]; /* of the run */

    struct ds_panel panels[DS_MAX_SIGNALS];
    struct panel contents[DS_MAX_SIGNALS];
    size_t panel_count;
};

/* Into the panel of its unit, or a new one once that has run out of colours. */
static void add_signal(struct drawing *drawing, size_t index)
{
    const struct ds_signal *signal = &drawing->view->info->signals[index];
    const struct ds_envelope *envelope = drawing->view->envelopes[index];
    size_t place = 0;

    while (place < drawing->panel_count &&
           (!ds_text_equal(drawing->panels[place].y.unit, signal->unit.text) ||
            drawing->panels[place].series_count == DS_FIGURE_COLOURS))
        place++;

    struct ds_panel *panel = &drawing->panels[place];
    struct panel *content = &drawing->contents[place];

    if (place == drawing->panel_count) {
        panel->y.label = ds_quantity_name(signal->unit.text);
        panel->y.unit = signal->unit.text;
        panel->series = content->series;
        drawing->panel_count++;
    }
    content->series[panel->series_count++] =
        (struct ds_series){signal->name, DS_SERIES_LINE, envelope->x, envelope->y, envelope->count};
}

/* How far the signal goes towards the limit, as a fraction of it. */
static double approach(const struct ds_series *series, double limit)
{
    double fraction = 0;

    for (size_t i = 0; limit != 0 && i < series->count; i++)
        fraction = fmax(fraction, series->y[i] / limit);
    return fraction;
}

/* Draws the limits of the one signal in the panel that comes nearest to its own. */
static void add_limits(struct drawing *drawing, size_t place)
{
    const struct ds_run_view *view = drawing->view;
    struct ds_panel *panel = &drawing->panels[place];
    struct panel *content = &drawing->contents[place];
    double nearest = NEAR_LIMIT;

    for (size_t i = 0; i < panel->series_count; i++) {
        const struct ds_series *series = &panel->series[i];
        struct ds_trip_limits limits = ds_run_trip_limits(view->info, series->label);
        double fraction = fmax(approach(series, limits.low), approach(series, limits.high));

        if (fraction <= nearest)
            continue;
        nearest = fraction;
        content->limits = (struct limit_lines){
            {view->from, view->to, NAN, view->from, view->to},
            {limits.low, limits.low, NAN, limits.high, limits.high},
        };
        ds_text_format(content->limit_label, sizeof content->limit_label, "trip on %s",
                       series->label);
    }
    if (nearest > NEAR_LIMIT)
        content->series[panel->series_count++] =
            (struct ds_series){content->limit_label, DS_SERIES_LIMIT, content->limits.x,
                               content->limits.y, DS_COUNT(content->limits.x)};
}

/* The view holds every signal. */
static void choose_main_signals(struct drawing *drawing)
{
    const struct ds_run_view *view = drawing->view;
    struct ds_extent extents[DS_MAX_SIGNALS];

    for (size_t i = 0; i < view->info->signal_count; i++) {
        extents[i] = DS_EXTENT_EMPTY;
        ds_extent_add(&extents[i], &(struct ds_axis){0}, view->envelopes[i]->y,
                      view->envelopes[i]->count);
    }
    ds_run_main_signals(view->info, extents, &drawing->choice);
}

static bool read_run(struct drawing *drawing, const struct ds_run_plot_request *request,
                     struct ds_error *error)
{
    const struct ds_run_info *info = ds_run_reader_info(drawing->reader);

    if (info->signal_count == 0)
        return DS_FAIL(error, "the run has no signals");
    if (!ds_choice_parse(&drawing->choice, info->signals, info->signal_count, request->signals,
                         error))
        return false;

    drawing->view =
        ds_run_view_read(drawing->reader, &drawing->choice, request->from, request->to, error);
    if (!drawing->view)
        return false;
    if (!request->signals)
        choose_main_signals(drawing);
    return ds_run_events_read(&drawing->events, drawing->reader, drawing->view, error);
}

struct ds_run_source ds_run_source(const char *name, const struct ds_run_info *info)
{
    const char *start = ds_member_optional(info->metadata, "start");
    const char *file = ds_member_optional(info->metadata, "file");
    struct ds_run_source source;

    ds_text_format(source.text, sizeof source.text, "run %s%s%s%s%s", name, start ? " of " : "",
                   start ? start : "", file ? ", " : "", file ? file : "");
    return source;
}

static bool draw(struct drawing *drawing, const char *title, struct ds_figure_target target,
                 struct ds_error *error)
{
    const struct ds_run_view *view = drawing->view;

    for (size_t i = 0; i < drawing->choice.count; i++)
        add_signal(drawing, drawing->choice.index[i]);
    for (size_t i = 0; !drawing->events.trips_changed && i < drawing->panel_count; i++)
        add_limits(drawing, i);

    struct ds_run_source source = ds_run_source(drawing->name, view->info);
    struct ds_figure figure = {
        .title = title ? title : drawing->name,
        .x = {.label = "time", .unit = "s", .min = view->from, .max = view->to, .unprefixed = true},
        .panels = drawing->panels,
        .panel_count = drawing->panel_count,
        .markers = drawing->events.markers,
        .marker_count = drawing->events.count,
        .bands = view->bands,
        .band_count = view->band_count,
        .source = source.text,
    };

    return ds_figure_draw(&figure, target, error);
}

static bool name_picture(struct drawing *drawing, const struct ds_run_plot_request *request,
                         struct ds_run_plot_result *result, struct ds_error *error)
{
    char folder[PATH_MAX];

    ds_text_copy(drawing->name, sizeof drawing->name,
                 basename(realpath(request->run, folder) ? folder : request->run));
    if (!request->out)
        ds_text_format(result->path, sizeof result->path, "%s.png", drawing->name);
    else if (!ds_text_copy(result->path, sizeof result->path, request->out))
        return DS_FAIL(error, "the path is too long: %s", request->out);
    return ds_figure_check_path(result->path, error);
}

static void report(const struct drawing *drawing, struct ds_run_plot_result *result)
{
    result->from = drawing->view->from;
    result->to = drawing->view->to;
    result->rows = drawing->view->rows;
    result->events = drawing->events.count;
    result->signal_count = drawing->choice.count;
    for (size_t i = 0; i < drawing->choice.count; i++)
        result->signals[i] = drawing->view->info->signals[drawing->choice.index[i]];
}

bool ds_run_plot(const struct ds_run_plot_request *request, struct ds_run_plot_result *result,
                 struct ds_error *error)
{
    struct drawing *drawing = calloc(1, sizeof *drawing);

    if (!drawing)
        return DS_FAIL(error, "out of memory");

    drawing->reader = ds_run_reader_open(request->run, error);

    bool drawn = drawing->reader && name_picture(drawing, request, result, error) &&
                 read_run(drawing, request, error) &&
                 draw(drawing, request->title,
                      (struct ds_figure_target){result->path, request->embedded}, error);

    if (drawn)
        report(drawing, result);
    ds_run_events_free(&drawing->events);
    ds_run_view_destroy(drawing->view);
    ds_run_reader_close(drawing->reader);
    free(drawing);
    return drawn;
}
