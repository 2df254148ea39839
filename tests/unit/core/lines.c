/* Stop lines, the brake and the heartbeat. */
#include "tests/unit/core/bed.h"

#define GRIP 30 /* ticks */

/* A mass of 1 kg on a spring, driven by a force. */
#define LIFT(parts, output)                                                                        \
    "daq: {enable_delay: 20 ms}\n"                                                                 \
    "loop: {fade_in: 50 ms, fade_out: 50 ms}\n"                                                    \
    "inputs: {x: m}\n" parts "\n"                                                                  \
    "outputs: {u: {unit: N, limit: 99, safe: {value: 0}, " output "}}\n"                           \
    "rig: {brake_delay: 30 ms, heartbeat_period: 10 ms, watchdog: 25 ms, actuator: {command: "     \
    "u},\n"                                                                                        \
    "      specimen: {type: oscillator, M: 1, C: 40, K: 400}, sensors: {x: specimen.y}}\n"
#define PUSHED                                                                                     \
    LIFT("excitation: {s: {type: step, unit: N, amplitude: 3}}", "source: excitation.s, centre: "  \
                                                                 "10")
#define HELD                                                                                       \
    LIFT("post: {c: {type: pid, source: inputs.x, unit: N, setpoint: 20 mm, ramp: 0.1, kp: 100,"   \
         " ki: 2000, limit: 99}}",                                                                 \
         "source: post.c")

/* A position that works 4 mm from where it parks, 200 ticks away at its safe slew. */
#define SHAKER                                                                                     \
    "inputs: {x: m}\n"                                                                             \
    "outputs: {u: {unit: m, sensor: inputs.x, centre: 4 mm, limit: 25 mm,\n"                       \
    "              safe: {value: 0, slew: 20 mm/s}}}\n"                                            \
    "rig: {brake_delay: 30 ms, actuator: {command: u, delay: 2 ms}, sensors: {x: "                 \
    "actuator.position}}"

static void estop(struct bed *bed)
{
    ds_engine_fault(bed->engine, (struct ds_fault){.cause = DS_FAULT_ESTOP});
}

static int edges_in(struct bed *bed, int ticks)
{
    int edges = 0;

    for (int i = 0; i < ticks; i++) {
        bool before = bed->heartbeat;

        bed_tick(bed, 1);
        edges += bed->heartbeat != before;
    }
    return edges;
}

/* From the tick on which the brake is set: the force lasts until it grips, and the drive longer. */
static void assert_bears_until_gripped(struct bed *bed, double force)
{
    for (int i = 0; i < GRIP; i++) {
        assert_false(bed->brake_off);
        assert_true(bed->enable);
        assert_near(bed->written[0], force, 1e-3);
        bed_tick(bed, 1);
    }
    bed_tick(bed, 1);
    assert_true(bed->written[0] == 0 && bed->enable);
    bed_tick(bed, 1);
    assert_false(bed->enable || bed->brake_off);
}

SCENARIO(the_brake_lifts_once_the_drive_bears_the_load_and_the_test_waits_for_it)
{
    struct bed *bed = bed_open(PUSHED);
    int enabled = 0;
    int lifted = 0;

    assert_null(ds_engine_start(bed->engine));
    for (; !(bed->flags & DS_ROW_RUNNING); bed_tick(bed, 1)) {
        assert_true(!bed->brake_off || (enabled >= 20 && bed->written[0] == 10));
        enabled += bed->enable;
        lifted += bed->brake_off;
    }
    assert_in_range(lifted, GRIP, GRIP + 1);
    bed_close(bed);
}

SCENARIO(a_fault_sets_the_brake_at_once_and_leaves_only_the_static_force)
{
    struct bed *bed = bed_open(PUSHED);

    bed_start(bed);
    assert_near(bed->written[0], 13, 0);
    bed_set(bed, "rig.stop_button", "true");
    bed_tick(bed, 1);
    assert_string_equal(bed_reason(bed).message, "stop line: the stop button is open");
    assert_bears_until_gripped(bed, 10);
    bed_close(bed);
}

SCENARIO(a_pid_keeps_the_brake_off_after_a_stop_and_bears_its_load_until_it_grips)
{
    for (int fault = 0; fault < 2; fault++) {
        struct bed *bed = bed_open(HELD);

        assert_null(ds_engine_start(bed->engine));
        for (; !bed->brake_off; bed_tick(bed, 1))
            assert_near(bed->written[0], 0, 0);
        bed_tick(bed, 4000);
        ds_engine_stop(bed->engine, false);
        bed_tick(bed, 200);
        assert_true(bed_status(bed).holding && bed->brake_off);

        if (fault)
            estop(bed);
        else
            ds_engine_stop(bed->engine, true);
        bed_tick(bed, 1);
        assert_bears_until_gripped(bed, 400 * 0.02);
        bed_close(bed);
    }
}

SCENARIO(a_stop_before_the_brake_has_lifted_leaves_nothing_holding)
{
    struct bed *bed = bed_open(HELD);

    assert_null(ds_engine_start(bed->engine));
    bed_tick(bed, 10);
    ds_engine_stop(bed->engine, false);
    bed_tick(bed, 3);
    assert_false(bed->enable || bed->brake_off || bed_status(bed).holding);
    bed_close(bed);
}

SCENARIO(a_position_never_moves_against_the_brake)
{
    for (int fault = 0; fault < 2; fault++) {
        struct bed *bed = bed_open(SHAKER);
        int braked = 0;

        bed_start(bed);
        if (fault)
            estop(bed);
        else
            ds_engine_stop(bed->engine, false);
        while (bed_status(bed).phase != DS_PHASE_REST) {
            double before = bed->written[0];

            bed_tick(bed, 1);
            assert_near(bed->written[0], before, bed->enable && !bed->brake_off ? 0 : 20.001e-6);
            braked += bed->enable && !bed->brake_off;
        }
        assert_in_range(braked, GRIP, GRIP + 1);
        assert_near(bed->written[0], 0, 0);
        assert_near(bed_signal(bed, "inputs.x"), fault ? 0.004 : 0, 1e-12);
        bed_close(bed);
    }
}

SCENARIO(an_open_stop_line_is_a_fault_at_rest_too_and_outlasts_a_reset)
{
    struct bed *bed = bed_open(SHAKER);

    bed_set(bed, "rig.stop_button", "true");
    assert_null(ds_engine_start(bed->engine));
    bed_tick(bed, 5);
    assert_false(bed->driven || bed->enable);
    assert_contains(ds_engine_reset(bed->engine), "still open");
    assert_int_equal(bed_status(bed).fault.tick, 0);

    bed_set(bed, "rig.stop_button", "false");
    bed_tick(bed, 1);
    assert_int_equal(bed_status(bed).state, DS_FAULT);
    assert_null(ds_engine_reset(bed->engine));
    bed_start(bed);
    bed_close(bed);
}

SCENARIO(the_heartbeat_ends_with_the_drive_and_a_reset_brings_the_relay_back)
{
    struct bed *bed = bed_open(PUSHED);

    assert_int_equal(edges_in(bed, 101), 20);
    bed_start(bed);
    estop(bed);
    assert_int_equal(edges_in(bed, GRIP), GRIP / 5);
    bed_tick_until(bed, DS_PHASE_REST);
    assert_int_equal(edges_in(bed, 100), 0);
    assert_string_equal(bed->tap.open_stop, "the watchdog relay");

    assert_contains(ds_engine_reset(bed->engine), "the heartbeat runs again");
    assert_string_equal(bed_reason(bed).message, "estop");
    bed_tick(bed, 11);
    assert_null(ds_engine_reset(bed->engine));
    bed_start(bed);
    bed_close(bed);
}

SCENARIO(an_overrun_ends_the_heartbeat_at_once_even_as_a_second_cause)
{
    struct bed *bed = bed_open(PUSHED);

    bed_start(bed);
    estop(bed);
    ds_engine_fault(bed->engine, (struct ds_fault){.cause = DS_FAULT_OVERRUN});
    bed_tick(bed, 1);
    assert_int_equal(edges_in(bed, 100), 0);
    bed_close(bed);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_brake_lifts_once_the_drive_bears_the_load_and_the_test_waits_for_it),
        cmocka_unit_test(a_fault_sets_the_brake_at_once_and_leaves_only_the_static_force),
        cmocka_unit_test(a_pid_keeps_the_brake_off_after_a_stop_and_bears_its_load_until_it_grips),
        cmocka_unit_test(a_stop_before_the_brake_has_lifted_leaves_nothing_holding),
        cmocka_unit_test(a_position_never_moves_against_the_brake),
        cmocka_unit_test(an_open_stop_line_is_a_fault_at_rest_too_and_outlasts_a_reset),
        cmocka_unit_test(the_heartbeat_ends_with_the_drive_and_a_reset_brings_the_relay_back),
        cmocka_unit_test(an_overrun_ends_the_heartbeat_at_once_even_as_a_second_cause),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
