/* Sensors that stick, actuators that stop following, and values that are not finite. */
#include "tests/unit/core/bed.h"

/* A sine of 20 mm at 5 Hz through an actuator that lags by 18 ms: an error of up to 11 mm. */
#define SHAKER                                                                                     \
    "inputs: {x: m}\n"                                                                             \
    "excitation: {s: {type: sine, unit: m, amplitude: 20 mm, frequency: 5 Hz}}\n"                  \
    "outputs: {u: {unit: m, source: excitation.s, sensor: inputs.x, limit: 25 mm, safe: hold}}\n"  \
    "rig: {actuator: {command: u, delay: 3 ms, bandwidth: 15 Hz},\n"                               \
    "      sensors: {x: {signal: actuator.position, noise: 5 um}}}\n"

/* Gives the ticks up to and with the fault's. */
static int ticks_to_fault(struct bed *bed)
{
    int ticks = 0;

    for (; ticks < 5000 && bed_status(bed).state != DS_FAULT; ticks++)
        bed_tick(bed, 1);
    return ticks;
}

SCENARIO(a_sensor_that_sticks_is_a_fault_only_where_the_check_is_on)
{
    struct bed *bed = bed_open(SHAKER);

    bed_set(bed, "outputs.u.following.check", "off");
    bed_set(bed, "rig.sensors.x.failure", "stuck");
    bed_start(bed);
    assert_int_equal(ticks_to_fault(bed), 5000);

    bed_set(bed, "rig.sensors.x.failure", "none");
    bed_set(bed, "inputs.x.stuck_after", "40 ms");
    assert_int_equal(ticks_to_fault(bed), 5000);
    bed_set(bed, "rig.sensors.x.failure", "stuck");
    assert_int_equal(ticks_to_fault(bed), 40);
    assert_contains(bed_reason(bed).message, "stuck: inputs.x has stayed at");

    bed_tick_until(bed, DS_PHASE_REST);
    assert_null(ds_engine_reset(bed->engine));
    assert_int_equal(ticks_to_fault(bed), 5000);
    bed_close(bed);
}

SCENARIO(a_dead_sensor_that_reads_only_noise_sticks_within_its_band)
{
    struct bed *bed = bed_open(SHAKER);

    bed_set(bed, "outputs.u.following.check", "off");
    bed_start(bed);
    bed_set(bed, "inputs.x.stuck_after", "40 ms");
    bed_set(bed, "rig.sensors.x.gain", "0");
    assert_int_equal(ticks_to_fault(bed), 5000);
    bed_set(bed, "inputs.x.stuck_band", "50 um");
    assert_int_equal(ticks_to_fault(bed), 40);
    bed_close(bed);
}

SCENARIO(an_actuators_own_lag_is_allowed_for_and_a_jam_is_not)
{
    struct bed *bed = bed_open(SHAKER);

    bed_set(bed, "outputs.u.following.tolerance", "0.1 mm");
    bed_start(bed);
    assert_int_equal(ticks_to_fault(bed), 5000);
    bed_set(bed, "rig.actuator.jammed", "true");
    assert_in_range(ticks_to_fault(bed), 1, 100);
    assert_contains(bed_reason(bed).message, "not following: the actuator of outputs.u stands at");
    bed_close(bed);

    bed = bed_open(SHAKER);
    bed_start(bed);
    bed_set(bed, "outputs.u.following.lag", "10 ms");
    assert_in_range(ticks_to_fault(bed), 1, 100);
    bed_close(bed);
}

/* At 40 Hz the actuator gives under half its command, and every lag holds four periods. */
SCENARIO(a_jam_shows_under_a_command_that_is_faster_than_the_lag)
{
    struct bed *bed = bed_open(SHAKER);

    bed_set(bed, "outputs.u.following.lag", "100 ms");
    bed_set(bed, "excitation.s.frequency", "40 Hz");
    bed_start(bed);
    assert_int_equal(ticks_to_fault(bed), 5000);
    bed_set(bed, "rig.actuator.jammed", "true");

    /* It coasts for up to 0.1 s. Then two lags, or 2.5 if a sixth of the commands pass near it. */
    assert_in_range(ticks_to_fault(bed), 200, 100 + 250);
    assert_contains(bed_reason(bed).message, "not following");
    bed_close(bed);
}

SCENARIO(a_jam_on_the_way_to_the_centre_shows_after_the_tolerance_and_the_lag)
{
    struct bed *bed =
        bed_open("inputs: {x: m}\n"
                 "outputs: {u: {unit: m, sensor: inputs.x, centre: 9 mm, limit: 25 mm,\n"
                 "              safe: {value: 0, slew: 10 mm/s}, following: {lag: 16 ms}}}\n"
                 "rig: {actuator: {command: u, delay: 2 ms, jammed: true},\n"
                 "      sensors: {x: actuator.position}}");

    /* A tick to match, 2.5 mm at 10 um a tick, and the lag. */
    assert_null(ds_engine_start(bed->engine));
    assert_in_range(ticks_to_fault(bed), 1 + 250 + 16, 1 + 250 + 16 + 2);
    bed_close(bed);
}

SCENARIO(a_links_deliberate_delay_is_no_failure_to_follow)
{
    struct bed *bed = bed_open(
        "inputs: {f: N, x: m}\n"
        "model: {type: oscillator, M: 1, C: 20, K: 400}\n"
        "excitation: {s: {type: sine, port: y, amplitude: 6 N, frequency: 3 Hz}}\n"
        "transfer: {added_delay: 150 ms,\n"
        "           links: {a: {port: y, command: u, force: inputs.f, position: inputs.x}}}\n"
        "outputs: {u: {unit: m, limit: 25 mm, safe: hold, following: {tolerance: 10 um}}}\n"
        "rig: {actuator: {command: u, delay: 4 ms}, sensors: {f: {}, x: actuator.position}}");

    bed_start(bed);
    assert_int_equal(ticks_to_fault(bed), 5000);
    bed_set(bed, "rig.actuator.jammed", "true");
    assert_in_range(ticks_to_fault(bed), 1, 50);
    bed_close(bed);
}

/* The input is finite, but a thousand times as much is not. */
static void assert_overflow_is_seen(const char *parts, const char *reason)
{
    char text[1024];

    ds_text_format(text, sizeof text, "inputs: {a: m/s2}\nrig: {sensors: {a: {}}}\n%s", parts);

    struct bed *bed = bed_open(text);

    bed_start(bed);
    bed->override_input = true;
    bed->input = 1e307;
    assert_int_equal(ticks_to_fault(bed), 1);
    assert_contains(bed_reason(bed).message, reason);

    bed->input = 0;
    bed_tick_until(bed, DS_PHASE_REST);
    assert_null(ds_engine_reset(bed->engine));
    bed_start(bed);
    assert_int_equal(ticks_to_fault(bed), 5000);
    bed_close(bed);
}

SCENARIO(a_value_that_is_not_finite_is_seen_even_where_no_signal_shows_it)
{
    assert_overflow_is_seen("trips: {t: {signal: 1e3 * inputs.a - 1e3 * inputs.a, max: 1}}",
                            "the signal of trips.t is NaN");
    assert_overflow_is_seen("trips: {t: {signal: 1e3 * inputs.a, min: -1}}",
                            "the signal of trips.t is infinite");
    assert_overflow_is_seen("feedback: {sensor2: 1e3 * inputs.a, unit: N, delay: 1 s}",
                            "feedback.sensor2 is infinite");
    assert_overflow_is_seen("post: {c: {type: pid, source: inputs.a, kp: 1e3, kd: 1, limit: 1}}",
                            "not finite: post.c");
    assert_overflow_is_seen(
        "outputs: {u: {unit: m, sensor: 1e3 s2 * inputs.a, limit: 1, safe: hold}}",
        "the sensor of outputs.u is infinite");
    assert_overflow_is_seen("model: {type: oscillator, M: 1, K: 1e6}\n"
                            "transfer: {added_delay: 1 s, links: {a: {port: y, command: u,\n"
                            "                                         force: 10 kg * inputs.a}}}\n"
                            "outputs: {u: {unit: m, limit: 1, safe: hold}}",
                            "the model's state");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sensor_that_sticks_is_a_fault_only_where_the_check_is_on),
        cmocka_unit_test(a_dead_sensor_that_reads_only_noise_sticks_within_its_band),
        cmocka_unit_test(an_actuators_own_lag_is_allowed_for_and_a_jam_is_not),
        cmocka_unit_test(a_jam_shows_under_a_command_that_is_faster_than_the_lag),
        cmocka_unit_test(a_jam_on_the_way_to_the_centre_shows_after_the_tolerance_and_the_lag),
        cmocka_unit_test(a_links_deliberate_delay_is_no_failure_to_follow),
        cmocka_unit_test(a_value_that_is_not_finite_is_seen_even_where_no_signal_shows_it),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
