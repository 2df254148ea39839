#include "procedure/replay.h"

#include "base/random.h"
#include "engine/engine.h"
#include "procedure/tape.h"
#include "setup/describe.h"
#include "setup/recording.h"
#include "tests/support/check.h"
#include "tests/unit/record/scratch.h"

static const char test_text[] =
    "loop: {rate: 1 kHz, fade_in: 0 s}\n"
    "inputs:\n"
    "  spare: {unit: N}\n"
    "  force: {unit: N, zero: 0.1 N}\n"
    "model: {type: oscillator, M: 1 kg, C: 1 N s/m, K: 100 N/m}\n"
    "transfer:\n"
    "  links:\n"
    "    pivot: {port: y, command: outputs.drive, force: inputs.force}\n"
    "outputs:\n"
    "  drive: {unit: m, limit: 1 m, safe: {value: 0 m, slew: 1 mm/s}}\n"
    "rig:\n"
    "  actuator: {delay: 4 ms, command: drive, port: pivot}\n"
    "  specimen: {type: pendulum, m: 0.2 kg, l: 0.25 m}\n"
    "  sensors: {spare: actuator.force, force: actuator.force}\n";

/* 100 ticks, of which number 60 has the mishap. `told` is whether its fault is among the events. */
static enum ds_fault_cause record(const char *folder, struct ds_mishap mishap, bool told)
{
    struct ds_problems problems = {0};
    struct ds_test *test =
        ds_test_parse(test_text, "test", &(struct ds_test_options){0}, &problems);
    struct ds_tape world;
    struct ds_error error;

    if (!test)
        fail_msg("%s", ds_problem_text(&problems.items[0]).text);
    require(test);
    ds_tape_init(&world, 2, true);

    struct ds_engine *engine = ds_engine_create(&test->plan, &world.daq, 0);

    ds_engine_start(engine);

    struct ds_recording *run = ds_recording_open(folder, test, engine, "none", &error);

    require(run);
    for (int tick = 0; tick < 100; tick++) {
        world.readings[1] = sin(tick);
        world.mishap = tick == 60 ? mishap : (struct ds_mishap){0};
        require(ds_recording_tick(run, ds_engine_tick(engine), &error));
    }

    struct ds_fault fault = ds_engine_status(engine).fault;

    require(!told || ds_recording_event(run, fault.tick, "fault", NULL,
                                        ds_describe_fault_details(&fault, &test->plan), &error));
    require(ds_recording_close(run, &error));
    ds_engine_destroy(engine);
    ds_test_destroy(test);
    return fault.cause;
}

static struct ds_replay replay(const char *folder)
{
    struct ds_error error;
    struct ds_run_reader *reader = ds_run_reader_open(folder, &error);
    struct ds_replay result;

    require(reader);
    ds_replay_run(reader, folder, &result);
    ds_run_reader_close(reader);
    return result;
}

SCENARIO(each_fault_from_outside_is_put_back_from_its_event)
{
    static const struct {
        const char *told, *untold;
        struct ds_mishap mishap;
        enum ds_fault_cause cause;
    } cases[] = {
        {"read", "read-untold", {.read_fails = true}, DS_FAULT_CARD},
        {"write", "write-untold", {.write_fails = true}, DS_FAULT_CARD},
        {"line", "line-untold", {.stop_open = true}, DS_FAULT_STOP_LINE},
        {"rail", "rail-untold", {.saturated = 2}, DS_FAULT_SATURATED},
    };

    for (size_t i = 0; i < DS_COUNT(cases); i++) {
        assert_int_equal(record(cases[i].told, cases[i].mishap, true), cases[i].cause);
        assert_int_equal(replay(cases[i].told).verdict, DS_REPLAY_IDENTICAL);
        assert_int_equal(replay(cases[i].told).rows, 100);

        record(cases[i].untold, cases[i].mishap, false);
        assert_int_equal(replay(cases[i].untold).verdict, DS_REPLAY_DIFFERS);
        assert_int_equal(replay(cases[i].untold).rows, 60);
    }
}

static double any_size(struct ds_random *random)
{
    double size = exp2(40 * ds_random_uniform(random) - 20);

    return (ds_random_uniform(random) - 0.5) * size;
}

SCENARIO(a_reading_is_found_for_every_signal_and_zero)
{
    struct ds_random random = ds_random_seed(1, "readings");

    for (int i = 0; i < 200000; i++) {
        double zero = any_size(&random);
        double reading = i % 2 ? any_size(&random) : exp2(i % 41 - 20);
        double signal = reading - zero;

        require(ds_same_bits(ds_tape_reading(signal, zero) - zero, signal));
    }
    assert_true(signbit(ds_tape_reading(-0.0, 0)));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(each_fault_from_outside_is_put_back_from_its_event),
        cmocka_unit_test(a_reading_is_found_for_every_signal_and_zero),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
