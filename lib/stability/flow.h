/*
 * A test's continuous equations with their delays, nonlinear, from the same dynamics and feedback
 * law that the engine runs:
 *
 *     dx/dt = f(x, w),     z = g(x, w),     w_j(t) = z_j(t - delay_j)
 *
 * A channel j is the feedback's output, or an input that closes a loop. The rig is taken to run
 * ahead by its delay, which its inputs then carry; that shifts only the specimen's own time.
 * Of several actuators it runs ahead by the least, and each has channels for the rest of its own. A
 * delay may be zero, and z may depend on w directly, which makes the equations neutral.
 *
 * With the option `ideal`, the actuator's lag less the compensator's lead is a pure delay, and
 * sampling has none. Otherwise the actuator keeps its bandwidth and the compensator its weights,
 * and sampling enters as its equivalent delay: an approximation of the running loop that holds well
 * below the rate. Filters and PIDs are the continuous counterparts of their own steps in both.
 */
#ifndef DS_STABILITY_FLOW_H
#define DS_STABILITY_FLOW_H

#include "stability/subject.h"

#define DS_MAX_LOOP_CHANNELS DS_MAX_LINES

struct ds_flow_parts;

struct ds_flow {
    /* x begins with the model's q and v if it has one, and else with the specimen's. */
    size_t states, channels;
    double delays[DS_MAX_LOOP_CHANNELS];                        /* s */
    double rest_x[DS_MAX_STATES], rest_w[DS_MAX_LOOP_CHANNELS]; /* the equilibrium */
    double probe; /* a step that suits central differences there, as a part of |value| + 0.01 */
    struct ds_flow_parts *parts;
};

/* Borrows the test. The sizes do not change with live values, unless a PID's ki becomes zero. */
struct ds_flow *ds_flow_create(const struct ds_test *test, const struct ds_pose *about,
                               struct ds_error *error);
void ds_flow_destroy(struct ds_flow *flow);

/*
 * Pure. `signals` is NULL, or gets the row of test->plan.signals, of which an input that closes no
 * loop shows the rig's own time. False if a mass matrix is not positive definite there.
 */
bool ds_flow_evaluate(const struct ds_flow *flow, const double *x, const double *w, double *rate,
                      double *z, double *signals);

#endif
