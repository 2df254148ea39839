/*
 * A copy of a test's plans without all that is not smooth or not constant: excitation, noise,
 * drift, hum, quantisation, limits and trips. It begins at a given pose.
 *
 * Its delays are cut by whole ticks to under five, so that a few samples hold each line's whole
 * effect, whatever the delay.
 */
#ifndef DS_STABILITY_QUIET_H
#define DS_STABILITY_QUIET_H

#include "stability/gaps.h"
#include "stability/subject.h"

struct ds_quiet {
    struct ds_plan plan;
    struct ds_rig_plan rig;
    struct ds_daq_request request;
    struct ds_gaps gaps; /* an input that is a whole gap reads zero */

    size_t cut_count;
    struct ds_cut {
        const double *ticks;
        double removed;
    } cuts[DS_MAX_LINKS * (1 + DS_MAX_ORDER) + DS_MAX_ACTUATORS + 1];
};

/* Borrows the test's structures. NULL when out of memory. */
struct ds_quiet *ds_quiet_create(const struct ds_test *test, const struct ds_pose *about);
void ds_quiet_destroy(struct ds_quiet *quiet);

/* The ticks that were cut from one of its delays. */
double ds_quiet_cut(const struct ds_quiet *quiet, const double *ticks);

#endif
