/*
 * The largest disturbance from which a test recovers, by runs of the real engine with the test's
 * noise, limits and trips. To recover is to rejoin the run in which the disturbance is zero.
 */
#ifndef DS_STABILITY_BASIN_H
#define DS_STABILITY_BASIN_H

#include "stability/basin/fate.h"
#include "stability/workers.h"

struct ds_basin_search {
    const char *name; /* in full: an initial value, or the amplitude of an excitation that ends */
    double from, to;  /* of one sign; `from` is the nearer to zero, and may be zero */
    double tolerance; /* the width of the last bracket, as a part of the threshold */
};

enum ds_basin_outcome {
    DS_BASIN_FOUND,
    DS_BASIN_ALL_RECOVER,
    DS_BASIN_NONE_RECOVERS,
    DS_BASIN_UNDECIDED,
};

/* "found", "all_recover", "none_recovers" or "undecided". */
const char *ds_basin_outcome_name(enum ds_basin_outcome outcome);

struct ds_basin {
    enum ds_basin_outcome outcome;
    double threshold;       /* NaN unless it was found */
    double recovers, fails; /* the bracket; NaN for a side that no run has shown */
    enum ds_fate fate;      /* of the run at `fails` */
    struct ds_error reason; /* what happens beyond the threshold, or why there is none */
    size_t runs;
};

/* The first failure on the way out from zero counts. */
bool ds_basin_find(const struct ds_test *test, const struct ds_basin_search *search,
                   const struct ds_workers *workers, struct ds_basin *basin,
                   struct ds_error *error);

/*
 * The same at `count` values of another parameter. A value at which the search fails is undecided,
 * with the error as its reason. Fails only if all do.
 */
bool ds_basin_curve(const struct ds_test *test, const struct ds_basin_search *search,
                    const char *parameter, const double *values, size_t count,
                    const struct ds_workers *workers, struct ds_basin *basins,
                    struct ds_error *error);

#endif
