/*
 * Whether one disturbance dies away. Every time comes from the test's slowest decay near rest, and
 * every size from its own noise and from runs that have recovered.
 */
#ifndef DS_STABILITY_BASIN_FATE_H
#define DS_STABILITY_BASIN_FATE_H

#include "stability/basin/run.h"

enum ds_fate {
    DS_FATE_RECOVERS,
    DS_FATE_FAULT,    /* as at a trip */
    DS_FATE_SETTLES,  /* on an orbit, or at another equilibrium */
    DS_FATE_PERSISTS, /* it neither settles nor shrinks */
    DS_FATE_UNDECIDED,
};

/* "recovers", "fault", "settles", "persists" or "undecided". */
const char *ds_fate_name(enum ds_fate fate);

/* What the runs of one test are measured with. */
struct ds_gauge {
    const struct ds_test *test; /* borrowed */
    const char *name;           /* of the disturbance; borrowed */
    char start[DS_PATH_SIZE];   /* the parameter that fires a kick; or empty */
    double begin;               /* when the disturbance has ended, s */
    struct ds_test *twin;       /* NULL if the undisturbed test stays at zero */
    struct ds_error hopeless;   /* why no disturbance can recover; or empty */

    double decay_time, window; /* s */
    bool drifts;               /* it has a free coordinate, which may come to rest anywhere */
    size_t count;
    struct ds_sizes noise;
    struct ds_sizes safe; /* a motion that shrinks within these recovers; zero until one has */
};

/* Release the gauge even after a failure. */
bool ds_gauge_make(struct ds_gauge *gauge, const struct ds_test *test, const char *name,
                   struct ds_error *error);
void ds_gauge_release(struct ds_gauge *gauge);

/* The test with that disturbance. The caller destroys it. */
struct ds_test *ds_gauge_disturb(const struct ds_gauge *gauge, double value,
                                 struct ds_error *error);

struct ds_trial {
    double value;
    enum ds_fate fate;
    double time;           /* at which that was decided, s */
    struct ds_error fault; /* its reason, if that is the fate */
    struct ds_sizes safe;  /* for the gauge, if it recovers */
};

/* Runs trial->value and fills in the rest. */
bool ds_trial_run(const struct ds_gauge *gauge, struct ds_trial *trial, struct ds_error *error);

#endif
