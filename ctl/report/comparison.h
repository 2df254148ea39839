/* What differs between two runs, as `dsctl diff --json` gives it. */
#ifndef DS_CTL_REPORT_COMPARISON_H
#define DS_CTL_REPORT_COMPARISON_H

#include "ctl/report/playback.h"

/* Reads both windows; the caller checks whether that `failed`. */
json_t *ds_compare_runs(struct ds_playback *a, struct ds_playback *b);

/* Adds min, max, mean and rms to the object. */
struct ds_tally;
json_t *ds_describe_tally(json_t *object, const struct ds_tally *tally);

#endif
