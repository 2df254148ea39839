/* Points in the plane of a chart, from a CSV file whose header names the two parameters. */
#ifndef DS_CTL_STABILITY_CHART_POINTS_H
#define DS_CTL_STABILITY_CHART_POINTS_H

#include "config/catalog.h"

/* SI. All zeros is none. */
struct ds_chart_points {
    double *at[2];
    size_t count;
};

/*
 * A column's name may be short or full, with a unit in brackets; a cell may have its own unit.
 * Other columns, and the lines above the header, are ignored. Release the points in either case.
 */
bool ds_chart_points_read(const char *path, const struct ds_setting *const axes[2],
                          struct ds_chart_points *points, struct ds_error *error);
void ds_chart_points_release(struct ds_chart_points *points);

#endif
