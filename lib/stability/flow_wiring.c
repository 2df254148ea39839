/* Where a test's loops are cut into channels, and what delays each. */
#include <math.h>

#include "stability/flow_private.h"

static bool uses(const struct ds_source *source, const bool *marked)
{
    for (size_t i = 0; i < source->count; i++) {
        if (marked[source->terms[i].signal])
            return true;
    }
    return false;
}

struct reach {
    bool marked[DS_MAX_SIGNALS];
};

/* The signals that one reaches through blocks and outputs alone. */
static struct reach reach_of(const struct ds_plan *plan, size_t signal)
{
    struct reach reach = {{0}};
    size_t pre = ds_plan_count(plan, DS_STAGE_PRE);

    reach.marked[signal] = true;
    for (size_t i = 0; i < ds_plan_block_count(plan); i++)
        reach.marked[i < pre ? plan->first[DS_STAGE_PRE] + i
                             : plan->first[DS_STAGE_POST] + i - pre] |=
            uses(&plan->blocks[i].source, reach.marked) ||
            uses(&plan->blocks[i].reference, reach.marked);
    for (size_t i = 0; i < ds_plan_count(plan, DS_STAGE_OUTPUTS); i++)
        reach.marked[plan->first[DS_STAGE_OUTPUTS] + i] |=
            uses(&plan->outputs[i].source, reach.marked);
    return reach;
}

static bool drives_rig(const struct ds_test *test, size_t signal)
{
    return test->rig.command >= 0 &&
           reach_of(&test->plan, signal)
               .marked[test->plan.first[DS_STAGE_OUTPUTS] + (size_t)test->rig.command];
}

static bool is_returned(const struct ds_plan *plan, size_t input)
{
    struct reach reach = reach_of(plan, input);
    bool returned = false;

    for (size_t i = 0; i < ds_plan_count(plan, DS_STAGE_TRANSFER); i++)
        returned |= uses(&plan->links[i].force, reach.marked);
    return returned;
}

static bool closes_loop(const struct ds_test *test, const struct ds_rig_plan *quiet, size_t input)
{
    const struct ds_feedback_plan *feedback = &test->plan.feedback;
    struct reach reach = reach_of(&test->plan, input);

    return quiet->sensors[input].signal >= 0 &&
           (is_returned(&test->plan, input) || drives_rig(test, input) ||
            uses(&feedback->sensors[0], reach.marked) || uses(&feedback->sensors[1], reach.marked));
}

/* Whether the command holds nothing that moves but the link's own signal; gives its weight. */
static bool is_plain_command(const struct ds_test *test, int link, double *weight)
{
    const struct ds_plan *plan = &test->plan;
    const struct ds_source *source = &plan->outputs[test->rig.command].source;

    *weight = 0;
    for (size_t i = 0; i < source->count; i++) {
        size_t signal = source->terms[i].signal;

        if (link >= 0 && signal == plan->first[DS_STAGE_TRANSFER] + (size_t)link)
            *weight += source->terms[i].weight;
        else if (signal < plan->first[DS_STAGE_EXCITATION] ||
                 signal >= plan->first[DS_STAGE_FEEDBACK])
            return false;
    }
    return true;
}

/* One delay serves the whole rig, so a link's added delay must be on all that drives it. */
static bool shares_command(const struct ds_test *test)
{
    for (size_t signal = 0; signal < test->plan.first[DS_STAGE_TRANSFER]; signal++) {
        if ((signal < test->plan.first[DS_STAGE_EXCITATION] ||
             signal >= test->plan.first[DS_STAGE_FEEDBACK]) &&
            drives_rig(test, signal))
            return true;
    }
    return false;
}

static bool describe_actuator(struct ds_flow_parts *parts, const struct ds_test *test,
                              struct ds_error *error)
{
    const struct ds_plan *plan = &test->plan;
    const struct ds_actuator_plan *actuator = &test->rig.actuator;
    double weight = 0;

    parts->link = -1;
    parts->ripple = 1;
    if (test->rig.command < 0)
        return true;

    for (size_t i = 0; i < ds_plan_count(plan, DS_STAGE_TRANSFER); i++) {
        if (!drives_rig(test, plan->first[DS_STAGE_TRANSFER] + i))
            continue;
        if (parts->link >= 0 || (plan->links[i].law.delay != 0 && shares_command(test)))
            return DS_FAIL(error, "the continuous equations cannot describe an actuator whose "
                                  "command has parts with different delays");
        parts->link = (int)i;
    }

    bool can_be_pure = actuator->makes_force || is_plain_command(test, parts->link, &weight);

    parts->lagged = actuator->bandwidth > 0 && !(test->options.ideal && can_be_pure);
    if (!parts->lagged && !can_be_pure)
        return DS_FAIL(error, "the continuous equations cannot tell the speed of this position "
                              "actuator; give rig.actuator a bandwidth");
    if (parts->lagged && !actuator->makes_force && !test->options.ideal)
        parts->ripple = actuator->ripple;
    if (parts->link >= 0)
        parts->link_gain = actuator->gain * weight *
                           ds_compensator_command(&plan->links[parts->link].law.compensator,
                                                  (struct ds_kinematics){1, 0, 0});
    return true;
}

/* From the command's source to what the actuator makes. */
static double rig_delay(const struct ds_flow_parts *parts, const struct ds_test *test)
{
    const struct ds_actuator_plan *actuator = &test->rig.actuator;
    const struct ds_link_law *link = parts->link < 0 ? NULL : &test->plan.links[parts->link].law;
    double delay = parts->lagged ? actuator->delay : ds_actuator_lag(actuator);

    if (link)
        delay += link->delay * test->plan.period -
                 (parts->lagged ? 0 : ds_compensator_lead(&link->compensator));
    return delay;
}

/*
 * A held command lags by half a tick, but a link's leads by as much. A returned force is held too,
 * and the acceleration of an actuator with a bandwidth is the last tick's mean.
 */
static double sampling_delay(const struct ds_flow_parts *parts, const struct ds_test *test,
                             size_t input)
{
    const struct ds_body *specimen = test->rig.specimen;
    int moved = specimen && specimen->imposed.count ? (int)specimen->solver.imposed[0] : -1;
    int signal = test->rig.sensors[input].signal;
    bool inertial = moved >= 0 && specimen->structure->mass[moved][moved] > 0;
    bool averaged = parts->lagged && !test->rig.actuator.makes_force &&
                    (signal == DS_RIG_ACCELERATION || (signal == DS_RIG_FORCE && inertial));
    int halves = (parts->link >= 0 ? -1 : 1) + is_returned(&test->plan, input) + averaged;

    return test->options.ideal ? 0 : halves * test->plan.period / 2;
}

bool ds_flow_wire(struct ds_flow *flow, const struct ds_test *test, struct ds_error *error)
{
    struct ds_flow_parts *parts = flow->parts;
    const struct ds_plan *plan = &test->plan;

    if (!describe_actuator(parts, test, error))
        return false;

    double delay = rig_delay(parts, test);

    if (delay < -1e-12)
        return DS_FAIL(error,
                       "the compensator leads by %g s more than the actuator lags, which the "
                       "continuous equations cannot describe",
                       -delay);

    parts->has_feedback = ds_plan_count(plan, DS_STAGE_FEEDBACK) > 0;
    if (parts->has_feedback)
        flow->delays[flow->channels++] = plan->feedback.law.delay * plan->period;

    for (size_t input = 0; input < ds_plan_count(plan, DS_STAGE_INPUTS); input++) {
        if (!closes_loop(test, &parts->probe->quiet->rig, input))
            continue;
        if (flow->channels == DS_MAX_LOOP_CHANNELS)
            return DS_FAIL(error, "the analysis takes at most %d inputs in loops",
                           DS_MAX_LOOP_CHANNELS - 1);

        double total = delay + sampling_delay(parts, test, input);

        parts->inputs[flow->channels] = input;
        flow->delays[flow->channels++] = total > 1e-13 ? total : 0;
    }
    return true;
}
