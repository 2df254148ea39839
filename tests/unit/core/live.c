/* Changes while a test runs. */
#include "tests/unit/core/bed.h"

#define OMEGA (2 * M_PI * 5)

/* The feedback's output is a delayed 5 Hz sine, times its gains. */
static struct bed *delayed_sine(void)
{
    struct bed *bed =
        bed_open("loop: {fade_in: 0}\n"
                 "excitation: {s: {type: sine, unit: m/s2, amplitude: 2, frequency: 5}}\n"
                 "feedback: {unit: N, sensor1: excitation.s, delay: 12.3 ms, kappa1: 1 kg,\n"
                 "           cubic_limit: 3 N}");

    bed_start(bed);
    bed_tick(bed, 1000);
    return bed;
}

static double sine_delayed_by(const struct bed *bed, double delay)
{
    uint64_t tick = ds_engine_next_tick(bed->engine) - 1 - bed_status(bed).test_tick;

    return 2 * sin(OMEGA * ((double)tick / 1000 - delay));
}

SCENARIO(the_delay_moves_without_a_jump_in_value_or_slope)
{
    struct bed *bed = delayed_sine();
    double step = OMEGA / 1000 * 1.2; /* the read point may add a fifth to the frequency */
    double past[2] = {sine_delayed_by(bed, 0.0123), sine_delayed_by(bed, 0.0133)};

    assert_near(bed_signal(bed, "feedback.out"), past[0], 1e-7);
    bed_set(bed, "delay", "237.7 ms");
    for (int i = 0; i < 8000; i++) {
        if (i == 1500)
            bed_set(bed, "delay", "0.4 ms");
        bed_tick(bed, 1);

        double now = bed_signal(bed, "feedback.out");

        assert_near(now - past[0], 0, 2 * step);
        assert_near(now - 2 * past[0] + past[1], 0, 2 * step * step);
        past[1] = past[0];
        past[0] = now;
    }
    assert_true(bed_status(bed).settled);
    assert_near(past[0], sine_delayed_by(bed, 0.0004), 1e-5);
    bed_close(bed);
}

SCENARIO(a_gain_ramps_over_the_set_time)
{
    struct bed *bed = delayed_sine();

    bed_set(bed, "feedback.ramp", "0.2 s");
    bed_set(bed, "kappa1", "3");
    bed_tick(bed, 1);
    assert_near(bed_signal(bed, "feedback.out"), sine_delayed_by(bed, 0.0123), 1e-7);
    bed_tick(bed, 100);
    assert_near(bed_signal(bed, "feedback.out"), 2 * sine_delayed_by(bed, 0.0123), 1e-6);
    assert_false(bed_status(bed).settled);
    bed_tick(bed, 100);
    assert_near(bed_signal(bed, "feedback.out"), 3 * sine_delayed_by(bed, 0.0123), 1e-6);
    assert_true(bed_status(bed).settled);
    bed_close(bed);
}

SCENARIO(the_cubic_term_has_a_clamp_of_its_own)
{
    struct bed *bed = delayed_sine();

    bed_set(bed, "kappa_nl1", "-0.5");
    bed_tick(bed, 500);
    for (int i = 0; i < 200; i++) {
        bed_tick(bed, 1);

        double a = sine_delayed_by(bed, 0.0123);
        double cubic = -0.5 * a * a * a;

        assert_near(bed_signal(bed, "feedback.out"), a + fmax(-3, fmin(3, cubic)), 1e-6);
        assert_int_equal((bed->flags & DS_ROW_CLAMPED) != 0, fabs(cubic) > 3);
    }
    bed_close(bed);
}

SCENARIO(the_delay_line_fills_while_idle)
{
    struct bed *bed =
        bed_open("loop: {fade_in: 0}\n"
                 "inputs: {a: m/s2}\n"
                 "feedback: {unit: N, sensor1: inputs.a, delay: 50 ms, kappa1: 2 kg}\n"
                 "rig: {sensors: {a: {drift: 1 m/s3}}}");

    bed_tick(bed, 300);
    bed_start(bed);
    assert_near(bed_signal(bed, "feedback.out"), 2 * (bed_signal(bed, "inputs.a") - 0.05), 1e-12);
    bed_close(bed);
}

SCENARIO(a_later_signal_arrives_with_the_same_delay)
{
    struct bed *bed =
        bed_open("loop: {fade_in: 0}\n"
                 "excitation: {s: {type: sine, unit: m/s2, amplitude: 2, frequency: 5}}\n"
                 "post: {late: {type: mix, source: excitation.s}}\n"
                 "feedback: {unit: N, sensor2: post.late, delay: 3.5 ms, kappa2: 1}");

    bed_start(bed);
    bed_tick(bed, 777);
    assert_near(bed_signal(bed, "feedback.out"), sine_delayed_by(bed, 0.0035), 1e-7);
    bed_close(bed);
}

SCENARIO(a_sine_keeps_its_phase_through_a_new_frequency)
{
    struct bed *bed = delayed_sine();

    bed_tick(bed, 30);
    bed_set(bed, "excitation.s.frequency", "8 Hz");
    bed_tick(bed, 101);
    assert_near(bed_signal(bed, "excitation.s"), 2 * sin(2 * M_PI * (5 * 1.031 + 8 * 0.1)), 1e-9);
    bed_close(bed);
}

SCENARIO(a_kick_gives_a_free_mass_its_impulse)
{
    struct bed *bed = bed_open("model: {type: oscillator, M: 4, K: 0}\n"
                               "excitation: {kick: {type: kick, port: y, amplitude: 1}}");

    assert_contains(ds_engine_kick(bed->engine, 0, 30, 0.06), "not running");
    bed_start(bed);
    assert_null(ds_engine_kick(bed->engine, 0, 30, 0.06));
    bed_tick(bed, 30);
    assert_contains(ds_engine_kick(bed->engine, 0, 30, 0.06), "has not ended");
    bed_tick(bed, 100);
    assert_relative(bed_signal(bed, "model.v"), 30 * 0.06 * 2 / M_PI / 4, 1e-7);
    bed_close(bed);
}

SCENARIO(a_model_keeps_its_motion_through_a_new_stiffness)
{
    struct bed *bed = bed_open("loop: {fade_in: 0}\n"
                               "model: {type: oscillator, M: 1, K: 4, initial: {y: 1}}");

    bed_start(bed);
    bed_tick(bed, 499);
    bed_set(bed, "model.K", "25");
    bed_tick(bed, 301);
    assert_near(bed_signal(bed, "model.y"), cos(1) * cos(1.5) - 2 * sin(1) / 5 * sin(1.5), 1e-9);
    bed_close(bed);
}

static double largest_step(struct bed *bed, const char *signal, int ticks)
{
    double largest = 0;

    for (int i = 0; i < ticks; i++) {
        double before = bed_signal(bed, signal);

        bed_tick(bed, 1);
        largest = fmax(largest, fabs(bed_signal(bed, signal) - before));
    }
    return largest;
}

SCENARIO(a_filter_moves_to_new_values_without_a_jump)
{
    struct bed *bed =
        bed_open("excitation: {s: {type: sine, unit: N, amplitude: 1, frequency: 5 Hz}}\n"
                 "post:\n"
                 "  n: {type: notch, source: excitation.s, frequency: 5 Hz, width: 5 Hz}\n"
                 "  l: {type: lowpass, source: excitation.s, frequency: 1 Hz, order: 1}");
    double sine_step = 2 * M_PI * 5e-3;
    double ramp_step = 1.875 / 500;

    bed_start(bed);
    bed_tick(bed, 2050); /* to a crest */
    assert_near(bed_signal(bed, "post.n"), 0, 1e-9);
    bed_set(bed, "post.n.depth", "1");
    assert_true(largest_step(bed, "post.n", 600) <= sine_step + ramp_step);
    assert_near(bed_signal(bed, "post.n"), bed_signal(bed, "excitation.s"), 1e-12);

    bed_set(bed, "post.l.frequency", "100 Hz");
    assert_true(largest_step(bed, "post.l", 600) <= sine_step + ramp_step);
    assert_relative(largest_step(bed, "post.l", 200), sine_step / hypot(1, 0.05), 1e-3);
    bed_close(bed);
}

SCENARIO(a_new_frequency_makes_no_jump_in_the_taper_of_a_burst)
{
    struct bed *bed =
        bed_open("loop: {fade_in: 0}\n"
                 "excitation: {s: {type: sine, unit: N, amplitude: 1, frequency: 1 Hz,\n"
                 "                 cycles: 4, taper: 1 s}}");

    bed_start(bed);
    bed_tick(bed, 2250); /* to a crest */
    bed_set(bed, "excitation.s.frequency", "5 Hz");
    assert_true(largest_step(bed, "excitation.s", 351) <= (2 * M_PI + 1.875) * 5e-3);
    assert_near(bed_signal(bed, "excitation.s"), 0, 1e-9);
    bed_close(bed);
}

SCENARIO(a_pendulum_without_a_bob_returns_only_its_dampers_force)
{
    struct bed *bed =
        bed_open("inputs: {f: N, v: m/s}\n"
                 "excitation: {s: {type: sine, unit: m, amplitude: 1 mm, frequency: 3}}\n"
                 "outputs: {u: {unit: m, source: excitation.s, limit: 1, safe: hold}}\n"
                 "rig: {actuator: {command: u, delay: 2 ms},\n"
                 "      specimen: {type: pendulum, m: 1, l: 1, C2: 7},\n"
                 "      sensors: {f: actuator.force, v: actuator.velocity}}");

    bed_start(bed);
    bed_set(bed, "rig.specimen.m", "0");
    bed_tick(bed, 30);
    assert_true(fabs(bed_signal(bed, "inputs.v")) > 0.01);
    assert_relative(bed_signal(bed, "inputs.f"), 7 * bed_signal(bed, "inputs.v"), 1e-12);
    bed_close(bed);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_delay_moves_without_a_jump_in_value_or_slope),
        cmocka_unit_test(a_gain_ramps_over_the_set_time),
        cmocka_unit_test(the_cubic_term_has_a_clamp_of_its_own),
        cmocka_unit_test(the_delay_line_fills_while_idle),
        cmocka_unit_test(a_later_signal_arrives_with_the_same_delay),
        cmocka_unit_test(a_sine_keeps_its_phase_through_a_new_frequency),
        cmocka_unit_test(a_kick_gives_a_free_mass_its_impulse),
        cmocka_unit_test(a_model_keeps_its_motion_through_a_new_stiffness),
        cmocka_unit_test(a_filter_moves_to_new_values_without_a_jump),
        cmocka_unit_test(a_new_frequency_makes_no_jump_in_the_taper_of_a_burst),
        cmocka_unit_test(a_pendulum_without_a_bob_returns_only_its_dampers_force),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
