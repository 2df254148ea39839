#include "tests/unit/core/bed.h"

#include <errno.h>

static bool tap_read(struct ds_daq *daq, double *values, uint64_t *saturated)
{
    struct bed *bed = (struct bed *)daq;

    daq->failure = (struct ds_daq_failure){"reading the card", ENODEV};
    if (bed->read_fails || !bed->sim->ops->read(bed->sim, values, saturated))
        return false;
    daq->open_stop = bed->sim->open_stop;
    if (bed->override_input)
        values[0] = bed->input;
    return true;
}

static bool tap_write(struct ds_daq *daq, const struct ds_daq_command *command)
{
    struct bed *bed = (struct bed *)daq;

    for (size_t i = 0; i < bed->test->request.outputs.count; i++) {
        require(isfinite(command->values[i]));
        bed->written[i] = command->values[i];
    }
    bed->driven = command->driven;
    bed->enable = command->enable;
    bed->brake_off = command->brake_off;
    bed->heartbeat = command->heartbeat;
    daq->failure = (struct ds_daq_failure){"writing the card", EIO};
    return bed->sim->ops->write(bed->sim, command) && !bed->write_fails;
}

static void tap_recover(struct ds_daq *daq)
{
    struct bed *bed = (struct bed *)daq;

    bed->sim->ops->recover(bed->sim);
}

static struct ds_test *sound(struct ds_test *test, const struct ds_problems *problems)
{
    for (size_t i = 0; i < problems->count; i++)
        print_error("# %s\n", ds_problem_text(&problems->items[i]).text);
    require(test);
    return test;
}

struct bed *bed_open(const char *text)
{
    static const struct ds_daq_ops ops = {
        .read = tap_read, .write = tap_write, .recover = tap_recover};
    struct bed *bed = calloc(1, sizeof *bed);
    struct ds_problems problems = {0};
    struct ds_error error;

    require(bed);
    bed->test =
        sound(ds_test_parse(text, "bed", &(struct ds_test_options){0}, &problems), &problems);
    bed->sim = bed->test->backend->open(&bed->test->request, &error);
    require(bed->sim);
    bed->tap = *bed->sim;
    bed->tap.ops = &ops;
    bed->engine = ds_engine_create(&bed->test->plan, &bed->tap, 0);
    require(bed->engine);
    return bed;
}

void bed_close(struct bed *bed)
{
    ds_engine_destroy(bed->engine);
    bed->sim->ops->close(bed->sim);
    ds_test_destroy(bed->test);
    free(bed);
}

void bed_tick(struct bed *bed, int ticks)
{
    for (int i = 0; i < ticks; i++)
        bed->flags = ds_engine_tick(bed->engine);
}

void bed_tick_until(struct bed *bed, enum ds_phase phase)
{
    for (int i = 0; i < 1000000 && bed_status(bed).phase != phase; i++)
        bed_tick(bed, 1);
    assert_int_equal(bed_status(bed).phase, phase);
}

void bed_start(struct bed *bed)
{
    assert_null(ds_engine_start(bed->engine));
    bed_tick_until(bed, DS_PHASE_STEADY);
}

void bed_set(struct bed *bed, const char *name, const char *value)
{
    struct ds_problems problems = {0};
    struct ds_test *test =
        sound(ds_test_change(bed->test, &(struct ds_change){name, value}, 1, &problems), &problems);
    const char *cause = NULL;

    assert_int_equal(ds_test_compare(bed->test, test, &cause), DS_GAP_LIVE);
    ds_engine_retune(bed->engine, &test->plan);
    bed->sim->ops->retune(bed->sim, &test->request);
    ds_test_destroy(bed->test);
    bed->test = test;
}

double bed_signal(const struct bed *bed, const char *name)
{
    int index = ds_plan_find_signal(&bed->test->plan, name);

    require(index >= 0);
    return ds_engine_row(bed->engine)[index];
}

struct ds_engine_status bed_status(const struct bed *bed)
{
    return ds_engine_status(bed->engine);
}

struct ds_error bed_reason(const struct bed *bed)
{
    struct ds_engine_status status = bed_status(bed);

    return ds_fault_reason(&status.fault, &bed->test->plan);
}
