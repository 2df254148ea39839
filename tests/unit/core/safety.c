/* What reaches the outputs at start, at stop and in a fault. */
#include "tests/unit/core/bed.h"

/* A spring on a position actuator that powers up where `initial` says. */
#define HYBRID(initial, safe, more)                                                                \
    "daq: {enable_delay: 20 ms}\n"                                                                 \
    "inputs: {force: N, position: m}\n"                                                            \
    "model: {type: oscillator, M: 1, C: 8, K: 400}\n"                                              \
    "excitation: {push: {type: step, port: y, amplitude: 5 N}}\n"                                  \
    "transfer:\n"                                                                                  \
    "  added_delay: 20 ms\n"                                                                       \
    "  links: {a: {port: y, command: drive, force: inputs.force, position: inputs.position}}\n"    \
    "outputs: {drive: {unit: m, limit: 25 mm, safe: " safe "}}\n"                                  \
    "rig:\n"                                                                                       \
    "  actuator: {command: drive, delay: 2 ms, initial: " initial "}\n"                            \
    "  specimen: {type: oscillator, M: 0, K: 100}\n"                                               \
    "  sensors: {force: {signal: actuator.force, range: 4 N}, position: actuator.position}\n" more

#define TO_ZERO "{value: 0, slew: 20 mm/s}"
#define SAFE_STEP 20e-6 /* m a tick */
#define DEFLECTION 0.01 /* 5 N on 400 + 100 N/m */

static struct bed *deflected(const char *text)
{
    struct bed *bed = bed_open(text);

    bed_start(bed);
    bed_tick(bed, 8000);
    assert_near(bed->written[0], DEFLECTION, 1e-9);
    return bed;
}

static void assert_slews_to_zero(struct bed *bed, double from)
{
    int ticks = (int)ceil(from / SAFE_STEP - 1e-6);

    for (int i = 1; i <= ticks; i++) {
        assert_near(bed->written[0], fmax(from - i * SAFE_STEP, 0), 1e-12);
        assert_true(bed->enable);
        bed_tick(bed, 1);
    }
    bed_tick(bed, 1);
    assert_true(bed->written[0] == 0);
    assert_false(bed->enable);
}

SCENARIO(nothing_is_written_before_a_start_even_on_an_estop)
{
    struct bed *bed = bed_open(HYBRID("12 mm", TO_ZERO, ""));

    bed_tick(bed, 100);
    ds_engine_fault(bed->engine, (struct ds_fault){.cause = DS_FAULT_ESTOP});
    bed_tick(bed, 100);
    assert_int_equal(bed->driven, 0);
    assert_false(bed->enable);
    assert_near(bed_signal(bed, "inputs.position"), 0.012, 0);
    bed_close(bed);
}

SCENARIO(an_actuator_off_centre_is_matched_enabled_and_slewed_in)
{
    struct bed *bed = bed_open(HYBRID("12 mm", TO_ZERO, ""));
    double position = 0.012;
    int ticks = 0;

    assert_null(ds_engine_start(bed->engine));
    bed_tick(bed, 1);
    assert_int_equal(bed->driven, 1);
    assert_near(bed->written[0], 0.012, 0);
    assert_false(bed->enable);

    bed_tick(bed, 20);
    assert_near(bed->written[0], 0.012, 0);
    assert_true(bed->enable);

    for (; !(bed->flags & DS_ROW_RUNNING); ticks++) {
        assert_near(bed_signal(bed, "model.y"), 0, 0);
        bed_tick(bed, 1);
        assert_near(bed_signal(bed, "inputs.position"), position, 1.1 * SAFE_STEP);
        position = bed_signal(bed, "inputs.position");
    }
    assert_in_range(ticks, 600, 602);
    assert_near(bed->written[0], 0, 1e-9);
    bed_close(bed);
}

SCENARIO(an_actuator_outside_the_outputs_range_is_never_enabled)
{
    struct bed *bed = bed_open(HYBRID("30 mm", TO_ZERO, ""));

    assert_null(ds_engine_start(bed->engine));
    for (int i = 0; i < 10; i++) {
        bed_tick(bed, 1);
        assert_false(bed->enable || bed->driven);
    }
    assert_contains(bed_reason(bed).message, "outputs.drive stands at 0.03 m");
    bed_close(bed);
}

SCENARIO(a_stop_fades_out_and_then_drops_the_enable_line)
{
    struct bed *bed = deflected(HYBRID("0", TO_ZERO, ""));
    double last = bed->written[0];

    ds_engine_stop(bed->engine, false);
    for (int i = 0; i < 500; i++) {
        bed_tick(bed, 1);
        assert_int_equal(bed_status(bed).state, DS_STOPPING);
        assert_near(bed->written[0], last, 1e-4);
        last = bed->written[0];
    }
    assert_near(last, 0, 1e-9);
    bed_tick(bed, 2);
    assert_int_equal(bed_status(bed).state, DS_IDLE);
    assert_false(bed->enable);
    bed_close(bed);
}

SCENARIO(a_trip_acts_on_its_own_tick_and_keeps_its_cause)
{
    struct bed *bed =
        deflected(HYBRID("0", TO_ZERO, "trips: {far: {signal: model.y, max: 15 mm}}"));
    uint64_t tick = ds_engine_next_tick(bed->engine);
    double before = bed->written[0];

    bed_set(bed, "trips.far.max", "9 mm");
    bed_tick(bed, 1);
    assert_true(bed->flags & DS_ROW_FAULT);
    ds_engine_fault(bed->engine, (struct ds_fault){.cause = DS_FAULT_ESTOP});
    assert_slews_to_zero(bed, before);

    assert_int_equal(bed_status(bed).fault.tick, tick);
    assert_string_equal(bed_reason(bed).message, "trips.far: model.y = 0.01 m is above 0.009 m");
    assert_non_null(ds_engine_start(bed->engine));
    bed_close(bed);
}

SCENARIO(an_output_that_holds_stays_and_comes_back_slowly)
{
    struct bed *bed = deflected(HYBRID("0", "hold", ""));
    double before = bed->written[0];

    ds_engine_fault(bed->engine, (struct ds_fault){.cause = DS_FAULT_ESTOP});
    bed_tick(bed, 100);
    assert_near(bed->written[0], before, 0);
    assert_false(bed->enable);

    ds_engine_reset(bed->engine);
    assert_null(ds_engine_start(bed->engine));
    bed_tick(bed, 1021);
    assert_near(bed->written[0], DEFLECTION - 1000 * 0.05 / 10000, 1e-8);
    bed_close(bed);
}

SCENARIO(a_nan_never_reaches_an_output_and_a_reset_clears_it)
{
    struct bed *bed = deflected(
        HYBRID("0", TO_ZERO, "pre: {f: {type: lowpass, source: inputs.force, frequency: 9}}"));
    double before = bed->written[0];

    bed->override_input = true;
    bed->input = NAN;
    bed_tick(bed, 1);
    bed->override_input = false;
    assert_string_equal(bed_reason(bed).message, "not finite: inputs.force is NaN");
    assert_slews_to_zero(bed, before);

    ds_engine_reset(bed->engine);
    bed_start(bed);
    bed_tick(bed, 8000);
    assert_int_equal(bed_status(bed).state, DS_RUNNING);
    assert_near(bed_signal(bed, "pre.f"), 100 * DEFLECTION, 1e-6);
    bed_close(bed);
}

SCENARIO(a_restart_replays_nothing_from_the_added_delay)
{
    struct bed *bed = deflected(HYBRID("0", TO_ZERO, "loop: {fade_in: 0}"));

    ds_engine_halt(bed->engine);
    bed_tick_until(bed, DS_PHASE_REST);
    bed_start(bed);
    for (int i = 0; i < 18; i++) {
        assert_near(bed->written[0], 0, 0);
        bed_tick(bed, 1);
    }
    bed_close(bed);
}

SCENARIO(a_saturated_input_stops_the_test_unless_it_may_only_flag)
{
    struct bed *bed = deflected(HYBRID("0", TO_ZERO, ""));

    bed_set(bed, "inputs.force.on_saturation", "flag");
    bed_set(bed, "rig.sensors.force.bias", "10 N");
    bed_tick(bed, 1);
    assert_int_equal(bed->flags & (DS_ROW_SATURATED | DS_ROW_FAULT), DS_ROW_SATURATED);
    assert_near(bed_signal(bed, "inputs.force"), 4, 0);

    bed_set(bed, "inputs.force.on_saturation", "fault");
    bed_tick(bed, 1);
    assert_contains(bed_reason(bed).message, "saturated: inputs.force");
    bed_close(bed);
}

SCENARIO(a_card_that_fails_is_a_fault_and_the_outputs_still_go_safe)
{
    struct bed *bed = deflected(HYBRID("0", TO_ZERO, ""));
    double before = bed->written[0];

    bed->read_fails = true;
    bed_tick(bed, 1);
    assert_string_equal(bed_reason(bed).message, "reading the card: No such device");
    assert_slews_to_zero(bed, before);
    bed_close(bed);

    bed = deflected(HYBRID("0", TO_ZERO, ""));
    bed->write_fails = true;
    bed_tick(bed, 1);
    assert_string_equal(bed_reason(bed).message, "writing the card: Input/output error");
    bed_close(bed);
}

SCENARIO(range_and_slew_limits_hold_and_flag_their_ticks)
{
    struct bed *bed = bed_open("loop: {fade_in: 0}\n"
                               "excitation: {s: {type: step, unit: V, amplitude: 9, start: 5 ms}}\n"
                               "outputs: {u: {unit: V, source: excitation.s, min: -1, max: 2,\n"
                               "              slew: 500 V/s, safe: {value: 0}}}");

    bed_start(bed);
    bed_tick(bed, 4);
    assert_false(bed->flags & DS_ROW_LIMITED);
    for (int i = 1; i < 10; i++) {
        bed_tick(bed, 1);
        assert_near(bed->written[0], fmin(0.5 * i, 2), 1e-12);
        assert_true(bed->flags & DS_ROW_LIMITED);
    }
    bed_close(bed);
}

SCENARIO(an_output_that_mirrors_an_input_fades_in_too)
{
    struct bed *bed = bed_open("inputs: {a: V}\n"
                               "outputs: {u: {unit: V, source: 2 * inputs.a, centre: 1, limit: 9,\n"
                               "              safe: {value: 0}}}\n"
                               "rig: {sensors: {a: {bias: 3 V}}}");

    assert_null(ds_engine_start(bed->engine));
    bed_tick_until(bed, DS_PHASE_FADE_IN);
    assert_near(bed->written[0], 1, 0);
    bed_tick(bed, 250);
    assert_near(bed->written[0], 1 + 3, 1e-12);
    bed_tick(bed, 250);
    assert_near(bed->written[0], 1 + 6, 1e-12);
    bed_close(bed);
}

SCENARIO(a_simulated_specimen_that_blew_up_is_back_after_a_reset)
{
    struct bed *bed =
        bed_open("inputs: {x: m}\n"
                 "excitation: {s: {type: step, unit: N, amplitude: 50}}\n"
                 "outputs: {u: {unit: N, source: excitation.s, limit: 99, safe: {value: 0}}}\n"
                 "rig: {actuator: {command: u}, specimen: {type: arm, mu: -1},\n"
                 "      sensors: {x: specimen.x1}}");

    bed_start(bed);
    bed_tick(bed, 5000);
    assert_contains(bed_reason(bed).message, "not finite: inputs.x");
    ds_engine_reset(bed->engine);
    bed_tick(bed, 10);
    assert_int_equal(bed_status(bed).state, DS_IDLE);
    bed_close(bed);
}

SCENARIO(an_actuator_off_centre_under_a_pid_is_slewed_in_too)
{
    struct bed *bed =
        bed_open("daq: {enable_delay: 20 ms}\n"
                 "inputs: {x: m}\n"
                 "post: {trim: {type: pid, source: inputs.x, kp: 0, limit: 1 mm}}\n"
                 "outputs: {drive: {unit: m, source: post.trim, sensor: inputs.x, limit: 25 mm,\n"
                 "                  safe: " TO_ZERO "}}\n"
                 "rig: {actuator: {command: drive, delay: 2 ms, initial: 12 mm},\n"
                 "      sensors: {x: actuator.position}}\n");

    assert_null(ds_engine_start(bed->engine));
    bed_tick(bed, 21);
    assert_near(bed->written[0], 0.012, 0);
    for (int i = 1; i < 600; i++) {
        bed_tick(bed, 1);
        assert_near(bed->written[0], 0.012 - i * SAFE_STEP, 1e-12);
        assert_int_equal(bed_status(bed).phase, DS_PHASE_CENTRE);
    }
    bed_tick_until(bed, DS_PHASE_STEADY);
    assert_near(bed->written[0], 0, 0);
    bed_close(bed);
}

/* With no rig to move the source, the PID's output is 1 N/s times the time that it has run. */
#define INTEGRATOR(outputs)                                                                        \
    "daq: {enable_delay: 1 s}\n"                                                                   \
    "inputs: {x: m}\n"                                                                             \
    "post: {hold: {type: pid, source: inputs.x, unit: N, setpoint: 1, ramp: 0, kp: 0, ki: 1,\n"    \
    "              limit: 9}}\n"                                                                   \
    "outputs: {" outputs "}\n"                                                                     \
    "rig: {sensors: {x: actuator.position}}\n"
#define FORCE(on_stop) "{unit: N, source: post.hold, limit: 9, safe: value, on_stop: " on_stop "}"

/* The largest change of output 0 in a tick, over the first two seconds from a start. */
static double largest_step(struct bed *bed)
{
    double largest = 0;

    assert_null(ds_engine_start(bed->engine));
    for (int i = 0; i <= 2000; i++) {
        double before = bed->written[0];

        bed_tick(bed, 1);
        largest = fmax(largest, fabs(bed->written[0] - before));
    }
    return largest;
}

SCENARIO(a_pid_that_has_taken_over_does_not_let_go_as_the_first_test_begins)
{
    struct bed *bed = bed_open(INTEGRATOR("f: " FORCE("keep")));

    assert_near(largest_step(bed), 1e-3, 1e-12);
    assert_near(bed->written[0], 2, 1e-3);
    bed_close(bed);
}

SCENARIO(a_pid_does_not_wind_up_before_its_output_follows_it)
{
    struct bed *bed = bed_open(INTEGRATOR("f: " FORCE("safe")));

    for (int test = 0; test < 2; test++) {
        assert_near(largest_step(bed), 1e-3, 1e-12);
        assert_near(bed->written[0], 1, 1e-3);
        ds_engine_stop(bed->engine, false);
        bed_tick_until(bed, DS_PHASE_REST);
    }
    bed_close(bed);
}

SCENARIO(an_output_fades_in_to_a_pid_that_holds_another)
{
    struct bed *bed = bed_open(INTEGRATOR("f: " FORCE("safe") ", g: " FORCE("keep")));

    /* The PID stays below 1.5 N in the fade, whose steepest slope is 15/8 in 500 ticks. */
    assert_true(largest_step(bed) <= 1.5 * 1.875 / 500 + 1e-3);
    assert_near(bed->written[0], 2, 1e-3);
    bed_close(bed);
}

SCENARIO(a_pid_does_not_wind_up_behind_the_limit_of_an_output)
{
    struct bed *bed = bed_open("inputs: {x: m}\n"
                               "post: {c: {type: pid, source: inputs.x, unit: N, setpoint: 1, "
                               "ramp: 0, kp: 0, ki: 1, limit: 9},\n"
                               "       m: {type: mix, source: post.c, gain: -2}}\n"
                               "outputs: {u: {unit: N, source: post.m, limit: 1, safe: value}}\n"
                               "rig: {sensors: {x: {}}}");

    bed_start(bed);
    bed_tick(bed, 3000);
    assert_near(bed_signal(bed, "post.c"), 0.5, 2e-3);
    bed_set(bed, "post.c.setpoint", "-1");
    bed_tick(bed, 100);
    assert_near(bed->written[0], -1 + 2 * 0.1, 4e-3);
    bed_close(bed);
}

SCENARIO(a_monitor_output_does_not_take_the_drives_sensor)
{
    struct bed *bed =
        bed_open("inputs: {f: N, x: m}\n"
                 "model: {type: oscillator, M: 1, K: 400}\n"
                 "transfer: {links: {a: {port: y, force: inputs.f, position: inputs.x}}}\n"
                 "outputs:\n"
                 "  monitor: {unit: m, source: transfer.a.command, limit: 1, safe: hold}\n"
                 "  drive: {unit: m, source: transfer.a.command, limit: 1, safe: hold}\n"
                 "rig: {actuator: {command: drive, delay: 2 ms, initial: 12 mm},\n"
                 "      sensors: {f: actuator.force, x: actuator.position}}");

    assert_null(ds_engine_start(bed->engine));
    bed_tick(bed, 1);
    assert_near(bed->written[1], 0.012, 0);
    assert_near(bed->test->delays[0].actuator, 0.002, 0);
    bed_close(bed);
}

SCENARIO(a_trip_watches_a_pid_while_it_takes_over)
{
    struct bed *bed =
        bed_open("daq: {enable_delay: 5 s}\n"
                 "inputs: {x: m}\n"
                 "post: {c: {type: pid, source: inputs.x, unit: N, setpoint: 1, kp: 9, limit: 9}}\n"
                 "outputs: {u: {unit: N, source: post.c, limit: 9, safe: {value: 0}}}\n"
                 "trips: {hard: {signal: outputs.u, max: 2}}\n"
                 "rig: {sensors: {x: {bias: 0}}}");

    assert_null(ds_engine_start(bed->engine));
    for (int i = 0; i < 2000; i++) {
        bed_tick(bed, 1);
        assert_true(bed->written[0] <= 2);
    }
    assert_contains(bed_reason(bed).message, "trips.hard");
    bed_close(bed);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nothing_is_written_before_a_start_even_on_an_estop),
        cmocka_unit_test(an_actuator_off_centre_is_matched_enabled_and_slewed_in),
        cmocka_unit_test(an_actuator_outside_the_outputs_range_is_never_enabled),
        cmocka_unit_test(a_stop_fades_out_and_then_drops_the_enable_line),
        cmocka_unit_test(a_trip_acts_on_its_own_tick_and_keeps_its_cause),
        cmocka_unit_test(an_output_that_holds_stays_and_comes_back_slowly),
        cmocka_unit_test(a_nan_never_reaches_an_output_and_a_reset_clears_it),
        cmocka_unit_test(a_restart_replays_nothing_from_the_added_delay),
        cmocka_unit_test(a_saturated_input_stops_the_test_unless_it_may_only_flag),
        cmocka_unit_test(a_card_that_fails_is_a_fault_and_the_outputs_still_go_safe),
        cmocka_unit_test(range_and_slew_limits_hold_and_flag_their_ticks),
        cmocka_unit_test(an_output_that_mirrors_an_input_fades_in_too),
        cmocka_unit_test(a_simulated_specimen_that_blew_up_is_back_after_a_reset),
        cmocka_unit_test(an_actuator_off_centre_under_a_pid_is_slewed_in_too),
        cmocka_unit_test(a_pid_that_has_taken_over_does_not_let_go_as_the_first_test_begins),
        cmocka_unit_test(a_pid_does_not_wind_up_before_its_output_follows_it),
        cmocka_unit_test(an_output_fades_in_to_a_pid_that_holds_another),
        cmocka_unit_test(a_pid_does_not_wind_up_behind_the_limit_of_an_output),
        cmocka_unit_test(a_monitor_output_does_not_take_the_drives_sensor),
        cmocka_unit_test(a_trip_watches_a_pid_while_it_takes_over),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
