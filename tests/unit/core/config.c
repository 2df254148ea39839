/* What a user is told about a wrong file or a wrong change. */
#include "setup/describe.h"
#include "setup/test.h"
#include "tests/support/check.h"

#define ARM "model: {type: arm}\nfeedback: {port: x1, sensor1: model.a1, delay: 10 ms}\n"
#define SCALED_ARM                                                                                 \
    "model: {type: arm}\n"                                                                         \
    "feedback: {port: x1, sensor1: model.a1, tau: 0.1,\n"                                          \
    "           scale: {mass: 1, length: 1, frequency: 25 rad/s}}\n"
#define HYBRID                                                                                     \
    "inputs: {f: N}\n"                                                                             \
    "pre: {f: {type: lowpass, source: inputs.f, frequency: 5 Hz, order: 1}}\n"                     \
    "model: {type: oscillator, M: 1, K: 1}\n"                                                      \
    "transfer: {links: {a: {port: y, command: u, force: pre.f, compensator: {a1: 5 ms}}}}\n"       \
    "outputs: {u: {unit: m, limit: 1, safe: hold}}\n"                                              \
    "rig: {actuator: {command: u, delay: 18 ms}, sensors: {f: actuator.force}}\n"

struct report {
    char text[8192];
};

static struct report report_of(struct ds_test *test, struct ds_problems *problems)
{
    struct report report = {""};

    assert_null(test);
    ds_problems_sort(problems);
    for (size_t i = 0; i < problems->count; i++)
        ds_text_append(report.text, sizeof report.text, "%s\n",
                       ds_problem_text(&problems->items[i]).text);
    ds_problems_clear(problems);
    return report;
}

static struct report errors(const char *text, const char *name, const char *value)
{
    struct ds_test_options options = {&(struct ds_change){name, value},
                                      .change_count = name != NULL};
    struct ds_problems problems = {0};

    return report_of(ds_test_parse(text, "t.yaml", &options, &problems), &problems);
}

static void assert_one(struct report report, const char *part)
{
    assert_contains(report.text, part);
    assert_string_equal(strchr(report.text, '\n'), "\n");
}

static struct ds_test *parse(const char *text)
{
    struct ds_problems problems = {0};
    struct ds_test *test = ds_test_parse(text, "t.yaml", &(struct ds_test_options){0}, &problems);

    require(test);
    return test;
}

static void change(struct ds_test **test, const char *name, const char *value, enum ds_test_gap gap)
{
    struct ds_problems problems = {0};
    struct ds_test *changed = ds_test_change(*test, &(struct ds_change){name, value}, 1, &problems);
    const char *cause = NULL;

    require(changed);
    assert_int_equal(ds_test_compare(*test, changed, &cause), gap);
    ds_test_destroy(*test);
    *test = changed;
}

static double value_of(const struct ds_test *test, const char *name)
{
    const struct ds_setting *setting = ds_catalog_find(&test->catalog, name);

    require(setting);
    return setting->number;
}

SCENARIO(every_error_of_a_file_comes_at_once_with_its_line)
{
    struct report report = errors("loop: {rate: 60 kHz}\n"
                                  "model:\n"
                                  "  type: oscillator\n"
                                  "  M: 3 m\n"
                                  "  K: 1\n"
                                  "  K: 2\n"
                                  "trps: {}\n",
                                  NULL, NULL);

    assert_string_equal(
        report.text,
        "t.yaml:1: loop.rate = 60 kHz: out of range; allowed: a number from 100 to 50000 Hz\n"
        "t.yaml:4: model.M = 3 m: wrong dimension: expected kg, not m; allowed: a number from 0 kg "
        "up\n"
        "t.yaml:6: model.K = 2: repeated key; line 5 has it too\n"
        "t.yaml:7: trps: unknown key; did you mean trips?\n");
}

SCENARIO(one_mistake_gives_one_error)
{
    assert_one(errors(SCALED_ARM, "model.type", "amr"), "did you mean arm?");
    assert_one(errors(SCALED_ARM, "model.r", "0"), "a number above 0");
    assert_one(errors(SCALED_ARM, "feedback.sensor1", "model.a3"), "there is no signal model.a3");
    assert_one(errors(SCALED_ARM, "kapa1", "1"), "did you mean kappa1?");
    assert_one(errors(SCALED_ARM, "chi", "1"), "did you mean model.chi?");
    assert_one(errors(SCALED_ARM, "model.x1", "1"), "that is a signal");
    assert_one(errors(HYBRID, "inputs.f.unit", "kN"), "write N");
    assert_one(errors(HYBRID, "pre.f.type", "lowpas"), "did you mean lowpass?");
    assert_one(errors(HYBRID, "rig.actuator.command", "v"), "none of the test's outputs: u");
}

SCENARIO(what_would_be_unsafe_or_silently_wrong_is_refused)
{
    assert_one(errors(ARM, "delay", "1.9 ms"), "needs at least 2 ticks");
    assert_one(errors(ARM, "tau", "0.1"), "no meaning without feedback.scale");
    assert_one(errors(ARM, "kappa2", "0.1"), "no feedback.sensor2");
    assert_one(errors(HYBRID, "outputs.u.limit", ""), "needs a range");
    assert_one(errors(HYBRID, "outputs.u.safe", ""), "outputs.u.safe: missing");
    assert_one(errors(HYBRID, "outputs.u.safe.action", "value"), "a step would slam");
    assert_one(errors(HYBRID, "pre.f.frequency", "500"), "not below half the loop's rate");
    assert_one(errors(HYBRID, "pre.f.source", "model.a"), "does not come before this");
    assert_one(errors(HYBRID, "transfer.links.a.force", "model.y"),
               "model.y is in m, but N is needed");
    assert_one(errors(HYBRID, "rig.actuator.delay", "1 ms"), "at least 1.5 ticks");
    assert_one(errors(HYBRID, "total_delay", "10 ms"), "cannot have less");
    assert_one(errors(HYBRID, "model.M", "0"), "has no mass");
    assert_one(errors(HYBRID, "model.K", "1e15"), "too stiff");
    assert_one(errors(HYBRID, "format", "2"), "install a newer one");
}

SCENARIO(what_is_not_one_yaml_map_gets_its_cause)
{
    assert_one(errors("", NULL, NULL), "the file is empty");
    assert_one(errors("- a\n- b\n", NULL, NULL), "key: value");
    assert_one(errors("loop:\n\trate: 5\n", NULL, NULL), "t.yaml:2: not valid YAML");
    assert_one(errors(ARM "---\nloop: {}\n", NULL, NULL), "a second document");
    assert_one(errors("steps: [stop]\n", NULL, NULL), "this is a plan");
    assert_one(errors("devices: {a: b}\nenable: {}\n", NULL, NULL), "this is a bench");
    assert_one(errors("format: 1\n", NULL, NULL), "describes no test");
    assert_one(errors(ARM "loop: {fade_in: 0,5}", NULL, NULL), "write a decimal point");
    assert_one(errors(ARM "loop: {rate:200}", NULL, NULL), "a space after the colon");
    assert_one(errors("a: &a [1,1,1,1,1,1,1,1,1,1]\nb: &b [*a,*a,*a,*a,*a,*a,*a,*a,*a,*a]\n"
                      "c: &c [*b,*b,*b,*b,*b,*b,*b,*b,*b,*b]\nd: [*c,*c,*c,*c,*c,*c,*c,*c,*c,*c]",
                      NULL, NULL),
               "more than 10000 values");
}

SCENARIO(what_a_test_cannot_do_is_one_error_that_says_why)
{
    assert_one(errors(HYBRID, "kappa1", "0.3"), "kappa1: this test has no feedback");
    assert_one(errors(HYBRID, "transfer.links.a.compensator.type", "adaptive"), "link's position");
    assert_one(errors(HYBRID, "transfer.links.a.indicators", "true"), "link's position");
    assert_one(errors(HYBRID, "outputs.u.following.lag", "1"), "needs the output's sensor");
    assert_one(errors(HYBRID, "rig.actuator.drift", "-19 ms"), "its delay negative");
    assert_one(errors(HYBRID, "rig.watchdog", "1"), "needs a heartbeat_period");
}

SCENARIO(delay_and_tau_follow_each_other)
{
    struct ds_test *test = parse(SCALED_ARM);

    assert_relative(value_of(test, "feedback.delay"), 0.004, 1e-15);
    change(&test, "delay", "8 ms", DS_GAP_LIVE);
    assert_relative(value_of(test, "feedback.tau"), 0.2, 1e-15);
    change(&test, "tau", "0.5", DS_GAP_LIVE);
    assert_near(test->plan.feedback.law.delay, 20, 0);
    ds_test_destroy(test);
}

SCENARIO(the_total_delay_is_itemised_and_sets_the_added_one)
{
    struct ds_test *test = parse(HYBRID);
    double filter = 1e-3 / (2 * tan(M_PI * 5e-3)); /* about 1 / (2 pi 5 Hz) */

    assert_near(test->delays[0].actuator, 0.018, 0);
    assert_near(test->delays[0].sampling, 0, 0);
    assert_near(test->delays[0].compensation, -0.005, 0);
    assert_relative(test->delays[0].filters, filter, 1e-8);

    change(&test, "total_delay", "93 ms", DS_GAP_LIVE);
    assert_near(value_of(test, "transfer.total_delay"), 0.093, 0);
    assert_near(value_of(test, "transfer.added_delay"), 0.093 - 0.013 - filter, 1e-9);

    change(&test, "transfer.links.a.compensator.a1", "0", DS_GAP_LIVE);
    assert_near(value_of(test, "transfer.total_delay"), 0.098, 1e-11);
    ds_test_destroy(test);
}

SCENARIO(a_change_is_classed_by_what_it_needs)
{
    struct ds_test *test = parse(HYBRID);

    change(&test, "loop.rate", "1000 Hz", DS_GAP_LIVE);
    change(&test, "inputs.f.zero", "2 N", DS_GAP_AT_REST);
    change(&test, "loop.rate", "2 kHz", DS_GAP_REBUILD);
    change(&test, "rig.sensors.f.bits", "0", DS_GAP_LIVE);
    change(&test, "outputs.u.limit", "0.5", DS_GAP_REBUILD);
    change(&test, "log.directory", "elsewhere", DS_GAP_RESTART);
    ds_test_destroy(test);
}

SCENARIO(a_saved_test_is_the_same_test)
{
    struct ds_test *test = parse(HYBRID);

    change(&test, "total_delay", "0.1234567 s", DS_GAP_LIVE);

    char *text = ds_describe_file(test);
    struct ds_test *again = parse(text);

    assert_int_equal(again->catalog.count, test->catalog.count);
    for (size_t i = 0; i < test->catalog.count; i++)
        assert_true(ds_setting_same_value(&test->catalog.settings[i], &again->catalog.settings[i]));
    free(text);
    ds_test_destroy(again);
    ds_test_destroy(test);
}

SCENARIO(a_change_over_the_socket_opens_no_path)
{
    struct ds_test *test = parse(HYBRID);
    struct ds_problems problems = {0};
    struct ds_change bench = {"daq.bench", "../mine.yaml"};

    assert_one(report_of(ds_test_change(test, &bench, 1, &problems), &problems), "bare name");
    ds_test_destroy(test);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_error_of_a_file_comes_at_once_with_its_line),
        cmocka_unit_test(one_mistake_gives_one_error),
        cmocka_unit_test(what_would_be_unsafe_or_silently_wrong_is_refused),
        cmocka_unit_test(what_is_not_one_yaml_map_gets_its_cause),
        cmocka_unit_test(what_a_test_cannot_do_is_one_error_that_says_why),
        cmocka_unit_test(delay_and_tau_follow_each_other),
        cmocka_unit_test(the_total_delay_is_itemised_and_sets_the_added_one),
        cmocka_unit_test(a_change_is_classed_by_what_it_needs),
        cmocka_unit_test(a_saved_test_is_the_same_test),
        cmocka_unit_test(a_change_over_the_socket_opens_no_path),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
