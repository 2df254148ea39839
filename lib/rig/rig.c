#include "rig/rig.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct ds_rig {
    const struct ds_rig_plan *plan;
    struct ds_actuator actuators[DS_MAX_ACTUATORS];
    struct ds_body_state specimen;
    bool released; /* it has been enabled since power-up */
    bool broken;
    uint64_t ticks; /* of the sensors' clock */
    struct ds_rig_lines lines;
    double braking, silent; /* ticks since the brake was set, and since the heartbeat's last edge */
    struct sensor_state {
        struct ds_random noise;
        double reading; /* the last sound one */
        bool saturated;
    } sensors[DS_MAX_RIG_SENSORS];
    double signals[DS_RIG_MAX_SIGNALS];
};

static double now(const struct ds_rig *rig)
{
    return (double)rig->ticks * rig->plan->period;
}

int ds_rig_actuator_of(const struct ds_rig_plan *plan, int output)
{
    for (size_t i = 0; i < plan->actuator_count; i++) {
        if (plan->actuators[i].command == output)
            return (int)i;
    }
    return -1;
}

int ds_rig_signal_owner(const struct ds_rig_plan *plan, int signal)
{
    return signal >= 0 && (size_t)signal < DS_RIG_EACH * plan->actuator_count ? signal / DS_RIG_EACH
                                                                              : -1;
}

bool ds_rig_force_is_late(const struct ds_rig_plan *plan, size_t actuator)
{
    if (!plan->specimen || !ds_actuator_averages(&plan->actuators[actuator]))
        return false;

    const struct ds_structure *specimen = plan->specimen->structure;
    int moved = ds_port_coordinate(specimen, plan->actuators[actuator].port);

    return specimen->mass[moved][moved] > 0;
}

void ds_rig_show_port(double *signals, size_t actuator, struct ds_kinematics port, double force)
{
    double *own = signals + DS_RIG_EACH * actuator;

    own[DS_RIG_POSITION] = port.x;
    own[DS_RIG_VELOCITY] = port.v;
    own[DS_RIG_ACCELERATION] = port.a;
    own[DS_RIG_FORCE] = force;
}

static bool observe_specimen(const struct ds_rig_plan *plan, const struct ds_kinematics *made,
                             struct ds_body_state *state, double time, double *signals)
{
    const struct ds_body *body = plan->specimen;
    double loads[DS_MAX_PORTS] = {0};
    struct ds_kinematics imposed[DS_MAX_ACTUATORS];
    size_t count = 0;

    for (size_t i = 0; i < plan->actuator_count; i++) {
        if (ds_actuator_imposes(&plan->actuators[i]))
            imposed[count++] = made[i];
        else
            loads[plan->actuators[i].port] += made[i].x;
    }
    if (!ds_body_evaluate(body, state, time, loads, count ? imposed : NULL))
        return false;

    struct ds_motion motion = ds_body_motion(body, state, time);

    ds_structure_signals(body->structure, &motion, signals + DS_RIG_SPECIMEN);
    if (plan->actuator_count == 0)
        ds_rig_show_port(signals, 0, ds_body_port(body, state, 0), 0);
    for (size_t i = 0, next = 0; i < plan->actuator_count; i++) {
        const struct ds_actuator_plan *actuator = &plan->actuators[i];

        ds_rig_show_port(signals, i, ds_body_port(body, state, actuator->port),
                         ds_actuator_imposes(actuator) ? state->reactions[next++] : made[i].x);
    }
    return true;
}

bool ds_rig_observe(const struct ds_rig_plan *plan, const struct ds_kinematics *made,
                    struct ds_body_state *specimen, double time, double *signals)
{
    const struct ds_kinematics still = {0};

    signals[DS_RIG_ENABLE] = signals[DS_RIG_BRAKE_OFF] = signals[DS_RIG_HEARTBEAT] = 0;
    if (plan->specimen)
        return observe_specimen(plan, made, specimen, time, signals);

    ds_rig_show_port(signals, 0, still, 0);
    for (size_t i = 0; i < plan->actuator_count; i++) {
        bool imposes = ds_actuator_imposes(&plan->actuators[i]);

        ds_rig_show_port(signals, i, imposes ? made[i] : still, imposes ? 0 : made[i].x);
    }
    return true;
}

/* At the present tick, before a new command acts. */
static bool observe(struct ds_rig *rig)
{
    const struct ds_rig_plan *plan = rig->plan;
    struct ds_kinematics made[DS_MAX_ACTUATORS];

    for (size_t i = 0; i < plan->actuator_count; i++)
        made[i] = ds_actuator_made(&plan->actuators[i], &rig->actuators[i]);
    return ds_rig_observe(plan, made, &rig->specimen, now(rig), rig->signals);
}

static void power_up(struct ds_rig *rig, const double *targets)
{
    const struct ds_rig_plan *plan = rig->plan;
    double q[DS_MAX_COORDINATES];

    memcpy(q, plan->q, sizeof q);
    for (size_t i = 0; i < plan->actuator_count; i++) {
        const struct ds_actuator_plan *actuator = &plan->actuators[i];

        ds_actuator_rest(actuator, &rig->actuators[i], targets[i]);
        if (actuator->is_hydraulic)
            q[ds_port_coordinate(plan->specimen->structure, actuator->port)] =
                actuator->hydraulic.gain * targets[i];
    }
    if (plan->specimen)
        ds_body_place(plan->specimen, &rig->specimen, q, plan->v);
    rig->released = false;
    rig->broken = !observe(rig);
}

struct ds_rig *ds_rig_create(const struct ds_rig_plan *plan)
{
    struct ds_rig *rig = calloc(1, sizeof *rig);
    double targets[DS_MAX_ACTUATORS] = {0};

    if (!rig)
        return NULL;

    for (size_t i = 0; i < plan->actuator_count; i++) {
        const struct ds_actuator_plan *actuator = &plan->actuators[i];

        targets[i] = actuator->initial / (actuator->is_hydraulic ? actuator->hydraulic.gain : 1);
        if (!ds_actuator_create(&rig->actuators[i], actuator)) {
            ds_rig_destroy(rig);
            return NULL;
        }
    }
    rig->plan = plan;
    ds_rig_rewind(rig);
    power_up(rig, targets);
    return rig;
}

void ds_rig_destroy(struct ds_rig *rig)
{
    for (size_t i = 0; rig && i < DS_MAX_ACTUATORS; i++)
        ds_actuator_destroy(&rig->actuators[i]);
    free(rig);
}

void ds_rig_retune(struct ds_rig *rig, const struct ds_rig_plan *plan)
{
    rig->plan = plan;
    rig->broken = rig->broken || !observe(rig);
}

void ds_rig_expose(struct ds_rig *rig, struct ds_exposure *exposure)
{
    if (rig->plan->specimen)
        ds_body_expose(rig->plan->specimen, &rig->specimen, exposure);
    for (size_t i = 0; i < rig->plan->actuator_count; i++)
        ds_actuator_expose(&rig->plan->actuators[i], &rig->actuators[i], exposure);
}

const struct ds_body_state *ds_rig_specimen(const struct ds_rig *rig)
{
    return &rig->specimen;
}

const struct ds_actuator *ds_rig_actuator(const struct ds_rig *rig, size_t index)
{
    return &rig->actuators[index];
}

void ds_rig_place(struct ds_rig *rig, const double *outputs)
{
    const struct ds_actuator_plan *actuators = rig->plan->actuators;
    double targets[DS_MAX_ACTUATORS] = {0};

    for (size_t i = 0; i < rig->plan->actuator_count; i++)
        targets[i] = ds_actuator_target(&actuators[i], outputs[actuators[i].command]);
    power_up(rig, targets);
}

void ds_rig_recover(struct ds_rig *rig)
{
    double targets[DS_MAX_ACTUATORS] = {0};

    for (size_t i = 0; i < DS_RIG_MAX_SIGNALS; i++)
        rig->broken |= !isfinite(rig->signals[i]);
    for (size_t i = 0; i < rig->plan->actuator_count; i++)
        targets[i] = ds_actuator_idle_target(&rig->plan->actuators[i], &rig->actuators[i]);
    if (rig->broken)
        power_up(rig, targets);
}

void ds_rig_rewind(struct ds_rig *rig)
{
    const struct ds_rig_plan *plan = rig->plan;

    rig->ticks = 0;
    for (size_t i = 0; i < plan->sensor_count; i++)
        rig->sensors[i].noise = ds_random_seed((uint64_t)plan->seed, plan->sensors[i].name);
}

void ds_rig_sense(struct ds_rig *rig, double *values, uint64_t *saturated)
{
    *saturated = 0;
    rig->signals[DS_RIG_ENABLE] = rig->lines.enable;
    rig->signals[DS_RIG_BRAKE_OFF] = rig->lines.brake_off;
    rig->signals[DS_RIG_HEARTBEAT] = rig->lines.heartbeat;
    for (size_t i = 0; i < rig->plan->sensor_count; i++) {
        const struct ds_sensor *sensor = &rig->plan->sensors[i];
        double value = sensor->signal < 0 ? 0 : rig->signals[sensor->signal];
        struct sensor_state *state = &rig->sensors[i];

        if (sensor->failure == DS_SENSOR_SOUND)
            state->reading =
                ds_sensor_read(sensor, &state->noise, value, now(rig), &state->saturated);
        values[i] = sensor->failure == DS_SENSOR_NAN ? NAN : state->reading;
        *saturated |= (uint64_t)state->saturated << i;
    }
}

const char *ds_rig_open_stop(const struct ds_rig *rig)
{
    const struct ds_rig_plan *plan = rig->plan;

    if (plan->stop_button)
        return "the stop button";
    if (plan->watchdog > 0 && rig->silent * plan->period > plan->watchdog)
        return "the watchdog relay";
    return NULL;
}

static void take_lines(struct ds_rig *rig, struct ds_rig_lines lines)
{
    rig->braking = lines.brake_off ? 0 : rig->braking + 1;
    rig->silent = lines.heartbeat != rig->lines.heartbeat ? 0 : rig->silent + 1;
    rig->lines = lines;
    rig->released |= lines.enable;
}

static bool obeys(const struct ds_rig *rig, const struct ds_actuator_plan *actuator)
{
    const struct ds_rig_plan *plan = rig->plan;
    bool gripped = plan->brake_delay > 0 && !actuator->makes_force &&
                   rig->braking * plan->period > plan->brake_delay;

    return rig->lines.enable && !actuator->jammed && !gripped;
}

static void step_actuator(struct ds_rig *rig, size_t index, const double *outputs,
                          double made[DS_STEP_POINTS])
{
    const struct ds_actuator_plan *plan = &rig->plan->actuators[index];
    struct ds_actuator *actuator = &rig->actuators[index];
    struct ds_kinematics port = ds_rig_port(rig->signals, index);
    double target = obeys(rig, plan) ? ds_actuator_target(plan, outputs[plan->command])
                                     : ds_actuator_idle_target(plan, actuator);

    if (plan->drift != 0) {
        struct ds_actuator_plan drifted = ds_actuator_drifted(plan, now(rig));

        ds_actuator_step(&drifted, actuator, target, port, made);
    } else {
        ds_actuator_step(plan, actuator, target, port, made);
    }
}

/* The signals are still those of the step's start. */
static void settle_actuators(struct ds_rig *rig)
{
    const struct ds_rig_plan *plan = rig->plan;

    for (size_t i = 0; i < plan->actuator_count; i++) {
        const struct ds_actuator_plan *actuator = &plan->actuators[i];

        if (!actuator->is_hydraulic)
            continue;

        struct ds_kinematics ends[] = {
            ds_rig_port(rig->signals, i),
            ds_body_port(plan->specimen, &rig->specimen, actuator->port)};

        ds_actuator_settle(actuator, &rig->actuators[i], ends);
    }
}

static bool move(struct ds_rig *rig, const double *outputs)
{
    const struct ds_rig_plan *plan = rig->plan;
    struct ds_kinematics starts[DS_MAX_ACTUATORS];
    struct ds_drive drive;
    size_t count = 0;

    memset(drive.loads, 0, sizeof drive.loads);
    for (size_t i = 0; i < plan->actuator_count; i++) {
        bool imposes = ds_actuator_imposes(&plan->actuators[i]);
        struct ds_kinematics start = rig->actuators[i].made;
        double made[DS_STEP_POINTS] = {0};

        step_actuator(rig, i, outputs, made);
        for (size_t point = 0; point < DS_STEP_POINTS && !imposes; point++)
            drive.loads[point][plan->actuators[i].port] += made[point];
        if (imposes) {
            drive.start[count] = start;
            drive.end[count] = rig->actuators[i].made;
            starts[count] = ds_kinematics_between(&start, &drive.end[count], plan->period, 0);
            count++;
        }
    }
    if (plan->specimen && !(ds_body_evaluate(plan->specimen, &rig->specimen, now(rig),
                                             drive.loads[DS_START], count ? starts : NULL) &&
                            ds_body_advance(plan->specimen, &rig->specimen, now(rig), &drive)))
        return false;

    settle_actuators(rig);
    return true;
}

bool ds_rig_step(struct ds_rig *rig, const double *outputs, struct ds_rig_lines lines)
{
    take_lines(rig, lines);

    bool moves = rig->released && !rig->broken;

    if (moves)
        rig->broken = !move(rig, outputs);
    rig->ticks++;
    if (moves && !rig->broken)
        rig->broken = !observe(rig);
    return !rig->broken;
}
