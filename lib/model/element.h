/*
 * A nonlinear element between two coordinates. Its deformation d is the second's motion less the
 * first's, and a positive force resists a positive d. In its table, X is the unit of d and U that
 * of the force.
 */
#ifndef DS_MODEL_ELEMENT_H
#define DS_MODEL_ELEMENT_H

#include "base/param.h"

#define DS_MAX_ELEMENTS 64
#define DS_ELEMENT_SETTINGS 128 /* bytes, at most */

/* z is the plastic part of d. So small motions meet the initial stiffness with z frozen. */
struct ds_deformation {
    double d, v, z;
};

struct ds_resistance {
    double force, z_rate;

    /* For choosing sub-steps: the most that the two slopes differ from those at rest, nearby. */
    double stiffness, damping;
    double settling; /* the rate at which z follows d, 1/s */
};

struct ds_element_type {
    const char *name;
    const char *help;
    const struct ds_param *params;
    size_t settings_size;
    bool hysteretic; /* it has a z */

    /* Pure and real-time safe, as is the optional `commit`, which gives z after a step. */
    struct ds_resistance (*resist)(const void *settings, struct ds_deformation at);
    double (*commit)(const void *settings, struct ds_deformation at);
};

extern const struct ds_element_type ds_cubic_type, ds_bilinear_type, ds_bouc_wen_type;
extern const struct ds_element_type ds_gap_type, ds_viscous_type;

/* Ends with NULL. */
extern const struct ds_element_type *const ds_element_types[];

#endif
