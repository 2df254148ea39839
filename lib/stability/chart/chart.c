#include <math.h>
#include <stdlib.h>

#include "stability/chart/private.h"
#include "stability/gaps.h"

const char *ds_chart_state_name(enum ds_chart_state state)
{
    static const char *const names[] = {"unstable", "stable", "refused", "undecided"};

    return names[state];
}

const char *ds_chart_kind_name(enum ds_chart_kind kind)
{
    static const char *const names[] = {"frame", "hopf", "real", "neutral", "double_hopf"};

    return names[kind];
}

double ds_chart_value(const struct ds_chart_axis *axis, double node)
{
    double part = node / (double)(axis->count - 1);

    return (1 - part) * axis->from + part * axis->to;
}

struct ds_line ds_chart_line(const struct ds_charting *charting, const double at[2], int axis)
{
    const struct ds_chart_axis *axes = charting->chart->axes;

    return (struct ds_line){charting->subject, 2, .names = {axes[axis].name, axes[!axis].name},
                            .origin = {0, at[!axis]}, .direction = {1, 0}};
}

struct ds_chart_point ds_chart_blank_point(double x, double y, size_t loop)
{
    return (struct ds_chart_point){
        {x, y}, loop, .omega = {NAN, NAN}, .delta = NAN, .critical = {NAN, NAN}};
}

static bool is_gain(const struct ds_chart_axis *axis)
{
    return ds_text_equal(axis->name, "feedback.kappa1") ||
           ds_text_equal(axis->name, "feedback.kappa2");
}

static bool check_axes(const struct ds_chart_axis axes[2], struct ds_error *error)
{
    if (ds_text_equal(axes[0].name, axes[1].name))
        return DS_FAIL(error, "both axes are %s; name two parameters", axes[0].name);

    for (int i = 0; i < 2; i++) {
        if (!(axes[i].from < axes[i].to && isfinite(axes[i].to - axes[i].from)))
            return DS_FAIL(error, "the range of %s must rise", axes[i].name);
        if (axes[i].count < 2 || axes[i].count > DS_CHART_MAX_NODES)
            return DS_FAIL(error, "a grid has 2 to %d nodes along an axis, not %zu",
                           DS_CHART_MAX_NODES, axes[i].count);
    }
    return true;
}

static bool fill(struct ds_charting *charting)
{
    struct ds_chart *chart = charting->chart;
    size_t nodes = chart->axes[0].count * chart->axes[1].count;
    struct ds_chart_edge *edges = NULL;
    struct ds_chart_edge *unknown_edges = NULL;

    chart->states = calloc(nodes, sizeof *chart->states);
    charting->verdicts = calloc(nodes, sizeof *charting->verdicts);

    bool done = chart->states && charting->verdicts && ds_chart_survey(charting) &&
                ds_chart_trace(chart, 1U << DS_CHART_REFUSED | 1U << DS_CHART_UNDECIDED,
                               &chart->unknown, &unknown_edges) &&
                ds_chart_trace(chart, 1U << DS_CHART_STABLE, &chart->stable, &edges) &&
                ds_chart_locate(charting, edges) && ds_chart_find_corners(charting) &&
                (ds_is_measured(charting->subject->test) || ds_chart_find_types(charting));

    free(edges);
    free(unknown_edges);
    free(charting->verdicts);
    return done;
}

struct ds_chart *ds_chart_create(const struct ds_subject *subject,
                                 const struct ds_chart_axis axes[2], bool every_form,
                                 const struct ds_workers *workers, struct ds_error *error)
{
    if (!check_axes(axes, error))
        return NULL;

    struct ds_chart *chart = calloc(1, sizeof *chart);

    if (chart)
        *chart = (struct ds_chart){{axes[0], axes[1]},
                                   .main_axis = is_gain(&axes[1]) || !is_gain(&axes[0])};

    if (!chart || !fill(&(struct ds_charting){subject, workers, every_form, chart, NULL}))
        ds_error_set(error, "out of memory; choose a coarser grid");
    else if (chart->totals[DS_CHART_STABLE] + chart->totals[DS_CHART_UNSTABLE] > 0)
        return chart;
    else
        ds_error_set(
            error, "no point of the chart can be judged: %s",
            (chart->totals[DS_CHART_UNDECIDED] ? chart->undecided : chart->refusal).message);

    ds_chart_destroy(chart);
    return NULL;
}

void ds_chart_destroy(struct ds_chart *chart)
{
    if (!chart)
        return;

    free(chart->states);
    free(chart->stable.points);
    free(chart->unknown.points);
    free(chart->double_hopfs);
    free(chart);
}
