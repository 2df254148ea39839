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
    struct ds_kinematics port; /* of the link that the actuator follows */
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

static void command_links(struct pass *pass, const struct ds_body_state *model)
{
    const struct ds_plan *plan = pass->plan;

    for (size_t i = 0; i < ds_plan_count(plan, DS_STAGE_TRANSFER); i++) {
        struct ds_kinematics port = ds_body_port(plan->model.body, model, plan->links[i].port);

        if ((int)i == pass->parts->link)
            pass->port = port;

        /*
         * Where the lag is a pure delay, the compensator's lead is a part of that. A predictor
         * reads only positions, so its weights of v and a hold only at low frequency.
         */
        if (!pass->parts->lagged ||
            (pass->parts->at_infinity && predicts(&plan->links[i].law.compensator)))
            port.v = port.a = 0;
        pass->signals[plan->first[DS_STAGE_TRANSFER] + i] =
            ds_compensator_command(&plan->links[i].law.compensator, port);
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
        loads[plan->links[i].port] -=
            plan->links[i].law.gain * ds_source_value(&plan->links[i].force, pass->signals);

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

static struct ds_kinematics run_actuator(const struct pass *pass)
{
    const struct ds_flow_parts *parts = pass->parts;
    const struct ds_actuator_plan *actuator = &pass->rig->actuator;

    if (pass->rig->command < 0)
        return (struct ds_kinematics){0};

    double target = ds_actuator_target(
        actuator, pass->signals[pass->plan->first[DS_STAGE_OUTPUTS] + (size_t)pass->rig->command]);

    if (!parts->lagged)
        return (struct ds_kinematics){target, parts->link_gain * pass->port.v,
                                      parts->link_gain * pass->port.a};

    const double *x = pass->x + parts->actuator_at;
    struct ds_kinematics made = {x[0], x[1],
                                 ds_actuator_acceleration(actuator, target, x[0], x[1])};

    pass->rate[parts->actuator_at] = made.v;
    pass->rate[parts->actuator_at + 1] = made.a;
    return made;
}

static bool run_rig(const struct pass *pass, double *readings)
{
    const struct ds_rig_plan *rig = pass->rig;
    double truth[DS_RIG_MAX_SIGNALS];
    struct ds_kinematics made = run_actuator(pass);
    struct ds_body_state specimen;
    bool saturated = false;

    ds_body_unpack(rig->specimen, pass->x + pass->parts->specimen_at, &specimen);
    if (!ds_rig_observe(rig, made, &specimen, 0, truth))
        return false;

    ds_body_pack_rates(rig->specimen, &specimen, pass->rate + pass->parts->specimen_at);

    /* A held command ripples the actuator's speed, which the sensors see at the same phase always.
     */
    made.v *= pass->parts->ripple;
    if (pass->parts->ripple != 1 && !ds_rig_observe(rig, made, &specimen, 0, truth))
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
    struct pass pass = {parts, plan, &parts->probe->quiet->rig,   x,
                        rate,  row,  .block_at = parts->blocks_at};

    memcpy(row, parts->rest_row, ds_plan_signal_count(plan) * sizeof *row);
    for (size_t j = 0; j < flow->channels; j++)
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
    for (size_t j = 0; j < flow->channels; j++) {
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
    parts->actuator_at = parts->specimen_at + ds_body_freedoms(quiet->rig.specimen);
    parts->blocks_at = parts->actuator_at + (parts->lagged ? 2 : 0);
    flow->states = parts->blocks_at;

    for (size_t i = 0; i < ds_plan_block_count(&quiet->plan); i++) {
        if (!ds_flow_block_create(&quiet->plan.blocks[i], quiet->plan.period, &parts->blocks[i],
                                  error))
            return false;
        flow->states += parts->blocks[i].states;
    }
    return true;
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
    if (parts->lagged)
        flow->rest_x[parts->actuator_at] = ds_actuator_target(
            &rig->actuator, row[plan->first[DS_STAGE_OUTPUTS] + (size_t)rig->command]);
    for (size_t j = 0; j < flow->channels; j++)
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
