#include "ctl/procedure/hunt_plot.h"

#include <math.h>
#include <stdlib.h>

#include "ctl/output.h"
#include "ctl/stability/chart_plot.h"
#include "stability/system.h"

#define CURVE_POINTS 121
#define CHART_NODES 120
#define FREQUENCY_JUMP 0.05 /* from which the curve has gone over to another mode */
#define FREQUENCY_ROOM 3    /* times the highest measured; a mode above would flatten the rest */

struct curves {
    double value[CURVE_POINTS], growth[CURVE_POINTS], frequency[CURVE_POINTS];
};

/* One member of each object, or NaN where `stable` is 0 or 1 and the object's is not that. */
static double *column(const json_t *array, const char *key, int stable)
{
    double *values = ds_allocated(calloc(json_array_size(array) + 1, sizeof *values));

    for (size_t i = 0; i < json_array_size(array); i++) {
        const json_t *item = json_array_get(array, i);

        values[i] = stable < 0 || ds_member_flag(item, "stable") == stable
                        ? ds_member_number(item, key)
                        : NAN;
    }
    return values;
}

/* A mode that no loop moves is not excited through the loop either. */
static double complex rightmost(const struct ds_line *line, double value)
{
    struct ds_error error;
    struct ds_spectrum spectrum = {0};
    struct ds_system *system = ds_system_at(line, value, &error);
    size_t count = system && ds_system_roots(system, 1, &spectrum, &error) ? spectrum.count : 0;

    ds_system_destroy(system);
    for (size_t i = 0; i < count; i++) {
        if (!spectrum.fixed[i])
            return spectrum.roots[i];
    }
    return NAN * (1 + I);
}

static void predict(const struct ds_hunt *hunt, const struct ds_subject *subject,
                    const json_t *trials, struct curves *curves)
{
    struct ds_hunt_axis axis = {.from = hunt->along.from, .to = hunt->along.to, CURVE_POINTS};
    struct ds_line line = ds_line_along(subject, hunt->along.name);
    double last = NAN;
    double highest = NAN;

    for (size_t i = 0; i < json_array_size(trials); i++)
        highest = fmax(highest, ds_member_number(json_array_get(trials, i), "frequency"));
    for (size_t i = 0; i < CURVE_POINTS; i++) {
        double complex root = rightmost(&line, curves->value[i] = ds_hunt_value(&axis, i));
        double frequency = fabs(cimag(root)) / (2 * M_PI);

        curves->growth[i] = creal(root);
        curves->frequency[i] =
            fabs(frequency - last) > FREQUENCY_JUMP * last || frequency > FREQUENCY_ROOM * highest
                ? NAN
                : frequency;
        last = frequency;
    }
}

static struct ds_axis axis_of(const json_t *result, const char *name, const char *unit,
                              const struct ds_hunt_axis *axis)
{
    return (struct ds_axis){ds_member_text(result, name), ds_member_text(result, unit), axis->from,
                            .max = axis->to};
}

static size_t mark_switches(const json_t *result, struct ds_marker *markers,
                            struct ds_shown *labels)
{
    const json_t *switches = json_object_get(result, "switches");
    size_t count = 0;

    for (size_t i = 0; i < json_array_size(switches); i++) {
        const json_t *found = json_array_get(switches, i);
        double value = ds_member_number(found, "value");

        ds_text_format(labels[count].text, sizeof labels[count].text, "%.4g %s", value,
                       ds_member_text(result, "unit"));
        markers[count] = (struct ds_marker){value, labels[count].text, DS_TONE_ACCENT};
        count += isnan(value) ? 0 : 1;
    }
    return count;
}

static bool draw_line(const struct ds_hunt *hunt, const struct ds_subject *subject,
                      const json_t *result, const char *source, const char *path,
                      struct ds_error *error)
{
    static const struct ds_look looks[] = {{DS_COLOUR_SKY, true},
                                           {DS_COLOUR_BLUE, true},
                                           {DS_COLOUR_RED, true},
                                           {DS_COLOUR_BLACK, false}};
    const json_t *trials = json_object_get(result, "trials");
    size_t count = json_array_size(trials);
    size_t predicted = subject ? CURVE_POINTS : 0;
    struct ds_marker *markers = ds_allocated(calloc(count, sizeof *markers));
    struct ds_shown *labels = ds_allocated(calloc(count, sizeof *labels));
    double *at[] = {column(trials, "value", -1), column(trials, "growth", 1),
                    column(trials, "growth", 0), column(trials, "frequency", 1),
                    column(trials, "frequency", 0)};
    struct curves curves;

    if (subject)
        predict(hunt, subject, trials, &curves);

    struct ds_series growth[] = {
        {subject ? "predicted" : NULL, DS_SERIES_LINE, curves.value, curves.growth, predicted},
        {"measured, dies away", DS_SERIES_POINTS, at[0], at[1], count},
        {"measured, grows", DS_SERIES_RINGS, at[0], at[2], count},
        {NULL, DS_SERIES_DOTTED, (double[]){hunt->along.from, hunt->along.to}, (double[]){0, 0},
         2}};
    struct ds_series frequency[] = {
        {NULL, DS_SERIES_LINE, curves.value, curves.frequency, predicted},
        {NULL, DS_SERIES_POINTS, at[0], at[3], count},
        {NULL, DS_SERIES_RINGS, at[0], at[4], count}};
    struct ds_panel panels[] = {
        {{"growth", "1/s", .unprefixed = true}, growth, DS_COUNT(growth)},
        {{"frequency", "Hz", .unprefixed = true}, frequency, DS_COUNT(frequency)}};
    struct ds_figure figure = {.x = axis_of(result, "over", "unit", &hunt->along),
                               .panels = panels,
                               .panel_count = DS_COUNT(panels),
                               .markers = markers,
                               .marker_count = mark_switches(result, markers, labels),
                               .looks = (const struct ds_look *[]){looks, looks},
                               .source = source};
    bool drawn = ds_figure_save(&figure, path, error);

    for (size_t i = 0; i < DS_COUNT(at); i++)
        free(at[i]);
    free(labels);
    free(markers);
    return drawn;
}

/* A margin keeps the first and the last row of points off the frame. */
static struct ds_chart *predict_plane(const struct ds_hunt *hunt, const struct ds_subject *subject)
{
    struct ds_workers workers = {ds_workers_available(), NULL, NULL};
    double margin = (hunt->across.to - hunt->across.from) / 25;
    struct ds_chart_axis axes[] = {
        {hunt->along.name, hunt->along.from, hunt->along.to, CHART_NODES},
        {hunt->across.name, hunt->across.from - margin, hunt->across.to + margin, CHART_NODES}};
    struct ds_error ignored;

    return subject ? ds_chart_create(subject, axes, false, &workers, &ignored) : NULL;
}

static bool draw_plane(const struct ds_hunt *hunt, const struct ds_subject *subject,
                       const json_t *result, const char *source, const char *path,
                       struct ds_error *error)
{
    const json_t *switches = json_object_get(result, "switches");
    double *at[] = {column(switches, "value", -1), column(switches, "and", -1)};
    struct ds_chart_plot plot = {.axes = {axis_of(result, "over", "unit", &hunt->along),
                                          axis_of(result, "and", "and_unit", &hunt->across)},
                                 .source = source,
                                 .present = {NAN, NAN},
                                 .measured = {{at[0], at[1]}, json_array_size(switches)},
                                 .count = 1,
                                 .charts = {predict_plane(hunt, subject)}};
    struct ds_series series = {"measured", DS_SERIES_RINGS, at[0], at[1],
                               json_array_size(switches)};
    struct ds_panel panel = {plot.axes[1], &series, 1};
    struct ds_figure bare = {
        .x = plot.axes[0], .panels = &panel, .panel_count = 1, .tall = true, .source = source};

    if (plot.charts[0]) {
        plot.axes[1].min = plot.charts[0]->axes[1].from;
        plot.axes[1].max = plot.charts[0]->axes[1].to;
    }

    bool drawn = plot.charts[0] ? ds_chart_plot_save(&plot, path, error)
                                : ds_figure_save(&bare, path, error);

    ds_chart_destroy(plot.charts[0]);
    free(at[0]);
    free(at[1]);
    return drawn;
}

bool ds_hunt_plot(const struct ds_hunt *hunt, const struct ds_subject *subject,
                  const json_t *result, const char *source, const char *path,
                  struct ds_error *error)
{
    return (hunt->across.name ? draw_plane : draw_line)(hunt, subject, result, source, path, error);
}
