/*
 * The method that steps a structure's reduction exactly. What its `mass` and `dynamics` add, which
 * is elements or a joined specimen, is the remainder: it acts on the blocks as a load.
 */
#ifndef DS_MODEL_EXACT_H
#define DS_MODEL_EXACT_H

#include "model/methods.h"
#include "model/passes.h"

#define DS_EXACT_LEVELS 6

/* The room holds two vectors. */
enum ds_exact_vector {
    DS_BLOCK_STATES,
    DS_BLOCK_RATES, /* after an evaluation, if the body is small enough for the analysis */
    DS_EXACT_VECTORS
};

/* The orders of a motion: x, v, and the acceleration without any load. */
#define DS_ORDERS 3

/*
 * What steps of one length need. Within a step the blocks are seen only at the coordinates, as the
 * sum of where they would go alone and what the earlier stages' loads do there. So a step takes two
 * passes over the blocks, however many stages it has.
 */
struct ds_exact_level {
    double *step;        /* its pack */
    double *ahead;       /* the views of x and v after half the step, then after all of it */
    double *ahead_loads; /* those of the two accelerations, if the remainder carries */

    /*
     * A matrix for each order, with a row for each coordinate: how all move under a unit load there
     * that lasts for the first half of the step; at the end of that half, and of the step.
     */
    double *pushed, *coasted;
};

struct ds_exact {
    const struct ds_structure *structure; /* the one that has the reduction */
    const struct ds_reduction *reduction;
    const struct ds_passes *passes;
    bool linear;  /* there is no remainder */
    bool carries; /* the remainder has mass, or coordinates of its own */
    bool probed;  /* the analysis may set the blocks, and leave q and v behind */

    double *present;  /* the views of each order */
    double *mobility; /* a row for each coordinate: the acceleration signals of a unit load there */

    /* Each level has twice the sub-steps of the one before. */
    size_t level_count;
    struct ds_exact_level levels[DS_EXACT_LEVELS];

    _Alignas(DS_LINE) double numbers[];
};

/* exact_levels.c. Completes a head for a body that knows its sub-steps. NULL without memory. */
struct ds_exact *ds_exact_discretise(const struct ds_exact *head, const struct ds_body *body);

/* exact_step.c */
bool ds_exact_evaluate(const struct ds_body *body, struct ds_body_state *state, double t,
                       const double *loads, const struct ds_kinematics *imposed);
bool ds_exact_advance(const struct ds_body *body, struct ds_body_state *state, double t,
                      const struct ds_drive *drive);
void ds_exact_place(const struct ds_body *body, struct ds_body_state *state);

/* exact_step.c. For a structure that is split: q and v are the state, and there is no room. */
bool ds_exact_advance_split(const struct ds_body *body, struct ds_body_state *state, double t,
                            const struct ds_drive *drive);

#endif
