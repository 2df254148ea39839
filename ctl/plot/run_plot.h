/* Draws a run: its signals in stacked panels over one time axis, with its events marked. */
#ifndef DS_CTL_PLOT_RUN_PLOT_H
#define DS_CTL_PLOT_RUN_PLOT_H

#include <limits.h>
#include <stdio.h>

#include "base/error.h"
#include "base/rows.h"
#include "record/reader.h"

struct ds_run_plot_request {
    const char *run;     /* the folder */
    const char *out;     /* ends in .png, .svg or .pdf. NULL for the run's name and .png, here. */
    const char *signals; /* names or patterns, separated by commas; NULL for the main ones */
    const char *title;   /* NULL for the run's name; empty for none */
    double from, to;     /* seconds from the run's first row; NAN for that end of the run */
    FILE *embedded;      /* takes the picture in place of `out`; or NULL */
};

struct ds_run_plot_result {
    char path[PATH_MAX]; /* of the picture */
    double from, to;     /* as drawn */
    uint64_t rows;       /* within that time */
    size_t events;
    size_t signal_count;
    struct ds_signal signals[DS_MAX_SIGNALS];
};

/* For a figure's `source`: "run kick of 2026-01-31T09:30:00.000Z, conf/arm.yaml". */
struct ds_run_source {
    char text[1024];
};
struct ds_run_source ds_run_source(const char *name, const struct ds_run_info *info);

/* Replaces a picture of that name, but only once the new one is whole. */
bool ds_run_plot(const struct ds_run_plot_request *request, struct ds_run_plot_result *result,
                 struct ds_error *error);

#endif
