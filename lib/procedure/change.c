#include "procedure/change.h"

#include <math.h>
#include <stdlib.h>

#include "config/yaml.h"
#include "daq/bench.h"
#include "setup/changes.h"

static struct ds_test *or_first_problem(struct ds_test *test, struct ds_problems *problems,
                                        struct ds_error *error)
{
    if (!test && problems->count) {
        problems->items[0].file[0] = '\0';
        problems->items[0].line = 0;
    }
    if (!test)
        ds_error_set(error, "%s",
                     problems->count ? ds_problem_text(problems->items).text : "out of memory");
    ds_problems_clear(problems);
    return test;
}

struct ds_test *ds_change_live(const struct ds_test *test, const struct ds_change *changes,
                               size_t count, struct ds_error *error)
{
    struct ds_problems problems = {0};
    struct ds_test *changed =
        or_first_problem(ds_test_change(test, changes, count, &problems), &problems, error);
    const char *cause = NULL;

    if (!changed || ds_test_compare(test, changed, &cause) == DS_GAP_LIVE)
        return changed;

    ds_error_set(error, "%s cannot change live; give it in the test, or with --set", cause);
    ds_test_destroy(changed);
    return NULL;
}

struct ds_test *ds_change_whole(const struct ds_test *like, const struct ds_node *tree,
                                struct ds_error *error)
{
    struct ds_problems problems = {0};
    struct ds_test_options options = like->options;
    char *text = ds_yaml_format(tree);

    options.bench_text = like->bench ? ds_bench_text(like->bench) : NULL;

    struct ds_test *test = text ? ds_test_parse(text, like->file, &options, &problems) : NULL;

    free(text);
    return or_first_problem(test, &problems, error);
}

struct ds_guard_report ds_change_ask_guard(const struct ds_test *from, const struct ds_test *to,
                                           bool testing)
{
    struct ds_course before = {0};
    struct ds_course after = {0};

    if (to->guard == DS_GUARD_OFF || (from && !ds_guard_is_concerned(from, to)))
        return (struct ds_guard_report){DS_GUARD_UNCHECKED};
    if (from && testing)
        ds_course_aim(&after, from, to, true);

    struct ds_guard_check *check = ds_guard_create(
        &(struct ds_guard_question){.from = from, .to = to, .before = &before, .after = &after});

    if (!check)
        return (struct ds_guard_report){DS_GUARD_UNKNOWN, .warning = "out of memory"};

    ds_guard_run(check);

    struct ds_guard_report report = ds_guard_report(check);

    ds_guard_destroy(check);
    return report;
}

bool ds_change_passes_guard(const struct ds_test *from, const struct ds_test *to, bool testing,
                            struct ds_error *error)
{
    if (to->guard != DS_GUARD_REFUSE)
        return true;

    struct ds_guard_report report = ds_change_ask_guard(from, to, testing);

    return ds_guard_allows(&report) ||
           DS_FAIL(error, "the guard refuses: %s; --force overrides it", report.warning);
}

struct ds_change *ds_change_between(const struct ds_test *from, const struct ds_test *to,
                                    size_t *count)
{
    struct ds_change *changes = calloc(from->catalog.count + to->catalog.count, sizeof *changes);

    *count = 0;
    for (size_t i = 0; changes && i < from->catalog.count; i++) {
        const struct ds_setting *old = &from->catalog.settings[i];
        const struct ds_setting *wanted = ds_catalog_find(&to->catalog, old->name);

        if (old->text && (!wanted || !wanted->text))
            changes[(*count)++] = (struct ds_change){old->name, ""};
    }
    for (size_t i = 0; changes && i < to->catalog.count; i++) {
        const struct ds_setting *wanted = &to->catalog.settings[i];
        const struct ds_setting *old = ds_catalog_find(&from->catalog, wanted->name);

        if (wanted->text && (!old || !old->text || !ds_setting_same_value(old, wanted)))
            changes[(*count)++] = (struct ds_change){wanted->name, wanted->text};
    }
    return changes;
}

bool ds_change_pace(const struct ds_test *test, const char *name, double to, char *pace)
{
    struct ds_number number = ds_number(to);
    struct ds_error ignored;
    struct ds_test *after =
        ds_change_live(test, &(struct ds_change){name, number.text}, 1, &ignored);
    struct ds_course course = {0};

    if (after)
        ds_course_aim(&course, test, after, true);
    ds_test_destroy(after);

    ds_text_copy(pace, DS_PATH_SIZE, ds_full_name(name));
    if (!course.count && !ds_text_equal(strrchr(pace, '.'), ".amplitude") &&
        !ds_text_equal(strrchr(pace, '.'), ".scale"))
        return false;

    for (char *dot; (dot = strrchr(pace, '.')); *dot = '\0') {
        dot[1] = '\0';
        if (ds_text_add(pace, DS_PATH_SIZE, "ramp") && ds_catalog_find(&test->catalog, pace))
            return true;
    }
    return false;
}

double ds_number_tidy(double value, double span)
{
    char text[DS_NAME_SIZE];

    ds_text_format(text, sizeof text, "%.12g", value);
    return fabs(value) < 1e-14 * fabs(span) ? 0 : strtod(text, NULL);
}
