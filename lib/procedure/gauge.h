/* The size of a signal's motion, window by window, and whether it has become steady. */
#ifndef DS_PROCEDURE_GAUGE_H
#define DS_PROCEDURE_GAUGE_H

#include "setup/test.h"

struct ds_reading {
    double amplitude; /* half of the greatest minus the least */
    double mean,
        rms; /* under a Hann window, so part of a cycle hardly counts; rms about the mean */
};

/* Start with the first three members. */
struct ds_gauge {
    uint64_t window;  /* ticks */
    double tolerance; /* of the rms, from one window to the next */
    double floor;     /* an amplitude up to this is steady */

    struct ds_reading reading; /* of the last whole window */
    int windows, agreements;
    uint64_t count;
    double origin, min, max, weight, sum, squares;
};

/* Gives whether this value ended a window. */
bool ds_gauge_add(struct ds_gauge *gauge, double value);

/* Under the floor, or with three windows in a row that agree. */
bool ds_gauge_is_steady(const struct ds_gauge *gauge);

/* The signal to measure. Without a name it is the model's first, or else the first input. */
const struct ds_signal *ds_gauge_signal(const struct ds_test *test, const char *name,
                                        struct ds_error *error);

#endif
