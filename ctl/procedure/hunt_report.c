#include "ctl/procedure/hunt_report.h"

#include <math.h>
#include <stdlib.h>

#include "ctl/output.h"
#include "ctl/procedure/hunt_plot.h"
#include "ctl/procedure/table.h"
#include "ctl/stability/plane.h"
#include "rpc/json.h"
#include "stability/crossing.h"

#define PREDICTION_CELLS 32

/* In ascending order within a row of the hunt. */
static size_t place_of(const json_t *points, const json_t *point)
{
    const char *key = json_object_get(point, "below") ? "below" : "value";
    size_t place = json_array_size(points);

    for (; place > 0; place--) {
        const json_t *other = json_array_get(points, place - 1);

        if (!json_equal(json_object_get(other, "and"), json_object_get(point, "and")) ||
            !(ds_member_number(other, key) > ds_member_number(point, key)))
            break;
    }
    return place;
}

static json_t *select_kind(const json_t *points, const char *kind)
{
    json_t *chosen = json_array();

    for (size_t i = 0; i < json_array_size(points); i++) {
        json_t *point = json_copy(json_array_get(points, i));

        if (ds_text_equal(ds_member_text(point, "kind"), kind) && !json_object_del(point, "kind"))
            json_array_insert(chosen, place_of(chosen, point), point);
        json_decref(point);
    }
    return chosen;
}

/* The crossing of the same direction that is nearest, within a step of the hunt. */
static void add_prediction(const struct ds_hunt *hunt, const struct ds_subject *subject,
                           json_t *found)
{
    const struct ds_hunt_axis *along = &hunt->along;
    double step = (along->to - along->from) / (double)(along->count - 1);
    double middle = (ds_member_number(found, "below") + ds_member_number(found, "above")) / 2;
    struct ds_line line = {subject,
                           hunt->across.name ? 2 : 1,
                           {along->name, hunt->across.name},
                           {0, ds_member_number(found, "and")},
                           {1, 0}};
    struct ds_crossing nearest = {.t = NAN, .omega = NAN};
    struct ds_sweep sweep;
    struct ds_error error;

    if (!subject || !ds_line_sweep(&line, middle - step, middle + step,
                                   (struct ds_effort){.cells = PREDICTION_CELLS}, &sweep, &error))
        sweep.count = 0;
    for (size_t i = 0; i < sweep.count; i++) {
        const struct ds_crossing *crossing = &sweep.crossings[i];

        if (crossing->stable_below == ds_member_flag(found, "stable_below") &&
            !(fabs(crossing->t - middle) > fabs(nearest.t - middle)))
            nearest = *crossing;
    }
    json_object_set_new(found, "predicted", ds_json_number(nearest.t));
    json_object_set_new(found, "predicted_frequency", ds_json_number(nearest.omega / (2 * M_PI)));
}

static void name_axis(json_t *result, const struct ds_test *test, const char *name, const char *key,
                      const char *unit_key)
{
    const struct ds_setting *setting = name ? ds_catalog_find(&test->catalog, name) : NULL;

    json_object_set_new(result, key, ds_json_text(setting ? ds_plane_name(setting) : NULL));
    json_object_set_new(result, unit_key,
                        ds_json_text(setting ? ds_unit_text(setting->unit).text : NULL));
}

static void write_files(const struct ds_hunt *hunt, const struct ds_subject *subject,
                        const struct ds_logbook *book, json_t *result)
{
    const char *over = ds_member_text(result, "over");
    const char *and = hunt->across.name ? ds_member_text(result, "and") : NULL;
    struct ds_table_column trials[] = {{"value", over},
                                       {"stable", "stable"},
                                       {"growth", "growth"},
                                       {"frequency", "frequency"},
                                       {"amplitude", "amplitude"},
                                       {and? "and" : NULL, and},
                                       {0}};
    struct ds_table_column switches[] = {{"value", over},
                                         {"below", "below"},
                                         {"above", "above"},
                                         {"frequency", "frequency"},
                                         {"stable_below", "stable_below"},
                                         {"predicted", "predicted"},
                                         {and? "and" : NULL, and},
                                         {0}};
    struct ds_logbook_path paths[] = {ds_logbook_path(book, "trials.csv"),
                                      ds_logbook_path(book, "switches.csv"),
                                      ds_logbook_path(book, "hunt.png")};
    json_t *warnings = json_object_get(result, "warnings");
    struct ds_error error;

    if (!ds_table_write(json_object_get(result, "trials"), trials, paths[0].text, &error) ||
        !ds_table_write(json_object_get(result, "switches"), switches, paths[1].text, &error) ||
        !ds_hunt_plot(hunt, subject, result, ds_logbook_source(book), paths[2].text, &error))
        json_array_append_new(warnings, ds_json_text(error.message));
    else
        json_object_set_new(result, "plot", ds_json_text(paths[2].text));
}

json_t *ds_hunt_report(const struct ds_hunt *hunt, const struct ds_test *test,
                       const struct ds_logbook *book)
{
    struct ds_problems problems = {0};
    struct ds_test *analysed = ds_test_vary(test, NULL, 0, &problems);
    struct ds_subject own = {.test = analysed};
    const struct ds_subject *subject = analysed ? &own : NULL;
    json_t *switches = select_kind(ds_logbook_points(book), "switch");
    json_t *result = json_pack("{ss sf so so so sn s[]}", "signal", hunt->trial.signal, "tolerance",
                               hunt->tolerance, "switches", switches, "trials",
                               select_kind(ds_logbook_points(book), "trial"), "untried",
                               select_kind(ds_logbook_points(book), "untried"), "plot", "warnings");

    name_axis(result, test, hunt->along.name, "over", "unit");
    name_axis(result, test, hunt->across.name, "and", "and_unit");
    for (size_t i = 0; i < json_array_size(switches); i++)
        add_prediction(hunt, subject, json_array_get(switches, i));
    if (json_array_size(json_object_get(result, "trials")))
        write_files(hunt, subject, book, result);

    ds_problems_clear(&problems);
    ds_test_destroy(analysed);
    return result;
}

static void print_row(const json_t *result, const json_t *point)
{
    if (*ds_member_text(result, "and"))
        printf("%s = %s: ", ds_member_text(result, "and"),
               ds_show(json_object_get(point, "and"), ds_member_text(result, "and_unit")).text);
}

static void print_untried(const json_t *result, const json_t *stretch)
{
    print_row(result, stretch);
    printf("not tried from %s = %g to %s, where it grows too fast to back out of\n",
           ds_member_text(result, "over"), ds_member_number(stretch, "from"),
           ds_show(json_object_get(stretch, "to"), ds_member_text(result, "unit")).text);
}

static void print_switch(const json_t *result, const json_t *found)
{
    const char *unit = ds_member_text(result, "unit");
    double value = ds_member_number(found, "value");
    double frequency = ds_member_number(found, "frequency");
    double predicted = ds_member_number(found, "predicted");

    print_row(result, found);
    printf("%s stability between %s = %.5g and %.5g%s%s\n",
           ds_member_flag(found, "stable_below") ? "loses" : "regains",
           ds_member_text(result, "over"), ds_member_number(found, "below"),
           ds_member_number(found, "above"), *unit ? " " : "", unit);

    if (isnan(value))
        printf("    the bracket did not close; try a longer --duration or a wider --tolerance");
    else
        printf(isnan(frequency) ? "    at %.5g%s%s" : "    at %.5g%s%s and %.4g Hz", value,
               *unit ? " " : "", unit, frequency);
    if (!isnan(predicted))
        printf("; predicted: %.5g%s%s", predicted, *unit ? " " : "", unit);
    if (!isnan(ds_member_number(found, "predicted_frequency")))
        printf(" and %.4g Hz", ds_member_number(found, "predicted_frequency"));
    putchar('\n');
}

void ds_hunt_print(const json_t *result)
{
    const json_t *switches = json_object_get(result, "switches");
    const json_t *trials = json_object_get(result, "trials");
    size_t stable = 0;

    for (size_t i = 0; i < json_array_size(trials); i++)
        stable += ds_member_flag(json_array_get(trials, i), "stable");
    for (size_t i = 0; i < json_array_size(switches); i++)
        print_switch(result, json_array_get(switches, i));
    for (size_t i = 0; i < json_array_size(json_object_get(result, "untried")); i++)
        print_untried(result, json_array_get(json_object_get(result, "untried"), i));
    printf("%s%s died away in %zu of %zu trials\n",
           json_array_size(switches) ? "" : "no switch: ", ds_member_text(result, "signal"), stable,
           json_array_size(trials));
    if (*ds_member_text(result, "plot"))
        printf("drawn in %s\n", ds_member_text(result, "plot"));
}
