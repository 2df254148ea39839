#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "ctl/output.h"
#include "ctl/stability/analysis.h"
#include "ctl/stability/branch_report.h"
#include "ctl/stability/diagram.h"
#include "ctl/stability/plane.h"
#include "rpc/json.h"

#define MAX_REACH 1e4 /* of the search for a crossing, against the start or 1 */
#define NOTABLE_MISS 2e-3
#define MARGIN 0.08 /* of a diagram's width, on each side of its branches */

enum {
    MAX_PLACES = 64
};

static const struct ds_option start = {"--start", "VALUE", .kind = DS_VALUE_QUANTITY};
static const struct ds_option max_amplitude = {"--max-amplitude", "SIZE",
                                               .kind = DS_VALUE_QUANTITY};
static const struct ds_option orbits_at = {"--orbits-at", "VALUE", DS_VALUE_QUANTITY,
                                           .repeats = true};

/* One branch: of the test as given, or with the change of one --compare. */
struct variant {
    char label[DS_TEXT_SIZE], key[DS_TEXT_SIZE]; /* in text, and in the picture */
    struct ds_test *changed;                     /* NULL for the first */
    struct ds_subject subject;
    struct ds_line line;
    struct ds_branch_request request;
    struct ds_branch branch;
    struct ds_stretch judged;
    struct ds_stretches stable;
    struct ds_workers workers;
    bool followed;
    struct ds_error error;
};

struct job {
    struct ds_call *call;
    struct ds_analysis analysis;
    struct ds_interval range;
    struct ds_signal coordinate;
    double start, max_amplitude;
    size_t place_count;
    double places[MAX_PLACES];
    size_t count;
    struct variant variants[DS_DIAGRAM_MAX_CURVES];
};

static bool read_quantity(struct job *job, const struct ds_argument *argument, struct ds_unit unit,
                          double *value)
{
    struct ds_error error;

    *value = NAN;
    return !argument || ds_quantity_parse(argument->text, unit, value, &error) ||
           ds_call_fail(job->call, DS_EXIT_USAGE, "%s %s: %s", argument->option->name,
                        argument->text, error.message);
}

/* Names the flow's first coordinate, and gives its unit. */
static struct ds_unit name_coordinate(const struct ds_test *test, struct ds_signal *signal)
{
    const struct ds_body *body = test->plan.model.body ? test->plan.model.body : test->rig.specimen;
    const struct ds_coordinate *first = body ? &body->structure->coordinates[0] : NULL;
    struct ds_unit unit = ds_unit_of(first ? first->unit : "", NULL);

    if (first && first->names[0])
        ds_text_format(signal->name, sizeof signal->name, "%s.%s",
                       test->plan.model.body ? "model" : "specimen", first->names[0]);
    else
        ds_text_copy(signal->name, sizeof signal->name, "the first coordinate");
    signal->unit = ds_unit_text(unit);
    return unit;
}

static bool read_numbers(struct job *job)
{
    struct ds_call *call = job->call;
    struct ds_unit unit = job->range.setting->unit;

    if (!read_quantity(job, ds_call_next(call, &start, NULL), unit, &job->start) ||
        !read_quantity(job, ds_call_next(call, &max_amplitude, NULL),
                       name_coordinate(job->analysis.test, &job->coordinate), &job->max_amplitude))
        return false;
    if (job->max_amplitude <= 0)
        return ds_call_fail(call, DS_EXIT_USAGE, "--max-amplitude must be above zero");

    for (const struct ds_argument *place = ds_call_next(call, &orbits_at, NULL); place;
         place = ds_call_next(call, &orbits_at, place)) {
        if (job->place_count == MAX_PLACES)
            return ds_call_fail(call, DS_EXIT_USAGE, "give --orbits-at at most %d times",
                                MAX_PLACES);
        if (!read_quantity(job, place, unit, &job->places[job->place_count++]))
            return false;
    }
    return true;
}

/* "feedback.kappa1" is "kappa1" in a label. */
static const char *last_word(const char *name)
{
    const char *dot = strrchr(name, '.');

    return dot ? dot + 1 : name;
}

/* The first branch is labelled with its own values of what the others change. */
static bool add_variant(struct job *job, const struct ds_argument *argument)
{
    struct ds_error error;
    struct ds_problems problems = {0};
    const struct ds_setting *setting =
        ds_subject_parameter(&job->analysis.subject, argument->name, &error);

    if (!setting)
        return ds_call_fail_error(job->call, &error);
    if (setting == job->range.setting)
        return ds_call_fail(job->call, DS_EXIT_USAGE,
                            "--compare cannot set %s, which --over varies", setting->name);
    if (job->count == DS_DIAGRAM_MAX_CURVES)
        return ds_call_fail(job->call, DS_EXIT_USAGE, "give --compare at most %d times",
                            DS_DIAGRAM_MAX_CURVES - 1);

    struct variant *variant = &job->variants[job->count++];

    variant->changed = ds_test_change(
        job->analysis.test, &(struct ds_change){setting->name, argument->text}, 1, &problems);
    if (!variant->changed)
        return ds_call_fail_problems(job->call, &problems);

    ds_text_format(variant->label, sizeof variant->label, "%s = %s", last_word(setting->name),
                   argument->text);

    const struct ds_setting *changed = ds_catalog_find(&variant->changed->catalog, setting->name);
    struct ds_equation own = ds_plane_equation(setting, setting->number);

    ds_text_copy(variant->key, sizeof variant->key,
                 changed && isfinite(changed->number)
                     ? ds_plane_equation(changed, changed->number).text
                     : variant->label);
    if (!strstr(job->variants[0].key, own.text))
        ds_text_list(job->variants[0].key, sizeof job->variants[0].key, own.text);
    return true;
}

static bool read_job(struct job *job)
{
    struct ds_call *call = job->call;
    const char *picture = ds_call_text(call, &ds_option_plot);
    struct ds_error error;

    job->count = 1;
    if (picture && !ds_figure_check_path(picture, &error))
        return ds_call_fail_error(call, &error);
    if (!ds_analysis_open(call, &job->analysis) ||
        !ds_analysis_interval(call, &job->analysis, &ds_option_over, &ds_option_range,
                              &job->range) ||
        !read_numbers(job))
        return false;

    for (const struct ds_argument *change = ds_call_next(call, &ds_plane_compare, NULL); change;
         change = ds_call_next(call, &ds_plane_compare, change)) {
        if (!add_variant(job, change))
            return false;
    }
    return true;
}

/* Without a range it sweeps ever wider windows, since a step could pass over a stable interval. */
static bool find_crossing(const struct job *job, struct ds_branch_request *request,
                          struct ds_error *error)
{
    const struct ds_line *line = request->line;
    struct ds_crossing *nearest = &request->crossing;
    struct ds_effort effort = {32, 5, request->workers};
    bool bounded = !isnan(job->range.from);
    double reach = job->start != 0 ? fabs(job->start) / 16 : 1e-6;
    struct ds_sweep sweep;

    do {
        if (!ds_line_sweep(line, bounded ? job->range.from : job->start - reach,
                           bounded ? job->range.to : job->start + reach, effort, &sweep, error))
            return false;
        reach *= 4;
    } while (sweep.count == 0 && !bounded && reach < MAX_REACH * fmax(fabs(job->start), 1));

    if (sweep.count == 0)
        return DS_FAIL(
            error, "stability does not change along %s from %g to %g, so no branch starts there",
            job->range.setting->name, sweep.from, sweep.to);

    *nearest = sweep.crossings[0];
    for (size_t i = 1; i < sweep.count; i++) {
        if (fabs(sweep.crossings[i].t - job->start) < fabs(nearest->t - job->start))
            *nearest = sweep.crossings[i];
    }
    return true;
}

static bool follow(const struct job *job, struct variant *variant, struct ds_error *error)
{
    struct ds_branch_request *request = &variant->request;

    variant->subject = job->analysis.subject;
    if (variant->changed)
        variant->subject.test = variant->changed;
    variant->line = ds_line_along(&variant->subject, job->range.setting->name);
    *request = (struct ds_branch_request){.line = &variant->line,
                                          .from = job->range.from,
                                          .to = job->range.to,
                                          .max_amplitude = job->max_amplitude,
                                          .places = job->places,
                                          .place_count = job->place_count,
                                          .workers = &variant->workers};
    if (!find_crossing(job, request, error))
        return false;
    if (ds_branch_follow(request, &variant->branch, error))
        return true;

    ds_error_prefix(error, "at %s = %g", job->range.setting->name, request->crossing.t);
    return false;
}

/* A branch that runs off to any amplitude is shown to a few times its last special point's. */
static double height_of(const struct job *job)
{
    double height = 0;

    if (!isnan(job->max_amplitude))
        return job->max_amplitude;

    for (size_t i = 0; i < job->count; i++) {
        const struct ds_branch *branch = &job->variants[i].branch;
        double all = 0;
        double special = 0;

        for (size_t k = 1; k < branch->count; k++) {
            const struct ds_branch_point *point = &branch->points[k];

            all = fmax(all, ds_point_amplitude(point));
            if (point->kind != DS_POINT_PLAIN)
                special = fmax(special, ds_point_amplitude(point));
        }
        if (branch->end == DS_END_AMPLITUDE && special > 0)
            all = fmin(all, 4 * special);
        height = fmax(height, 1.05 * all);
    }
    return height;
}

/* Round a branch's special points, as far again on each side; or all, if it has only one. */
static struct ds_stretch focus_of(const struct ds_branch *branch)
{
    struct ds_stretch focus = {INFINITY, -INFINITY};

    for (size_t i = 0; i < branch->count; i++) {
        if (branch->points[i].kind != DS_POINT_PLAIN)
            focus = (struct ds_stretch){fmin(focus.from, branch->points[i].t),
                                        fmax(focus.to, branch->points[i].t)};
    }

    double width =
        focus.to > focus.from ? fmax(focus.to - focus.from, fabs(branch->form.t)) : INFINITY;

    return (struct ds_stretch){focus.from - width, focus.to + width};
}

/* What a diagram of that height shows of the parameter. An infinite one shows all. */
static struct ds_stretch view_of(const struct job *job, double height)
{
    struct ds_stretch view = {INFINITY, -INFINITY};

    if (!isnan(job->range.from))
        return (struct ds_stretch){job->range.from, job->range.to};

    for (size_t i = 0; i < job->count; i++) {
        struct ds_stretch extent = ds_branch_extent(&job->variants[i].branch, height);
        struct ds_stretch focus = isinf(height) ? extent : focus_of(&job->variants[i].branch);

        extent = (struct ds_stretch){fmax(extent.from, focus.from), fmin(extent.to, focus.to)};
        view = (struct ds_stretch){fmin(view.from, extent.from), fmax(view.to, extent.to)};
    }

    double margin = MARGIN * (view.to - view.from);

    return (struct ds_stretch){view.from - margin, view.to + margin};
}

static void follow_job(void *context, size_t index)
{
    struct job *job = context;
    struct variant *variant = &job->variants[index];

    /* With several, the progress that is shown is their count. */
    variant->workers = job->analysis.workers;
    if (job->count > 1)
        variant->workers.progress = NULL;
    variant->followed = follow(job, variant, &variant->error);
}

static bool compute(struct job *job, struct ds_error *error)
{
    ds_workers_run(&job->analysis.workers, job->count, follow_job, job);
    for (size_t i = 0; i < job->count; i++) {
        if (job->variants[i].followed)
            continue;
        *error = job->variants[i].error;
        if (i > 0)
            ds_error_prefix(error, "with %s", job->variants[i].label);
        return false;
    }
    for (size_t i = 0; i < job->count; i++) {
        struct variant *variant = &job->variants[i];
        double min, max;

        ds_param_range(job->range.setting->param, &min, &max);
        variant->judged = view_of(job, INFINITY);
        variant->judged.from = fmax(variant->judged.from, min);
        variant->judged.to = fmin(variant->judged.to, max);
        if (!ds_branch_equilibrium(&variant->request, &variant->branch, &variant->judged,
                                   &variant->stable, error))
            return false;
    }
    return true;
}

static bool draw(const struct job *job, const char *path, struct ds_error *error)
{
    struct ds_stretch view = view_of(job, height_of(job));
    struct ds_interval span = {job->range.setting, view.from, view.to};
    const char *own = ds_call_text(job->call, &ds_plane_y_label);
    struct ds_unit_text unit;
    char label[DS_TEXT_SIZE];
    struct ds_diagram diagram = {
        .title = ds_call_text(job->call, &ds_option_title),
        .x = ds_plane_axis(job->call, &ds_plane_x_label, &span, &unit),
        .y = {own ? own : label, own ? NULL : job->coordinate.unit.text, .max = height_of(job)},
        .count = job->count,
        .judged = job->variants[0].judged,
        .stable = &job->variants[0].stable,
    };

    ds_text_format(label, sizeof label, "amplitude, max |%s|",
                   ds_plane_symbol(job->coordinate.name));
    for (size_t i = 0; i < job->count; i++) {
        const struct variant *variant = &job->variants[i];

        diagram.curves[i] = (struct ds_diagram_curve){
            *variant->key ? variant->key : "periodic orbit", &variant->branch,
            ds_normal_form_length(variant->subject.test)};
    }
    return ds_diagram_save(&diagram, path, error);
}

/* The orbits are those of continuous equations, which only come near the sampled loop. */
static json_t *describe_warnings(const struct job *job)
{
    json_t *warnings = json_array();

    for (size_t i = 0; i < job->count && !job->analysis.test->options.ideal; i++) {
        const struct variant *variant = &job->variants[i];
        double real = variant->request.crossing.t;
        double miss = fabs(variant->branch.form.t / real - 1);

        if (miss > NOTABLE_MISS && real != 0)
            json_array_append_new(
                warnings,
                json_sprintf("%s%s%sthe running loop loses stability at %.6g; the continuous "
                             "equations of this branch miss that by %.2g %%, and its other values "
                             "may be as far off",
                             i ? "with " : "", variant->label, i ? ": " : "", real, 100 * miss));
    }
    return warnings;
}

static json_t *describe(const struct job *job)
{
    const struct variant *variants = job->variants;
    json_t *others = json_array();
    json_t *result = json_pack("{so ss ss ss}", "over", ds_json_text(job->range.setting->name),
                               "unit", ds_unit_text(job->range.setting->unit).text, "coordinate",
                               job->coordinate.name, "amplitude_unit", job->coordinate.unit.text);

    json_object_update_new(result, ds_branch_describe(&variants->branch, &variants->stable, NULL));
    for (size_t i = 1; i < job->count; i++)
        json_array_append_new(others, ds_branch_describe(&variants[i].branch, &variants[i].stable,
                                                         variants[i].label));
    json_object_set_new(result, "compared", others);
    json_object_set_new(result, "warnings", describe_warnings(job));
    return result;
}

static json_t *deliver(struct job *job)
{
    const char *picture = ds_call_text(job->call, &ds_option_plot);
    const char *table = ds_call_text(job->call, &ds_option_csv);
    struct ds_error error;

    if (!compute(job, &error))
        return ds_call_fail_error(job->call, &error);

    json_t *result = describe(job);

    if ((table && !ds_branch_save_csv(result, table, &error)) ||
        (picture && !draw(job, picture, &error)))
        ds_call_fail_error(job->call, &error);
    return result;
}

static json_t *run(struct ds_call *call)
{
    struct job *job = ds_allocated(calloc(1, sizeof *job));

    job->call = call;

    json_t *result = read_job(job) ? deliver(job) : NULL;

    for (size_t i = 0; i < job->count; i++) {
        ds_branch_release(&job->variants[i].branch);
        ds_test_destroy(job->variants[i].changed);
    }
    ds_analysis_close(&job->analysis);
    free(job);
    return result;
}

static void print(const struct ds_call *call, const json_t *result)
{
    ds_branch_print(result);
    if (ds_call_has(call, &ds_option_csv))
        printf("wrote %s\n", ds_call_text(call, &ds_option_csv));
    if (ds_call_has(call, &ds_option_plot))
        printf("drew it in %s\n", ds_call_text(call, &ds_option_plot));
    fflush(stdout);
    ds_print_warnings(result);
}

const struct ds_command ds_command_branch = {
    .name = "branch",
    .summary = "follow the oscillations born at a boundary",
    .description =
        "Follows the periodic orbits that start at a Hopf crossing, through their folds, and says "
        "which are stable. It names the bistable range, where the equilibrium is stable and yet a "
        "large disturbance can escape it, and says why the branch ended.\n"
        "The amplitude is the largest size of the first coordinate of the model, or without one "
        "of the specimen. Excitation, limits and trips take no part.",
    .result =
        "Gives over, unit, coordinate, amplitude_unit, hopf, bistable, end, compared, "
        "warnings, and the "
        "lists folds, changes, orbits (for --orbits-at) and points, in the order met. Each entry "
        "has kind, value, period, amplitude, min, max, stable, multiplier and harmonics.",
    .uses = DS_USES(
        DS_ANALYSIS_USES, {&ds_option_over, "The parameter to vary.", true},
        {&start, "Start from the crossing nearest to this value.", true},
        {&ds_option_range, .help = "Stay within these values. Default: 100 times the crossing's "
                                   "value either way, and 10 times after a fold."},
        {&max_amplitude, .help = "End beyond this amplitude."},
        {&orbits_at, .help = "List every orbit of the branch at this value."},
        {&ds_plane_compare, .help = "Add the branch that the test has with this one change."},
        DS_PLANE_PICTURE_USES, {&ds_option_csv, .help = "Write the points as a table."}),
    .examples = DS_TEXTS("dsctl branch arm.yaml --ideal --over kappa1 --start 0.44 --orbits-at 0.4",
                         "dsctl branch arm.yaml --over kappa2 --start -20 --plot branch.pdf"),
    .run = run,
    .print = print,
};
