#include "stability/flow_private.h"

#include <stdlib.h>
#include <string.h>

#include "daq/sim.h"

/* One evaluation. It goes through the stages in the tick's order, and then through the rig. */
struct pass {
    const struct ds_flow_parts *parts;
    const struct ds_plan *plan;
    const struct ds_rig_plan *rig;
    const double *x;
    double *rate;
    double *signals;
    size_t block, block_at;
    const double *w;
    double *z;
    struct ds_kinematics strokes[DS_MAX_LINKS];
};

static double deviation(const struct pass *pass, const struct ds_source *source)
{
    return ds_source_value(source, pass->signals) - ds_source_value(source, pass->parts->rest_row);
}

static void run_blocks(struct pass *pass, enum ds_stage stage)
{
    for (size_t signal = pass->plan->first[stage]; signal < pass->plan->first[stage + 1];
         signal++) {
        const struct ds_block_plan *plan = &pass->plan->blocks[pass->block];
        const struct ds_flow_block *block = &pass->parts->blocks[pass->block++];
        struct ds_block_input input = {deviation(pass, &plan->source),
                                       deviation(pass, &plan->reference)};

        pass->signals[signal] += ds_flow_block_evaluate(block, pass->x + pass->block_at, input,
                                                        pass->rate + pass->block_at);
        pass->block_at += block->states;
    }
}

static bool predicts(const struct ds_compensator *compensator)
{
    return compensator->type == DS_COMPENSATOR_POLYNOMIAL ||
           compensator->type == DS_COMPENSATOR_LEAST_SQUARES;
}

static size_t notch_states(const struct ds_flow_parts *parts, size_t link)
{
    const struct ds_compensator *compensator =
        &parts->probe->quiet->plan.links[link].law.compensator;

    return parts->compensates[link] && compensator->filter.section_count ? 2 : 0;
}

static void command_links(struct pass *pass, const struct ds_body_state *model)
{
    const struct ds_flow_parts *parts = pass->parts;
    const struct ds_plan *plan = pass->plan;

    for (size_t i = 0; i < ds_plan_count(plan, DS_STAGE_TRANSFER); i++) {
        const struct ds_compensator *compensator = &plan->links[i].law.compensator;
        struct ds_kinematics port = ds_link_stroke(&plan->links[i], plan->model.body, model);
        double *command = &pass->signals[plan->first[DS_STAGE_TRANSFER] + i];

        pass->strokes[i] = port;

        /*
         * Where the lag is a pure delay, the compensator's lead is a part of that. A predictor
         * reads only positions, so its weights of v and a hold only at low frequency.
         */
        if (!parts->compensates[i] || (parts->at_infinity && predicts(compensator)))
            port.v = port.a = 0;
        *command = ds_compensator_command(compensator, port);
        if (notch_states(parts, i))
            *command = ds_filter_flow(&compensator->filter, pass->x + parts->notch_at[i], *command,
                                      pass->rate + parts->notch_at[i]);
    }
}

static bool run_model(struct pass *pass)
{
    const struct ds_plan *plan = pass->plan;
    const struct ds_body *body = plan->model.body;
    double loads[DS_MAX_PORTS] = {0};
    double room[DS_ANALYSED_ROOM];
    struct ds_body_state state;

    if (!body)
        return true;

    if (plan->feedback.port >= 0)
        loads[plan->feedback.port] = pass->signals[plan->first[DS_STAGE_FEEDBACK]];
    for (size_t i = 0; i < ds_plan_count(plan, DS_STAGE_TRANSFER); i++)
        ds_link_spread(&plan->links[i],
                       -plan->links[i].law.gain *
                           ds_source_value(&plan->links[i].force, pass->signals),
                       loads);

    state.room = room;
    ds_body_unpack(body, pass->x, &state);
    if (!ds_body_evaluate(body, &state, 0, loads, NULL))
        return false;

    struct ds_motion motion = ds_body_motion(body, &state, 0);

    ds_structure_signals(body->structure, &motion, pass->signals + plan->first[DS_STAGE_MODEL]);
    ds_body_pack_rates(body, &state, pass->rate);
    command_links(pass, &state);
    return true;
}

static double target_of(const struct ds_plan *plan, const struct ds_actuator_plan *actuator,
                        const double *row)
{
    return ds_actuator_target(actuator,
                              row[plan->first[DS_STAGE_OUTPUTS] + (size_t)actuator->command]);
}

/* What an actuator is asked for, once its own channels have delayed that. */
static struct ds_kinematics ask_actuator(const struct pass *pass, size_t index)
{
    const struct ds_flow_actuator *own = &pass->parts->actuators[index];
    struct ds_kinematics stroke =
        own->link < 0 ? (struct ds_kinematics){0} : pass->strokes[own->link];
    double asked[] = {target_of(pass->plan, &pass->rig->actuators[index], pass->signals),
                      own->link_gain * stroke.v, own->link_gain * stroke.a};

    for (size_t i = 0; i < own->channels && i < DS_COUNT(asked); i++) {
        pass->z[own->channel + i] = asked[i];
        asked[i] = pass->w[own->channel + i];
    }
    return (struct ds_kinematics){asked[0], asked[1], asked[2]};
}

static bool run_rig(const struct pass *pass, double *readings)
{
    const struct ds_rig_plan *rig = pass->rig;
    const struct ds_flow_actuator *own = pass->parts->actuators;
    double truth[DS_RIG_MAX_SIGNALS];
    double targets[DS_MAX_ACTUATORS];
    struct ds_kinematics made[DS_MAX_ACTUATORS];
    struct ds_body_state specimen;
    bool saturated = false;
    bool ripples = false;

    for (size_t i = 0; i < rig->actuator_count; i++) {
        made[i] = ask_actuator(pass, i);
        targets[i] = made[i].x;
        if (own[i].lagged)
            made[i] = ds_actuator_output(&rig->actuators[i], pass->x + own[i].at, targets[i]);
    }
    ds_body_unpack(rig->specimen, pass->x + pass->parts->specimen_at, &specimen);
    if (!ds_rig_observe(rig, made, &specimen, 0, truth))
        return false;

    ds_body_pack_rates(rig->specimen, &specimen, pass->rate + pass->parts->specimen_at);
    for (size_t i = 0; i < rig->actuator_count; i++) {
        if (own[i].lagged)
            ds_actuator_rates(&rig->actuators[i], pass->x + own[i].at, targets[i],
                              ds_rig_port(truth, i), pass->rate + own[i].at);

        /* A held command ripples the speed, which the sensors see at the same phase always. */
        made[i].v *= own[i].ripple;
        ripples |= own[i].ripple != 1;
    }
    if (ripples && !ds_rig_observe(rig, made, &specimen, 0, truth))
        return false;

    for (size_t i = 0; i < rig->sensor_count; i++) {
        const struct ds_sensor *sensor = &rig->sensors[i];

        readings[i] = ds_sensor_read(sensor, NULL, sensor->signal < 0 ? 0 : truth[sensor->signal],
                                     0, &saturated);
    }
    return true;
}

bool ds_flow_evaluate(const struct ds_flow *flow, const double *x, const double *w, double *rate,
                      double *z, double *signals)
{
    const struct ds_flow_parts *parts = flow->parts;
    const struct ds_plan *plan = &parts->probe->quiet->plan;
    double own[DS_MAX_SIGNALS];
    double *row = signals ? signals : own;
    double readings[DS_MAX_CHANNELS];
    struct pass pass = {
        parts, plan, &parts->probe->quiet->rig, x, rate, row, .block_at = parts->blocks_at, w, z};

    memcpy(row, parts->rest_row, ds_plan_signal_count(plan) * sizeof *row);
    for (size_t j = 0; j < parts->signal_channels; j++)
        row[j < parts->has_feedback ? plan->first[DS_STAGE_FEEDBACK] : parts->inputs[j]] = w[j];

    run_blocks(&pass, DS_STAGE_PRE);
    if (!run_model(&pass))
        return false;
    run_blocks(&pass, DS_STAGE_POST);
    for (size_t i = 0; i < ds_plan_count(plan, DS_STAGE_OUTPUTS); i++)
        row[plan->first[DS_STAGE_OUTPUTS] + i] =
            plan->outputs[i].centre + ds_source_value(&plan->outputs[i].source, row);
    if (!run_rig(&pass, readings))
        return false;

    const double sensors[DS_SENSORS] = {ds_source_value(&plan->feedback.sensors[0], row),
                                        ds_source_value(&plan->feedback.sensors[1], row)};

    memcpy(row, readings, pass.rig->sensor_count * sizeof *row);
    for (size_t j = 0; j < parts->signal_channels; j++) {
        if (j < parts->has_feedback) {
            z[j] = ds_feedback_output(&plan->feedback.law, sensors);
        } else {
            z[j] = row[parts->inputs[j]];
            row[parts->inputs[j]] = w[j];
        }
    }
    return true;
}

static bool lay_out(struct ds_flow *flow, struct ds_error *error)
{
    struct ds_flow_parts *parts = flow->parts;
    const struct ds_quiet *quiet = parts->probe->quiet;

    parts->specimen_at = ds_body_freedoms(quiet->plan.model.body);
    flow->states = parts->specimen_at + ds_body_freedoms(quiet->rig.specimen);
    for (size_t i = 0; i < quiet->rig.actuator_count; i++) {
        parts->actuators[i].at = flow->states;
        flow->states +=
            parts->actuators[i].lagged ? ds_actuator_order(&quiet->rig.actuators[i]) : 0;
    }
    for (size_t i = 0; i < ds_plan_count(&quiet->plan, DS_STAGE_TRANSFER); i++) {
        parts->notch_at[i] = flow->states;
        flow->states += notch_states(parts, i);
    }
    parts->blocks_at = flow->states;

    for (size_t i = 0; i < ds_plan_block_count(&quiet->plan); i++) {
        if (!ds_flow_block_create(&quiet->plan.blocks[i], quiet->plan.period, &parts->blocks[i],
                                  error))
            return false;
        flow->states += parts->blocks[i].states;
    }
    return true;
}

static void rest_actuator(struct ds_flow *flow, size_t index)
{
    const struct ds_flow_parts *parts = flow->parts;
    const struct ds_flow_actuator *own = &parts->actuators[index];
    const struct ds_actuator_plan *actuator = &parts->probe->quiet->rig.actuators[index];
    const double *inner = ds_rig_actuator(ds_sim_rig(parts->probe->daq), index)->inner;
    double target = target_of(&parts->probe->quiet->plan, actuator, parts->rest_row);

    for (size_t i = 0; own->lagged && i < ds_actuator_order(actuator); i++)
        flow->rest_x[own->at + i] = actuator->is_hydraulic ? inner[i] : i % 2 ? 0 : target;
    if (own->channels)
        flow->rest_w[own->channel] = target;
}

/* The tick's fixed point is the equations' equilibrium too. The blocks' states are deviations. */
static void take_rest(struct ds_flow *flow)
{
    struct ds_flow_parts *parts = flow->parts;
    const struct ds_probe *probe = parts->probe;
    const struct ds_plan *plan = &probe->quiet->plan;
    const struct ds_rig_plan *rig = &probe->quiet->rig;
    const double *row = ds_engine_row(probe->engine);

    memcpy(parts->rest_row, row, ds_plan_signal_count(plan) * sizeof *row);
    ds_body_pack(plan->model.body, ds_engine_model(probe->engine), flow->rest_x);
    ds_body_pack(rig->specimen, ds_rig_specimen(ds_sim_rig(probe->daq)),
                 flow->rest_x + parts->specimen_at);
    for (size_t i = 0; i < rig->actuator_count; i++)
        rest_actuator(flow, i);
    for (size_t i = 0; i < ds_plan_count(plan, DS_STAGE_TRANSFER); i++) {
        if (notch_states(parts, i))
            flow->rest_x[parts->notch_at[i] + 1] = row[plan->first[DS_STAGE_TRANSFER] + i];
    }
    for (size_t j = 0; j < parts->signal_channels; j++)
        flow->rest_w[j] =
            row[j < parts->has_feedback ? plan->first[DS_STAGE_FEEDBACK] : parts->inputs[j]];
    flow->probe = probe->step;
}

struct ds_flow *ds_flow_from_probe(const struct ds_test *test, struct ds_probe *probe,
                                   struct ds_error *error)
{
    struct ds_flow *flow = calloc(1, sizeof *flow);
    struct ds_flow_parts *parts =
        calloc(1, sizeof *parts + ds_plan_block_count(&test->plan) * sizeof parts->blocks[0]);

    if (flow && parts) {
        flow->parts = parts;
        parts->probe = probe;
        if (ds_flow_wire(flow, test, error) && lay_out(flow, error)) {
            take_rest(flow);
            return flow;
        }
    } else {
        ds_error_set(error, "out of memory");
    }
    free(parts);
    free(flow);
    return NULL;
}

void ds_flow_forget(struct ds_flow *flow)
{
    if (flow)
        free(flow->parts);
    free(flow);
}

struct ds_flow *ds_flow_create(const struct ds_test *test, const struct ds_pose *about,
                               struct ds_error *error)
{
    struct ds_probe *probe = ds_probe_create(test, about, error);
    struct ds_flow *flow = probe ? ds_flow_from_probe(test, probe, error) : NULL;

    if (!flow)
        ds_probe_destroy(probe);
    return flow;
}

void ds_flow_destroy(struct ds_flow *flow)
{
    if (flow)
        ds_probe_destroy(flow->parts->probe);
    ds_flow_forget(flow);
}

static bool evaluate_packed(void *context, const double *in, double *out)
{
    const struct ds_flow *flow = context;

    return ds_flow_evaluate(flow, in, in + flow->states, out, out + flow->states, NULL);
}

struct ds_jacobian *ds_flow_linearise(const struct ds_flow *flow, struct ds_error *error)
{
    struct ds_jacobian *jacobian = ds_jacobian_create(flow->states, flow->channels, 1, error);
    double at[DS_MAX_UNKNOWNS];

    memcpy(at, flow->rest_x, flow->states * sizeof *at);
    memcpy(at + flow->states, flow->rest_w, flow->channels * sizeof *at);
    if (jacobian &&
        ds_jacobian_difference(jacobian, evaluate_packed, (void *)flow, at, flow->probe, error)) {
        memcpy(jacobian->delays, flow->delays, sizeof jacobian->delays);
        return jacobian;
    }
    free(jacobian);
    return NULL;
}
