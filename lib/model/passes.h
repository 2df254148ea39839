/*
 * The two passes over a reduction's blocks that a step takes, four blocks at a time. Each reads its
 * matrices once, from a pack that holds them in the order of use.
 *
 * Every variant does the same operations in the same order, with no fused multiply and add, so all
 * give the same bits. The passes are real-time safe.
 */
#ifndef DS_MODEL_PASSES_H
#define DS_MODEL_PASSES_H

#include "model/reduction.h"
#include "signal/step.h"

#define DS_VIEWS 4
#define DS_STEP_VIEWS 3
#define DS_PLAIN_VIEWS 3 /* the arrays for those unless it is mixed: one for x, and two for a */

/* out_i . (view w), for each of a few matrices and each coordinate i. */
struct ds_sights {
    double at[DS_VIEWS][DS_MAX_COORDINATES];
};

/* A load on each coordinate, at each point of the step. */
struct ds_step_loads {
    double at[DS_STEP_POINTS][DS_MAX_COORDINATES];
};

struct ds_passes {
    const char *name;
    bool (*is_usable)(void); /* on this processor */

    /* Sets the sights of a set of coordinates. */
    void (*look)(const struct ds_reduction *reduction, const double *views, const double *w,
                 ds_coordinate_set wanted, struct ds_sights *sights);

    /* Moves w on by a step. The sights are every coordinate's, of the new w. */
    void (*step)(const struct ds_reduction *reduction, const double *pack,
                 const struct ds_step_loads *loads, double *w, struct ds_sights *sights);
};

/* The quickest first. The last is portable, and NULL follows it. */
extern const struct ds_passes *const ds_passes_variants[];

const struct ds_passes *ds_passes_choose(void);

/* A pack's size, in numbers. It is quickest at a multiple of DS_LINE bytes. */
size_t ds_views_size(const struct ds_reduction *reduction);
size_t ds_step_pack_size(const struct ds_reduction *reduction);

/* Matrices are laid out as A is. */
void ds_pack_views(const struct ds_reduction *reduction, const double *const views[DS_VIEWS],
                   double *pack);

/* `factors` are those of ds_blocks_discretise. The first view is the identity, and the second A. */
void ds_pack_step(const struct ds_reduction *reduction, const double *factors,
                  const double *const views[DS_STEP_VIEWS], double *pack);

#endif
