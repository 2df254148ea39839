#include "convert/settings.h"

#include <stdlib.h>

#include "config/yaml.h"
#include "daq/bench.h"
#include "record/folder.h"
#include "rpc/member.h"

static json_int_t tick_of(const json_t *event)
{
    return json_integer_value(json_object_get(event, "tick"));
}

/* Gives the test, and explains if there is none. Clears the problems. */
static struct ds_test *explained(struct ds_test *test, struct ds_problems *problems,
                                 struct ds_error *error)
{
    const struct ds_problem *first = problems->count ? &problems->items[0] : NULL;

    if (!test)
        ds_error_set(error, "%s%s%s", first ? first->name : "", first && *first->name ? ": " : "",
                     first ? first->error.message : "out of memory");
    ds_problems_clear(problems);
    return test;
}

/* Frees the text. */
static struct ds_test *parse(char *text, struct ds_test_options options, struct ds_error *error)
{
    struct ds_problems problems = {0};

    options.untrusted = true;

    struct ds_test *test = text ? ds_test_parse(text, DS_RUN_METADATA, &options, &problems) : NULL;

    free(text);
    return explained(test, &problems, error);
}

struct ds_test *ds_run_test(const struct ds_run_info *info, struct ds_error *error)
{
    const json_t *configuration = json_object_get(info->metadata, "configuration");
    const char *backend = ds_member_text(json_object_get(configuration, "daq"), "backend");
    struct ds_test_options options = {
        .bench_text = ds_member_text(info->metadata, "bench"),
        .simulated = !ds_text_equal(backend, ds_member_text(info->metadata, "backend")),
        .run_folder = info->folder,
    };

    if (!json_is_object(configuration)) {
        ds_error_set(error, "the run holds no configuration");
        return NULL;
    }

    struct ds_test *test = parse(json_dumps(configuration, JSON_INDENT(1)), options, error);

    if (!test)
        ds_error_prefix(error, "the run's configuration is not one that this version takes");
    return test;
}

bool ds_event_changes(const json_t *event)
{
    return json_array_size(json_object_get(event, "changes")) > 0;
}

/* A number has its unit, where that reads back as the very same number. */
static void put_value(FILE *out, const json_t *value, const char *words)
{
    struct ds_number bare = ds_number(json_number_value(value));
    char whole[DS_TEXT_SIZE];
    struct ds_error error;
    struct ds_unit unit;
    double number;

    ds_text_format(whole, sizeof whole, "%s %s", bare.text, words);

    bool reads_back = *words && ds_unit_parse(words, &unit, &number, &error) &&
                      ds_quantity_parse(whole, unit, &number, &error) &&
                      number == json_number_value(value);

    if (json_is_number(value))
        fputs(reads_back ? whole : bare.text, out);
    else if (json_is_string(value))
        fputs(json_string_value(value), out);
    else if (json_is_boolean(value))
        fputs(json_is_true(value) ? "true" : "false", out);

    for (size_t i = 0; i < json_array_size(value); i++) {
        fputs(i ? ", " : "", out);
        put_value(out, json_array_get(value, i), "");
    }
}

/* Each value as a file would give it, and a NUL after it. The caller frees them. */
static char *list_values(const json_t *changes)
{
    char *values = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&values, &size);

    for (size_t i = 0; out && i < json_array_size(changes); i++) {
        const json_t *change = json_array_get(changes, i);

        put_value(out, json_object_get(change, "value"), ds_member_text(change, "unit"));
        fputc('\0', out);
    }
    if (out && fclose(out) == 0)
        return values;

    free(values);
    return NULL;
}

/* The run holds no other bench than its first. */
static void check_bench(const struct ds_test *test, struct ds_change change,
                        struct ds_problems *problems)
{
    const struct ds_setting *bench = ds_catalog_find(&test->catalog, "daq.bench");

    if (ds_text_equal(change.name, "daq.bench") &&
        !ds_text_equal(change.value, bench && bench->text ? bench->text : ""))
        ds_problems_add(problems, NULL, 0, change.name, NULL, "cannot change within a run");
}

struct ds_test *ds_run_test_after(const struct ds_test *test, const json_t *event,
                                  struct ds_error *error)
{
    const json_t *list = json_object_get(event, "changes");
    size_t count = json_array_size(list);
    struct ds_change *changes = calloc(count + 1, sizeof *changes);
    char *values = changes ? list_values(list) : NULL;
    const char *value = values;
    struct ds_problems problems = {0};

    for (size_t i = 0; values && i < count; i++, value += strlen(value) + 1) {
        changes[i] = (struct ds_change){ds_member_text(json_array_get(list, i), "name"), value};
        check_bench(test, changes[i], &problems);
    }

    struct ds_test *after =
        values && !problems.found ? ds_test_change(test, changes, count, &problems) : NULL;

    free(changes);
    free(values);
    if (!explained(after, &problems, error))
        ds_error_prefix(error, "the run's change at tick %lld cannot be made again",
                        (long long)tick_of(event));
    return after;
}

struct ds_test *ds_run_test_at(const struct ds_run_info *info, const json_t *events, uint64_t tick,
                               struct ds_error *error)
{
    struct ds_test *test = ds_run_test(info, error);

    for (size_t i = 0; test && i < json_array_size(events); i++) {
        const json_t *event = json_array_get(events, i);
        struct ds_test *before = test;

        if (!ds_event_changes(event) || tick_of(event) > (json_int_t)tick)
            continue;

        test = ds_run_test_after(before, event, error);
        ds_test_destroy(before);
    }
    return test;
}

struct ds_test *ds_run_test_coupled(const struct ds_test *test, struct ds_error *error)
{
    struct ds_test_options options = {
        .bench_text = test->bench ? ds_bench_text(test->bench) : "",
        .simulated = true,
        .coupled = true,
        .stock = test->stock,
    };

    return parse(ds_yaml_format(test->tree), options, error);
}
