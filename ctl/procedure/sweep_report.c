#include "ctl/procedure/sweep_report.h"

#include <math.h>
#include <stdlib.h>

#include "ctl/output.h"
#include "ctl/plot/figure.h"
#include "ctl/procedure/table.h"
#include "procedure/gauge.h"
#include "rpc/json.h"
#include "setup/changes.h"

/* A jump changes the amplitude by this factor, and by this part of the sweep's greatest. */
#define JUMP_FACTOR 2
#define JUMP_PART 0.25

#define MARGIN 0.04

enum curve {
    UP,
    DOWN,
    UP_MARKS,
    DOWN_MARKS,
    UNSTEADY,
    CURVES
};

static json_t *describe_points(const json_t *noted)
{
    static const char *const keys[] = {"leg", "value",  "amplitude", "mean",
                                       "rms", "steady", "duration"};
    json_t *points = json_array();

    for (size_t i = 0; i < json_array_size(noted); i++) {
        const json_t *own = json_array_get(noted, i);

        if (ds_member_flag(own, "skipped"))
            continue;

        json_t *point = json_object();

        for (size_t k = 0; k < DS_COUNT(keys); k++)
            json_object_set(point, keys[k], json_object_get(own, keys[k]));
        json_array_append_new(points, point);
    }
    return points;
}

static double amplitude_at(const json_t *points, size_t i)
{
    return ds_member_number(json_array_get(points, i), "amplitude");
}

static double greatest_amplitude(const json_t *points)
{
    double greatest = 0;

    for (size_t i = 0; i < json_array_size(points); i++)
        greatest = fmax(greatest, amplitude_at(points, i));
    return greatest;
}

static json_t *find_jumps(const json_t *points, double floor)
{
    json_t *jumps = json_array();
    double greatest = greatest_amplitude(points);

    for (size_t i = 1; i < json_array_size(points); i++) {
        double low = fmin(amplitude_at(points, i - 1), amplitude_at(points, i));
        double high = fmax(amplitude_at(points, i - 1), amplitude_at(points, i));
        const json_t *point = json_array_get(points, i);

        if (high > JUMP_FACTOR * fmax(low, floor) && high - low > JUMP_PART * greatest)
            json_array_append_new(
                jumps, json_pack("{ss sf sf sb}", "leg", ds_member_text(point, "leg"), "from",
                                 ds_member_number(json_array_get(points, i - 1), "value"), "to",
                                 ds_member_number(point, "value"), "rises",
                                 amplitude_at(points, i) == high));
    }
    return jumps;
}

static bool write_table(const json_t *sweep, const char *path, struct ds_error *error)
{
    struct ds_table_column columns[] = {{"leg", "leg"},
                                        {"value", ds_member_text(sweep, "over")},
                                        {"amplitude", "amplitude"},
                                        {"mean", "mean"},
                                        {"rms", "rms"},
                                        {"steady", "steady"},
                                        {0}};

    return ds_table_write(json_object_get(sweep, "points"), columns, path, error);
}

/* The line of the way back begins at the turning point. `y` has a row for each curve. */
static void fill_curves(const json_t *points, double *x, double *y)
{
    size_t count = json_array_size(points);

    for (size_t i = 0; i < CURVES * count; i++)
        y[i] = NAN;
    for (size_t i = 0; i < count; i++) {
        const json_t *point = json_array_get(points, i);
        size_t leg = ds_text_equal(ds_member_text(point, "leg"), "up") ? UP : DOWN;

        x[i] = ds_member_number(point, "value");
        y[leg * count + i] = y[(UP_MARKS + leg) * count + i] = amplitude_at(points, i);
        if (i > 0)
            y[leg * count + i - 1] = amplitude_at(points, i - 1);
        if (!ds_member_flag(point, "steady"))
            y[UNSTEADY * count + i] = amplitude_at(points, i);
    }
}

static bool has_values(const double *y, size_t count)
{
    while (count && isnan(y[count - 1]))
        count--;
    return count > 0;
}

static bool draw(const json_t *sweep, bool logarithmic, const char *source, const char *path,
                 struct ds_error *error)
{
    static const struct ds_look looks[] = {{DS_COLOUR_BLUE, true},
                                           {DS_COLOUR_ORANGE, true},
                                           {DS_COLOUR_BLUE, true},
                                           {DS_COLOUR_ORANGE, true},
                                           {DS_COLOUR_BLACK, false}};
    const json_t *points = json_object_get(sweep, "points");
    size_t count = json_array_size(points);
    double *x = ds_allocated(calloc((CURVES + 1) * count, sizeof *x));
    struct ds_series series[] = {{.style = DS_SERIES_LINE},
                                 {.style = DS_SERIES_DASHED},
                                 {"sweeping up", .style = DS_SERIES_POINTS},
                                 {"sweeping down", .style = DS_SERIES_RINGS},
                                 {"not steady in time", .style = DS_SERIES_STARS}};
    double greatest = greatest_amplitude(points);
    char label[2 * DS_PATH_SIZE];

    fill_curves(points, x, x + count);
    for (size_t i = 0; i < CURVES; i++) {
        const double *y = x + (i + 1) * count;

        series[i] = (struct ds_series){has_values(y, count) ? series[i].label : NULL,
                                       series[i].style, x, y, count};
    }
    ds_text_format(label, sizeof label, "amplitude of %s", ds_member_text(sweep, "signal"));

    /* From zero, so that scatter does not pass for a loop. */
    struct ds_panel panel = {{label, ds_member_text(sweep, "signal_unit"), -MARGIN * greatest,
                              .max = (1 + MARGIN) * greatest},
                             series,
                             CURVES};
    struct ds_figure figure = {.x = {ds_member_text(sweep, "over"), ds_member_text(sweep, "unit"),
                                     .logarithmic = logarithmic},
                               .panels = &panel,
                               .panel_count = 1,
                               .looks = (const struct ds_look *[]){looks},
                               .tall = true,
                               .source = source};
    bool drawn = ds_figure_save(&figure, path, error);

    free(x);
    return drawn;
}

static void note_file(json_t *sweep, const char *key, const char *path, bool written,
                      const struct ds_error *error, json_t *warnings)
{
    json_object_set_new(sweep, key, ds_json_text(written ? path : NULL));
    if (!written)
        json_array_append_new(warnings, ds_json_text(error->message));
}

static struct ds_logbook_path path_of(const struct ds_logbook *book, size_t index, const char *type)
{
    char name[DS_NAME_SIZE];

    ds_text_format(name, sizeof name, "sweep-%zu.%s", index + 1, type);
    return ds_logbook_path(book, name);
}

json_t *ds_sweep_report(const struct ds_schedule *schedule, size_t index,
                        const struct ds_test *test, const struct ds_logbook *book, json_t *warnings)
{
    const struct ds_step *step = &schedule->steps[index];
    json_t *noted = ds_schedule_sweep_points(schedule, index, ds_logbook_points(book));
    json_t *points = describe_points(noted);
    struct ds_error error;

    json_decref(noted);
    if (!json_array_size(points)) {
        json_decref(points);
        return NULL;
    }

    const struct ds_setting *setting = ds_catalog_find(&test->catalog, ds_full_name(step->over));
    json_t *sweep =
        json_pack("{sI ss ss ss ss so so}", "step", (json_int_t)index + 1, "over", step->over,
                  "unit", setting ? ds_unit_text(setting->unit).text : "", "signal", step->measured,
                  "signal_unit", ds_gauge_signal(test, step->measured, &error)->unit.text, "jumps",
                  find_jumps(points, step->floor), "points", points);
    struct ds_logbook_path table = path_of(book, index, "csv");
    struct ds_logbook_path plot = path_of(book, index, "png");

    note_file(sweep, "table", table.text, write_table(sweep, table.text, &error), &error, warnings);
    note_file(sweep, "plot", plot.text,
              draw(sweep, step->spacing == DS_SPACING_LOG && step->from > 0,
                   ds_logbook_source(book), plot.text, &error),
              &error, warnings);
    return sweep;
}

static struct ds_shown heading(const char *name, const char *unit)
{
    struct ds_shown shown;

    ds_text_format(shown.text, sizeof shown.text, *unit ? "%s (%s)" : "%s%s", name, unit);
    return shown;
}

void ds_sweep_print(const json_t *sweep)
{
    const json_t *points = json_object_get(sweep, "points");
    const json_t *jumps = json_object_get(sweep, "jumps");
    const char *unit = ds_member_text(sweep, "unit");
    struct ds_shown over = heading(ds_member_text(sweep, "over"), unit);
    int width = (int)fmax((double)strlen(over.text), 12);

    printf("step %lld: the amplitude of %s\n%-6s%*s  %16s\n", ds_member_whole(sweep, "step"),
           ds_member_text(sweep, "signal"), "", width, over.text,
           heading("amplitude", ds_member_text(sweep, "signal_unit")).text);
    for (size_t i = 0; i < json_array_size(points); i++) {
        const json_t *point = json_array_get(points, i);

        printf("%-6s%*g  %16.4g%s\n", ds_member_text(point, "leg"), width,
               ds_member_number(point, "value"), amplitude_at(points, i),
               ds_member_flag(point, "steady") ? "" : "  not steady in time");
    }
    for (size_t i = 0; i < json_array_size(jumps); i++) {
        const json_t *jump = json_array_get(jumps, i);

        printf("sweeping %s, it %s between %s and %s\n", ds_member_text(jump, "leg"),
               ds_member_flag(jump, "rises") ? "jumps up" : "drops",
               ds_show(json_object_get(jump, "from"), unit).text,
               ds_show(json_object_get(jump, "to"), unit).text);
    }
    if (*ds_member_text(sweep, "plot"))
        printf("drawn in %s\n", ds_member_text(sweep, "plot"));
    putchar('\n');
}
