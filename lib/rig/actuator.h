/*
 * A simulated actuator: a dead time, then second-order lags, within a stroke and a rate. It makes
 * a position or a force, whatever the load; or else it is a hydraulic one, which feels its load.
 * In its table U is the command's unit and X that of what it makes. All but prepare, create and
 * destroy is real-time safe.
 *
 * Its command is held over each tick. A position actuator without a bandwidth cannot follow such
 * stairs, so it follows the smooth curve through the middles of their treads, and takes velocity
 * and acceleration from central differences.
 */
#ifndef DS_RIG_ACTUATOR_H
#define DS_RIG_ACTUATOR_H

#include "rig/converter.h"
#include "rig/hydraulic.h"
#include "signal/exposure.h"

#define DS_ACTUATOR_MAX_PAIRS 4
#define DS_ACTUATOR_MAX_ORDER (2 * DS_ACTUATOR_MAX_PAIRS)

struct ds_actuator_plan {
    char path[DS_PATH_SIZE]; /* of its section */
    int command;             /* the output that drives it */
    size_t port;             /* of the specimen, on which it acts */

    bool makes_force;
    double gain, delay, stroke, rate, initial; /* 0 for none */
    struct ds_actuator_pair {
        double bandwidth, damping;
    } pair[DS_ACTUATOR_MAX_PAIRS]; /* the command passes the last of them first */
    bool is_hydraulic;
    struct ds_hydraulic hydraulic;
    struct ds_converter converter;
    double drift, drift_time;
    bool jammed;

    size_t pairs;
    double period, delay_ticks;
    double ripple; /* its speed on the ticks over its mean speed; the stairs make them differ */

    /* Over the parts of a tick before and after the command changes. */
    double transition[2][DS_ACTUATOR_MAX_ORDER][DS_ACTUATOR_MAX_ORDER];
};

extern const struct ds_param ds_actuator_params[];

bool ds_actuator_prepare(struct ds_actuator_plan *plan, double period, struct ds_error *error);

/* The same actuator, as its drift has left it at this time in s. Real-time safe. */
struct ds_actuator_plan ds_actuator_drifted(const struct ds_actuator_plan *plan, double time);

/* Whether a prepared one can be stepped at its period. */
bool ds_actuator_check_sampling(const struct ds_actuator_plan *plan, struct ds_error *error);

/* Whether it imposes its port's motion. Any other loads the port. */
static inline bool ds_actuator_imposes(const struct ds_actuator_plan *plan)
{
    return !plan->makes_force && !plan->is_hydraulic;
}

/* Whether the acceleration that it imposes is the last tick's mean, and so half a tick old. */
static inline bool ds_actuator_averages(const struct ds_actuator_plan *plan)
{
    return ds_actuator_imposes(plan) && plan->pairs == 1;
}

/* At low frequency: its whole delay before any drift, in s, and its gain. */
double ds_actuator_lag(const struct ds_actuator_plan *plan);
double ds_actuator_gain(const struct ds_actuator_plan *plan);

/* Its continuous equations have this many states: each pair's x and v, or the hydraulic ones. */
size_t ds_actuator_order(const struct ds_actuator_plan *plan);

/* What it makes in such a state: a motion, or as x a force. */
struct ds_kinematics ds_actuator_output(const struct ds_actuator_plan *plan, const double *state,
                                        double target);

/* `port` is the motion of the specimen's port, which only a hydraulic one feels. */
void ds_actuator_rates(const struct ds_actuator_plan *plan, const double *state, double target,
                       struct ds_kinematics port, double *rates);

struct ds_actuator {
    struct ds_delay line;
    struct ds_kinematics made;           /* at the present tick; not of a hydraulic one */
    double inner[DS_ACTUATOR_MAX_ORDER]; /* the further pairs' states, or the hydraulic ones */
    double last_a;                       /* of a hydraulic one's piston, a tick ago */
    double tread;                        /* its target over the step that it has yet to settle */
};

bool ds_actuator_create(struct ds_actuator *actuator, const struct ds_actuator_plan *plan);
void ds_actuator_destroy(struct ds_actuator *actuator);

/* What it is asked to make by this command. */
double ds_actuator_target(const struct ds_actuator_plan *plan, double command);

/* What it does without power: a position stays, and a force drops. */
double ds_actuator_idle_target(const struct ds_actuator_plan *plan,
                               const struct ds_actuator *actuator);

/* What it makes at the present tick: a motion, or as x a force. */
struct ds_kinematics ds_actuator_made(const struct ds_actuator_plan *plan,
                                      const struct ds_actuator *actuator);

void ds_actuator_expose(const struct ds_actuator_plan *plan, struct ds_actuator *actuator,
                        struct ds_exposure *exposure);

void ds_actuator_rest(const struct ds_actuator_plan *plan, struct ds_actuator *actuator,
                      double target);

/*
 * Steps one tick from the port's present motion, and gives what it made at the step's points. A
 * hydraulic one only forecasts its force: once the specimen has stepped under that, settle takes
 * the step itself, with the motion that came of it.
 */
void ds_actuator_step(const struct ds_actuator_plan *plan, struct ds_actuator *actuator,
                      double target, struct ds_kinematics port, double made[DS_STEP_POINTS]);
void ds_actuator_settle(const struct ds_actuator_plan *plan, struct ds_actuator *actuator,
                        const struct ds_kinematics ends[2]);

#endif
