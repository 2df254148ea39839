/* What delays each path through the loop. The items are reported, never subtracted silently. */
#include <math.h>

#include "setup/builder.h"

/* The lag of the first term that has one; NaN if none has. */
static double lag_of(const struct ds_source *source, const double *lags)
{
    for (size_t i = 0; i < source->count; i++) {
        if (!isnan(lags[source->terms[i].signal]))
            return lags[source->terms[i].signal];
    }
    return NAN;
}

static void pass_blocks(const struct ds_plan *plan, enum ds_stage stage, double *lags)
{
    size_t first = stage == DS_STAGE_PRE ? 0 : ds_plan_count(plan, DS_STAGE_PRE);

    for (size_t i = 0; i < ds_plan_count(plan, stage); i++) {
        const struct ds_block_plan *block = &plan->blocks[first + i];
        double lag = lag_of(&block->source, lags);

        if (isnan(lag))
            lag = lag_of(&block->reference, lags);
        if (block->settings && block->type->lag)
            lag += block->type->lag(block->settings);
        lags[plan->first[stage] + i] = lag;
    }
}

double ds_source_lag(const struct ds_plan *plan, const struct ds_source *source)
{
    double lags[DS_MAX_SIGNALS] = {0};

    pass_blocks(plan, DS_STAGE_PRE, lags);
    pass_blocks(plan, DS_STAGE_POST, lags);
    return source->count ? lag_of(source, lags) : 0;
}

/* The filters' lag from a signal to an output; NaN if it does not reach it. */
static double lag_after(const struct ds_plan *plan, size_t signal, size_t output)
{
    double lags[DS_MAX_SIGNALS];

    for (size_t i = 0; i < DS_MAX_SIGNALS; i++)
        lags[i] = i == signal ? 0 : NAN;
    pass_blocks(plan, DS_STAGE_POST, lags);
    return lag_of(&plan->outputs[output].source, lags);
}

bool ds_reaches_output(const struct ds_plan *plan, size_t signal, size_t output)
{
    return !isnan(lag_after(plan, signal, output));
}

int ds_output_reached(const struct ds_test *test, size_t signal)
{
    for (size_t i = 0; i < test->rig.actuator_count; i++) {
        int command = test->rig.actuators[i].command;

        if (command >= 0 && ds_reaches_output(&test->plan, signal, (size_t)command))
            return command;
    }
    for (size_t i = 0; i < ds_plan_count(&test->plan, DS_STAGE_OUTPUTS); i++) {
        if (ds_reaches_output(&test->plan, signal, i))
            return (int)i;
    }
    return -1;
}

static double actuator_lag(const struct ds_test *test, int output)
{
    int index = output < 0 ? -1 : ds_rig_actuator_of(&test->rig, output);

    return index < 0 ? NAN : ds_actuator_lag(&test->rig.actuators[index]);
}

/*
 * Holding the measured force and commanding from the new state cancel. But a simulated actuator
 * with one lag reports its last tick's mean acceleration, so an inertial force is half a tick
 * old.
 */
static double link_sampling(const struct ds_test *test, int output)
{
    int index = output < 0 ? -1 : ds_rig_actuator_of(&test->rig, output);
    bool late = index >= 0 && ds_rig_force_is_late(&test->rig, (size_t)index);

    return late && !test->backend->hardware && !test->options.ideal ? test->plan.period / 2 : 0;
}

static struct ds_path_delay summed(struct ds_path_delay delay)
{
    delay.total = delay.actuator + delay.sampling + delay.filters + delay.compensation;
    return delay;
}

struct ds_path_delay ds_link_delay(const struct ds_builder *builder, size_t link)
{
    const struct ds_plan *plan = builder->plan;
    int output = builder->links[link].output;
    struct ds_path_delay delay = {
        .actuator = actuator_lag(builder->test, output),
        .sampling = link_sampling(builder->test, output),
        .filters = ds_source_lag(plan, &plan->links[link].force) +
                   ds_compensator_notch_lag(&plan->links[link].law.compensator),
        .compensation = 0 - ds_compensator_lead(&plan->links[link].law.compensator),
    };

    if (output >= 0)
        delay.filters += lag_after(plan, plan->first[DS_STAGE_TRANSFER] + link, (size_t)output);
    ds_text_format(delay.path, sizeof delay.path, "transfer.%s", builder->links[link].name);
    return summed(delay);
}

struct ds_path_delay ds_feedback_delay(const struct ds_builder *builder)
{
    const struct ds_plan *plan = builder->plan;
    const struct ds_feedback_plan *feedback = &plan->feedback;
    size_t signal = plan->first[DS_STAGE_FEEDBACK];
    int output = feedback->port < 0 ? ds_output_reached(builder->test, signal) : -1;
    struct ds_path_delay delay = {
        "feedback",
        .filters = ds_source_lag(plan, &feedback->sensors[feedback->law.used[0] ? 0 : 1])};

    if (output >= 0) {
        delay.actuator = actuator_lag(builder->test, output);
        delay.sampling = builder->test->options.ideal ? 0 : plan->period / 2;
        delay.filters += lag_after(plan, signal, (size_t)output);
    }
    return summed(delay);
}
