#include "stability/subject.h"

#include "setup/changes.h"

static bool pose_body(const struct ds_body *body, const char *prefix, const char *name,
                      const char *value, double *q, char *known, struct ds_error *error)
{
    for (size_t i = 0; body && i < body->structure->size; i++) {
        const struct ds_coordinate *coordinate = &body->structure->coordinates[i];
        char own[DS_PATH_SIZE];

        if (!coordinate->names[0] || ds_is_held(body->solver.held, i))
            continue;

        ds_text_format(own, sizeof own, "%s.%s", prefix, coordinate->names[0]);
        if (ds_text_equal(own, name))
            return ds_quantity_parse(value, ds_unit_of(coordinate->unit, NULL), &q[i], error);
        ds_text_list(known, DS_TEXT_SIZE, own);
    }
    return false;
}

bool ds_subject_pose(struct ds_subject *subject, const char *name, const char *value,
                     struct ds_error *error)
{
    const struct ds_test *test = subject->test;
    char known[DS_TEXT_SIZE] = "";

    *error = (struct ds_error){""};
    if (pose_body(test->plan.model.body, "model", name, value, subject->about.model, known,
                  error) ||
        pose_body(test->rig.specimen, "specimen", name, value, subject->about.specimen, known,
                  error))
        return true;

    if (!*error->message)
        ds_error_set(error, "no such coordinate; this test has: %s", *known ? known : "none");
    ds_error_prefix(error, "%s = %s", name, value);
    return false;
}

const struct ds_setting *ds_subject_parameter(const struct ds_subject *subject, const char *name,
                                              struct ds_error *error)
{
    const struct ds_catalog *catalog = &subject->test->catalog;
    const struct ds_setting *setting = ds_catalog_find(catalog, ds_full_name(name));
    struct ds_nearest nearest = {.typed = name};

    if (setting && setting->param->kind == DS_PARAM_REAL)
        return setting;

    ds_offer_parameters(catalog, &nearest);
    if (setting)
        ds_error_set(error, "%s cannot be varied: it takes no range of numbers", setting->name);
    else
        ds_error_set(error, "this test has no parameter %s%s", name,
                     ds_nearest_hint(&nearest).text);
    return NULL;
}

struct ds_line ds_line_along(const struct ds_subject *subject, const char *name)
{
    return (struct ds_line){subject, 1, {name}, {0}, {1}};
}

struct ds_test *ds_line_test(const struct ds_line *line, double t, struct ds_error *error)
{
    struct ds_change changes[DS_LINE_MAX_NAMES];
    struct ds_number values[DS_LINE_MAX_NAMES];
    struct ds_problems problems = {0};

    for (size_t i = 0; i < line->count; i++) {
        ds_text_format(values[i].text, sizeof values[i].text, "%.15g",
                       line->origin[i] + t * line->direction[i]);
        changes[i] = (struct ds_change){line->names[i], values[i].text};
    }

    struct ds_test *test = ds_test_vary(line->subject->test, changes, line->count, &problems);

    if (!test)
        ds_error_set(error, "%s",
                     problems.count ? ds_problem_text(&problems.items[0]).text : "out of memory");
    ds_problems_clear(&problems);
    return test;
}
