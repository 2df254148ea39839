#include <math.h>
#include <stdlib.h>

#include "config/yaml.h"
#include "ctl/configuration.h"
#include "ctl/output.h"
#include "ctl/procedure/cautions.h"
#include "ctl/source.h"
#include "daq/bench.h"
#include "procedure/schedule.h"
#include "rpc/json.h"
#include "setup/describe.h"

static const struct ds_option plans_test = {.value = "TEST", .kind = DS_VALUE_TEST};

static json_t *describe(const char *kind, const char *file)
{
    return json_pack("{s[] ss so sn sn sn s[] s[] s[]}", "errors", "kind", kind, "file",
                     ds_json_text(file), "test", "backend", "rate", "signals", "delays",
                     "warnings");
}

static void add_test(json_t *result, const struct ds_test *test)
{
    json_object_update_new(
        result,
        json_pack("{so ss sf so so so}", "test", ds_json_text(test->file), "backend",
                  test->backend->name, "rate", test->loop.rate, "signals",
                  ds_describe_signals(test->plan.signals, ds_plan_signal_count(&test->plan)),
                  "delays", ds_describe_delays(test), "warnings", ds_configuration_warnings(test)));
}

/* Takes the test over, which may be NULL. */
static json_t *conclude_test(struct ds_test *test)
{
    json_t *result = test ? describe("test", test->file) : NULL;

    if (test)
        add_test(result, test);
    ds_test_destroy(test);
    return result;
}

static void add_channels(json_t *result, const char *section, const struct ds_channels *channels)
{
    for (size_t i = 0; i < channels->count; i++)
        json_array_append_new(json_object_get(result, "signals"),
                              json_pack("{ss++ ss}", "name", section, ".", channels->at[i].name,
                                        "unit", ds_unit_text(channels->at[i].unit).text));
}

static json_t *check_bench(struct ds_call *call, const char *file, const char *text)
{
    if (ds_call_has(call, &ds_option_set))
        return ds_call_fail(call, DS_EXIT_USAGE, "--set changes a test, and %s is a bench", file);

    struct ds_problems problems = {0};
    struct ds_bench *bench = ds_bench_parse(text, file, &problems);

    if (!bench)
        return ds_call_fail_problems(call, &problems);

    json_t *result = describe("bench", file);

    add_channels(result, "inputs", ds_bench_inputs(bench));
    add_channels(result, "outputs", ds_bench_outputs(bench));
    ds_bench_destroy(bench);
    return result;
}

static json_t *check_plan(struct ds_call *call, const char *file, const char *text)
{
    const char *path = ds_call_text(call, &plans_test);
    struct ds_test *test =
        ds_configuration_read_from(call, path, (struct ds_test_options){.simulated = path != NULL});

    if (call->status == DS_EXIT_UNREACHABLE)
        ds_error_set(&call->error,
                     "a plan is checked against a test, and no daemon answers at %s; name one, as "
                     "in 'dsctl check PLAN TEST'",
                     call->address.sun_path);
    if (!test)
        return NULL;

    struct ds_problems problems = {0};
    struct ds_schedule *schedule = ds_schedule_parse(text, file, test, false, &problems);
    json_t *result = schedule ? describe("plan", file) : ds_call_fail_problems(call, &problems);

    if (schedule) {
        json_t *cautions = ds_cautions_of(schedule, 0);

        add_test(result, test);
        json_array_extend(json_object_get(result, "warnings"), cautions);
        json_decref(cautions);
    }
    ds_schedule_destroy(schedule);
    ds_test_destroy(test);
    return result;
}

/* A text that is no YAML has none, and its reader will say why. */
static bool has_section(const char *text, const char *key)
{
    struct ds_problems problems = {0};
    struct ds_node *tree = ds_yaml_parse(text, "", &problems);
    bool found = ds_node_child(tree, key) != NULL;

    ds_node_destroy(tree);
    ds_problems_clear(&problems);
    return found;
}

static json_t *check_file(struct ds_call *call, const char *path, const char *text)
{
    const char *file = ds_source_name(path);

    if (has_section(text, "steps"))
        return check_plan(call, file, text);
    if (ds_call_has(call, &plans_test))
        return ds_call_fail(
            call, DS_EXIT_USAGE,
            "%s has no steps, and only a plan takes a TEST; check one file at a time", file);
    if (has_section(text, "devices"))
        return check_bench(call, file, text);
    return conclude_test(ds_configuration_parse(call, path, text));
}

static json_t *run(struct ds_call *call)
{
    const char *path = ds_call_text(call, &ds_operand_test);

    if (!path)
        return conclude_test(ds_configuration_read(call, (struct ds_test_options){0}));

    char *text = ds_source_read(call, path);
    json_t *result = text ? check_file(call, path, text) : NULL;

    free(text);
    return result;
}

static struct ds_number milliseconds(double seconds)
{
    struct ds_number shown = {"unknown"};

    /* To the microsecond, so that parts that cancel give 0. */
    if (!isnan(seconds))
        ds_text_format(shown.text, sizeof shown.text, "%g ms", round(seconds * 1e6) / 1e3 + 0.0);
    return shown;
}

static void print_delay(const json_t *delay)
{
    static const char *const parts[] = {"actuator", "sampling", "filters", "compensation", "added"};
    char items[DS_TEXT_SIZE] = "";

    for (size_t i = 0; i < DS_COUNT(parts); i++) {
        double part = ds_member_number(delay, parts[i]);

        if (part != 0)
            ds_text_append(items, sizeof items, "%s%s %s", *items ? ", " : " (", parts[i],
                           milliseconds(part).text);
    }
    printf("delay of %s: %s%s%s\n", ds_member_text(delay, "path"),
           milliseconds(ds_member_number(delay, "total")).text, items, *items ? ")" : "");
}

static void print(const struct ds_call *call, const json_t *result)
{
    const char *kind = ds_member_text(result, "kind");
    const json_t *delays = json_object_get(result, "delays");
    const json_t *warnings = json_object_get(result, "warnings");
    long long signals = (long long)json_array_size(json_object_get(result, "signals"));

    (void)call;
    printf("%s: no errors; ", ds_member_text(result, "file"));
    if (ds_text_equal(kind, "bench")) {
        printf("a bench with %s\n", ds_show_count(signals, "signal").text);
    } else if (ds_text_equal(kind, "plan")) {
        printf("a plan that fits %s\n", ds_member_text(result, "test"));
    } else {
        printf("%s at %g Hz on %s\n", ds_show_count(signals, "signal").text,
               ds_member_number(result, "rate"), ds_member_text(result, "backend"));
        for (size_t i = 0; i < json_array_size(delays); i++)
            print_delay(json_array_get(delays, i));
    }
    for (size_t i = 0; i < json_array_size(warnings); i++)
        printf("warning: %s\n", json_string_value(json_array_get(warnings, i)));
}

const struct ds_command ds_command_check = {
    .name = "check",
    .summary = "find every error in a test, a bench or a plan",
    .description = "Checks a test, and the bench file that it names, as the daemon would, but "
                   "opens no card. It prints every error with its file and line. For a sound test "
                   "it shows what delays each path through the loop.\n"
                   "A file with 'devices' is checked as a bench. One with 'steps' is a plan, and "
                   "each step is tried on a test, as 'dsctl run' does before it begins.",
    .result =
        "Gives errors; for a sound file also kind (test, bench or plan), file, test, backend, "
        "rate, signals, delays and warnings. A bench has no test, backend, rate or delays.",
    .uses = DS_USES(
        {&ds_operand_test, .help = "The file, or - for standard input. Default: the running "
                                   "daemon's present values."},
        {&plans_test, .help = "For a plan: the test to try it on. Default: the daemon's."},
        DS_CONFIGURATION_OPTIONS),
    .examples = DS_TEXTS("dsctl check arm-hybrid.yaml", "dsctl check --set loop.rate=5kHz",
                         "dsctl check plans/kicks.yaml arm-hybrid.yaml"),
    .run = run,
    .print = print,
};
