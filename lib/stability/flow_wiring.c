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

static bool drives(const struct ds_test *test, size_t signal,
                   const struct ds_actuator_plan *actuator)
{
    return reach_of(&test->plan, signal)
        .marked[test->plan.first[DS_STAGE_OUTPUTS] + (size_t)actuator->command];
}

static bool drives_rig(const struct ds_test *test, size_t signal)
{
    bool driven = false;

    for (size_t i = 0; i < test->rig.actuator_count; i++)
        driven |= drives(test, signal, &test->rig.actuators[i]);
    return driven;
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
static bool is_plain_command(const struct ds_test *test, int output, int link, double *weight)
{
    const struct ds_plan *plan = &test->plan;
    const struct ds_source *source = &plan->outputs[output].source;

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

/* One delay serves an actuator, so a link's added delay must be on all that drives it. */
static bool shares_command(const struct ds_test *test, const struct ds_actuator_plan *actuator)
{
    for (size_t signal = 0; signal < test->plan.first[DS_STAGE_TRANSFER]; signal++) {
        if ((signal < test->plan.first[DS_STAGE_EXCITATION] ||
             signal >= test->plan.first[DS_STAGE_FEEDBACK]) &&
            drives(test, signal, actuator))
            return true;
    }
    return false;
}

static bool find_link(const struct ds_test *test, const struct ds_actuator_plan *actuator,
                      int *link, struct ds_error *error)
{
    const struct ds_plan *plan = &test->plan;

    *link = -1;
    for (size_t i = 0; i < ds_plan_count(plan, DS_STAGE_TRANSFER); i++) {
        if (!drives(test, plan->first[DS_STAGE_TRANSFER] + i, actuator))
            continue;
        if (*link >= 0 || (plan->links[i].law.delay != 0 && shares_command(test, actuator)))
            return DS_FAIL(error, "the continuous equations cannot describe an actuator whose "
                                  "command has parts with different delays");
        *link = (int)i;
    }
    return true;
}

/* No delay stands for a hydraulic actuator or for several lags, so those keep their states. */
static bool describe_actuator(struct ds_flow_actuator *own, const struct ds_test *test,
                              const struct ds_actuator_plan *actuator, struct ds_error *error)
{
    double weight = 0;

    if (!find_link(test, actuator, &own->link, error))
        return false;

    bool can_be_pure =
        actuator->makes_force || is_plain_command(test, actuator->command, own->link, &weight);

    own->lagged = ds_actuator_order(actuator) > (test->options.ideal && can_be_pure ? 2 : 0);
    if (!own->lagged && !can_be_pure)
        return DS_FAIL(error,
                       "the continuous equations cannot tell the speed of this position "
                       "actuator; give %s a bandwidth",
                       actuator->path);
    own->ripple =
        own->lagged && !actuator->makes_force && !test->options.ideal ? actuator->ripple : 1;
    if (own->link >= 0)
        own->link_gain = actuator->gain * weight *
                         ds_compensator_command(&test->plan.links[own->link].law.compensator,
                                                (struct ds_kinematics){1, 0, 0});
    return true;
}

static bool describe_actuators(struct ds_flow_parts *parts, const struct ds_test *test,
                               struct ds_error *error)
{
    for (size_t i = 0; i < test->rig.actuator_count; i++) {
        struct ds_flow_actuator *own = &parts->actuators[i];

        if (!describe_actuator(own, test, &test->rig.actuators[i], error))
            return false;
        for (size_t j = 0; j < i && own->link >= 0; j++) {
            if (parts->actuators[j].link == own->link && parts->actuators[j].lagged != own->lagged)
                return DS_FAIL(error, "the continuous equations cannot describe one link that "
                                      "commands both a lag and a pure delay");
        }
        if (own->link >= 0)
            parts->compensates[own->link] = own->lagged;
    }
    return true;
}

/* From the command's source to what an actuator makes. */
struct way {
    double delay; /* s */
    int halves;   /* of a tick: a held command lags by one, but a link's leads by as much */
};

static struct way find_way(const struct ds_flow_actuator *own, const struct ds_test *test,
                           const struct ds_actuator_plan *actuator)
{
    double delay = own->lagged ? actuator->delay : ds_actuator_lag(actuator);

    if (own->link < 0)
        return (struct way){delay, 1};

    const struct ds_link_law *law = &test->plan.links[own->link].law;
    double lead =
        ds_compensator_lead(&law->compensator) - ds_compensator_notch_lag(&law->compensator);

    return (struct way){delay + (law->delay * test->plan.period - (own->lagged ? 0 : lead)), -1};
}

static double length(struct way way, const struct ds_test *test)
{
    return way.delay + (test->options.ideal ? 0 : way.halves * test->plan.period / 2);
}

/* A returned force is held too, and the acceleration of one lag is the last tick's mean. */
static int sensing_halves(const struct ds_test *test, size_t input)
{
    int signal = test->rig.sensors[input].signal;
    int owner = ds_rig_signal_owner(&test->rig, signal);
    bool averaged = false;

    if (owner >= 0 && signal % DS_RIG_EACH == DS_RIG_ACCELERATION)
        averaged = ds_actuator_averages(&test->rig.actuators[owner]);
    else if (owner >= 0 && signal % DS_RIG_EACH == DS_RIG_FORCE)
        averaged = ds_rig_force_is_late(&test->rig, (size_t)owner);
    return is_returned(&test->plan, input) + averaged;
}

static bool add_channel(struct ds_flow *flow, double delay, struct ds_error *error)
{
    if (flow->channels == DS_MAX_LOOP_CHANNELS)
        return DS_FAIL(error,
                       "the analysis takes at most %d inputs in loops; of several actuators each "
                       "counts as one more, or as three if it is a pure delay",
                       DS_MAX_LOOP_CHANNELS - 1);

    flow->delays[flow->channels++] = delay > 1e-13 ? delay : 0;
    return true;
}

static bool wire_inputs(struct ds_flow *flow, const struct ds_test *test, struct way shortest,
                        struct ds_error *error)
{
    struct ds_flow_parts *parts = flow->parts;

    for (size_t input = 0; input < ds_plan_count(&test->plan, DS_STAGE_INPUTS); input++) {
        struct way way = {shortest.delay, shortest.halves + sensing_halves(test, input)};

        if (!closes_loop(test, &parts->probe->quiet->rig, input))
            continue;
        if (!add_channel(flow, length(way, test), error))
            return false;
        parts->inputs[flow->channels - 1] = input;
    }
    parts->signal_channels = flow->channels;
    return true;
}

static bool wire_actuators(struct ds_flow *flow, const struct ds_test *test, struct way shortest,
                           struct ds_error *error)
{
    for (size_t i = 0; i < test->rig.actuator_count; i++) {
        const struct ds_actuator_plan *actuator = &test->rig.actuators[i];
        struct ds_flow_actuator *own = &flow->parts->actuators[i];
        double rest = length(find_way(own, test, actuator), test) - length(shortest, test);

        own->channel = flow->channels;
        own->channels = own->lagged || actuator->makes_force ? 1 : 3;
        for (size_t j = 0; j < own->channels; j++) {
            if (!add_channel(flow, rest, error))
                return false;
        }
    }
    return true;
}

bool ds_flow_wire(struct ds_flow *flow, const struct ds_test *test, struct ds_error *error)
{
    struct ds_flow_parts *parts = flow->parts;
    const struct ds_plan *plan = &test->plan;
    struct way shortest = {0, 1};

    if (!describe_actuators(parts, test, error))
        return false;

    for (size_t i = 0; i < test->rig.actuator_count; i++) {
        struct way way = find_way(&parts->actuators[i], test, &test->rig.actuators[i]);

        if (way.delay < -1e-12)
            return DS_FAIL(error,
                           "the compensator leads by %g s more than the actuator lags, which the "
                           "continuous equations cannot describe",
                           -way.delay);
        if (i == 0 || length(way, test) < length(shortest, test))
            shortest = way;
    }

    parts->has_feedback = ds_plan_count(plan, DS_STAGE_FEEDBACK) > 0;
    if (parts->has_feedback)
        flow->delays[flow->channels++] = plan->feedback.law.delay * plan->period;
    return wire_inputs(flow, test, shortest, error) &&
           (test->rig.actuator_count < 2 || wire_actuators(flow, test, shortest, error));
}
