/* What dsctl chart says of a chart: as CSV, as JSON, and from that as text. */
#ifndef DS_CTL_STABILITY_CHART_REPORT_H
#define DS_CTL_STABILITY_CHART_REPORT_H

#include "convert/csv.h"
#include "ctl/stability/analysis.h"
#include "ctl/stability/chart_plot.h"

/* For ds_plane_write. The first takes a struct ds_chart, and the second a struct ds_chart_plot. */
void ds_chart_print_grid(struct ds_csv *csv, const void *context);
void ds_chart_print_boundary(struct ds_csv *csv, const void *context);

/* The command's result. Each of the plot's charts needs a label, which may be empty. */
json_t *ds_chart_describe(const struct ds_analysis *analysis, const struct ds_interval spans[2],
                          const struct ds_chart_plot *plot);

void ds_chart_print(const json_t *result);

#endif
