/* From a trail's rows at the full rate to the few points that a plot needs. No peak is lost. */
#ifndef DS_CTL_PANEL_REDUCE_H
#define DS_CTL_PANEL_REDUCE_H

#include "ctl/live/trail.h"

/* Ticks from `from` to before `to`, in columns of `step` ticks. */
struct ds_columns {
    int64_t from, to, step;
};

/*
 * The arrays `ticks` and `values` of a line through each column's extremes, of which there may be
 * DS_ENVELOPE_COLUMNS. A null in both breaks the line where rows are lost or not finite.
 */
json_t *ds_reduce_trace(const struct ds_trail *trail, size_t signal, struct ds_columns columns);

/* The same for two signals, as `ticks`, `x` and `y`: the rows at which either has an extreme. */
json_t *ds_reduce_path(const struct ds_trail *trail, const size_t signals[2],
                       struct ds_columns columns);

/*
 * Welch's estimate over so many of the newest ticks: `frequencies`, their `densities` in the
 * signal's unit per root Hz, and the `resolution`. Where bins crowd on a logarithmic axis, only the
 * highest is given. Null for too few rows. Only one thread at a time may call it.
 */
json_t *ds_reduce_spectrum(const struct ds_trail *trail, size_t signal, int64_t ticks);

#endif
