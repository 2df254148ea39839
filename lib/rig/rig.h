/*
 * The simulated rig: an actuator, a specimen on it, and sensors. It steps in lockstep with the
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

/* What a sensor can read. The force is the one that the actuator applies to the specimen. */
enum ds_rig_signal {
    DS_RIG_POSITION,
    DS_RIG_VELOCITY,
    DS_RIG_ACCELERATION,
    DS_RIG_FORCE,
    DS_RIG_ENABLE, /* the lines as they were last written, 0 or 1 */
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

    int command; /* the output that drives the actuator; -1 without one */
    struct ds_actuator_plan actuator;

    struct ds_body *specimen;                            /* NULL without one */
    size_t port;                                         /* where the actuator acts */
    double q[DS_MAX_COORDINATES], v[DS_MAX_COORDINATES]; /* at power-up */

    size_t sensor_count; /* in the order of the test's inputs */
    struct ds_sensor sensors[DS_MAX_RIG_SENSORS];
};

/* Evaluates the specimen under what the actuator makes, and gives the true signals. */
bool ds_rig_observe(const struct ds_rig_plan *plan, struct ds_kinematics made,
                    struct ds_body_state *specimen, double time, double *signals);

struct ds_rig;

/* NULL when out of memory. The plan is borrowed until the next one. */
struct ds_rig *ds_rig_create(const struct ds_rig_plan *plan);
void ds_rig_destroy(struct ds_rig *rig);
void ds_rig_retune(struct ds_rig *rig, const struct ds_rig_plan *plan);

/* After setting what is exposed, ds_rig_retune brings the sensors up to date. */
void ds_rig_expose(struct ds_rig *rig, struct ds_exposure *exposure);
const struct ds_body_state *ds_rig_specimen(const struct ds_rig *rig);

/* Back to power-up, but with the actuator at rest under this command. */
void ds_rig_place(struct ds_rig *rig, double command);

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

/* Steps one tick. False if the specimen's mass matrix has lost its definiteness. */
bool ds_rig_step(struct ds_rig *rig, double command, struct ds_rig_lines lines);

#endif
