/* Draws a stability chart, with others to compare, and quantities along its boundary. */
#ifndef DS_CTL_STABILITY_CHART_PLOT_H
#define DS_CTL_STABILITY_CHART_PLOT_H

#include "ctl/plot/figure.h"
#include "ctl/stability/chart_points.h"
#include "stability/chart.h"

#define DS_CHART_PLOT_MAX_CHARTS 6

enum ds_along {
    DS_ALONG_FREQUENCY,
    DS_ALONG_OMEGA,
    DS_ALONG_DELTA,
    DS_ALONG_CRITICAL_GAIN,
    DS_ALONGS
};

struct ds_chart_plot {
    const char *title, *source; /* as in a figure */
    struct ds_axis axes[2];
    double present[2];
    struct ds_chart_points measured; /* borrowed */

    /* The first is shaded. With several, each has a colour and a label. */
    size_t count;
    struct ds_chart *charts[DS_CHART_PLOT_MAX_CHARTS];
    const char *labels[DS_CHART_PLOT_MAX_CHARTS];

    bool along[DS_ALONGS]; /* each adds a panel, over the first axis */
    size_t sensor;         /* whose critical gain that is */
};

bool ds_chart_plot_save(const struct ds_chart_plot *plot, const char *path, struct ds_error *error);

#endif
