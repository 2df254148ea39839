#include <math.h>

#include "ctl/configuration.h"
#include "ctl/output.h"
#include "rpc/json.h"
#include "setup/describe.h"

static json_t *run(struct ds_call *call)
{
    struct ds_test *test = ds_configuration_read(call, (struct ds_test_options){0});

    if (!test)
        return NULL;

    json_t *result =
        json_pack("{s[] so ss sf so so}", "errors", "file", ds_json_text(test->file), "backend",
                  test->backend->name, "rate", test->loop.rate, "signals",
                  ds_describe_signals(test->plan.signals, ds_plan_signal_count(&test->plan)),
                  "delays", ds_describe_delays(test));

    json_object_set_new(result, "warnings", ds_configuration_warnings(test));
    ds_test_destroy(test);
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
    const json_t *delays = json_object_get(result, "delays");
    const json_t *warnings = json_object_get(result, "warnings");
    size_t signals = json_array_size(json_object_get(result, "signals"));

    (void)call;
    printf("%s: no errors; %s at %g Hz on %s\n", ds_member_text(result, "file"),
           ds_show_count((long long)signals, "signal").text, ds_member_number(result, "rate"),
           ds_member_text(result, "backend"));
    for (size_t i = 0; i < json_array_size(delays); i++)
        print_delay(json_array_get(delays, i));
    for (size_t i = 0; i < json_array_size(warnings); i++)
        printf("warning: %s\n", json_string_value(json_array_get(warnings, i)));
}

const struct ds_command ds_command_check = {
    .name = "check",
    .summary = "find every error in a test file",
    .description = "Checks a test, and the bench file that it names, as the daemon would, but "
                   "opens no card. It prints every error with its file and line. For a sound test "
                   "it shows what delays each path through the loop.",
    .result =
        "Gives errors; for a sound test also file, backend, rate, signals, delays and warnings.",
    .uses = DS_USES(DS_CONFIGURATION_USES),
    .examples = DS_TEXTS("dsctl check arm-hybrid.yaml", "dsctl check --set loop.rate=5kHz"),
    .run = run,
    .print = print,
};
