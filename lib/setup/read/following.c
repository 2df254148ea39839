/* Each output's `following` section. Its defaults come from the rig, so it is read after that. */
#include <math.h>

#include "setup/builder.h"

#define TOLERANCE 0.05   /* of the output's span */
#define UNKNOWN_LAG 0.1  /* s */
#define SAMPLING_TICKS 2 /* from a write to the first read that can show it, and one to spare */

struct following {
    bool check;
    double tolerance, lag;
};

#define FIELD(name) offsetof(struct following, name)

static const struct ds_param params[] = {
    {"check", "Whether an actuator that stops following is a fault.", FIELD(check),
     DS_PARAM_BOOLEAN, DS_PARAM_LIVE, .fallback = "true"},
    {"tolerance",
     "How far the sensor may be from the recent commands; by default 5 % of the output's span, "
     "and what rig.actuator.gain accounts for.",
     FIELD(tolerance), .unit = "U", .flags = DS_PARAM_LIVE | DS_PARAM_OPTIONAL | DS_PARAM_POSITIVE},
    {"lag",
     "How old those commands may be; by default twice the lag of rig.actuator and the sensor's "
     "filters, or 0.1 s if the rig does not describe it.",
     FIELD(lag), .unit = "s", .flags = DS_PARAM_LIVE | DS_PARAM_OPTIONAL | DS_PARAM_POSITIVE},
    {0},
};

void ds_list_following(const struct ds_reference *reference)
{
    ds_list(reference, "outputs.NAME.following", NULL,
            "For an output with a sensor: it is a fault if the actuator stops following what is "
            "written. 'following: off' is short for its check.",
            params);
}

static struct following by_default(const struct ds_test *test, size_t index)
{
    const struct ds_output_plan *output = &test->plan.outputs[index];
    int driven = ds_rig_actuator_of(&test->rig, (int)index);
    bool described = driven >= 0;
    const struct ds_actuator_plan *actuator = &test->rig.actuators[described ? driven : 0];
    double filters = ds_source_lag(&test->plan, &output->sensor);
    struct following following = {.tolerance =
                                      TOLERANCE * (output->limits.max - output->limits.min),
                                  .lag = UNKNOWN_LAG + 2 * filters};

    if (described)
        following.lag = 2 * (ds_actuator_lag(actuator) + fmax(actuator->drift, 0) + filters) +
                        SAMPLING_TICKS * test->plan.period;
    if (described && ds_unit_is_position(test->request.outputs.at[index].unit))
        following.tolerance += fabs(ds_actuator_gain(actuator) - 1) *
                               fmax(fabs(output->limits.min), fabs(output->limits.max));
    return following;
}

void ds_read_following(struct ds_builder *builder, struct ds_section *entry, size_t index)
{
    const struct ds_test *test = builder->test;
    struct ds_output_plan *output = &builder->plan->outputs[index];
    struct ds_section section = ds_section_open_short(entry, "following", "check");

    if (!output->sensor.count && !section.node)
        return;

    struct following following = by_default(test, index);

    ds_section_read(&section, params, &following);
    ds_section_close(&section);
    if (following.check && !output->sensor.count && !entry->reader->problems->found)
        ds_section_problem(&section, NULL,
                           "needs the output's sensor, or the position of its link");

    /* The analysis puts the rig where it likes, and the reference has no actuator. */
    bool checked = following.check && !test->options.analysed && !test->options.coupled;

    output->tolerance = following.tolerance;
    output->lag_ticks = following.lag * builder->plan->rate;
    builder->plan->must_follow |= (uint64_t)checked << index;
}
