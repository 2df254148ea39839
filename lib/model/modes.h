/* A structure's modes of small motion about rest. Not for the loop thread. */
#ifndef DS_MODEL_MODES_H
#define DS_MODEL_MODES_H

#include <complex.h>

#include "model/structure.h"

enum ds_mode_kind {
    DS_MODE_UNSTABLE, /* its stiffness is negative */
    DS_MODE_RIGID,    /* it has none */
    DS_MODE_ELASTIC,
    DS_MODE_TRUNCATED, /* it acts only statically, and has only its omega */
};

/*
 * The frequency and the shape are those without damping. The poles are exact, also where damping
 * couples the modes: each goes to the mode that has the largest part in its motion.
 */
struct ds_mode {
    enum ds_mode_kind kind;
    double omega;                     /* rad/s; 0 unless it is elastic */
    double complex poles[2];          /* 1/s; a conjugate pair, or real with the greater first */
    double shape[DS_MAX_COORDINATES]; /* of unit modal mass */
};

struct ds_modes {
    size_t count;
    struct ds_mode at[DS_MAX_COORDINATES]; /* by rising stiffness */
};

/* With the set of coordinates `held` fixed. Of a reduction, the lowest that it keeps. */
bool ds_modes_find(const struct ds_structure *structure, ds_coordinate_set held,
                   struct ds_modes *modes, struct ds_error *error);

/* All of a structure that has a reduction. The caller frees them. */
struct ds_mode *ds_modes_of_reduced(const struct ds_structure *structure, size_t *count,
                                    struct ds_error *error);

/* Of the oscillator that has an elastic mode's poles. From 1 on it is overdamped. */
double ds_mode_damping_ratio(const struct ds_mode *mode);

#endif
