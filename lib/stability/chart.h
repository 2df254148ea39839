/*
 * Where a test is stable in the plane of two parameters: a grid of verdicts, the outline of the
 * stable region with what crosses there, and its double-Hopf points. It draws nothing.
 */
#ifndef DS_STABILITY_CHART_H
#define DS_STABILITY_CHART_H

#include "stability/normal_form.h"

#define DS_CHART_MAX_NODES 2000 /* along an axis */
#define DS_CHART_BEST_POINTS 67

struct ds_chart_axis {
    const char *name; /* in full; borrowed */
    double from, to;  /* ascending */
    size_t count;     /* of nodes, both ends included */
};

enum ds_chart_state {
    DS_CHART_UNSTABLE,
    DS_CHART_STABLE,
    DS_CHART_REFUSED,
    DS_CHART_UNDECIDED, /* the count of roots did not converge */
    DS_CHART_STATES
};

enum ds_chart_kind {
    DS_CHART_FRAME, /* not a crossing: the chart ends here, or what is known of it */
    DS_CHART_HOPF,
    DS_CHART_REAL,
    DS_CHART_NEUTRAL,
    DS_CHART_DOUBLE_HOPF,
};

/* In lower case, as in "stable" and "double_hopf". */
const char *ds_chart_state_name(enum ds_chart_state state);
const char *ds_chart_kind_name(enum ds_chart_kind kind);

/* What a point does not have is NaN. */
struct ds_chart_point {
    double at[2];
    size_t loop;
    enum ds_chart_kind kind;
    double omega[2]; /* rad/s; a double-Hopf point has both, the higher first */
    bool classified;
    enum ds_hopf_type type;
    double delta; /* as in ds_normal_form, along the chart's `main_axis` */
    double critical[DS_SENSORS];
};

/* Closed loops, one after the other, each with its region on the left. */
struct ds_outline {
    struct ds_chart_point *points;
    size_t count;
};

/* The point after, round its own loop. */
size_t ds_outline_next(const struct ds_outline *outline, size_t index);

struct ds_chart {
    struct ds_chart_axis axes[2];
    int main_axis; /* the second, unless only the first is a linear gain */

    unsigned char *states; /* enum ds_chart_state; the first axis runs fastest */
    size_t totals[DS_CHART_STATES];
    size_t verdicts; /* the nodes that were judged; the others follow from those around them */

    struct ds_measured_band band; /* all zeros with a model */

    struct ds_outline stable;
    struct ds_outline unknown;           /* refused or undecided; to half a cell */
    struct ds_chart_point *double_hopfs; /* each once, ascending along the first axis */
    size_t double_hopf_count;

    /* Along the main axis, the value that damps best; NaN if none does within the chart. */
    struct ds_chart_best {
        size_t count;
        double at[2][DS_CHART_BEST_POINTS];
    } best;

    /* The first of each kind of trouble; or empty. */
    struct ds_error refusal, undecided, unlocated, unclassified;
};

/*
 * Without `every_form`, most Hopf points take their type from those around them and have no delta
 * or critical gain. Fails if no node can be judged.
 */
struct ds_chart *ds_chart_create(const struct ds_subject *subject,
                                 const struct ds_chart_axis axes[2], bool every_form,
                                 const struct ds_workers *workers, struct ds_error *error);
void ds_chart_destroy(struct ds_chart *chart);

/* Fills `best`, which is empty until then. */
void ds_chart_find_best(const struct ds_subject *subject, const struct ds_workers *workers,
                        struct ds_chart *chart);

/* The parameter's value at a node, or between two. */
double ds_chart_value(const struct ds_chart_axis *axis, double node);

#endif
