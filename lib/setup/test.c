#include "setup/test.h"

#include <stdlib.h>

#include "config/yaml.h"
#include "daq/bench.h"
#include "setup/changes.h"
#include "setup/coupled.h"
#include "setup/read/data.h"

struct origin {
    const char *file;
    const struct ds_node *tree;
    const struct ds_test *previous; /* NULL for a file */
};

void ds_test_destroy(struct ds_test *test)
{
    if (!test)
        return;

    ds_plan_release(&test->plan);
    ds_body_destroy(test->rig.specimen);
    ds_responses_release(&test->responses);
    ds_bench_destroy(test->bench);
    ds_catalog_clear(&test->catalog);
    ds_node_destroy(test->tree);
    ds_stock_destroy(test->stock);
    free(test);
}

/* Builds what it can, so that even a test with problems has its catalog. NULL without memory. */
static struct ds_test *attempt(const struct origin *origin, const struct ds_test_options *options,
                               struct ds_problems *problems)
{
    struct ds_test *test = calloc(1, sizeof *test);
    size_t found_before = problems->found;
    struct ds_error error;

    if (test)
        test->tree = ds_node_copy(origin->tree);
    if (!test || !test->tree) {
        ds_problems_add(problems, NULL, 0, NULL, NULL, "out of memory");
        free(test);
        return NULL;
    }

    ds_text_copy(test->file, sizeof test->file, origin->file);
    test->options = *options;
    test->options.simulated |= options->analysed;
    test->options.changes = NULL;
    test->options.change_count = 0;

    ds_changes_prepare(test->tree);
    for (size_t i = 0; i < options->change_count; i++) {
        const struct ds_change *change = &options->changes[i];

        if (!ds_change_apply(test->tree, change, &error))
            ds_problems_add(problems, NULL, 0, change->name, change->value, "%s", error.message);
    }
    ds_build(test, origin->previous, problems);
    test->options.bench_text = NULL;
    test->options.run_folder = NULL;
    if (options->coupled && problems->found == found_before && !ds_couple(test, &error))
        ds_problems_add(problems, test->file, 0, NULL, NULL, "%s", error.message);
    test->options.stock = test->stock;
    return test;
}

static bool is_known(const struct origin *origin, const struct ds_change *change,
                     const struct ds_test *test)
{
    return ds_change_is_known(change, &test->catalog) ||
           (!*change->value && ds_tree_find(origin->tree, ds_full_name(change->name)));
}

/* A section whose type or plug-in is in doubt has no table, and a failed structure no signals. */
static bool cannot_be_judged(const char *name, const struct ds_problems *problems)
{
    const char *initial = strstr(name, ".initial.");

    for (size_t i = 0; i < problems->count; i++) {
        const char *failed = problems->items[i].name;
        const char *key = strrchr(failed, '.');

        if (key && (ds_text_equal(key, ".type") || ds_text_equal(key, ".plugin")) &&
            strncmp(name, failed, (size_t)(key + 1 - failed)) == 0)
            return true;
        if (initial && strncmp(name, failed, (size_t)(initial - name)) == 0)
            return true;
    }
    return false;
}

static void report_unknown(const struct ds_change *change, const struct ds_test *test,
                           struct ds_problems *problems)
{
    struct ds_nearest nearest = {.typed = change->name};

    if (ds_text_starts(ds_full_name(change->name), "feedback.") &&
        !ds_plan_count(&test->plan, DS_STAGE_FEEDBACK)) {
        ds_problems_add(problems, NULL, 0, change->name, NULL,
                        "this test has no feedback; add that section, with a sensor, to its file");
        return;
    }

    ds_offer_parameters(&test->catalog, &nearest);
    ds_problems_add(problems, NULL, 0, change->name, NULL, "this test has no such parameter%s",
                    ds_plan_find_signal(&test->plan, change->name) >= 0
                        ? "; that is a signal, which can only be read"
                        : ds_nearest_hint(&nearest).text);
}

/* Reports a failed attempt, by a second one without the mistyped names and their consequences. */
static void explain(const struct origin *origin, const struct ds_test_options *options,
                    const struct ds_test *failed, struct ds_problems *problems)
{
    struct ds_change *known = calloc(options->change_count + 1, sizeof *known);
    struct ds_test_options without = *options;
    struct ds_stock *stock = NULL;

    if (ds_stock_merge(&stock, failed->stock) && ds_stock_merge(&stock, options->stock))
        without.stock = stock;
    without.changes = known;
    without.change_count = 0;
    for (size_t i = 0; known && i < options->change_count; i++) {
        if (is_known(origin, &options->changes[i], failed))
            known[without.change_count++] = options->changes[i];
    }

    struct ds_test *second = attempt(origin, &without, problems);

    for (size_t i = 0; second && i < options->change_count; i++) {
        if (!is_known(origin, &options->changes[i], failed) &&
            !cannot_be_judged(options->changes[i].name, problems))
            report_unknown(&options->changes[i], second, problems);
    }
    ds_test_destroy(second);
    ds_stock_destroy(stock);
    free(known);
}

static struct ds_test *build(const struct origin *origin, const struct ds_test_options *options,
                             struct ds_problems *problems)
{
    struct ds_problems own = {0};
    size_t found_before = problems->found;
    struct ds_test *test = attempt(origin, options, &own);
    bool sound = test && !own.found;

    for (size_t i = 0; sound && i < options->change_count; i++)
        sound = is_known(origin, &options->changes[i], test);

    if (test && !sound)
        explain(origin, options, test, problems);
    for (size_t i = 0; !sound && i < own.count && problems->found == found_before; i++)
        ds_problems_add(problems, NULL, 0, NULL, NULL, "%s", ds_problem_text(&own.items[i]).text);
    ds_problems_clear(&own);
    if (sound)
        return test;

    ds_test_destroy(test);
    return NULL;
}

/* Read as a test, each of its keys would be a problem. */
static bool is_other_file(const struct ds_node *tree, const char *file,
                          struct ds_problems *problems)
{
    static const char *const kinds[][2] = {
        {"devices", "this is a bench, not a test; a test names it as daq.bench"},
        {"steps", "this is a plan, not a test; 'dsctl run' carries it out"},
    };

    for (size_t i = 0; i < DS_COUNT(kinds); i++) {
        const struct ds_node *node = ds_node_child(tree, kinds[i][0]);

        if (node && !ds_node_child(tree, "model") && !ds_node_child(tree, "daq")) {
            ds_problems_add(problems, file, node->line, node->key, NULL, "%s", kinds[i][1]);
            return true;
        }
    }
    return false;
}

static struct ds_test *build_from(struct ds_node *tree, const char *file,
                                  const struct ds_test_options *options,
                                  struct ds_problems *problems)
{
    struct ds_test *test = tree && !is_other_file(tree, file, problems)
                               ? build(&(struct origin){file, tree, NULL}, options, problems)
                               : NULL;

    ds_node_destroy(tree);
    return test;
}

struct ds_test *ds_test_read(const char *path, const struct ds_test_options *options,
                             struct ds_problems *problems)
{
    return build_from(ds_yaml_read(path, problems), path, options, problems);
}

struct ds_test *ds_test_parse(const char *text, const char *file,
                              const struct ds_test_options *options, struct ds_problems *problems)
{
    return build_from(ds_yaml_parse(text, file, problems), file, options, problems);
}

static json_t *name_copies(const struct ds_test *test)
{
    json_t *values = json_object();
    char name[DS_PATH_SIZE];

    for (size_t i = 0; i < test->catalog.count; i++) {
        const struct ds_setting *setting = &test->catalog.settings[i];

        if (setting->copy)
            json_object_set_new(values, setting->name, json_string(setting->copy));
        if (setting->param != ds_record_params)
            continue;

        /* Reading a record may use up the keys beside it. */
        for (const struct ds_param *row = ds_record_params; row->name; row++) {
            ds_text_format(name, sizeof name, "%.*s.%s",
                           (int)(strrchr(setting->name, '.') - setting->name), setting->name,
                           row->name);
            if (!ds_tree_find(test->tree, name))
                json_object_set_new(values, name, json_null());
        }
    }
    return values;
}

json_t *ds_test_gather(const char *text, const char *file, const struct ds_test_options *options,
                       struct ds_stock **stock)
{
    struct ds_test_options gathering = *options;
    struct ds_problems ignored = {0};
    struct ds_node *tree = ds_yaml_parse(text, file, &ignored);

    gathering.gathering = true;

    struct ds_test *test =
        tree ? attempt(&(struct origin){file, tree, NULL}, &gathering, &ignored) : NULL;
    json_t *values = test && !test->unread_files && ds_stock_merge(stock, test->stock)
                         ? name_copies(test)
                         : NULL;

    ds_test_destroy(test);
    ds_node_destroy(tree);
    ds_problems_clear(&ignored);
    return values;
}

static struct ds_test *derive(const struct ds_test *test, struct ds_test_options options,
                              const struct ds_change *changes, size_t count,
                              struct ds_problems *problems)
{
    options.changes = changes;
    options.change_count = count;
    options.untrusted = true;
    return build(&(struct origin){test->file, test->tree, test}, &options, problems);
}

struct ds_test *ds_test_change(const struct ds_test *test, const struct ds_change *changes,
                               size_t count, struct ds_problems *problems)
{
    return derive(test, test->options, changes, count, problems);
}

struct ds_test *ds_test_vary(const struct ds_test *test, const struct ds_change *changes,
                             size_t count, struct ds_problems *problems)
{
    struct ds_test_options options = test->options;

    options.analysed = true;
    return derive(test, options, changes, count, problems);
}

static enum ds_test_gap gap_of(const struct ds_setting *setting, const struct ds_setting *other)
{
    unsigned flags = setting->param->flags;

    if (!other || other->param != setting->param)
        return DS_GAP_REBUILD;
    if ((flags & DS_PARAM_LIVE) || ds_setting_same_value(setting, other))
        return DS_GAP_LIVE;
    if (flags & DS_PARAM_AT_REST)
        return DS_GAP_AT_REST;
    return flags & DS_PARAM_HOST ? DS_GAP_RESTART : DS_GAP_REBUILD;
}

enum ds_test_gap ds_test_compare(const struct ds_test *from, const struct ds_test *to,
                                 const char **cause)
{
    const struct ds_catalog *sides[] = {&to->catalog, &from->catalog};
    enum ds_test_gap widest = DS_GAP_LIVE;

    *cause = NULL;
    for (size_t side = 0; side < 2; side++) {
        for (size_t i = 0; i < sides[side]->count; i++) {
            const struct ds_setting *setting = &sides[side]->settings[i];
            enum ds_test_gap gap = gap_of(setting, ds_catalog_find(sides[!side], setting->name));

            if (gap > widest) {
                widest = gap;
                *cause = setting->name;
            }
        }
    }
    return widest;
}
