#include "ctl/stability/branch_report.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "convert/csv.h"
#include "ctl/output.h"
#include "rpc/json.h"

#define NOTABLE_MISS 2e-3

static json_t *describe_point(const struct ds_branch_point *point)
{
    enum ds_orbit_stability stability = point->floquet.stability;

    return json_pack("{ss so so so so so so so si}", "kind", ds_point_kind_name(point->kind),
                     "value", ds_json_number(point->t), "period", ds_json_number(point->period),
                     "amplitude", ds_json_number(ds_point_amplitude(point)), "min",
                     ds_json_number(point->min), "max", ds_json_number(point->max), "stable",
                     stability ? json_boolean(stability == DS_ORBIT_STABLE) : json_null(),
                     "multiplier", ds_json_number(cabs(point->floquet.multiplier)), "harmonics",
                     ds_orbit_order(&point->orbit, point->orbit.terms - 1));
}

static json_t *describe_points(const struct ds_branch *branch, enum ds_point_kind first,
                               enum ds_point_kind last)
{
    json_t *points = json_array();

    for (size_t i = 0; i < branch->count; i++) {
        if (branch->points[i].kind >= first && branch->points[i].kind <= last)
            json_array_append_new(points, describe_point(&branch->points[i]));
    }
    return points;
}

static json_t *describe_stretches(const struct ds_stretches *stretches)
{
    json_t *array = json_array();

    for (size_t i = 0; i < stretches->count; i++)
        json_array_append_new(array,
                              json_pack("{so so}", "from", ds_json_number(stretches->of[i].from),
                                        "to", ds_json_number(stretches->of[i].to)));
    return array;
}

static json_t *describe_end(const struct ds_branch *branch)
{
    char text[2 * DS_TEXT_SIZE];

    ds_text_copy(text, sizeof text, ds_branch_end_text(branch->end));
    if (*branch->refusal.message)
        ds_text_append(text, sizeof text, ": %s", branch->refusal.message);
    return json_pack("{ss so}", "reason", ds_branch_end_name(branch->end), "text",
                     ds_json_text(text));
}

/* `change` is what sets it apart from the test as given, or NULL. */
static json_t *describe_branch(const struct ds_branch *branch, const struct ds_stretches *stable,
                               const char *change)
{
    const struct ds_normal_form *form = &branch->form;
    struct ds_stretches bistable = ds_branch_bistable(branch, stable);
    json_t *hopf = json_pack("{so so ss so}", "value", ds_json_number(form->t), "omega",
                             ds_json_number(form->omega), "type", ds_hopf_type_name(form->type),
                             "delta", ds_json_number(form->delta));

    return json_pack("{so so so so so so so so}", "change", ds_json_text(change), "hopf", hopf,
                     "folds", describe_points(branch, DS_POINT_FOLD, DS_POINT_FOLD), "changes",
                     describe_points(branch, DS_POINT_TORUS, DS_POINT_NEUTRAL), "orbits",
                     describe_points(branch, DS_POINT_ASKED, DS_POINT_ASKED), "bistable",
                     describe_stretches(&bistable), "end", describe_end(branch), "points",
                     describe_points(branch, DS_POINT_PLAIN, DS_POINT_NEUTRAL));
}

/* The first branch is the result itself. NULL after the last. */
/* The orbits are those of continuous equations, which only come near the sampled loop. */
static json_t *describe_warnings(const struct ds_branches *branches)
{
    json_t *warnings = json_array();

    for (size_t i = 0; i < branches->count && !branches->analysis.test->options.ideal; i++) {
        const struct ds_variant *variant = &branches->variants[i];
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

json_t *ds_branch_describe(const struct ds_branches *branches)
{
    const struct ds_variant *variants = branches->variants;
    json_t *others = json_array();
    json_t *result =
        json_pack("{so ss ss ss}", "over", ds_json_text(branches->range.setting->name), "unit",
                  ds_unit_text(branches->range.setting->unit).text, "coordinate",
                  branches->coordinate.name, "amplitude_unit", branches->coordinate.unit.text);

    json_object_update_new(result, describe_branch(&variants->branch, &variants->stable, NULL));
    for (size_t i = 1; i < branches->count; i++)
        json_array_append_new(
            others, describe_branch(&variants[i].branch, &variants[i].stable, variants[i].label));
    json_object_set_new(result, "compared", others);
    json_object_set_new(result, "warnings", describe_warnings(branches));
    return result;
}

static const json_t *branch_of(const json_t *result, size_t index)
{
    return index == 0 ? result : json_array_get(json_object_get(result, "compared"), index - 1);
}

static const char *stability_of(const json_t *point)
{
    const json_t *stable = json_object_get(point, "stable");

    return json_is_null(stable) ? "not determined" : json_is_true(stable) ? "stable" : "unstable";
}

static bool was_asked(const json_t *branch, const json_t *point)
{
    const json_t *orbits = json_object_get(branch, "orbits");

    for (size_t i = 0; i < json_array_size(orbits); i++) {
        if (json_equal(json_array_get(orbits, i), point))
            return true;
    }
    return false;
}

static struct ds_shown heading(const char *name, const char *unit)
{
    struct ds_shown shown;

    ds_text_format(shown.text, sizeof shown.text, *unit ? "%s (%s)" : "%s%s", name, unit);
    return shown;
}

/* The special points, and any at which the verdict differs from that of the point before. */
static void print_points(const json_t *result, const json_t *branch)
{
    const json_t *points = json_object_get(branch, "points");
    struct ds_shown over = heading(ds_member_text(result, "over"), ds_member_text(result, "unit"));
    int width = (int)fmax(12, (double)strlen(over.text));
    const char *before = "";

    printf("\n%-9s  %*s  %12s  %16s  %s\n", "", width, over.text, "period (s)",
           heading("amplitude", ds_member_text(result, "amplitude_unit")).text, "orbits");
    for (size_t i = 0; i < json_array_size(points); i++) {
        const json_t *point = json_array_get(points, i);
        const char *kind = ds_member_text(point, "kind");
        bool plain = ds_text_equal(kind, "orbit");
        bool last = i + 1 == json_array_size(points);

        if (!plain || last || was_asked(branch, point) ||
            !ds_text_equal(before, stability_of(point)))
            printf("%-9s  %*.6g  %12.6g  %16.6g  %s%s\n", last ? "end" : kind, width,
                   ds_member_number(point, "value"), ds_member_number(point, "period"),
                   ds_member_number(point, "amplitude"), plain ? "" : "then ", stability_of(point));
        before = stability_of(point);
    }
}

/* Where the branch was cut off, the range may go on. */
static struct ds_shown show_edge(const json_t *branch, const json_t *stretch, const char *key,
                                 const char *unit)
{
    const json_t *points = json_object_get(branch, "points");
    const json_t *last = json_array_get(points, json_array_size(points) - 1);
    struct ds_shown shown = ds_show(json_object_get(stretch, key), unit);

    if (ds_member_number(stretch, key) == ds_member_number(last, "value"))
        ds_text_append(shown.text, sizeof shown.text, " (where the branch ends)");
    return shown;
}

static void print_branch(const json_t *result, const json_t *branch)
{
    const char *over = ds_member_text(result, "over");
    const char *unit = ds_member_text(result, "unit");
    const json_t *hopf = json_object_get(branch, "hopf");
    const json_t *bistable = json_object_get(branch, "bistable");

    if (branch != result)
        printf("\nwith %s:\n", ds_member_text(branch, "change"));
    printf("%s Hopf point at %s = %s, at %.4g Hz\n", ds_member_text(hopf, "type"), over,
           ds_show(json_object_get(hopf, "value"), unit).text,
           ds_member_number(hopf, "omega") / (2 * M_PI));
    print_points(result, branch);

    printf("\nthe branch ends there: %s\n", ds_member_text(json_object_get(branch, "end"), "text"));
    for (size_t i = 0; i < json_array_size(bistable); i++)
        printf(
            "bistable for %s from %s to %s: the equilibrium is stable, but an orbit surrounds it\n",
            over, show_edge(branch, json_array_get(bistable, i), "from", unit).text,
            show_edge(branch, json_array_get(bistable, i), "to", unit).text);
    if (json_array_size(bistable) == 0)
        printf("no bistable range: up to there, no orbit lies beside a stable equilibrium\n");
}

void ds_branch_print(const json_t *result)
{
    for (size_t i = 0; branch_of(result, i); i++)
        print_branch(result, branch_of(result, i));
    printf("the amplitude is the largest size of %s\n", ds_member_text(result, "coordinate"));
}

static void print_row(struct ds_csv *csv, size_t branch, const json_t *point)
{
    static const char *const numbers[] = {"value", "period", "amplitude",
                                          "min",   "max",    "multiplier"};
    const json_t *stable = json_object_get(point, "stable");

    ds_csv_format(csv, "%zu", branch);
    ds_csv_text(csv, ds_member_text(point, "kind"));
    for (size_t i = 0; i < DS_COUNT(numbers); i++) {
        double number = ds_member_number(point, numbers[i]);

        if (isnan(number))
            ds_csv_text(csv, "");
        else
            ds_csv_number(csv, number);
    }
    ds_csv_text(csv, json_is_null(stable) ? "" : json_is_true(stable) ? "1" : "0");
    ds_csv_end_row(csv);
}

static void print_csv(struct ds_csv *csv, const void *result)
{
    ds_csv_format(csv, "branch,kind,value,period,amplitude,min,max,multiplier,stable");
    ds_csv_end_row(csv);
    for (size_t i = 0; branch_of(result, i); i++) {
        const json_t *points = json_object_get(branch_of(result, i), "points");

        for (size_t k = 0; k < json_array_size(points); k++)
            print_row(csv, i + 1, json_array_get(points, k));
    }
}

bool ds_branch_save_csv(const json_t *result, const char *path, struct ds_error *error)
{
    return ds_csv_save(path, print_csv, result, error);
}
