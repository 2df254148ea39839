/* The place on a line where the slowest motion dies away the fastest. */
#ifndef DS_STABILITY_DAMPING_H
#define DS_STABILITY_DAMPING_H

#include "stability/system.h"
#include "stability/workers.h"

struct ds_best_damping {
    double t;
    double abscissa; /* the largest real part there, 1/s, of the roots that a loop moves */
};

#define DS_DAMPING_MAX_CELLS 96
#define DS_DAMPING_MAX_VALLEYS 4

/* It looks at this many even cells, and goes down the deepest valleys among them. */
struct ds_damping_effort {
    size_t cells, valleys;
    int steps;                        /* five shrink the bracket tenfold */
    const struct ds_workers *workers; /* may be NULL */
};

/* The best of the whole range, in which there may be several local ones. */
bool ds_line_best_damping(const struct ds_line *line, double from, double to,
                          struct ds_damping_effort effort, struct ds_best_damping *best,
                          struct ds_error *error);

#endif
