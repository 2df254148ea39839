/* What a plot knows of a run's signals: which are the main ones, and where they trip. */
#ifndef DS_CTL_PLOT_RUN_SIGNALS_H
#define DS_CTL_PLOT_RUN_SIGNALS_H

#include "ctl/plot/scale.h"
#include "record/choice.h"
#include "record/reader.h"

/* A few signals that tell what happened: motion first, then loads. Takes the extent of each. */
void ds_run_main_signals(const struct ds_run_info *info, const struct ds_extent *extents,
                         struct ds_choice *choice);

/* The tightest limits of that signal's trips as the run began; infinite where there is none. */
struct ds_trip_limits {
    double low, high;
};
struct ds_trip_limits ds_run_trip_limits(const struct ds_run_info *info, const char *signal);

/* "force" for "N"; empty if the unit does not tell. */
const char *ds_quantity_name(const char *unit);

#endif
