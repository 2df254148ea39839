/* The line through a chart on which the test is damped best. */
#include <math.h>

#include "stability/chart/private.h"
#include "stability/damping.h"

/* About a thousandth of the stable stretch, which is finer than a line's width. */
static const struct ds_damping_effort effort = {.cells = 16, .valleys = 2, .steps = 10};

struct search {
    struct ds_charting charting;
    struct ds_chart_best *best;
};

static bool is_stable(const struct ds_chart *chart, size_t along, size_t across)
{
    size_t width = chart->axes[0].count;

    return along < chart->axes[chart->main_axis].count &&
           chart->states[chart->main_axis ? along * width + across : across * width + along] ==
               DS_CHART_STABLE;
}

static void search_across(void *context, size_t index)
{
    const struct search *search = context;
    const struct ds_chart *chart = search->charting.chart;
    int axis = chart->main_axis;
    const struct ds_chart_axis *main = &chart->axes[axis];
    size_t across = index * (chart->axes[!axis].count - 1) / (search->best->count - 1);
    double at[2] = {NAN, NAN};
    double abscissa = 0;

    at[!axis] = ds_chart_value(&chart->axes[!axis], (double)across);

    struct ds_line line = ds_chart_line(&search->charting, at, axis);

    for (size_t first = 0, end = 0; first < main->count; first = ++end) {
        struct ds_best_damping found;
        struct ds_error ignored;

        while (is_stable(chart, end, across))
            end++;
        if (end > first &&
            ds_line_best_damping(&line, ds_chart_value(main, (double)(first - (first > 0))),
                                 ds_chart_value(main, (double)(end - (end == main->count))), effort,
                                 &found, &ignored) &&
            found.abscissa < abscissa) {
            abscissa = found.abscissa;
            at[axis] = found.t > main->from && found.t < main->to ? found.t : NAN;
        }
    }
    search->best->at[0][index] = at[0];
    search->best->at[1][index] = at[1];
}

void ds_chart_find_best(const struct ds_subject *subject, const struct ds_workers *workers,
                        struct ds_chart *chart)
{
    size_t nodes = chart->axes[!chart->main_axis].count;
    struct search search = {{subject, workers, .chart = chart}, &chart->best};

    chart->best.count = nodes < DS_CHART_BEST_POINTS ? nodes : DS_CHART_BEST_POINTS;
    ds_workers_run(workers, chart->best.count, search_across, &search);
}
