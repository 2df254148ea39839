/* The steps that make a chart, in their order. Each is false only when out of memory. */
#ifndef DS_STABILITY_CHART_PRIVATE_H
#define DS_STABILITY_CHART_PRIVATE_H

#include "stability/chart.h"

struct ds_charting {
    const struct ds_subject *subject;
    const struct ds_workers *workers;
    bool every_form;
    struct ds_chart *chart;
    struct ds_verdict *verdicts; /* for each node; set beside every change of state */
};

/* The line through `at` on which t is the value along that axis. */
struct ds_line ds_chart_line(const struct ds_charting *charting, const double at[2], int axis);

struct ds_chart_point ds_chart_blank_point(double x, double y, size_t loop);

bool ds_chart_survey(struct ds_charting *charting);

/* Where an outline leaves a node: towards another, or at the frame to that node itself. */
struct ds_chart_edge {
    size_t inside, outside;
};

/* Around the nodes whose state's bit is in `states`. Each point is the middle of its edge. */
bool ds_chart_trace(const struct ds_chart *chart, unsigned states, struct ds_outline *outline,
                    struct ds_chart_edge **edges);

bool ds_chart_locate(struct ds_charting *charting, const struct ds_chart_edge *edges);
bool ds_chart_find_corners(struct ds_charting *charting);
bool ds_chart_find_types(struct ds_charting *charting);

#endif
