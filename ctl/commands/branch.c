#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "ctl/output.h"
#include "ctl/stability/branch_report.h"
#include "ctl/stability/plane.h"

static const struct ds_option start = {"--start", "VALUE", .kind = DS_VALUE_QUANTITY};
static const struct ds_option max_amplitude = {"--max-amplitude", "SIZE",
                                               .kind = DS_VALUE_QUANTITY};
static const struct ds_option orbits_at = {"--orbits-at", "VALUE", DS_VALUE_QUANTITY,
                                           .repeats = true};

static bool read_quantity(struct ds_call *call, const struct ds_argument *argument,
                          struct ds_unit unit, double *value)
{
    struct ds_error error;

    *value = NAN;
    return !argument || ds_quantity_parse(argument->text, unit, value, &error) ||
           ds_call_fail(call, DS_EXIT_USAGE, "%s %s: %s", argument->option->name, argument->text,
                        error.message);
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

static bool read_numbers(struct ds_call *call, struct ds_branches *branches)
{
    struct ds_unit unit = branches->range.setting->unit;

    if (!read_quantity(call, ds_call_next(call, &start, NULL), unit, &branches->start) ||
        !read_quantity(call, ds_call_next(call, &max_amplitude, NULL),
                       name_coordinate(branches->analysis.test, &branches->coordinate),
                       &branches->max_amplitude))
        return false;
    if (branches->max_amplitude <= 0)
        return ds_call_fail(call, DS_EXIT_USAGE, "--max-amplitude must be above zero");

    for (const struct ds_argument *place = ds_call_next(call, &orbits_at, NULL); place;
         place = ds_call_next(call, &orbits_at, place)) {
        if (branches->place_count == DS_BRANCHES_MAX_PLACES)
            return ds_call_fail(call, DS_EXIT_USAGE, "give --orbits-at at most %d times",
                                DS_BRANCHES_MAX_PLACES);
        if (!read_quantity(call, place, unit, &branches->places[branches->place_count++]))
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
static bool add_variant(struct ds_call *call, struct ds_branches *branches,
                        const struct ds_argument *argument)
{
    struct ds_error error;
    struct ds_problems problems = {0};
    const struct ds_setting *setting =
        ds_subject_parameter(&branches->analysis.subject, argument->name, &error);

    if (!setting)
        return ds_call_fail_error(call, &error);
    if (setting == branches->range.setting)
        return ds_call_fail(call, DS_EXIT_USAGE, "--compare cannot set %s, which --over varies",
                            setting->name);
    if (branches->count == DS_DIAGRAM_MAX_CURVES)
        return ds_call_fail(call, DS_EXIT_USAGE, "give --compare at most %d times",
                            DS_DIAGRAM_MAX_CURVES - 1);

    struct ds_variant *variant = &branches->variants[branches->count++];

    variant->changed = ds_test_change(
        branches->analysis.test, &(struct ds_change){setting->name, argument->text}, 1, &problems);
    if (!variant->changed)
        return ds_call_fail_problems(call, &problems);

    ds_text_format(variant->label, sizeof variant->label, "%s = %s", last_word(setting->name),
                   argument->text);

    const struct ds_setting *changed = ds_catalog_find(&variant->changed->catalog, setting->name);
    struct ds_equation own = ds_plane_equation(setting, setting->number);

    ds_text_copy(variant->key, sizeof variant->key,
                 changed && isfinite(changed->number)
                     ? ds_plane_equation(changed, changed->number).text
                     : variant->label);
    if (!strstr(branches->variants[0].key, own.text))
        ds_text_list(branches->variants[0].key, sizeof branches->variants[0].key, own.text);
    return true;
}

static bool read_arguments(struct ds_call *call, struct ds_branches *branches)
{
    const char *picture = ds_call_text(call, &ds_option_plot);
    struct ds_error error;

    branches->count = 1;
    if (picture && !ds_figure_check_path(picture, &error))
        return ds_call_fail_error(call, &error);
    if (!ds_analysis_open(call, &branches->analysis) ||
        !ds_analysis_interval(call, &branches->analysis, &ds_option_over, &ds_option_range,
                              &branches->range) ||
        !read_numbers(call, branches))
        return false;

    for (const struct ds_argument *change = ds_call_next(call, &ds_plane_compare, NULL); change;
         change = ds_call_next(call, &ds_plane_compare, change)) {
        if (!add_variant(call, branches, change))
            return false;
    }
    return true;
}

static bool draw(const struct ds_call *call, const struct ds_branches *branches, const char *path,
                 struct ds_error *error)
{
    struct ds_stretch view = ds_branches_view(branches, ds_branches_height(branches));
    struct ds_interval span = {branches->range.setting, view.from, view.to};
    const char *own = ds_call_text(call, &ds_plane_y_label);
    struct ds_unit_text unit;
    char label[DS_TEXT_SIZE];
    struct ds_diagram diagram = {
        .title = ds_call_text(call, &ds_option_title),
        .x = ds_plane_axis(call, &ds_plane_x_label, &span, &unit),
        .y = {own ? own : label, own ? NULL : branches->coordinate.unit.text,
              .max = ds_branches_height(branches)},
        .count = branches->count,
        .judged = branches->variants[0].judged,
        .stable = &branches->variants[0].stable,
    };

    ds_text_format(label, sizeof label, "amplitude, max |%s|",
                   ds_plane_symbol(branches->coordinate.name));
    for (size_t i = 0; i < branches->count; i++) {
        const struct ds_variant *variant = &branches->variants[i];

        diagram.curves[i] = (struct ds_diagram_curve){
            *variant->key ? variant->key : "periodic orbit", &variant->branch,
            ds_normal_form_length(variant->subject.test)};
    }
    return ds_diagram_save(&diagram, path, error);
}

static json_t *deliver(struct ds_call *call, struct ds_branches *branches)
{
    const char *picture = ds_call_text(call, &ds_option_plot);
    const char *table = ds_call_text(call, &ds_option_csv);
    struct ds_error error;

    if (!ds_branches_follow(branches, &error))
        return ds_call_fail_error(call, &error);

    json_t *result = ds_branch_describe(branches);

    if ((table && !ds_branch_save_csv(result, table, &error)) ||
        (picture && !draw(call, branches, picture, &error)))
        ds_call_fail_error(call, &error);
    return result;
}

static json_t *run(struct ds_call *call)
{
    struct ds_branches *branches = ds_allocated(calloc(1, sizeof *branches));
    json_t *result = read_arguments(call, branches) ? deliver(call, branches) : NULL;

    ds_branches_release(branches);
    free(branches);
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
