/*
 * The method that steps a structure's reduction exactly. What its `mass` and `dynamics` add, which
 * is elements or a joined specimen, is the remainder: it acts on the blocks as a load.
 */
#ifndef DS_MODEL_EXACT_H
#define DS_MODEL_EXACT_H

#include "model/blocks.h"
#include "model/methods.h"
#include "model/reduction.h"

/* The room holds four vectors. */
enum ds_exact_vector {
    DS_BLOCK_STATES,
    DS_BLOCK_RATES, /* after an evaluation; scratch within a step, as the others are */
    DS_FIRST_STAGE,
    DS_SECOND_STAGE,
    DS_EXACT_VECTORS
};

struct ds_exact {
    const struct ds_structure *structure; /* the one that has the reduction */
    const struct ds_reduction *reduction;
    bool linear;  /* there is no remainder */
    bool carries; /* the remainder has mass, or coordinates of its own */

    /* Each level has twice the sub-steps of the one before, and factors of its own. */
    size_t levels;
    double factors[];
};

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
