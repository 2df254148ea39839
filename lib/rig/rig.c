#include "rig/rig.h"

#include <math.h>
#include <stdlib.h>

struct ds_rig {
    const struct ds_rig_plan *plan;
    struct ds_actuator actuator;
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

static bool imposes_motion(const struct ds_rig_plan *plan)
{
    return plan->command >= 0 && !plan->actuator.makes_force;
}

bool ds_rig_observe(const struct ds_rig_plan *plan, struct ds_kinematics made,
                    struct ds_body_state *specimen, double time, double *signals)
{
    struct ds_kinematics port = imposes_motion(plan) ? made : (struct ds_kinematics){0};
    double force = imposes_motion(plan) ? 0 : made.x;

    if (plan->specimen) {
        double loads[DS_MAX_PORTS] = {0};

        loads[plan->port] = force;
        if (!ds_body_evaluate(plan->specimen, specimen, time, loads,
                              imposes_motion(plan) ? &port : NULL))
            return false;

        struct ds_motion motion = ds_body_motion(plan->specimen, specimen, time);

        ds_structure_signals(plan->specimen->structure, &motion, signals + DS_RIG_SPECIMEN);
        port = ds_body_port(plan->specimen, specimen, plan->port);
        force += specimen->reactions[0];
    }
    signals[DS_RIG_POSITION] = port.x;
    signals[DS_RIG_VELOCITY] = port.v;
    signals[DS_RIG_ACCELERATION] = port.a;
    signals[DS_RIG_FORCE] = force;
    signals[DS_RIG_ENABLE] = signals[DS_RIG_BRAKE_OFF] = signals[DS_RIG_HEARTBEAT] = 0;
    return true;
}

/* At the present tick, before a new command acts. */
static bool observe(struct ds_rig *rig)
{
    return ds_rig_observe(rig->plan, rig->actuator.made, &rig->specimen, now(rig), rig->signals);
}

static void power_up(struct ds_rig *rig, double target)
{
    const struct ds_rig_plan *plan = rig->plan;

    ds_actuator_rest(&rig->actuator, target);
    if (plan->specimen)
        ds_body_place(plan->specimen, &rig->specimen, plan->q, plan->v);
    rig->released = false;
    rig->broken = !observe(rig);
}

struct ds_rig *ds_rig_create(const struct ds_rig_plan *plan)
{
    struct ds_rig *rig = calloc(1, sizeof *rig);

    if (!rig || !ds_actuator_create(&rig->actuator, &plan->actuator)) {
        free(rig);
        return NULL;
    }
    rig->plan = plan;
    ds_rig_rewind(rig);
    power_up(rig, plan->actuator.initial);
    return rig;
}

void ds_rig_destroy(struct ds_rig *rig)
{
    if (rig)
        ds_actuator_destroy(&rig->actuator);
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
        ds_expose(exposure, rig->specimen.y, 2 * rig->plan->specimen->structure->size);
    if (rig->plan->command >= 0)
        ds_actuator_expose(&rig->plan->actuator, &rig->actuator, exposure);
}

const struct ds_body_state *ds_rig_specimen(const struct ds_rig *rig)
{
    return &rig->specimen;
}

void ds_rig_place(struct ds_rig *rig, double command)
{
    power_up(rig, ds_actuator_target(&rig->plan->actuator, command));
}

void ds_rig_recover(struct ds_rig *rig)
{
    for (size_t i = 0; i < DS_RIG_MAX_SIGNALS; i++)
        rig->broken |= !isfinite(rig->signals[i]);
    if (rig->broken)
        power_up(rig, ds_actuator_idle_target(&rig->plan->actuator, &rig->actuator));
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

static bool obeys(const struct ds_rig *rig)
{
    const struct ds_rig_plan *plan = rig->plan;
    bool gripped = plan->brake_delay > 0 && imposes_motion(plan) &&
                   rig->braking * plan->period > plan->brake_delay;

    return rig->lines.enable && !plan->actuator.jammed && !gripped;
}

static bool move(struct ds_rig *rig, double target)
{
    const struct ds_rig_plan *plan = rig->plan;
    struct ds_drive drive = {.start = {rig->actuator.made}};
    double made[DS_STEP_POINTS] = {0};

    if (plan->command >= 0 && plan->actuator.drift != 0) {
        struct ds_actuator_plan drifted = ds_actuator_drifted(&plan->actuator, now(rig));

        ds_actuator_step(&drifted, &rig->actuator, target, made);
    } else if (plan->command >= 0) {
        ds_actuator_step(&plan->actuator, &rig->actuator, target, made);
    }
    if (!plan->specimen)
        return true;

    drive.end[0] = rig->actuator.made;
    for (size_t point = 0; point < DS_STEP_POINTS && !imposes_motion(plan); point++)
        drive.loads[point][plan->port] = made[point];

    struct ds_kinematics start = ds_kinematics_between(drive.start, drive.end, plan->period, 0);

    return ds_body_evaluate(plan->specimen, &rig->specimen, now(rig), drive.loads[DS_START],
                            imposes_motion(plan) ? &start : NULL) &&
           ds_body_advance(plan->specimen, &rig->specimen, now(rig), &drive);
}

bool ds_rig_step(struct ds_rig *rig, double command, struct ds_rig_lines lines)
{
    const struct ds_actuator_plan *actuator = &rig->plan->actuator;

    take_lines(rig, lines);

    bool moves = rig->released && !rig->broken;

    if (moves)
        rig->broken = !move(rig, obeys(rig) ? ds_actuator_target(actuator, command)
                                            : ds_actuator_idle_target(actuator, &rig->actuator));
    rig->ticks++;
    if (moves && !rig->broken)
        rig->broken = !observe(rig);
    return !rig->broken;
}
