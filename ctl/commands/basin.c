#include "stability/basin.h"

#include <math.h>
#include <stdlib.h>

#include "ctl/output.h"
#include "ctl/stability/plane.h"
#include "rpc/json.h"

#define TOLERANCE 5e-5
#define CURVE_TOLERANCE 1e-3
#define DEFAULT_STEPS 10
#define MAX_STEPS 1000

struct job {
    struct ds_call *call;
    struct ds_analysis analysis;
    struct ds_interval disturbance, parameter;
    struct ds_basin_search search;
    size_t count; /* of a curve's points */
    double *values;
    struct ds_basin *basins;
};

static json_t *describe_basin(const struct ds_basin *basin)
{
    return json_pack("{so ss so so ss? so sI}", "threshold", ds_json_number(basin->threshold),
                     "outcome", ds_basin_outcome_name(basin->outcome), "recovers",
                     ds_json_number(basin->recovers), "fails", ds_json_number(basin->fails),
                     "beyond", isnan(basin->fails) ? NULL : ds_fate_name(basin->fate), "reason",
                     ds_json_text(basin->reason.message), "simulations", (json_int_t)basin->runs);
}

static void name_axis(json_t *result, const struct ds_setting *setting, const char *key,
                      const char *unit_key)
{
    json_object_set_new(result, key, ds_json_text(setting ? setting->name : NULL));
    json_object_set_new(result, unit_key,
                        ds_json_text(setting ? ds_unit_text(setting->unit).text : NULL));
}

static json_t *describe(const struct job *job, const struct ds_basin *single)
{
    json_t *result = single ? describe_basin(single)
                            : json_pack("{sn sn sn sn sn sn sn}", "threshold", "outcome",
                                        "recovers", "fails", "beyond", "reason", "simulations");
    json_t *points = json_array();

    for (size_t i = 0; i < job->count; i++) {
        json_t *point = describe_basin(&job->basins[i]);

        json_object_set_new(point, "value", json_real(job->values[i]));
        json_array_append_new(points, point);
    }
    name_axis(result, job->disturbance.setting, "over", "unit");
    name_axis(result, job->parameter.setting, "and", "and_unit");
    json_object_set_new(result, "points", points);
    return result;
}

static json_t *find_one(struct job *job)
{
    struct ds_basin basin;
    struct ds_error error;

    job->search.tolerance = TOLERANCE;
    if (!ds_basin_find(job->analysis.test, &job->search, &job->analysis.workers, &basin, &error))
        return ds_call_fail_error(job->call, &error);
    if (basin.outcome == DS_BASIN_UNDECIDED)
        ds_call_fail_error(job->call, &basin.reason);
    return describe(job, &basin);
}

static void print_csv(struct ds_csv *csv, const void *context)
{
    const struct job *job = context;

    ds_csv_text(csv, job->parameter.setting->name);
    ds_csv_format(csv, "threshold,recovers,fails,outcome,beyond");
    ds_csv_end_row(csv);
    for (size_t i = 0; i < job->count; i++) {
        const struct ds_basin *basin = &job->basins[i];

        ds_csv_rounded(csv, job->values[i]);
        ds_csv_rounded(csv, basin->threshold);
        ds_csv_rounded(csv, basin->recovers);
        ds_csv_rounded(csv, basin->fails);
        ds_csv_text(csv, ds_basin_outcome_name(basin->outcome));
        ds_csv_text(csv, isnan(basin->fails) ? "" : ds_fate_name(basin->fate));
        ds_csv_end_row(csv);
    }
}

/* A row of heights for each outcome. One without a threshold stands at an end of the range. */
static double *list_heights(const struct job *job)
{
    double *heights = ds_allocated(calloc((DS_BASIN_UNDECIDED + 1) * job->count, sizeof *heights));

    for (enum ds_basin_outcome row = 0; row <= DS_BASIN_UNDECIDED; row++) {
        for (size_t i = 0; i < job->count; i++) {
            double height = row == DS_BASIN_FOUND         ? job->basins[i].threshold
                            : row == DS_BASIN_ALL_RECOVER ? job->search.to
                                                          : job->search.from;

            heights[row * job->count + i] = job->basins[i].outcome == row ? height : NAN;
        }
    }
    return heights;
}

static bool has_outcome(const struct job *job, enum ds_basin_outcome outcome)
{
    for (size_t i = 0; i < job->count; i++) {
        if (job->basins[i].outcome == outcome)
            return true;
    }
    return false;
}

static bool draw(const struct job *job, const char *path)
{
    static const char *const labels[] = {"largest that recovers", "all recover", "none recovers",
                                         "undecided"};
    static const enum ds_series_style styles[] = {DS_SERIES_POINTS, DS_SERIES_RINGS,
                                                  DS_SERIES_STARS, DS_SERIES_RINGS};
    static const struct ds_look looks[] = {{DS_COLOUR_BLUE, true},
                                           {DS_COLOUR_GREEN, true},
                                           {DS_COLOUR_RED, true},
                                           {DS_COLOUR_BLACK, true},
                                           {DS_COLOUR_BLUE, true}};
    double *heights = list_heights(job);
    struct ds_series series[DS_COUNT(looks)];
    struct ds_unit_text units[2];
    struct ds_error error;

    for (enum ds_basin_outcome row = 0; row <= DS_BASIN_UNDECIDED; row++)
        series[row] = (struct ds_series){has_outcome(job, row) ? labels[row] : NULL, styles[row],
                                         job->values, heights + row * job->count, job->count};
    series[DS_COUNT(labels)] =
        (struct ds_series){NULL, DS_SERIES_LINE, job->values, heights, job->count};

    struct ds_panel panel = {
        ds_plane_axis(job->call, &ds_plane_y_label, &job->disturbance, &units[1]), series,
        DS_COUNT(series)};
    struct ds_figure figure = {
        .title = ds_call_text(job->call, &ds_option_title),
        .x = ds_plane_axis(job->call, &ds_plane_x_label, &job->parameter, &units[0]),
        .panels = &panel,
        .panel_count = 1,
        .looks = (const struct ds_look *const[]){looks},
    };
    bool saved = ds_figure_save(&figure, path, &error) || ds_call_fail_error(job->call, &error);

    free(heights);
    return saved;
}

static json_t *find_curve(struct job *job)
{
    struct ds_call *call = job->call;
    const struct ds_interval *span = &job->parameter;
    const char *path = ds_call_text(call, &ds_option_plot);
    struct ds_error error;

    if (!ds_analysis_interval(call, &job->analysis, &ds_plane_and, &ds_plane_and_range,
                              &job->parameter))
        return NULL;
    if (span->setting == job->disturbance.setting)
        return ds_call_fail(call, DS_EXIT_USAGE,
                            "--and names the disturbance; name another parameter");

    job->count = (size_t)ds_call_number(call, &ds_plane_and_steps, DEFAULT_STEPS) + 1;
    job->values = ds_allocated(calloc(job->count, sizeof *job->values));
    job->basins = ds_allocated(calloc(job->count, sizeof *job->basins));
    for (size_t i = 0; i < job->count; i++) {
        double part = (double)i / (double)(job->count - 1);

        job->values[i] = (1 - part) * span->from + part * span->to;
    }

    job->search.tolerance = CURVE_TOLERANCE;
    if (!ds_basin_curve(job->analysis.test, &job->search, span->setting->name, job->values,
                        job->count, &job->analysis.workers, job->basins, &error))
        return ds_call_fail_error(call, &error);
    if (!ds_plane_write(call, &ds_option_csv, print_csv, job) || (path && !draw(job, path)))
        return NULL;
    return describe(job, NULL);
}

static bool check_usage(struct ds_call *call)
{
    const struct ds_option *for_curves[] = {
        &ds_plane_and_range, &ds_plane_and_steps, &ds_option_csv,   &ds_option_plot,
        &ds_option_title,    &ds_plane_x_label,   &ds_plane_y_label};
    bool curve = ds_call_has(call, &ds_plane_and);

    for (size_t i = 0; i < DS_COUNT(for_curves); i++) {
        if (!curve && ds_call_has(call, for_curves[i]))
            ds_call_fail(call, DS_EXIT_USAGE, "%s needs a second parameter: add --and NAME",
                         for_curves[i]->name);
    }
    if (curve && !ds_call_has(call, &ds_plane_and_range))
        ds_call_fail(call, DS_EXIT_USAGE, "--and needs --and-range A:B");
    if (ds_call_number(call, &ds_plane_and_steps, DEFAULT_STEPS) > MAX_STEPS)
        ds_call_fail(call, DS_EXIT_USAGE, "--and-steps must be from 1 to %d", MAX_STEPS);
    return ds_plane_check_files(call);
}

static json_t *run(struct ds_call *call)
{
    struct job job = {.call = call};
    const struct ds_interval *span = &job.disturbance;
    json_t *result = NULL;

    if (!check_usage(call) || !ds_analysis_open(call, &job.analysis))
        return NULL;

    if (ds_analysis_interval(call, &job.analysis, &ds_option_over, &ds_option_range,
                             &job.disturbance)) {
        bool negative = span->to <= 0;

        job.search = (struct ds_basin_search){.name = span->setting->name,
                                              .from = negative ? span->to : span->from,
                                              .to = negative ? span->from : span->to};
        result = ds_call_has(call, &ds_plane_and) ? find_curve(&job) : find_one(&job);
    }
    free(job.values);
    free(job.basins);
    ds_analysis_close(&job.analysis);
    return result;
}

static void print_table(const json_t *result)
{
    const json_t *points = json_object_get(result, "points");
    const char *unit = ds_member_text(result, "unit");

    printf("%-20s  %-12s  %s\n", ds_member_text(result, "and"), "threshold",
           "beyond it, or why there is none");
    for (size_t i = 0; i < json_array_size(points); i++) {
        const json_t *point = json_array_get(points, i);
        char threshold[DS_TEXT_SIZE] = "-";

        if (!isnan(ds_member_number(point, "threshold")))
            ds_text_format(threshold, sizeof threshold, "%.4g %s",
                           ds_member_number(point, "threshold"), unit);
        printf("%-20s  %-12s  %s\n",
               ds_show(json_object_get(point, "value"), ds_member_text(result, "and_unit")).text,
               threshold, ds_member_text(point, "reason"));
    }
}

static void print(const struct ds_call *call, const json_t *result)
{
    const char *unit = ds_member_text(result, "unit");
    const char *reason = ds_member_text(result, "reason");
    double threshold = ds_member_number(result, "threshold");

    if (ds_call_has(call, &ds_plane_and))
        print_table(result);
    else if (isnan(threshold))
        printf("no threshold in the range: %s\n", reason);
    else
        printf("recovers up to %s = %.5g%s%s\nbeyond that, %s\n", ds_member_text(result, "over"),
               threshold, *unit ? " " : "", unit, reason);
    if (ds_call_has(call, &ds_option_plot))
        printf("drew it in %s\n", ds_call_text(call, &ds_option_plot));
}

const struct ds_command ds_command_basin = {
    .name = "basin",
    .summary = "find the largest disturbance that recovers",
    .description =
        "Finds the largest initial displacement or kick after which the test returns to its "
        "undisturbed motion. It runs the real engine in virtual time, with the test's noise, "
        "limits and trips, and works outward from zero to the first one that does not recover. A "
        "kick without a start is fired at once.\n"
        "With --and it gives the threshold over a second parameter.",
    .result =
        "Gives threshold (or null), outcome (found, all_recover, none_recovers or undecided), "
        "the bracket recovers and fails, beyond (fault, settles or persists), reason, "
        "simulations (their number), over, unit, and, and_unit and points. With --and the first "
        "seven are null, and each point has them and a value.",
    .uses = DS_USES(
        DS_CONFIGURATION_USES,
        {&ds_option_over,
         "The disturbance: an initial value, or the amplitude of a kick or of "
         "another excitation that ends.",
         true},
        {&ds_option_range, "Where to look, on one side of zero.", true},
        {&ds_plane_and, .help = "A second parameter, over which to find the threshold."},
        {&ds_plane_and_range, .help = "Its range."},
        {&ds_plane_and_steps, .help = "Into how many steps that range is cut. Default: 10."},
        {&ds_option_csv, .help = "Write the table to this file."}, DS_PLANE_PICTURE_USES),
    .examples =
        DS_TEXTS("dsctl basin arm-hybrid.yaml --over excitation.kick.amplitude --range 0:200N",
                 "dsctl basin pendulum.yaml --over excitation.kick.amplitude --range 0:100N"),
    .run = run,
    .print = print,
};
