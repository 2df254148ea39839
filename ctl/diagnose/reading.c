#include "ctl/diagnose/reading.h"

#include <math.h>

bool ds_reading_watch(struct ds_stand *stand, struct ds_error *error)
{
    const struct ds_plan *plan = &ds_stand_test(stand)->plan;
    const char *names[DS_MAX_SIGNALS];

    for (size_t i = 0; i < ds_plan_signal_count(plan); i++)
        names[i] = plan->signals[i].name;
    return ds_stand_watch(stand, names, ds_plan_signal_count(plan), error);
}

static bool add_row(void *context, const struct ds_row *row)
{
    struct ds_reading *reading = context;
    bool first = reading->rows++ == 0;

    reading->last_tick = row->tick;
    reading->flags |= row->flags;
    for (size_t i = 0; i < reading->signal_count; i++) {
        double value = row->values[i];
        double step = value - reading->mean[i];

        reading->mean[i] += step / (double)reading->rows;
        reading->squares[i] += step * (value - reading->mean[i]);
        reading->min[i] = first ? value : fmin(reading->min[i], value);
        reading->max[i] = first ? value : fmax(reading->max[i], value);
    }
    return true;
}

bool ds_reading_take(struct ds_reading *reading, struct ds_stand *stand, double seconds,
                     struct ds_error *error)
{
    uint64_t ticks = ds_stand_ticks(stand, seconds);

    *reading =
        (struct ds_reading){.signal_count = ds_plan_signal_count(&ds_stand_test(stand)->plan)};
    return ds_stand_wait(stand, ticks < 2 ? 2 : ticks, (struct ds_observer){add_row, reading},
                         error);
}

double ds_reading_noise(const struct ds_reading *reading, size_t signal)
{
    return sqrt(reading->squares[signal] / (double)reading->rows);
}

int ds_channel_named(const struct ds_channels *channels, const char *name)
{
    if (ds_text_starts(name, "inputs.") || ds_text_starts(name, "outputs."))
        name = strchr(name, '.') + 1;
    for (size_t i = 0; i < channels->count; i++) {
        if (ds_text_equal(channels->at[i].name, name))
            return (int)i;
    }
    return -1;
}

const struct ds_wire *ds_input_wire(const struct ds_test *test, size_t input)
{
    if (!test->bench)
        return NULL;

    int index = ds_channel_named(ds_bench_inputs(test->bench), test->request.inputs.at[input].name);

    return ds_bench_input_wire(test->bench, (size_t)index);
}

double ds_input_raw(const struct ds_test *test, size_t input, double value)
{
    const struct ds_wire *wire = ds_input_wire(test, input);

    if (!wire || wire->type == DS_WIRE_DIGITAL)
        return NAN;
    return ds_wire_raw(wire, value + test->plan.inputs[input].zero);
}
