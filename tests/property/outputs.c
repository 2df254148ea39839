/*
 * Random tests under random orders, live changes, hostile readings and a failing card. Whatever
 * happens, what reaches the card is finite, in range and within its slew, and a fault ends safe.
 * DS_SEEDS=FIRST:COUNT tries other seeds.
 */
#include <errno.h>
#include <float.h>

#include "base/random.h"
#include "engine/engine.h"
#include "setup/test.h"
#include "tests/support/check.h"

#define SEEDS 200
#define TICKS 6000
#define OUTPUTS 2
#define PERIOD 1e-3
#define ROUNDING 1e-12
#define LONGEST_WAY 2000 /* ticks to safety: 4 N at the slowest safe slew, with room to spare */

/* An output as its file states it. */
struct output {
    double min, max, slew;
    bool holds, sensed;
    double safe_value, safe_slew;
};

struct world {
    struct ds_daq card;
    struct ds_random random;
    uint64_t seed, tick;
    char text[4096];
    struct output outputs[OUTPUTS];
    struct ds_test *test;
    struct ds_engine *engine;

    bool hostile;
    double written[OUTPUTS];
    uint64_t driven;
    bool enabled;
    int steady_ticks, limited_ticks, faults;
};

#define expect(world, condition) ((condition) ? (void)0 : broken(world, #condition, __LINE__))

static _Noreturn void broken(const struct world *world, const char *what, int line)
{
    print_error("# seed %llu, tick %llu\n", (unsigned long long)world->seed,
                (unsigned long long)world->tick);
    for (const char *at = world->text; *at; at += strcspn(at, "\n") + 1)
        print_error("# %.*s\n", (int)strcspn(at, "\n"), at);
    check_fail(what, __FILE__, line);
}

static double between(struct world *world, double low, double high)
{
    return low + (high - low) * ds_random_uniform(&world->random);
}

static bool chance(struct world *world, double probability)
{
    return ds_random_uniform(&world->random) < probability;
}

static size_t pick(struct world *world, size_t count)
{
    return (size_t)between(world, 0, (double)count);
}

static double hostile_number(struct world *world)
{
    static const double numbers[] = {NAN, INFINITY, DBL_MAX, 1e300, 1e150, 1e9, DBL_TRUE_MIN, 0};
    double number = numbers[pick(world, DS_COUNT(numbers))];

    return chance(world, 0.5) ? number : -number;
}

/* Input 0 is noise. Input 1 + i is where output i stands. */
static bool read_card(struct ds_daq *card, double *values, uint64_t *saturated)
{
    struct world *world = (struct world *)card;

    values[0] = between(world, -3, 3);
    for (size_t i = 0; i < OUTPUTS; i++)
        values[1 + i] = world->written[i];
    if (world->hostile && chance(world, 0.002))
        values[pick(world, 1 + OUTPUTS)] = hostile_number(world);
    *saturated = world->hostile && chance(world, 0.0002);
    card->failure = (struct ds_daq_failure){"reading the card", EIO};
    return !world->hostile || !chance(world, 0.0002);
}

static void check_output(const struct world *world, size_t index, double value, bool enable)
{
    const struct output *output = &world->outputs[index];
    double before = world->written[index];
    bool known = (world->driven >> index & 1) || isfinite(world->card.found[index]);

    /* A sensor is matched while the drive is off. */
    bool may_step = !known || (output->sensed && !enable && !world->enabled);

    /* One that was found above its range comes down at its slew. */
    expect(world, value >= output->min && value <= fmax(output->max, before));
    expect(world, may_step || fabs(value - before) <= output->slew * PERIOD + ROUNDING);
}

static bool write_card(struct ds_daq *card, const struct ds_daq_command *command)
{
    struct world *world = (struct world *)card;

    for (size_t i = 0; i < OUTPUTS; i++) {
        if (command->driven >> i & 1) {
            check_output(world, i, command->values[i], command->enable);
            world->written[i] = command->values[i];
        }
    }
    expect(world, !command->enable || command->driven == (1U << OUTPUTS) - 1);
    world->driven |= command->driven;
    world->enabled = command->enable;
    card->failure = (struct ds_daq_failure){"writing the card", EIO};
    return !world->hostile || !chance(world, 0.0002);
}

static void add_output(struct world *world, size_t index)
{
    static const char *const sources[] = {"post.gain", "post.pid", "feedback.out + excitation.wave",
                                          "excitation.kick - 2 * inputs.a", "post.pid + pre.low"};
    static const char *const on_stop[] = {"auto", "safe", "keep"};
    struct output *output = &world->outputs[index];
    char safe[DS_PATH_SIZE] = "hold";
    char sensor[DS_PATH_SIZE] = "";

    output->min = between(world, -2, 0.5);
    output->max = output->min + between(world, 0.1, 1.5);
    output->slew = pow(10, between(world, 1, 4));
    output->holds = chance(world, 0.25);
    output->sensed = chance(world, 0.4);
    output->safe_value = between(world, output->min, output->max);
    output->safe_slew = between(world, 10, 200);
    world->written[index] = between(world, output->min, output->max);
    world->card.found[index] = chance(world, 0.5) ? world->written[index] : NAN;
    if (chance(world, 0.1))
        world->card.found[index] = world->written[index] = output->max + 1;

    if (!output->holds)
        ds_text_format(safe, sizeof safe, "{value: %.17g, slew: %.17g}", output->safe_value,
                       output->safe_slew);
    if (output->sensed)
        ds_text_format(sensor, sizeof sensor, ", sensor: inputs.s%zu", index);
    ds_text_append(world->text, sizeof world->text,
                   "  u%zu: {unit: N, min: %.17g, max: %.17g, slew: %.17g, safe: %s%s", index,
                   output->min, output->max, output->slew, safe, sensor);
    ds_text_append(world->text, sizeof world->text, ", centre: %.17g",
                   between(world, output->min, output->max));
    ds_text_append(world->text, sizeof world->text, ", source: %s",
                   sources[pick(world, DS_COUNT(sources))]);
    ds_text_append(world->text, sizeof world->text, ", on_stop: %s}\n",
                   on_stop[pick(world, DS_COUNT(on_stop))]);
}

static void open_world(struct world *world, uint64_t seed)
{
    static const struct ds_daq_ops ops = {.read = read_card, .write = write_card};
    struct ds_problems problems = {0};

    *world =
        (struct world){.card.ops = &ops, .random = ds_random_seed(seed, "world"), .seed = seed};
    ds_text_copy(world->text, sizeof world->text,
                 "loop: {rate: 1 kHz, fade_in: 20 ms, fade_out: 20 ms}\n"
                 "daq: {enable_delay: 3 ms}\n"
                 "inputs: {a: N, s0: N, s1: N}\n"
                 "pre: {low: {type: lowpass, source: inputs.a, frequency: 50 Hz}}\n"
                 "excitation:\n"
                 "  wave: {type: sine, unit: N, amplitude: 2, frequency: 30 Hz}\n"
                 "  kick: {type: kick, unit: N, amplitude: 5}\n"
                 "feedback: {unit: N, sensor1: pre.low, delay: 5 ms, kappa1: 1, kappa_nl1: 1}\n"
                 "post:\n"
                 "  gain: {type: mix, source: inputs.a, ramp: 10 ms}\n"
                 "  pid: {type: pid, source: inputs.s0, unit: N, kp: 1, ki: 50, limit: 5}\n"
                 "rig:\n"
                 "  actuator: {command: u0, port: y}\n"
                 "  specimen: {type: oscillator, M: 1, K: 1}\n"
                 "  sensors: {a: actuator.force, s0: actuator.force, s1: actuator.force}\n"
                 "outputs:\n");
    for (size_t i = 0; i < OUTPUTS; i++)
        add_output(world, i);

    world->test = ds_test_parse(world->text, "world", &(struct ds_test_options){0}, &problems);
    if (!world->test)
        broken(world, ds_problem_text(problems.items).text, __LINE__);
    world->engine = ds_engine_create(&world->test->plan, &world->card, 0);
    require(world->engine);
}

static void change_live(struct world *world)
{
    static const char *const names[] = {
        "kappa1",           "kappa_nl1",        "delay",       "post.gain.gain",
        "post.pid.kp",      "post.gain.offset", "post.pid.ki", "excitation.wave.amplitude",
        "pre.low.frequency"};
    struct ds_problems problems = {0};
    struct ds_number value =
        ds_number(chance(world, 0.1) ? hostile_number(world) : between(world, -5, 5));
    struct ds_change change = {names[pick(world, DS_COUNT(names))], value.text};
    struct ds_test *test = ds_test_change(world->test, &change, 1, &problems);
    const char *cause = NULL;

    ds_problems_clear(&problems);
    if (!test || ds_test_compare(world->test, test, &cause) != DS_GAP_LIVE) {
        ds_test_destroy(test);
        return;
    }
    ds_engine_retune(world->engine, &test->plan);
    ds_test_destroy(world->test);
    world->test = test;
}

static void give_order(struct world *world)
{
    double draw = between(world, 0, 100);

    if (draw < 35)
        ds_engine_start(world->engine);
    else if (draw < 70)
        ds_engine_reset(world->engine);
    else if (draw < 78)
        ds_engine_stop(world->engine, chance(world, 0.5));
    else if (draw < 80)
        ds_engine_halt(world->engine);
    else if (draw < 82)
        ds_engine_fault(world->engine, (struct ds_fault){.cause = DS_FAULT_ESTOP});
    else if (draw < 96)
        ds_engine_kick(world->engine, 1, chance(world, 0.1) ? hostile_number(world) : 5, 0.01);
    else
        change_live(world);
}

/* In a fault an output only nears its safe value, at no more than its safe slew. */
static void check_fault(const struct world *world, const double *before, uint64_t driven)
{
    for (size_t i = 0; i < OUTPUTS; i++) {
        const struct output *output = &world->outputs[i];
        double now = world->written[i];

        if (!(driven >> i & 1))
            continue;
        expect(world, fabs(now - before[i]) <=
                          (output->holds ? 0 : output->safe_slew * PERIOD + ROUNDING));
        expect(world, fabs(now - output->safe_value) <= fabs(before[i] - output->safe_value));
    }
}

static void tick(struct world *world)
{
    bool faulted = ds_engine_status(world->engine).state == DS_FAULT;
    bool was_enabled = world->enabled;
    uint64_t driven = world->driven;
    double before[OUTPUTS];

    memcpy(before, world->written, sizeof before);

    uint32_t flags = ds_engine_tick(world->engine);
    struct ds_engine_status status = ds_engine_status(world->engine);

    if (faulted) {
        check_fault(world, before, driven);
        expect(world, was_enabled || !world->enabled);
    }
    world->steady_ticks += status.phase == DS_PHASE_STEADY;
    world->limited_ticks += (flags & DS_ROW_LIMITED) != 0;
    world->faults += !faulted && status.state == DS_FAULT;
    world->tick++;
}

static void end_with_estop(struct world *world)
{
    world->hostile = false;
    ds_engine_fault(world->engine, (struct ds_fault){.cause = DS_FAULT_ESTOP});
    for (int i = 0; i < LONGEST_WAY; i++)
        tick(world);

    expect(world, !world->enabled);
    for (size_t i = 0; i < OUTPUTS; i++)
        expect(world, !(world->driven >> i & 1) || world->outputs[i].holds ||
                          world->written[i] == world->outputs[i].safe_value);
}

SCENARIO(no_order_or_reading_takes_an_output_past_its_limits)
{
    char *rest = getenv("DS_SEEDS");
    uint64_t first = rest ? strtoull(rest, &rest, 10) : 0;
    uint64_t count = rest && *rest == ':' ? strtoull(rest + 1, NULL, 10) : SEEDS;
    double steady = 0, limited = 0, faults = 0;
    struct world world;

    for (uint64_t seed = first; seed < first + count; seed++) {
        open_world(&world, seed);
        world.hostile = seed % 4 != 0;
        for (int i = 0; i < TICKS; i++) {
            while (chance(&world, 0.03))
                give_order(&world);
            tick(&world);
        }
        end_with_estop(&world);

        steady += world.steady_ticks;
        limited += world.limited_ticks;
        faults += world.faults;
        ds_engine_destroy(world.engine);
        ds_test_destroy(world.test);
    }

    /* The tests did run, did meet their limits, and did fault by themselves. */
    assert_true(steady > 0.05 * TICKS * (double)count);
    assert_true(limited > 0.05 * TICKS * (double)count);
    assert_true(faults > (double)count);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_order_or_reading_takes_an_output_past_its_limits),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
