/*
 * The simulated rig: actuators, a specimen on them, and sensors. It steps in lockstep with the
 * loop, so its results do not depend on the host. It stays as it powered up until it is first
 * enabled. All but create and destroy is real-time safe.
 */
#ifndef DS_RIG_RIG_H
#define DS_RIG_RIG_H

#include <stdint.h>

#include "model/body.h"
#include "rig/actuator.h"
#include "rig/sensor.h"

#define DS_MAX_RIG_SENSORS 64

#define DS_MAX_ACTUATORS DS_MAX_PORTS

/*
 * What a sensor can read. Each actuator has the first four, one actuator after the other. The force
 * is the one that it applies to the specimen.
 */
enum ds_rig_signal {
    DS_RIG_POSITION,
    DS_RIG_VELOCITY,
    DS_RIG_ACCELERATION,
    DS_RIG_FORCE,
    DS_RIG_EACH,
    DS_RIG_ENABLE = DS_RIG_EACH * DS_MAX_ACTUATORS, /* the lines as last written, 0 or 1 */
    DS_RIG_BRAKE_OFF,
    DS_RIG_HEARTBEAT,
    DS_RIG_SPECIMEN, /* the first of the specimen's own */
    DS_RIG_MAX_SIGNALS = DS_RIG_SPECIMEN + DS_MAX_STRUCTURE_SIGNALS
};

struct ds_rig_plan {
    double period;
    bool described; /* the test has a rig section */
    int seed;
    double brake_delay, heartbeat_period, watchdog; /* s; 0 for none */
    bool stop_button, card_lost;

    size_t actuator_count;
    struct ds_actuator_plan actuators[DS_MAX_ACTUATORS];

    struct ds_body *specimen; /* NULL without one; several stand side by side in it */
    double q[DS_MAX_COORDINATES], v[DS_MAX_COORDINATES]; /* at power-up */

    size_t sensor_count; /* in the order of the test's inputs */
    struct ds_sensor sensors[DS_MAX_RIG_SENSORS];
};

/* The actuator that an output drives, or -1. */
int ds_rig_actuator_of(const struct ds_rig_plan *plan, int output);

/* The actuator of which this is a signal, or -1. */
int ds_rig_signal_owner(const struct ds_rig_plan *plan, int signal);

/* Whether the force of an actuator holds the inertia of an acceleration that is half a tick old. */
bool ds_rig_force_is_late(const struct ds_rig_plan *plan, size_t actuator);

/* Evaluates the specimen under what each actuator makes, and gives the true signals. */
bool ds_rig_observe(const struct ds_rig_plan *plan, const struct ds_kinematics *made,
                    struct ds_body_state *specimen, double time, double *signals);

/* Sets an actuator's part of those signals. */
void ds_rig_show_port(double *signals, size_t actuator, struct ds_kinematics port, double force);

/* The motion of its port, from them. */
static inline struct ds_kinematics ds_rig_port(const double *signals, size_t actuator)
{
    const double *own = signals + DS_RIG_EACH * actuator;

    return (struct ds_kinematics){own[DS_RIG_POSITION], own[DS_RIG_VELOCITY],
                                  own[DS_RIG_ACCELERATION]};
}

struct ds_rig;

/* NULL when out of memory. The plan is borrowed until the next one. */
struct ds_rig *ds_rig_create(const struct ds_rig_plan *plan);
void ds_rig_destroy(struct ds_rig *rig);
void ds_rig_retune(struct ds_rig *rig, const struct ds_rig_plan *plan);

/* After setting what is exposed, ds_rig_retune brings the sensors up to date. */
void ds_rig_expose(struct ds_rig *rig, struct ds_exposure *exposure);
const struct ds_body_state *ds_rig_specimen(const struct ds_rig *rig);
const struct ds_actuator *ds_rig_actuator(const struct ds_rig *rig, size_t index);

/* Back to power-up, but with the actuators at rest under these values of the outputs. */
void ds_rig_place(struct ds_rig *rig, const double *outputs);

/* Back to power-up, if the specimen's motion has broken down. */
void ds_rig_recover(struct ds_rig *rig);

/* Starts the sensors' clock and noise afresh. */
void ds_rig_rewind(struct ds_rig *rig);

/* Reads every sensor at the present tick. */
void ds_rig_sense(struct ds_rig *rig, double *values, uint64_t *saturated);

/* The name of a stop line that is open, or NULL. */
const char *ds_rig_open_stop(const struct ds_rig *rig);

struct ds_rig_lines {
    bool enable, brake_off, heartbeat;
};

/* Steps one tick. False if the specimen's mass matrix has lost its definiteness. The outputs'
 * values are read only while it is enabled. */
bool ds_rig_step(struct ds_rig *rig, const double *outputs, struct ds_rig_lines lines);

#endif
