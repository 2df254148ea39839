/*
 * A disturbed run of the real engine beside its undisturbed twin, and how far apart they are in
 * each window of time. It watches the model's coordinates and velocities, and every input.
 */
#ifndef DS_STABILITY_BASIN_RUN_H
#define DS_STABILITY_BASIN_RUN_H

#include "setup/test.h"

#define DS_MAX_WATCHED (2 * DS_MAX_COORDINATES + DS_MAX_CHANNELS)

/* A value for each watched quantity, in its own unit. */
struct ds_sizes {
    double of[DS_MAX_WATCHED];
};

struct ds_window {
    struct ds_sizes offset; /* the largest difference from the twin */
    struct ds_sizes swing;  /* half the range of that difference */
    double time;            /* at its end, s */
    bool twin_faulted;
    struct ds_error fault; /* empty unless a fault ended it */
};

/* As ds_test_change, but to run on the simulated rig. The error is the first problem. */
struct ds_test *ds_test_with(const struct ds_test *test, const struct ds_change *changes,
                             size_t count, struct ds_error *error);

size_t ds_watched_count(const struct ds_test *test);

struct ds_pair;

/* Borrows the tests, which have the option `simulated`. A twin that is NULL stays at zero. */
struct ds_pair *ds_pair_create(const struct ds_test *test, const struct ds_test *twin,
                               struct ds_error *error);
void ds_pair_destroy(struct ds_pair *pair);

/* Runs that many more ticks. False at a fault. */
bool ds_pair_run(struct ds_pair *pair, uint64_t ticks, struct ds_window *window);

#endif
