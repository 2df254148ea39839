/*
 * A simulated actuator: a dead time, then a second-order lag, within a stroke and a rate. It makes
 * a position or a force, whatever the load. In its table U is the command's unit and X that of
 * what it makes. All but prepare, create and destroy is real-time safe.
 *
 * Its command is held over each tick. A position actuator without a bandwidth cannot follow such
 * stairs, so it follows the smooth curve through the middles of their treads, and takes velocity
 * and acceleration from central differences.
 */
#ifndef DS_RIG_ACTUATOR_H
#define DS_RIG_ACTUATOR_H

#include "rig/converter.h"
#include "signal/exposure.h"
#include "signal/step.h"

struct ds_actuator_plan {
    bool makes_force;
    double gain, delay, bandwidth, damping, stroke, rate, initial; /* 0 for none */
    struct ds_converter converter;
    double drift, drift_time;
    bool jammed;

    double period, delay_ticks;
    double ripple; /* its speed on the ticks over its mean speed; the stairs make them differ */
    double transition[2][2][2]; /* over the parts of a tick before and after the command changes */
};

extern const struct ds_param ds_actuator_params[];

bool ds_actuator_prepare(struct ds_actuator_plan *plan, double period, struct ds_error *error);

/* The same actuator, as its drift has left it at this time in s. Real-time safe. */
struct ds_actuator_plan ds_actuator_drifted(const struct ds_actuator_plan *plan, double time);

/* Whether a prepared one can be stepped at its period. */
bool ds_actuator_check_sampling(const struct ds_actuator_plan *plan, struct ds_error *error);

/* The equation of its lag, which each step solves exactly. */
double ds_actuator_acceleration(const struct ds_actuator_plan *plan, double target, double x,
                                double v);

/* Its whole delay at low frequency before any drift, in s. */
double ds_actuator_lag(const struct ds_actuator_plan *plan);

struct ds_actuator {
    struct ds_delay line;
    struct ds_kinematics
        made; /* at the present tick; with a bandwidth, a is the last tick's mean */
};

bool ds_actuator_create(struct ds_actuator *actuator, const struct ds_actuator_plan *plan);
void ds_actuator_destroy(struct ds_actuator *actuator);

/* What it is asked to make by this command. */
double ds_actuator_target(const struct ds_actuator_plan *plan, double command);

/* What it does without power: a position stays, and a force drops. */
double ds_actuator_idle_target(const struct ds_actuator_plan *plan,
                               const struct ds_actuator *actuator);

void ds_actuator_expose(const struct ds_actuator_plan *plan, struct ds_actuator *actuator,
                        struct ds_exposure *exposure);

void ds_actuator_rest(struct ds_actuator *actuator, double target);

/* Steps one tick, and gives what it made at the step's points. */
void ds_actuator_step(const struct ds_actuator_plan *plan, struct ds_actuator *actuator,
                      double target, double made[DS_STEP_POINTS]);

#endif
