#include "ctl/stability/chart_plot.h"

#include <math.h>
#include <stdlib.h>

#include "ctl/call.h"

#define MAX_PANELS (1 + DS_ALONGS)
#define MAX_SERIES 64
#define WIDE_SPAN 40   /* sizes that differ by more get a logarithmic axis */
#define BEST_JUMP 0.15 /* of the axis */
#define OUTLIERS 0.02  /* the part of a curve that may fall below that axis */

/* The kinds of line in a boundary. Between two points the earlier one is drawn. */
enum stroke {
    SUPERCRITICAL,
    SUBCRITICAL,
    HOPF,
    REAL,
    NEUTRAL,
    NO_STROKE
};

static const struct {
    const char *label;
    enum ds_series_style style;
    enum ds_colour colour;
} strokes[] = {
    [SUPERCRITICAL] = {"supercritical Hopf", DS_SERIES_LINE, DS_COLOUR_BLUE},
    [SUBCRITICAL] = {"subcritical Hopf", DS_SERIES_DASHED, DS_COLOUR_RED},
    [HOPF] = {"Hopf", DS_SERIES_LINE, DS_COLOUR_BLACK},
    [REAL] = {"real root", DS_SERIES_LINE, DS_COLOUR_GREEN},
    [NEUTRAL] = {"neutral limit", DS_SERIES_DOTTED, DS_COLOUR_BLACK},
};

struct sheet {
    struct ds_series series[MAX_SERIES];
    struct ds_look looks[MAX_SERIES];
    double *owned[MAX_SERIES];
    size_t count;
};

/* A series in the making. */
struct trace {
    double *x, *y;
    size_t count;
};

static struct trace trace_for(size_t points)
{
    double *memory = ds_allocated(calloc(2 * (points + 1), sizeof *memory));

    return (struct trace){memory, memory + points + 1, 0};
}

static void put(struct trace *trace, double x, double y)
{
    trace->x[trace->count] = x;
    trace->y[trace->count++] = y;
}

/* Takes the trace over. */
static void add(struct sheet *sheet, struct trace trace, const char *label,
                enum ds_series_style style, enum ds_colour colour)
{
    if (trace.count == 0) {
        free(trace.x);
        return;
    }
    sheet->series[sheet->count] = (struct ds_series){label, style, trace.x, trace.y, trace.count};
    sheet->looks[sheet->count] = (struct ds_look){colour, true};
    sheet->owned[sheet->count++] = trace.x;
}

/* Only for the key. */
static void add_entry(struct sheet *sheet, const char *label, enum ds_series_style style,
                      enum ds_colour colour)
{
    struct trace trace = trace_for(1);

    put(&trace, NAN, NAN);
    add(sheet, trace, label, style, colour);
}

static enum stroke stroke_of(const struct ds_chart_point *point)
{
    if (point->kind != DS_CHART_HOPF)
        return point->kind == DS_CHART_REAL      ? REAL
               : point->kind == DS_CHART_NEUTRAL ? NEUTRAL
                                                 : NO_STROKE;
    if (!point->classified || point->type == DS_HOPF_DEGENERATE)
        return HOPF;
    return point->type == DS_HOPF_SUBCRITICAL ? SUBCRITICAL : SUPERCRITICAL;
}

static enum stroke stroke_between(const struct ds_chart_point *a, const struct ds_chart_point *b)
{
    if (a->kind == DS_CHART_FRAME || b->kind == DS_CHART_FRAME)
        return NO_STROKE;
    return stroke_of(a) < stroke_of(b) ? stroke_of(a) : stroke_of(b);
}

/* The map's own second axis for DS_ALONGS. */
static double height_of(const struct ds_chart_plot *plot, const struct ds_chart_point *point,
                        enum ds_along along)
{
    if (along == DS_ALONGS)
        return point->at[1];
    if (point->kind != DS_CHART_HOPF)
        return NAN;
    if (along == DS_ALONG_DELTA)
        return point->delta;
    if (along == DS_ALONG_CRITICAL_GAIN)
        return point->critical[plot->sensor];
    return along == DS_ALONG_OMEGA ? point->omega[0] : point->omega[0] / (2 * M_PI);
}

/* Which values a panel shows: all; or for a logarithmic one, the sizes of those with a sign. */
struct view {
    enum ds_along along;
    int sign;
};

static double shown(const struct ds_chart_plot *plot, const struct ds_chart_point *point,
                    struct view view)
{
    double height = height_of(plot, point, view.along);

    return view.sign == 0 ? height : height * view.sign > 0 ? fabs(height) : NAN;
}

static struct trace trace_stroke(const struct ds_chart_plot *plot, const struct ds_outline *outline,
                                 enum stroke stroke, struct view view)
{
    struct trace trace = trace_for(3 * outline->count);
    size_t reached = outline->count;

    for (size_t i = 0; i < outline->count; i++) {
        size_t next = ds_outline_next(outline, i);
        const struct ds_chart_point *a = &outline->points[i];
        const struct ds_chart_point *b = &outline->points[next];

        if (stroke_between(a, b) != stroke || isnan(shown(plot, a, view) + shown(plot, b, view)))
            continue;

        if (reached != i) {
            put(&trace, NAN, NAN);
            put(&trace, a->at[0], shown(plot, a, view));
        }
        put(&trace, b->at[0], shown(plot, b, view));
        reached = next;
    }
    return trace;
}

static struct trace trace_area(const struct ds_outline *outline)
{
    struct trace trace = trace_for(2 * outline->count);

    for (size_t i = 0; i < outline->count; i++) {
        put(&trace, outline->points[i].at[0], outline->points[i].at[1]);
        if (ds_outline_next(outline, i) <= i)
            put(&trace, NAN, NAN);
    }
    return trace;
}

static enum ds_colour colour_of(size_t chart)
{
    static const enum ds_colour colours[DS_CHART_PLOT_MAX_CHARTS] = {
        DS_COLOUR_BLUE,   DS_COLOUR_RED,    DS_COLOUR_GREEN,
        DS_COLOUR_PURPLE, DS_COLOUR_ORANGE, DS_COLOUR_SKY};

    return colours[chart];
}

/* With several charts colour tells them apart, and the key shows the strokes in black. */
static void add_boundaries(struct sheet *sheet, const struct ds_chart_plot *plot)
{
    bool several = plot->count > 1;

    for (size_t k = 0; several && k < plot->count; k++)
        add_entry(sheet, plot->labels[k], DS_SERIES_LINE, colour_of(k));

    for (enum stroke stroke = 0; stroke < NO_STROKE; stroke++) {
        size_t before = sheet->count;

        for (size_t k = 0; k < plot->count; k++)
            add(sheet,
                trace_stroke(plot, &plot->charts[k]->stable, stroke, (struct view){DS_ALONGS, 0}),
                NULL, strokes[stroke].style, several ? colour_of(k) : strokes[stroke].colour);
        if (sheet->count > before)
            add_entry(sheet, strokes[stroke].label, strokes[stroke].style,
                      several ? DS_COLOUR_BLACK : strokes[stroke].colour);
    }
}

static void add_points(struct sheet *sheet, const struct ds_chart_plot *plot)
{
    const struct ds_chart *chart = plot->charts[0];
    struct trace present = trace_for(1);
    struct trace corners = trace_for(chart->double_hopf_count);
    struct trace measured = trace_for(plot->measured.count);
    bool within = true;

    for (size_t i = 0; i < plot->measured.count; i++)
        put(&measured, plot->measured.at[0][i], plot->measured.at[1][i]);
    add(sheet, measured, "measured", DS_SERIES_POINTS, DS_COLOUR_BLACK);

    for (int k = 0; k < 2; k++)
        within &= plot->present[k] >= plot->axes[k].min && plot->present[k] <= plot->axes[k].max;
    if (within)
        put(&present, plot->present[0], plot->present[1]);
    add(sheet, present, "operating point", DS_SERIES_STARS, DS_COLOUR_BLACK);

    for (size_t i = 0; i < chart->double_hopf_count; i++)
        put(&corners, chart->double_hopfs[i].at[0], chart->double_hopfs[i].at[1]);
    add(sheet, corners, "double Hopf", DS_SERIES_RINGS, DS_COLOUR_BLACK);
}

/* Where another valley becomes the deepest, the line jumps, and is broken. */
static void add_best(struct sheet *sheet, const struct ds_chart *chart)
{
    const struct ds_chart_axis *axis = &chart->axes[chart->main_axis];
    const double *values = chart->best.at[chart->main_axis];
    struct trace trace = trace_for(2 * chart->best.count);

    for (size_t i = 0; i < chart->best.count; i++) {
        if (i > 0 && fabs(values[i] - values[i - 1]) > BEST_JUMP * (axis->to - axis->from))
            put(&trace, NAN, NAN);
        put(&trace, chart->best.at[0][i], chart->best.at[1][i]);
    }
    add(sheet, trace, "best damping", DS_SERIES_LINE, DS_COLOUR_SKY);
}

static void fill_map(struct sheet *sheet, const struct ds_chart_plot *plot)
{
    const struct ds_chart *chart = plot->charts[0];
    const char *unknown = chart->band.to > 0                   ? "cannot tell"
                          : !chart->totals[DS_CHART_UNDECIDED] ? "refused"
                          : chart->totals[DS_CHART_REFUSED]    ? "refused or undecided"
                                                               : "undecided";

    add_points(sheet, plot);
    add_boundaries(sheet, plot);
    add_best(sheet, chart);
    add(sheet, trace_area(&chart->stable), "stable", DS_SERIES_AREA, DS_COLOUR_BLUE);
    add(sheet, trace_area(&chart->unknown), unknown, DS_SERIES_AREA, DS_COLOUR_BLACK);
}

/* The part of the boundary on which a quantity is smaller than that. */
static double part_below(const struct ds_chart_plot *plot, enum ds_along along, double limit)
{
    const struct ds_outline *outline = &plot->charts[0]->stable;
    double count = 0;
    double small = 0;

    for (size_t i = 0; i < outline->count; i++) {
        double size = fabs(height_of(plot, &outline->points[i], along));

        count += size > 0;
        small += size > 0 && size < limit;
    }
    return count > 0 ? small / count : 0;
}

/* Logarithmic if a good part of the curve would lie flat otherwise. */
static struct ds_axis axis_for(const struct ds_chart_plot *plot, enum ds_along along)
{
    const struct ds_outline *outline = &plot->charts[0]->stable;
    struct ds_axis axis = {.unit = along == DS_ALONG_FREQUENCY ? "Hz"
                                   : along == DS_ALONG_OMEGA   ? "rad/s"
                                                               : NULL};
    double top = 0;

    for (size_t i = 0; i < outline->count; i++)
        top = fmax(top, fabs(height_of(plot, &outline->points[i], along)));

    axis.logarithmic = isfinite(top) && part_below(plot, along, top / WIDE_SPAN) > 0.25;
    if (axis.logarithmic) {
        axis.min = axis.max = pow(10, ceil(log10(top)));
        while (part_below(plot, along, axis.min) > OUTLIERS)
            axis.min /= 10;
    }
    return axis;
}

static struct ds_axis fill_along(struct sheet *sheet, const struct ds_chart_plot *plot,
                                 enum ds_along along)
{
    static const char *const labels[DS_ALONGS][2] = {
        {"frequency", "frequency"},
        {"ω", "ω"},
        {"Δ", "|Δ|"},
        {"critical cubic gain", "|critical cubic gain|"}};
    struct ds_axis axis = axis_for(plot, along);
    bool by_sign = axis.logarithmic && along >= DS_ALONG_DELTA;

    for (int sign = by_sign; sign >= -by_sign; sign -= 2) {
        enum ds_colour colour = sign > 0 ? DS_COLOUR_GREEN : DS_COLOUR_PURPLE;
        size_t before = sheet->count;

        for (enum stroke stroke = 0; stroke <= HOPF; stroke++)
            add(sheet,
                trace_stroke(plot, &plot->charts[0]->stable, stroke, (struct view){along, sign}),
                NULL, strokes[stroke].style,
                by_sign           ? colour
                : plot->count > 1 ? colour_of(0)
                                  : strokes[stroke].colour);
        if (by_sign && sheet->count > before)
            add_entry(sheet, sign > 0 ? "positive" : "negative", DS_SERIES_LINE, colour);
    }
    axis.label = labels[along][by_sign];
    return axis;
}

bool ds_chart_plot_save(const struct ds_chart_plot *plot, const char *path, struct ds_error *error)
{
    struct sheet *sheets = ds_allocated(calloc(MAX_PANELS, sizeof *sheets));
    struct ds_panel panels[MAX_PANELS] = {{.y = plot->axes[1]}};
    const struct ds_look *looks[MAX_PANELS];
    struct ds_figure figure = {.title = plot->title,
                               .source = plot->source,
                               .x = plot->axes[0],
                               .panels = panels,
                               .panel_count = 1,
                               .looks = looks,
                               .tall = true};

    fill_map(&sheets[0], plot);
    for (enum ds_along along = 0; along < DS_ALONGS; along++) {
        size_t place = figure.panel_count;

        if (plot->along[along])
            panels[figure.panel_count++].y = fill_along(&sheets[place], plot, along);
    }
    for (size_t i = 0; i < figure.panel_count; i++) {
        panels[i].series = sheets[i].series;
        panels[i].series_count = sheets[i].count;
        looks[i] = sheets[i].looks;
    }

    bool saved = ds_figure_save(&figure, path, error);

    for (size_t i = 0; i < figure.panel_count; i++) {
        for (size_t k = 0; k < sheets[i].count; k++)
            free(sheets[i].owned[k]);
    }
    free(sheets);
    return saved;
}
