/*
 * A servo-hydraulic actuator under proportional control, which feels the specimen through its oil:
 *
 *     s'' + beta1 s' + beta2 s = beta2 (g u - x)        the valve
 *     F' = (b / beta2) s - a3 F - a2 x'                 the oil
 *
 * u is what it is asked to make, x the piston's position and F its force on the specimen. On a
 * specimen Z(s) that gives x / u = g b / ((s2 + beta1 s + beta2) ((s + a3) Z + a2 s) + b).
 * All but mount is real-time safe.
 */
#ifndef DS_RIG_HYDRAULIC_H
#define DS_RIG_HYDRAULIC_H

#include "model/structure.h"
#include "signal/step.h"

/* All in metres or their rate, so that one size of step suits the analysis. */
enum ds_hydraulic_state {
    DS_VALVE,
    DS_VALVE_RATE,
    DS_OIL, /* F / a2 */
    DS_HYDRAULIC_STATES
};

struct ds_hydraulic {
    double g, b, beta1, beta2, a2, a3;
    double force_limit; /* 0 for none */

    /* What mount derives, at low frequency. */
    double stiffness; /* of the specimen */
    double gain, lag;
};

extern const struct ds_param ds_hydraulic_params[];

/* Puts it on a coordinate of a specimen. `period` is that of its steps, or 0 if it takes none. */
bool ds_hydraulic_mount(struct ds_hydraulic *hydraulic, const struct ds_structure *specimen,
                        size_t coordinate, double period, struct ds_error *error);

/* The state in which it rests under this target. */
void ds_hydraulic_rest(const struct ds_hydraulic *hydraulic, double target, double *state);

double ds_hydraulic_force(const struct ds_hydraulic *hydraulic, const double *state);

void ds_hydraulic_rates(const struct ds_hydraulic *hydraulic, const double *state, double target,
                        struct ds_kinematics piston, double *rates);

/* One step of h seconds, in which the piston goes from ends[0] to ends[1]. */
void ds_hydraulic_step(const struct ds_hydraulic *hydraulic, double *state, double target,
                       const struct ds_kinematics ends[2], double h, double forces[DS_STEP_POINTS]);

#endif
