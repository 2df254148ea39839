/* The methods of stepping a body. Each completes one that has its structure, role and period. */
#ifndef DS_MODEL_METHODS_H
#define DS_MODEL_METHODS_H

#include "model/body.h"

bool ds_runge_kutta_prepare(struct ds_body *body, int least_substeps, struct ds_error *error);
bool ds_exact_prepare(struct ds_body *body, int least_substeps, struct ds_error *error);
bool ds_kr_alpha_prepare(struct ds_body *body, double radius, struct ds_error *error);

/* Gives a Runge-Kutta body a quicker form of the same step, if it is one of springs that allows. */
void ds_springs_hasten(struct ds_body *body);

/* Evaluates a body by its structure's dynamics alone. */
bool ds_direct_evaluate(const struct ds_body *body, struct ds_body_state *state, double t,
                        const double *loads, const struct ds_kinematics *imposed);

/* Gives a body its solver, which that needs. */
bool ds_direct_prepare(struct ds_body *body, struct ds_error *error);

/* The loads at the fraction s of the step follow the parabola through their three values. */
static inline void ds_drive_loads(const struct ds_drive *drive, double s, double *loads)
{
    for (size_t p = 0; p < DS_MAX_PORTS; p++)
        loads[p] = (1 - s) * (1 - 2 * s) * drive->loads[DS_START][p] +
                   4 * s * (1 - s) * drive->loads[DS_MIDDLE][p] +
                   s * (2 * s - 1) * drive->loads[DS_END][p];
}

/* Ends a step or a sub-step. */
static inline void ds_commit(const struct ds_structure *structure, double *y, double t)
{
    size_t n = structure->size;

    if (structure->ops->commit)
        structure->ops->commit(structure, &(struct ds_motion){t, y, y + n, y + 2 * n, NULL, 0},
                               y + 2 * n);
}

#endif
