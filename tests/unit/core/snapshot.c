/* A restored engine goes on as the one that it was taken from. */
#include "engine/snapshot.h"
#include "tests/unit/core/bed.h"

#define TWIN_TICKS 61 /* longer than every delay here */

static const char everything[] =
    "loop: {fade_in: 0.1, fade_out: 0.1}\n"
    "inputs: {f: {unit: N, stuck_after: 0.1}, x: m}\n"
    "pre:\n"
    "  low: {type: lowpass, source: inputs.f, frequency: 200, order: 3}\n"
    "  high: {type: highpass, source: pre.low, frequency: 0.1}\n"
    "  notch: {type: notch, source: pre.high, frequency: 50, width: 5}\n"
    "excitation:\n"
    "  sine: {type: sine, port: y, amplitude: 1, frequency: 3}\n"
    "  chirp: {type: chirp, port: y, amplitude: 1, from: 1, to: 9, duration: 9}\n"
    "  step: {type: step, port: y, amplitude: 0.1, start: 0.3}\n"
    "  pulse: {type: pulse, port: y, amplitude: 0.1, width: 0.2}\n"
    "  noise: {type: noise, port: y, amplitude: 0.1, from: 1, to: 20}\n"
    "  kick: {type: kick, port: y, amplitude: 1}\n"
    "feedback: {port: y, sensor1: model.a, sensor2: post.mix, delay: 10.5 ms, kappa1: 0.1,\n"
    "           kappa2: 0.1, kappa_nl1: -0.01, max_delay: 0.1}\n"
    "model: {type: oscillator, M: 1, C: 10, K: 400}\n"
    "transfer:\n"
    "  added_delay: 5.5 ms\n"
    "  max_delay: 0.1\n"
    "  links: {a: {port: y, command: u, force: pre.notch, position: inputs.x,\n"
    "              compensator: {a1: 6 ms}, indicators: true}}\n"
    "post:\n"
    "  mix: {type: mix, source: inputs.f, gain: 0.1}\n"
    "  pid: {type: pid, source: inputs.x, unit: N, kp: 10, ki: 1, kd: 1, limit: 5}\n"
    "outputs:\n"
    "  u: {unit: m, limit: 25 mm, slew: 2, safe: {value: 0, slew: 20 mm/s}}\n"
    "  w: {unit: N, source: post.pid, limit: 9, safe: {value: 0, slew: 1}}\n"
    "rig:\n"
    "  brake_delay: 70 ms\n"
    "  heartbeat_period: 14 ms\n"
    "  actuator: {command: u, delay: 2 ms, bandwidth: 40, initial: 2 mm}\n"
    "  specimen: {type: oscillator, M: 0, K: 100}\n"
    "  sensors: {f: {signal: actuator.force, noise: 0.01}, x: actuator.position}\n";

/* An engine that is fed the bed's readings. */
struct twin {
    struct ds_daq daq;
    const struct bed *bed;
    struct ds_engine *engine;
    int age;
};

static bool twin_read(struct ds_daq *daq, double *values, uint64_t *saturated)
{
    const struct bed *bed = ((struct twin *)daq)->bed;

    memcpy(values, ds_engine_row(bed->engine), bed->test->request.inputs.count * sizeof *values);
    *saturated = 0;
    return true;
}

static bool twin_write(struct ds_daq *daq, const struct ds_daq_command *command)
{
    const struct bed *bed = ((struct twin *)daq)->bed;

    assert_int_equal(command->driven, bed->driven);
    assert_true(command->enable == bed->enable && command->brake_off == bed->brake_off &&
                command->heartbeat == bed->heartbeat);
    return true;
}

static unsigned char *take(const struct bed *bed, size_t *size)
{
    *size = ds_snapshot_size(&bed->test->plan);

    unsigned char *bytes = malloc(*size);

    require(bytes);
    ds_snapshot_take(bed->engine, bytes);
    return bytes;
}

/* Gives the refusal, which is empty if there is none. */
static struct ds_error renew(struct twin *twin, const struct bed *bed, const void *bytes,
                             size_t size)
{
    static const struct ds_daq_ops ops = {.read = twin_read, .write = twin_write};
    struct ds_error error = {""};

    ds_engine_destroy(twin->engine);
    *twin = (struct twin){{.ops = &ops}, bed, NULL, 0};
    twin->engine = ds_engine_create(&bed->test->plan, &twin->daq, 0);
    require(twin->engine);

    bool restored = ds_snapshot_restore(twin->engine, bytes, size, &error);

    assert_true(restored == !*error.message);
    return error;
}

static void tick_both(struct bed *bed, struct twin *twin, int ticks)
{
    for (int i = 0; i < ticks; i++) {
        if (!twin->engine || twin->age++ == TWIN_TICKS) {
            size_t size = 0;
            unsigned char *bytes = take(bed, &size);

            assert_string_equal(renew(twin, bed, bytes, size).message, "");
            free(bytes);
        }
        bed_tick(bed, 1);
        assert_int_equal(ds_engine_tick(twin->engine), bed->flags);
        assert_memory_equal(ds_engine_row(twin->engine), ds_engine_row(bed->engine),
                            ds_plan_signal_count(&bed->test->plan) * sizeof(double));
        assert_int_equal(ds_engine_status(twin->engine).ramps_end, bed_status(bed).ramps_end);
    }
}

SCENARIO(a_restored_engine_goes_on_bit_for_bit_from_any_moment)
{
    static const char *const changes[][2] = {
        {"kappa1", "0.2"},
        {"kappa1", "-0.1"},
        {"delay", "20 ms"},
        {"added_delay", "9 ms"},
        {"transfer.links.a.gain", "0.8"},
        {"transfer.links.a.compensator.a1", "8 ms"},
        {"transfer.links.a.compensator.type", "none"},
        {"transfer.links.a.compensator.type", "polynomial"},
        {"transfer.links.a.compensator.order", "4"},
        {"transfer.links.a.compensator.type", "least_squares"},
        {"transfer.links.a.compensator.points", "40"},
        {"transfer.links.a.compensator.type", "adaptive"},
        {"excitation.sine.frequency", "5 Hz"},
        {"excitation.noise.amplitude", "0.3"},
        {"pre.notch.frequency", "60 Hz"},
        {"post.mix.offset", "1"},
        {"post.pid.setpoint", "1 mm"},
        {"model.K", "500"},
    };
    struct bed *bed = bed_open(everything);
    struct twin twin = {0};

    tick_both(bed, &twin, 10);
    assert_true(!ds_engine_start(bed->engine) && !ds_engine_start(twin.engine));
    tick_both(bed, &twin, 500);
    assert_true(!ds_engine_kick(bed->engine, 5, 1, 0.2) && !ds_engine_kick(twin.engine, 5, 1, 0.2));
    for (size_t i = 0; i < DS_COUNT(changes); i++) {
        bed_set(bed, changes[i][0], changes[i][1]);
        ds_engine_retune(twin.engine, &bed->test->plan);
        tick_both(bed, &twin, 150);
    }

    assert_int_equal(bed_status(bed).state, DS_RUNNING);
    assert_true(fabs(bed_signal(bed, "transfer.a.a1") - 0.008) > 1e-4);
    bed_set(bed, "rig.sensors.f.failure", "stuck");
    ds_engine_retune(twin.engine, &bed->test->plan);
    tick_both(bed, &twin, 1000);
    assert_int_equal(ds_engine_status(twin.engine).fault.cause, DS_FAULT_STUCK);
    assert_int_equal(ds_engine_status(twin.engine).phase, DS_PHASE_REST);
    ds_engine_destroy(twin.engine);
    bed_close(bed);
}

SCENARIO(a_snapshot_that_is_damaged_cut_or_of_another_test_is_refused)
{
    struct bed *bed = bed_open(everything);
    struct bed *other = bed_open("model: {type: oscillator, M: 1, K: 1}");
    struct twin twin = {0};
    size_t size = 0;

    bed_start(bed);

    unsigned char *bytes = take(bed, &size);

    for (size_t at = 0; at < size; at += 1 + at / 16) {
        bytes[at] ^= 0x40;
        assert_contains(renew(&twin, bed, bytes, size).message, "damaged");
        bytes[at] ^= 0x40;
    }
    assert_contains(renew(&twin, bed, bytes, 3).message, "cut short");
    assert_contains(renew(&twin, bed, bytes, size - 8).message, "should have");
    assert_contains(renew(&twin, other, bytes, size).message, "another test");
    ds_engine_destroy(twin.engine);
    free(bytes);
    bed_close(other);
    bed_close(bed);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_restored_engine_goes_on_bit_for_bit_from_any_moment),
        cmocka_unit_test(a_snapshot_that_is_damaged_cut_or_of_another_test_is_refused),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
