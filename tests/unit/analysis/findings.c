/* What follows from a sweep on a rig that its file does not describe, as on a new bench. */
#include "procedure/identify/findings.h"
#include "tests/support/check.h"

static const char file[] =
    "format: 1\n"
    "loop: {rate: 1 kHz}\n"
    "daq: {backend: sim}\n"
    "inputs: {force: N, position: m}\n"
    "model: {type: oscillator, M: 1, C: 5, K: 1300}\n"
    "transfer:\n"
    "  links: {pivot: {port: y, command: drive, force: inputs.force, position: inputs.position}}\n"
    "outputs: {drive: {unit: m, limit: 25 mm, safe: {value: 0, slew: 20 mm/s}}}\n"
    "rig: {sensors: {force: {noise: 0}, position: {noise: 0}}}\n";

/* The actuator has 3 ms of dead time and a lag at 15 Hz, and carries a mass. */
static void conclude(double mass, struct ds_identify_findings *findings)
{
    struct ds_problems problems = {0};
    struct ds_test *test = ds_test_parse(file, "test", &(struct ds_test_options){0}, &problems);
    struct ds_identify_sweep *sweep = calloc(1, sizeof *sweep);
    struct ds_identify_design design;
    struct ds_error error;

    require(test && sweep);
    require(ds_identify_design(test, &(struct ds_identify_request){0}, &design, &error));
    assert_string_equal(design.channels[1].name, "inputs.force");

    for (; sweep->count < 80; sweep->count++) {
        struct ds_identify_point *point = &sweep->points[sweep->count];
        double complex s = 2 * M_PI * I * pow(90, (double)sweep->count / 79);
        double complex ratio = s / (2 * M_PI * 15);
        double complex x = cexp(-s * 0.0035) / (1 + 1.4 * ratio + ratio * ratio);
        double complex force = mass * s * s * x;

        point->frequency = cimag(s) / (2 * M_PI);
        point->at[0] = point->tracking = (struct ds_identify_reading){x, 0.002, 1, 0};
        point->at[1] = (struct ds_identify_reading){force, 0.002 * cabs(force), 1, 0};
    }
    require(
        ds_identify_conclude(test, &design, sweep, (struct ds_identify_band){0}, findings, &error));
    free(sweep);
    ds_test_destroy(test);
}

SCENARIO(the_measured_force_stands_in_for_the_specimen)
{
    struct ds_identify_findings findings;

    conclude(0.2, &findings);
    assert_contains(json_string_value(json_object_get(findings.changes, "rig.actuator.command")),
                    "drive");
    assert_non_null(json_object_get(findings.changes, "rig.responses.drive_to_force.real"));
    assert_contains(findings.compensation.type, "feedforward");
    assert_near(findings.compensation.a1, 0.003 + 0.7 / (M_PI * 15), 1e-3);
    assert_true(findings.compensation.a2 > 1e-4);
    ds_identify_findings_clear(&findings);
}

/* With a2 near 1.7e-4 s2, the loop's gain at high frequency is a2 (2 pi 15)^2 m / M, or 1.5. */
SCENARIO(a_specimen_as_heavy_as_the_model_gets_no_full_feed_forward)
{
    struct ds_identify_findings findings;

    conclude(1, &findings);
    assert_true(findings.fitted);
    assert_near(findings.compensation.a2, 0, 0);
    assert_contains(json_string_value(json_array_get(findings.warnings, 0)), "compensation");
    ds_identify_findings_clear(&findings);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_measured_force_stands_in_for_the_specimen),
        cmocka_unit_test(a_specimen_as_heavy_as_the_model_gets_no_full_feed_forward),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
