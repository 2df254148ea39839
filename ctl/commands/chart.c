#include <math.h>
#include <string.h>

#include "ctl/output.h"
#include "ctl/stability/chart_plot.h"
#include "ctl/stability/plane.h"
#include "rpc/json.h"
#include "setup/changes.h"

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
    for (size_t i = 0; i < plot.count; i++)
        plot.labels[i] = job->labels[i];
    for (const struct ds_argument *wish = ds_call_next(call, &along, NULL); wish;
         wish = ds_call_next(call, &along, wish)) {
        for (size_t i = 0; i < DS_ALONGS; i++)
            plot.along[i] |= ds_text_equal(wish->text, along_names[i]);
    }
    return !path || ds_chart_plot_save(&plot, path, &error) || ds_call_fail_error(call, &error);
}

static void print_grid(FILE *file, const void *context)
{
    const struct ds_chart *chart = context;
    const struct ds_chart_axis *axes = chart->axes;

    fprintf(file, "%s,%s,state\n", axes[0].name, axes[1].name);
    for (size_t j = 0; j < axes[1].count; j++) {
        for (size_t i = 0; i < axes[0].count; i++)
            fprintf(file, "%s,%s,%s\n", ds_plane_cell(ds_chart_value(&axes[0], (double)i)).text,
                    ds_plane_cell(ds_chart_value(&axes[1], (double)j)).text,
                    ds_chart_state_name(chart->states[j * axes[0].count + i]));
    }
}

static void print_boundary(FILE *file, const void *context)
{
    const struct ds_chart_plot *plot = context;
    const struct ds_chart *chart = plot->charts[0];

    fprintf(file, "%s,%s,loop,kind,omega,second_omega,type,delta,critical_cubic_gain\n",
            chart->axes[0].name, chart->axes[1].name);
    for (size_t i = 0; i < chart->stable.count; i++) {
        const struct ds_chart_point *point = &chart->stable.points[i];

        if (point->kind == DS_CHART_FRAME)
            continue;
        fprintf(file, "%s,%s,%zu,%s,%s,%s,%s,%s,%s\n", ds_plane_cell(point->at[0]).text,
                ds_plane_cell(point->at[1]).text, point->loop, ds_chart_kind_name(point->kind),
                ds_plane_cell(point->omega[0]).text, ds_plane_cell(point->omega[1]).text,
                point->classified ? ds_hopf_type_name(point->type) : "",
                ds_plane_cell(point->delta).text,
                ds_plane_cell(point->critical[plot->sensor]).text);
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

static json_t *describe_present(const struct job *job)
{
    struct ds_error error;
    struct ds_verdict verdict;
    struct ds_system *system =
        ds_system_create(job->analysis.test, &job->analysis.subject.about, &error);
    bool judged = system && ds_system_judge(system, &verdict, &error);

    ds_system_destroy(system);
    return json_pack("{so so so}", "x", ds_json_number(job->spans[0].setting->number), "y",
                     ds_json_number(job->spans[1].setting->number), "stable",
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

static size_t count_outside(const struct job *job)
{
    const struct ds_chart_points *points = &job->plot.measured;
    size_t count = 0;

    for (size_t i = 0; i < points->count; i++) {
        bool outside = false;

        for (int k = 0; k < 2; k++)
            outside |= points->at[k][i] < job->spans[k].from || points->at[k][i] > job->spans[k].to;
        count += outside;
    }
    return count;
}

static json_t *describe_warnings(const struct job *job)
{
    json_t *warnings = json_array();

    if (count_outside(job))
        json_array_append_new(warnings,
                              json_sprintf("the ranges leave out %zu of the %zu measured points",
                                           count_outside(job), job->plot.measured.count));
    for (size_t i = 0; i < job->plot.count; i++) {
        const struct ds_chart *chart = job->plot.charts[i];
        const char *label = job->labels[i];

        add_warning(warnings, label, "some nodes are undecided", &chart->undecided);
        add_warning(warnings, label, "some boundary points are missing", &chart->unlocated);
        add_warning(warnings, label, "some Hopf points have no type", &chart->unclassified);
    }
    return warnings;
}

static json_t *describe(const struct job *job)
{
    const struct ds_chart *chart = job->plot.charts[0];
    const struct ds_chart_points *measured = &job->plot.measured;
    json_t *nodes = json_object();

    for (enum ds_chart_state state = 0; state < DS_CHART_STATES; state++)
        json_object_set_new(nodes, ds_chart_state_name(state),
                            json_integer((json_int_t)chart->totals[state]));
    return json_pack(
        "{so so so sI so so so so so so so so}", "x",
        describe_axis(&job->spans[0], chart->axes[0].count), "y",
        describe_axis(&job->spans[1], chart->axes[1].count), "nodes", nodes, "verdicts",
        (json_int_t)chart->verdicts, "refusal",
        ds_json_text(*chart->refusal.message ? chart->refusal.message : NULL), "operating_point",
        describe_present(job), "double_hopf", describe_corners(chart), "boundary",
        describe_boundary(chart, job->plot.sensor), "best",
        describe_points(chart->best.at[0], chart->best.at[1], chart->best.count), "points",
        describe_points(measured->at[0], measured->at[1], measured->count), "measured",
        ds_analysis_describe_band(&chart->band), "warnings", describe_warnings(job));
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
                ds_plane_write(call, &ds_option_csv, print_grid, job.plot.charts[0]) &&
                ds_plane_write(call, &boundary_csv, print_boundary, &job.plot) && draw(&job);
    json_t *result = done ? describe(&job) : NULL;

    for (size_t i = 0; i < job.plot.count; i++)
        ds_chart_destroy(job.plot.charts[i]);
    ds_chart_points_release(&job.plot.measured);
    ds_analysis_close(&job.analysis);
    return result;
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

static void print(const struct ds_call *call, const json_t *result)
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
        DS_TEXTS("dsctl chart --over tau --range 0:1 --and kappa1 --and-range -1:1 --plot map.png",
                 "dsctl chart arm.yaml --over tau --range 0:2 --and kappa2 --and-range -4:1"),
    .run = run,
    .print = print,
};
