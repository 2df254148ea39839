/* The boundaries of stability along single parameters, as the command stability reports them. */
#ifndef DS_CTL_STABILITY_BOUNDARIES_H
#define DS_CTL_STABILITY_BOUNDARIES_H

#include "ctl/stability/analysis.h"
#include "stability/system.h"

/* Both add what could not be found, and advice, to the array `warnings`. */

/* Adds `range` and `crossings` to the result. False if the sweep failed. */
bool ds_boundaries_sweep(const struct ds_analysis *analysis, const struct ds_interval *interval,
                         json_t *result, json_t *warnings, struct ds_error *error);

/* An array with the nearest boundary on either side in each gain and delay. */
json_t *ds_boundaries_nearest(const struct ds_analysis *analysis,
                              const struct ds_spectrum *spectrum, const struct ds_verdict *verdict,
                              json_t *warnings);

#endif
