/*
 * A structure in a role, stepped in time: driven by loads, as the loop's model is, or with some
 * ports' motion imposed, as a specimen on actuators is.
 *
 * A body is immutable and its state is plain data. All but create and destroy is real-time safe.
 */
#ifndef DS_MODEL_BODY_H
#define DS_MODEL_BODY_H

#include "model/solver.h"
#include "signal/exposure.h"
#include "signal/step.h"

#define DS_MAX_SUBSTEPS 1000
#define DS_MAX_STATE (2 * DS_MAX_COORDINATES + DS_MAX_INTERNAL + 1)

/* The room of a body that is small enough for the analysis. */
#define DS_ANALYSED_ROOM (2 * (DS_MAX_STATES + 8))

struct ds_body_state {
    /* The body's `room` numbers, which the state's owner provides. No specimen needs any. */
    double *room;

    double y[DS_MAX_STATE];    /* q, v, z and the work done, one after the other */
    double rate[DS_MAX_STATE]; /* dy/dt, as last evaluated */

    double reactions[DS_MAX_PORTS]; /* the loads that impose the motions, as last evaluated */
    double stiffening;              /* as last evaluated */

    /* Of a body with blocks: the accelerations without any load. They go with q and v. */
    double unloaded[DS_MAX_COORDINATES];
};

/* What acts over one step. */
struct ds_drive {
    double loads[DS_STEP_POINTS][DS_MAX_PORTS];

    /* Of the imposed ports, in their list's order. The cubic between them gives a. */
    struct ds_kinematics start[DS_MAX_PORTS], end[DS_MAX_PORTS];
};

struct ds_body;

/* A method of stepping. See the functions of the same names below. */
struct ds_body_ops {
    bool (*evaluate)(const struct ds_body *body, struct ds_body_state *state, double t,
                     const double *loads, const struct ds_kinematics *imposed);
    bool (*advance)(const struct ds_body *body, struct ds_body_state *state, double t,
                    const struct ds_drive *drive);

    /* Optional. Fills the zeroed room from q and v. */
    void (*place)(const struct ds_body *body, struct ds_body_state *state);
};

struct ds_body {
    struct ds_body_ops ops;
    struct ds_structure *structure;
    struct ds_port_list imposed;
    double period;
    int substeps;           /* a tick, at rest */
    double fastest;         /* pole at rest that sub-steps must follow, 1/s */
    double spare_stiffness; /* the stiffening that those sub-steps bear, 1/s2 */
    size_t state_size;      /* of y */

    /* The first `memory` numbers of the room last from step to step. The rest is scratch. */
    size_t room, memory;

    /*
     * Not 0 if the motion lives in the room, and q and v only show it. Each half of the memory then
     * begins with a number for each block, and their rates follow the memory in the same order.
     */
    size_t blocks;

    void *method; /* owned: what the method has worked out */
    struct ds_solver solver;
};

/*
 * Takes the structure over, even if it fails. A linear part that the structure states apart steps
 * exactly, and all else by the classical Runge-Kutta method. It takes as many sub-steps a tick as
 * the poles at rest need, and at least `least_substeps`; and more while the structure reports that
 * its motion stiffens it.
 */
struct ds_body *ds_body_create(struct ds_structure *structure, struct ds_port_list imposed,
                               double period, int least_substeps, struct ds_error *error);

/* The same with one KR-alpha step a tick, at this spectral radius. M must be constant. */
struct ds_body *ds_body_create_kr_alpha(struct ds_structure *structure, double period,
                                        double radius, struct ds_error *error);
void ds_body_destroy(struct ds_body *body);

void ds_body_place(const struct ds_body *body, struct ds_body_state *state, const double *q,
                   const double *v);

/*
 * Finds the accelerations at time t. `imposed` holds each imposed port's motion, or is NULL if
 * there is none. These two give false if the mass matrix is not positive definite.
 */
static inline bool ds_body_evaluate(const struct ds_body *body, struct ds_body_state *state,
                                    double t, const double *loads,
                                    const struct ds_kinematics *imposed)
{
    return body->ops.evaluate(body, state, t, loads, imposed);
}

/* Steps from t to t + period. The state must have been evaluated at the start of this drive. */
static inline bool ds_body_advance(const struct ds_body *body, struct ds_body_state *state,
                                   double t, const struct ds_drive *drive)
{
    return body->ops.advance(body, state, t, drive);
}

/* These need an evaluated state. */
static inline struct ds_motion ds_body_motion(const struct ds_body *body,
                                              const struct ds_body_state *state, double t)
{
    size_t n = body->structure->size;
    const double *y = state->y;

    return (struct ds_motion){t, y, y + n, y + 2 * n, state->rate + n, y[body->state_size - 1]};
}
struct ds_kinematics ds_body_port(const struct ds_body *body, const struct ds_body_state *state,
                                  size_t port);

/* All that one step hands to the next, but for the accelerations and the z that is not analysed. */
void ds_body_expose(const struct ds_body *body, struct ds_body_state *state,
                    struct ds_exposure *exposure);

/*
 * The unknowns x of its continuous equations: the free coordinates and then their speeds, or the
 * blocks' numbers; then the analysed z. Unpacking leaves the rest of z at zero. A NULL body has
 * none.
 */
size_t ds_body_freedoms(const struct ds_body *body);
void ds_body_pack(const struct ds_body *body, const struct ds_body_state *state, double *x);
void ds_body_pack_rates(const struct ds_body *body, const struct ds_body_state *state, double *x);
void ds_body_unpack(const struct ds_body *body, const double *x, struct ds_body_state *state);

#endif
