/* The normal form, against the arm's closed formula and a separate harmonic balance. */
#include "stability/normal_form.h"

#include "tests/support/check.h"

/* The hardening arm at the ends of the stable interval round zero. */
static const struct boundary {
    int sensor;
    const char *tau;
    int side;
    double delta, critical_gain;
    bool subcritical;
} boundaries[] = {
    {1, "0.1", 1, 0.437254436, -0.00892918145, true},
    {1, "0.1", -1, -0.00304552897, 1.03795243e-09, true},
    {1, "0.15", 1, 0.431550608, -0.0111212903, true},
    {1, "0.15", -1, -0.00687931213, 1.18448945e-08, true},
    {1, "0.8", 1, 0.503261903, -1.0701664, true},
    {1, "0.8", -1, -0.244342238, 0.000328457231, true},
    {2, "0.1", 1, 2.5470178, -0.863088468, true},
    {2, "0.1", -1, -416.038387, 100.950674, true},
    {2, "0.15", 1, 1.4607737, -0.686504889, true},
    {2, "0.15", -1, -39.9268762, 8.9087075, true},
    {2, "0.8", 1, 0.210381057, -0.166158381, true},
    {2, "0.8", -1, -1.61065202, 0.213855496, true},
    {2, "0.03", -1, -317.3914, 4.91978044, true},
    {2, "1e-3", -1, -194.473512, NAN, true},
    {2, "1.8", -1, 2.02028461, NAN, false},
};

static struct ds_test *read_test(const char *file, bool ideal, const struct ds_change *changes,
                                 size_t count)
{
    struct ds_test_options options = {changes, count, .analysed = true, .ideal = ideal};
    struct ds_problems problems = {0};
    char path[DS_TEXT_SIZE];

    require(getenv("DS_SOURCE"));
    ds_text_format(path, sizeof path, "%s/conf/%s", getenv("DS_SOURCE"), file);

    struct ds_test *test = ds_test_read(path, &options, &problems);

    require(test);
    return test;
}

/* At the first crossing on the way from `start`. It destroys the test. */
static bool find_form(struct ds_test *test, const char *name, double start, double reach,
                      struct ds_normal_form *form, struct ds_error *error)
{
    struct ds_subject subject = {.test = test};
    struct ds_line line = ds_line_along(&subject, name);
    struct ds_crossing crossing;

    require(
        ds_line_nearest(&line, start, &reach, (struct ds_effort){16, 4, NULL}, &crossing, error));
    require(!isnan(crossing.t));

    bool found = ds_normal_form(&line, &crossing, form, error);

    ds_test_destroy(test);
    return found;
}

static struct ds_normal_form form_of(struct ds_test *test, const char *name, double start,
                                     double reach)
{
    struct ds_normal_form form;
    struct ds_error error;

    require(find_form(test, name, start, reach, &form, &error));
    return form;
}

static void check_boundary(const struct boundary *boundary, int mu)
{
    struct ds_change changes[] = {{"tau", boundary->tau}, {"model.mu", mu > 0 ? "1" : "-1"}};
    struct ds_normal_form form =
        form_of(read_test("arm.yaml", true, changes, 2),
                boundary->sensor == 1 ? "kappa1" : "kappa2", 0, boundary->side * 1e6);
    struct ds_critical_gain critical = form.critical[boundary->sensor - 1];

    assert_relative(form.delta, mu * boundary->delta, 1e-5);
    assert_int_equal(form.type, boundary->subcritical == (mu > 0) ? DS_HOPF_SUBCRITICAL
                                                                  : DS_HOPF_SUPERCRITICAL);
    assert_int_equal(critical.supercritical_above, boundary->side < 0);
    if (!isnan(boundary->critical_gain))
        assert_relative(critical.value, mu * boundary->critical_gain, 1e-5);
}

SCENARIO(the_arm_has_the_reference_coefficients)
{
    for (size_t i = 0; i < DS_COUNT(boundaries); i++) {
        check_boundary(&boundaries[i], 1);
        check_boundary(&boundaries[i], -1);
    }
}

SCENARIO(the_critical_gain_is_a_total_and_changes_the_type)
{
    struct ds_change beyond = {"kappa_nl1", "-0.01"};
    struct ds_normal_form form = form_of(read_test("arm.yaml", true, &beyond, 1), "kappa1", 0, 1);

    assert_int_equal(form.type, DS_HOPF_SUPERCRITICAL);
    assert_relative(form.critical[0].value, -0.00892918145, 1e-5);
    assert_relative(form.delta, 0.437254436 * (1 - 0.01 / 0.00892918145), 1e-5);
}

SCENARIO(the_type_is_the_same_along_the_delay)
{
    struct ds_change gain = {"kappa1", "0.438163583"};
    struct ds_normal_form form = form_of(read_test("arm.yaml", true, &gain, 1), "tau", 0.05, 1);

    assert_relative(form.t, 0.1, 1e-6);
    assert_int_equal(form.type, DS_HOPF_SUBCRITICAL);
    assert_relative(form.critical[0].value, -0.00892918145, 1e-5);
}

SCENARIO(the_hybrid_arm_in_si_has_the_papers_numbers)
{
    struct ds_change ideal_rig[] = {{"rig.actuator.delay", "0 ms"},
                                    {"rig.actuator.bandwidth", ""},
                                    {"rig.actuator.damping", ""},
                                    {"transfer.links.joint.compensator", ""}};
    struct ds_normal_form form =
        form_of(read_test("arm-hybrid.yaml", true, ideal_rig, 4), "kappa1", 0, 1);

    assert_relative(form.delta, 0.437254436, 1e-5);
    assert_relative(form.critical[0].value, -0.00892918145, 1e-5);
}

SCENARIO(a_linear_test_is_degenerate)
{
    struct ds_change linear = {"model.mu", "0"};
    struct ds_normal_form form = form_of(read_test("arm.yaml", true, &linear, 1), "kappa1", 0, 1);

    assert_int_equal(form.type, DS_HOPF_DEGENERATE);
    assert_near(form.delta, 0, 0);
    assert_near(form.critical[0].value, 0, 1e-12);

    form = form_of(read_test("pendulum.yaml", true, NULL, 0), "total_delay", 0.05, 0.1);
    assert_int_equal(form.type, DS_HOPF_DEGENERATE);
    assert_true(isnan(form.critical[0].value));
}

SCENARIO(a_fast_loop_is_near_its_equations)
{
    struct ds_normal_form form = form_of(read_test("arm.yaml", false, NULL, 0), "kappa1", 0, 1);

    assert_relative(form.delta, 0.437254436, 1e-4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_arm_has_the_reference_coefficients),
        cmocka_unit_test(the_critical_gain_is_a_total_and_changes_the_type),
        cmocka_unit_test(the_type_is_the_same_along_the_delay),
        cmocka_unit_test(the_hybrid_arm_in_si_has_the_papers_numbers),
        cmocka_unit_test(a_linear_test_is_degenerate),
        cmocka_unit_test(a_fast_loop_is_near_its_equations),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
