#include "ctl/stability/chart_report.h"

#include <math.h>

#include "ctl/output.h"
#include "ctl/stability/plane.h"
#include "rpc/json.h"
#include "setup/changes.h"

static void print_header(struct ds_csv *csv, const struct ds_chart *chart, const char *others)
{
    ds_csv_text(csv, chart->axes[0].name);
    ds_csv_text(csv, chart->axes[1].name);
    ds_csv_format(csv, "%s", others);
    ds_csv_end_row(csv);
}

void ds_chart_print_grid(struct ds_csv *csv, const void *context)
{
    const struct ds_chart *chart = context;
    const struct ds_chart_axis *axes = chart->axes;

    print_header(csv, chart, "state");
    for (size_t j = 0; j < axes[1].count; j++) {
        for (size_t i = 0; i < axes[0].count; i++) {
            ds_csv_rounded(csv, ds_chart_value(&axes[0], (double)i));
            ds_csv_rounded(csv, ds_chart_value(&axes[1], (double)j));
            ds_csv_text(csv, ds_chart_state_name(chart->states[j * axes[0].count + i]));
            ds_csv_end_row(csv);
        }
    }
}

void ds_chart_print_boundary(struct ds_csv *csv, const void *context)
{
    const struct ds_chart_plot *plot = context;
    const struct ds_chart *chart = plot->charts[0];

    print_header(csv, chart, "loop,kind,omega,second_omega,type,delta,critical_cubic_gain");
    for (size_t i = 0; i < chart->stable.count; i++) {
        const struct ds_chart_point *point = &chart->stable.points[i];

        if (point->kind == DS_CHART_FRAME)
            continue;

        ds_csv_rounded(csv, point->at[0]);
        ds_csv_rounded(csv, point->at[1]);
        ds_csv_format(csv, "%zu", point->loop);
        ds_csv_text(csv, ds_chart_kind_name(point->kind));
        ds_csv_rounded(csv, point->omega[0]);
        ds_csv_rounded(csv, point->omega[1]);
        ds_csv_text(csv, point->classified ? ds_hopf_type_name(point->type) : "");
        ds_csv_rounded(csv, point->delta);
        ds_csv_rounded(csv, point->critical[plot->sensor]);
        ds_csv_end_row(csv);
    }
}

static json_t *describe_axis(const struct ds_interval *span, size_t count)
{
    return json_pack("{ss ss sf sf sI}", "name", span->setting->name, "unit",
                     ds_unit_text(span->setting->unit).text, "from", span->from, "to", span->to,
                     "count", (json_int_t)count);
}

static json_t *describe_boundary(const struct ds_chart *chart, size_t sensor)
{
    json_t *points = json_array();

    for (size_t i = 0; i < chart->stable.count; i++) {
        const struct ds_chart_point *point = &chart->stable.points[i];

        if (point->kind == DS_CHART_FRAME || point->kind == DS_CHART_DOUBLE_HOPF)
            continue;
        json_array_append_new(
            points,
            json_pack("{sf sf sI ss so ss? so so}", "x", point->at[0], "y", point->at[1], "loop",
                      (json_int_t)point->loop, "kind", ds_chart_kind_name(point->kind), "omega",
                      ds_json_number(point->omega[0]), "type",
                      point->classified ? ds_hopf_type_name(point->type) : NULL, "delta",
                      ds_json_number(point->delta), "critical_cubic_gain",
                      ds_json_number(point->critical[sensor])));
    }
    return points;
}

static json_t *describe_corners(const struct ds_chart *chart)
{
    json_t *points = json_array();

    for (size_t i = 0; i < chart->double_hopf_count; i++) {
        const struct ds_chart_point *point = &chart->double_hopfs[i];

        json_array_append_new(points,
                              json_pack("{sf sf s[ff]}", "x", point->at[0], "y", point->at[1],
                                        "omega", point->omega[0], point->omega[1]));
    }
    return points;
}

static json_t *describe_points(const double *x, const double *y, size_t count)
{
    json_t *points = json_array();

    for (size_t i = 0; i < count; i++) {
        if (isfinite(x[i] + y[i]))
            json_array_append_new(points, json_pack("{sf sf}", "x", x[i], "y", y[i]));
    }
    return points;
}

static json_t *describe_present(const struct ds_analysis *analysis,
                                const struct ds_interval spans[2])
{
    struct ds_error error;
    struct ds_verdict verdict;
    struct ds_system *system = ds_system_create(analysis->test, &analysis->subject.about, &error);
    bool judged = system && ds_system_judge(system, &verdict, &error);

    ds_system_destroy(system);
    return json_pack("{so so so}", "x", ds_json_number(spans[0].setting->number), "y",
                     ds_json_number(spans[1].setting->number), "stable",
                     judged ? json_boolean(verdict.stable) : json_null());
}

static void add_warning(json_t *warnings, const char *label, const char *what,
                        const struct ds_error *reason)
{
    char text[3 * DS_TEXT_SIZE];

    ds_text_format(text, sizeof text, "%s%s%s: %s", label, *label ? ": " : "", what,
                   reason->message);
    if (*reason->message)
        json_array_append_new(warnings, ds_json_text(text));
}

static size_t count_outside(const struct ds_interval spans[2], const struct ds_chart_plot *plot)
{
    const struct ds_chart_points *points = &plot->measured;
    size_t count = 0;

    for (size_t i = 0; i < points->count; i++) {
        bool outside = false;

        for (int k = 0; k < 2; k++)
            outside |= points->at[k][i] < spans[k].from || points->at[k][i] > spans[k].to;
        count += outside;
    }
    return count;
}

static json_t *describe_warnings(const struct ds_interval spans[2],
                                 const struct ds_chart_plot *plot)
{
    json_t *warnings = json_array();

    if (count_outside(spans, plot))
        json_array_append_new(warnings,
                              json_sprintf("the ranges leave out %zu of the %zu measured points",
                                           count_outside(spans, plot), plot->measured.count));
    for (size_t i = 0; i < plot->count; i++) {
        const struct ds_chart *chart = plot->charts[i];
        const char *label = plot->labels[i];

        add_warning(warnings, label, "some nodes are undecided", &chart->undecided);
        add_warning(warnings, label, "some boundary points are missing", &chart->unlocated);
        add_warning(warnings, label, "some Hopf points have no type", &chart->unclassified);
    }
    return warnings;
}

json_t *ds_chart_describe(const struct ds_analysis *analysis, const struct ds_interval spans[2],
                          const struct ds_chart_plot *plot)
{
    const struct ds_chart *chart = plot->charts[0];
    const struct ds_chart_points *measured = &plot->measured;
    json_t *nodes = json_object();

    for (enum ds_chart_state state = 0; state < DS_CHART_STATES; state++)
        json_object_set_new(nodes, ds_chart_state_name(state),
                            json_integer((json_int_t)chart->totals[state]));
    return json_pack(
        "{so so so sI so so so so so so so so}", "x",
        describe_axis(&spans[0], chart->axes[0].count), "y",
        describe_axis(&spans[1], chart->axes[1].count), "nodes", nodes, "verdicts",
        (json_int_t)chart->verdicts, "refusal",
        ds_json_text(*chart->refusal.message ? chart->refusal.message : NULL), "operating_point",
        describe_present(analysis, spans), "double_hopf", describe_corners(chart), "boundary",
        describe_boundary(chart, plot->sensor), "best",
        describe_points(chart->best.at[0], chart->best.at[1], chart->best.count), "points",
        describe_points(measured->at[0], measured->at[1], measured->count), "measured",
        ds_analysis_describe_band(&chart->band), "warnings", describe_warnings(spans, plot));
}

static void print_place(const json_t *result, const json_t *point)
{
    for (int k = 0; k < 2; k++) {
        const char *key = k ? "y" : "x";
        const json_t *axis = json_object_get(result, key);
        const char *name = ds_member_text(axis, "name");

        printf("%s%s = %s", k ? ", " : "", ds_short_name(name) ? ds_short_name(name) : name,
               ds_show(json_object_get(point, key), ds_member_text(axis, "unit")).text);
    }
}

static void print_kinds(const json_t *boundary)
{
    static const char *const kinds[][2] = {{"subcritical", "subcritical Hopf"},
                                           {"supercritical", "supercritical Hopf"},
                                           {"degenerate", "Hopf without a type"},
                                           {"hopf", "Hopf of unknown type"},
                                           {"real", "real"},
                                           {"neutral", "neutral"}};
    char text[DS_TEXT_SIZE] = "";

    for (size_t k = 0; k < DS_COUNT(kinds); k++) {
        size_t count = 0;

        for (size_t i = 0; i < json_array_size(boundary); i++) {
            const json_t *point = json_array_get(boundary, i);
            const char *type = ds_member_text(point, "type");

            count += ds_text_equal(*type ? type : ds_member_text(point, "kind"), kinds[k][0]);
        }
        if (count)
            ds_text_append(text, sizeof text, "%s%zu %s", *text ? ", " : "", count, kinds[k][1]);
    }
    printf("boundary points: %s\n", *text ? text : "none");
}

void ds_chart_print(const json_t *result)
{
    const json_t *nodes = json_object_get(result, "nodes");
    const json_t *present = json_object_get(result, "operating_point");
    const json_t *stable = json_object_get(present, "stable");
    const json_t *corners = json_object_get(result, "double_hopf");

    printf("nodes: %lld stable, %lld unstable\n", ds_member_whole(nodes, "stable"),
           ds_member_whole(nodes, "unstable"));
    ds_analysis_print_band(result);
    if (ds_member_whole(nodes, "refused"))
        printf("%s at %s, as in: %s\n",
               json_is_object(json_object_get(result, "measured")) ? "cannot tell" : "refused",
               ds_show_count(ds_member_whole(nodes, "refused"), "node").text,
               ds_member_text(result, "refusal"));
    print_kinds(json_object_get(result, "boundary"));

    for (size_t i = 0; i < json_array_size(corners); i++) {
        const json_t *omega = json_object_get(json_array_get(corners, i), "omega");

        printf("double Hopf at ");
        print_place(result, json_array_get(corners, i));
        printf(": %.6g and %.6g rad/s\n", json_number_value(json_array_get(omega, 0)),
               json_number_value(json_array_get(omega, 1)));
    }

    printf("operating point ");
    print_place(result, present);
    printf(": %s\n", json_is_null(stable)   ? "undecided"
                     : json_is_true(stable) ? "stable"
                                            : "unstable");
}
