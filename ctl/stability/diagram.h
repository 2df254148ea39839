/* A bifurcation diagram: branches of orbits and the equilibrium, solid where they are stable. */
#ifndef DS_CTL_STABILITY_DIAGRAM_H
#define DS_CTL_STABILITY_DIAGRAM_H

#include "ctl/plot/figure.h"
#include "stability/bistable.h"

#define DS_DIAGRAM_MAX_CURVES 6

struct ds_diagram_curve {
    const char *label;
    const struct ds_branch *branch;
    double length; /* the unit in which its normal form gives the amplitude */
};

/* The equilibrium and the bistable range are those of the first curve. It borrows all. */
struct ds_diagram {
    const char *title;   /* or NULL */
    struct ds_axis x, y; /* x has both its ends, and y its max */
    struct ds_diagram_curve curves[DS_DIAGRAM_MAX_CURVES];
    size_t count;
    struct ds_stretch judged; /* where the equilibrium's stability is known */
    const struct ds_stretches *stable;
};

/* Replaces a file of that name, but only once the new one is whole. */
bool ds_diagram_save(const struct ds_diagram *diagram, const char *path, struct ds_error *error);

#endif
