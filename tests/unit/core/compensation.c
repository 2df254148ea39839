/* Live changes of a link's compensator, and its present weights. */
#include "setup/present.h"
#include "tests/unit/core/bed.h"

#define KEY(name) "transfer.links.a.compensator." name

/* A sine at 4 Hz, with the loop open. */
static const char spring[] =
    "inputs: {f: N, x: m}\n"
    "model: {type: oscillator, M: 1, C: 12, K: 500}\n"
    "excitation: {s: {type: sine, port: y, amplitude: 1.5, frequency: 4}}\n"
    "transfer: {links: {a: {port: y, command: u, force: inputs.f, position: inputs.x,\n"
    "                       compensator: {a1: 4 ms}}}}\n"
    "outputs: {u: {unit: m, limit: 25 mm, safe: hold}}\n"
    "rig: {actuator: {command: u, delay: 10 ms}, sensors: {f: {}, x: actuator.position}}";

/* The largest second difference of the command, which a jump or a kink would raise. */
static double roughness(struct bed *bed, double *past, int ticks)
{
    double most = 0;

    for (int i = 0; i < ticks; i++) {
        bed_tick(bed, 1);
        most = fmax(most, fabs(bed->written[0] - 2 * past[0] + past[1]));
        past[1] = past[0];
        past[0] = bed->written[0];
    }
    return most;
}

SCENARIO(no_change_of_type_or_value_makes_a_jump_even_within_another)
{
    static const char *const changes[][2] = {
        {KEY("type"), "polynomial"}, {KEY("lead"), "12 ms"},
        {KEY("order"), "4"},         {KEY("type"), "least_squares"},
        {KEY("points"), "64"},       {KEY("order"), "1"},
        {KEY("lead"), "3 ms"},       {KEY("a0"), "0.9"},
        {KEY("type"), "adaptive"},   {KEY("a1"), "1 ms"},
        {KEY("a1_max"), "2 ms"},     {KEY("type"), "none"},
        {KEY("type"), "polynomial"}, {KEY("type"), "feedforward"},
    };

    for (int pause = 170; pause < 2000; pause *= 10) {
        struct bed *bed = bed_open(spring);
        double past[2] = {0};

        bed_start(bed);
        roughness(bed, past, 2000);

        double smooth = roughness(bed, past, 250);

        for (size_t i = 0; i < DS_COUNT(changes); i++) {
            bed_set(bed, changes[i][0], changes[i][1]);
            assert_true(roughness(bed, past, pause) < 1.4 * smooth);
        }
        bed_tick(bed, 500);
        assert_true(bed_status(bed).settled);
        assert_near(bed_signal(bed, "transfer.a.a0"), 0.9, 0);
        assert_near(bed_signal(bed, "transfer.a.a1"), 1e-3, 0);
        bed_close(bed);
    }
}

/* The a1 that the analysis should take for `test`. */
static double present_a1(const struct bed *bed, const struct ds_test *test)
{
    struct ds_problems problems = {0};
    struct ds_test *present =
        ds_test_present(test, bed->test, ds_engine_row(bed->engine), &problems);

    require(present);

    double a1 = present->plan.links[0].law.compensator.a1;

    ds_test_destroy(present);
    return a1;
}

static double a1_after(const struct bed *bed, const char *name, const char *value)
{
    struct ds_problems problems = {0};
    struct ds_test *next =
        ds_test_change(bed->test, &(struct ds_change){name, value}, 1, &problems);

    require(next);

    double a1 = present_a1(bed, next);

    ds_test_destroy(next);
    return a1;
}

SCENARIO(what_it_has_learnt_outlasts_other_changes_but_not_the_test)
{
    struct bed *bed = bed_open(spring);
    double w = 2 * M_PI * 4;
    double learnt = sin(w * 0.01) / w;

    bed_set(bed, KEY("type"), "adaptive");
    assert_true(ds_test_adapts(bed->test));
    assert_near(present_a1(bed, bed->test), 0.004, 0);
    bed_start(bed);
    bed_tick(bed, 5000);
    assert_relative(present_a1(bed, bed->test), learnt, 2e-3);
    assert_near(ds_test_present_delay(bed->test, 0, ds_engine_row(bed->engine)).total, 0, 2e-4);
    assert_relative(a1_after(bed, "added_delay", "5 ms"), learnt, 2e-3);
    assert_near(a1_after(bed, KEY("a1"), "5 ms"), 0.005, 0);
    assert_near(a1_after(bed, KEY("type"), "feedforward"), 0.004, 0);

    bed_set(bed, "transfer.links.a.gain", "0.5");
    bed_tick(bed, 250);
    assert_relative(bed_signal(bed, "transfer.a.a1"), learnt, 2e-3);

    ds_engine_halt(bed->engine);
    bed_tick_until(bed, DS_PHASE_REST);
    assert_null(ds_engine_start(bed->engine));
    bed_tick_until(bed, DS_PHASE_FADE_IN);
    assert_near(bed_signal(bed, "transfer.a.a1"), 0.004, 0);
    bed_close(bed);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_change_of_type_or_value_makes_a_jump_even_within_another),
        cmocka_unit_test(what_it_has_learnt_outlasts_other_changes_but_not_the_test),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
