#include <math.h>
#include <string.h>

#include "ctl/output.h"
#include "ctl/stability/chart_report.h"
#include "ctl/stability/plane.h"

#define DEFAULT_GRID 200
#define COMPARED_GRID 61 /* only its boundary is drawn, and each point of that is solved for */

static const char *const along_names[] = {"frequency", "omega", "delta", "critical_cubic_gain",
                                          NULL};

static const struct ds_option along = {"--along", "QUANTITY", DS_VALUE_CHOICE, .repeats = true,
                                       .choices = along_names};
static const struct ds_option grid = {"--grid", "N", .kind = DS_VALUE_COUNT};
static const struct ds_option boundary_csv = {"--boundary-csv", "FILE", .kind = DS_VALUE_FILE};
static const struct ds_option best = {.name = "--best"};

struct job {
    struct ds_call *call;
    struct ds_analysis analysis;
    struct ds_interval spans[2];
    struct ds_chart_axis axes[2];
    struct ds_chart_plot plot;
    char labels[DS_CHART_PLOT_MAX_CHARTS][DS_TEXT_SIZE];
};

/* Of the gain on the main axis; or else the one whose gain is the larger. */
static size_t sensor_in_use(const struct job *job)
{
    const struct ds_catalog *catalog = &job->analysis.test->catalog;
    const struct ds_setting *gains[] = {ds_catalog_find(catalog, "feedback.kappa1"),
                                        ds_catalog_find(catalog, "feedback.kappa2")};
    const struct ds_setting *varied = job->spans[job->plot.charts[0]->main_axis].setting;

    if (varied == gains[0] || varied == gains[1])
        return varied == gains[1];
    return gains[1] && (!gains[0] || fabs(gains[1]->number) > fabs(gains[0]->number));
}

/* Adds the chart of the test with one value changed. */
static bool add_comparison(struct job *job, const struct ds_argument *change,
                           struct ds_error *error)
{
    struct ds_subject subject = job->analysis.subject;
    struct ds_chart_plot *plot = &job->plot;
    double value = 0;

    if (plot->count == DS_CHART_PLOT_MAX_CHARTS)
        return DS_FAIL(error, "at most %d can be compared", DS_CHART_PLOT_MAX_CHARTS - 1);

    const struct ds_setting *setting = ds_subject_parameter(&subject, change->name, error);

    if (!setting || !ds_quantity_parse(change->text, setting->unit, &value, error))
        return false;
    if (setting == job->spans[0].setting || setting == job->spans[1].setting)
        return DS_FAIL(error, "that is an axis of the chart; name a third parameter");

    struct ds_line line = ds_line_along(&job->analysis.subject, setting->name);
    struct ds_test *test = ds_line_test(&line, value, error);
    struct ds_equation own = ds_plane_equation(setting, setting->number);

    struct ds_chart_axis axes[2] = {job->axes[0], job->axes[1]};

    for (int k = 0; k < 2 && !ds_call_has(job->call, &grid); k++)
        axes[k].count = COMPARED_GRID;
    subject.test = test;
    plot->charts[plot->count] =
        test ? ds_chart_create(&subject, axes, false, &job->analysis.workers, error) : NULL;
    ds_test_destroy(test);

    ds_text_copy(job->labels[plot->count], DS_TEXT_SIZE, ds_plane_equation(setting, value).text);
    if (!strstr(job->labels[0], own.text))
        ds_text_list(job->labels[0], DS_TEXT_SIZE, own.text);
    return plot->charts[plot->count++] != NULL;
}

static bool read_points(struct job *job)
{
    const char *path = ds_call_text(job->call, &ds_plane_points);
    const struct ds_setting *axes[2] = {job->spans[0].setting, job->spans[1].setting};
    struct ds_error error;

    return !path || ds_chart_points_read(path, axes, &job->plot.measured, &error) ||
           ds_call_fail_error(job->call, &error);
}

static bool compute(struct job *job)
{
    struct ds_call *call = job->call;
    bool every_form = ds_call_has(call, &along) || ds_call_has(call, &boundary_csv);
    struct ds_error error;

    for (int k = 0; k < 2; k++)
        job->axes[k] = (struct ds_chart_axis){job->spans[k].setting->name, job->spans[k].from,
                                              job->spans[k].to,
                                              (size_t)ds_call_number(call, &grid, DEFAULT_GRID)};

    job->plot.charts[job->plot.count++] = ds_chart_create(
        &job->analysis.subject, job->axes, every_form, &job->analysis.workers, &error);
    if (!job->plot.charts[0])
        return ds_call_fail_error(call, &error);

    if (ds_call_has(call, &best))
        ds_chart_find_best(&job->analysis.subject, &job->analysis.workers, job->plot.charts[0]);

    job->plot.sensor = sensor_in_use(job);
    for (const struct ds_argument *other = ds_call_next(call, &ds_plane_compare, NULL); other;
         other = ds_call_next(call, &ds_plane_compare, other)) {
        if (!add_comparison(job, other, &error))
            return ds_call_fail(call, DS_EXIT_FAILED, "--compare %s=%s: %s", other->name,
                                other->text, error.message);
    }
    for (size_t i = 0; i < job->plot.count; i++)
        job->plot.labels[i] = job->labels[i];
    return true;
}

static bool draw(struct job *job)
{
    struct ds_call *call = job->call;
    struct ds_chart_plot plot = job->plot;
    const char *path = ds_call_text(call, &ds_option_plot);
    struct ds_unit_text units[2];
    struct ds_error error;

    plot.title = ds_call_text(call, &ds_option_title);
    for (int k = 0; k < 2; k++) {
        plot.axes[k] = ds_plane_axis(call, k ? &ds_plane_y_label : &ds_plane_x_label,
                                     &job->spans[k], &units[k]);
        plot.present[k] = job->spans[k].setting->number;
    }
    for (const struct ds_argument *wish = ds_call_next(call, &along, NULL); wish;
         wish = ds_call_next(call, &along, wish)) {
        for (size_t i = 0; i < DS_ALONGS; i++)
            plot.along[i] |= ds_text_equal(wish->text, along_names[i]);
    }
    return !path || ds_chart_plot_save(&plot, path, &error) || ds_call_fail_error(call, &error);
}

static json_t *run(struct ds_call *call)
{
    struct job job = {.call = call};

    if (!ds_plane_check_files(call) || !ds_analysis_open(call, &job.analysis))
        return NULL;

    bool done = ds_analysis_interval(call, &job.analysis, &ds_option_over, &ds_option_range,
                                     &job.spans[0]) &&
                ds_analysis_interval(call, &job.analysis, &ds_plane_and, &ds_plane_and_range,
                                     &job.spans[1]) &&
                read_points(&job) && compute(&job) &&
                ds_plane_write(call, &ds_option_csv, ds_chart_print_grid, job.plot.charts[0]) &&
                ds_plane_write(call, &boundary_csv, ds_chart_print_boundary, &job.plot) &&
                draw(&job);
    json_t *result = done ? ds_chart_describe(&job.analysis, job.spans, &job.plot) : NULL;

    for (size_t i = 0; i < job.plot.count; i++)
        ds_chart_destroy(job.plot.charts[i]);
    ds_chart_points_release(&job.plot.measured);
    ds_analysis_close(&job.analysis);
    return result;
}

static void print(const struct ds_call *call, const json_t *result)
{
    ds_chart_print(result);
    if (ds_call_has(call, &ds_option_plot))
        printf("drew it in %s\n", ds_call_text(call, &ds_option_plot));
    else
        printf("for a picture, add --plot chart.png\n");
    ds_print_warnings(result);
}

const struct ds_command ds_command_chart = {
    .name = "chart",
    .summary = "map the stable region over two parameters",
    .description =
        "Finds where the test is stable in the plane of two numeric parameters. It marks "
        "each piece of the boundary as a subcritical or supercritical Hopf curve, a "
        "real root or the neutral limit, and finds the double-Hopf points. Values that "
        "the test refuses are grey.",
    .result =
        "Gives x and y (the axes), nodes (their number in each state), verdicts, refusal, "
        "operating_point, double_hopf (each with x, y and two omega), boundary (each with x, "
        "y, loop, kind, omega, type, delta and critical_cubic_gain), best and points (each "
        "with x and y), and warnings. Only "
        "with --along or --boundary-csv does every Hopf point have a delta and a critical gain.",
    .uses = DS_USES(
        DS_ANALYSIS_USES, {&ds_option_over, "The parameter on the horizontal axis.", true},
        {&ds_option_range, "Its range.", true},
        {&ds_plane_and, "The parameter on the vertical axis.", true},
        {&ds_plane_and_range, "Its range.", true},
        {&grid, .help = "The nodes along each axis. Default: 200, and 61 for a comparison."},
        {&ds_option_csv, .help = "Write every node and its state to this file."},
        {&boundary_csv, .help = "Write the boundary's points to this file, as CSV."},
        DS_PLANE_PICTURE_USES,
        {&along, .help =
                     "Draw this quantity of the Hopf curves in a panel below: frequency, omega, "
                     "delta or critical_cubic_gain."},
        {&best, .help = "Also draw the line of best damping: over the axis that is a gain, or else "
                        "the vertical one."},
        {&ds_plane_points,
         .help =
             "Lay measured points over it, from a CSV file whose header names the two parameters."},
        {&ds_plane_compare,
         .help = "Also draw the boundary with this value of a third parameter."}),
    .examples =
        DS_TEXTS("dsctl chart --over tau --range 0:1 --and kappa1 --and-range -1:1 --plot a.png",
                 "dsctl chart arm.yaml --over tau --range 0:2 --and kappa2 --and-range -4:1"),
    .run = run,
    .print = print,
};
