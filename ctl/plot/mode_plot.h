/* Draws mode shapes: along the beam where a structure has one, and else by coordinate. */
#ifndef DS_CTL_PLOT_MODE_PLOT_H
#define DS_CTL_PLOT_MODE_PLOT_H

#include "model/modes.h"

/* One structure within the whole whose modes were found. */
struct ds_mode_part {
    const char *prefix; /* for its coordinates' names */
    const struct ds_structure *structure;
    double shapes[DS_MAX_COORDINATES][DS_MAX_COORDINATES]; /* a row a mode, in its coordinates */
};

/* Leaves rigid-body modes out. */
bool ds_mode_plot(const struct ds_modes *modes, const struct ds_mode_part *parts, size_t part_count,
                  const char *title, const char *path, struct ds_error *error);

#endif
