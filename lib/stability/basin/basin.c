#include "stability/basin.h"

#include <math.h>
#include <stdlib.h>

/* Windows that recover can lie above the threshold, so wide brackets are crossed in small steps. */
#define SCAN_STEPS 16
#define MAX_BATCH 16
#define SMALLEST 1e-6 /* of the range's end: if that does not recover, nothing does */

struct hunt {
    const struct ds_basin_search *search;
    const struct ds_workers *workers;
    size_t batch; /* runs at a time */
    struct ds_gauge gauge;
    struct ds_basin *basin;
    struct attempt {
        struct ds_trial trial;
        bool done;
        struct ds_error error;
    } attempts[MAX_BATCH];
};

const char *ds_basin_outcome_name(enum ds_basin_outcome outcome)
{
    static const char *const names[] = {"found", "all_recover", "none_recovers", "undecided"};

    return names[outcome];
}

static void attempt(void *context, size_t index)
{
    struct hunt *hunt = context;
    struct attempt *own = &hunt->attempts[index];

    own->done = ds_trial_run(&hunt->gauge, &own->trial, &own->error);
}

static void note_failure(struct ds_basin *basin, const struct ds_trial *trial)
{
    if (trial->fate == DS_FATE_UNDECIDED) {
        basin->outcome = DS_BASIN_UNDECIDED;
        ds_error_set(&basin->reason, "the run from %.6g is still undecided after %.6g s",
                     trial->value, trial->time);
        return;
    }

    basin->fails = trial->value;
    basin->fate = trial->fate;
    if (trial->fate == DS_FATE_FAULT)
        ds_error_set(&basin->reason, "the run ends in a fault after %.4g s: %s", trial->time,
                     trial->fault.message);
    else if (trial->fate == DS_FATE_SETTLES)
        ds_error_set(&basin->reason, "the motion settles on an orbit or at another equilibrium");
    else
        ds_error_set(&basin->reason, "the motion has not shrunk after %.4g s", trial->time);
}

/* Tries from + k x step for k from `first` to `last`, up to the first that does not recover. */
static bool walk(struct hunt *hunt, double from, double step, size_t first, size_t last,
                 struct ds_error *error)
{
    struct ds_workers quiet = {.threads = (int)hunt->batch};

    for (size_t k = first; k <= last; k += hunt->batch) {
        size_t count = last - k + 1 < hunt->batch ? last - k + 1 : hunt->batch;

        for (size_t i = 0; i < count; i++)
            hunt->attempts[i].trial.value = from + (double)(k + i) * step;
        ds_workers_run(&quiet, count, attempt, hunt);
        hunt->basin->runs += count;

        for (size_t i = 0; i < count; i++) {
            const struct attempt *own = &hunt->attempts[i];

            if (!own->done)
                return DS_FAIL(error, "%s", own->error.message);
            if (own->trial.fate != DS_FATE_RECOVERS) {
                note_failure(hunt->basin, &own->trial);
                return true;
            }
            hunt->basin->recovers = own->trial.value;
            hunt->gauge.safe = own->trial.safe;
        }
    }
    return true;
}

/* In bits of the threshold that are known. */
static void report(const struct hunt *hunt, double width)
{
    double total = ceil(-log2(hunt->search->tolerance));
    double done = width > hunt->search->tolerance ? floor(-log2(width)) : total;

    if (hunt->workers && hunt->workers->progress)
        hunt->workers->progress(hunt->workers->context, (size_t)done, (size_t)total);
}

static bool narrow(struct hunt *hunt, struct ds_error *error)
{
    const struct ds_basin_search *search = hunt->search;
    struct ds_basin *basin = hunt->basin;

    while (basin->outcome == DS_BASIN_FOUND) {
        double low = isnan(basin->recovers) ? 0 : basin->recovers;
        double width = 1 - low / basin->fails;
        size_t parts = (size_t)fmax(ceil(SCAN_STEPS * width), (double)hunt->batch + 1);

        report(hunt, width);
        if (width <= search->tolerance)
            break;

        if (low == 0 && (search->from != 0 || basin->fails / search->to < SMALLEST)) {
            basin->outcome = DS_BASIN_NONE_RECOVERS;
            ds_error_prefix(&basin->reason, "even from %.6g", basin->fails);
        } else if (!walk(hunt, low, (basin->fails - low) / (double)parts, 1, parts - 1, error)) {
            return false;
        }
    }
    return true;
}

static bool hunt_down(struct hunt *hunt, struct ds_error *error)
{
    const struct ds_basin_search *search = hunt->search;
    struct ds_basin *basin = hunt->basin;
    double steps = ceil(SCAN_STEPS * (1 - search->from / search->to));

    if (*hunt->gauge.hopeless.message) {
        basin->outcome = DS_BASIN_NONE_RECOVERS;
        basin->reason = hunt->gauge.hopeless;
        return true;
    }

    report(hunt, 1);
    if (!walk(hunt, search->from, (search->to - search->from) / steps, search->from == 0,
              (size_t)steps, error))
        return false;

    if (basin->outcome == DS_BASIN_FOUND && isnan(basin->fails)) {
        basin->outcome = DS_BASIN_ALL_RECOVER;
        basin->recovers = search->to;
        ds_error_set(&basin->reason, "every run up to %.6g recovers", search->to);
    }
    if (!narrow(hunt, error))
        return false;

    if (basin->outcome == DS_BASIN_FOUND)
        basin->threshold = (basin->recovers + basin->fails) / 2;
    report(hunt, 0);
    return true;
}

static struct ds_basin unknown(enum ds_basin_outcome outcome)
{
    return (struct ds_basin){outcome, NAN, NAN, NAN, .fate = DS_FATE_UNDECIDED};
}

bool ds_basin_find(const struct ds_test *test, const struct ds_basin_search *search,
                   const struct ds_workers *workers, struct ds_basin *basin, struct ds_error *error)
{
    double ratio = search->from / search->to;

    *basin = unknown(DS_BASIN_FOUND);
    if (!(ratio >= 0 && ratio < 1))
        return DS_FAIL(error, "the range must lie on one side of zero; search each side by itself");

    struct hunt *hunt = calloc(1, sizeof *hunt);

    if (!hunt)
        return DS_FAIL(error, "out of memory");

    hunt->search = search;
    hunt->workers = workers;
    hunt->basin = basin;
    hunt->batch = workers ? (size_t)fmin(fmax(workers->threads, 1), MAX_BATCH) : 1;

    bool done = ds_gauge_make(&hunt->gauge, test, search->name, error) && hunt_down(hunt, error);

    ds_gauge_release(&hunt->gauge);
    free(hunt);
    return done;
}

struct curve {
    const struct ds_test *test;
    const struct ds_basin_search *search;
    const char *parameter;
    const double *values;
    struct ds_basin *basins;
};

static void find_point(void *context, size_t index)
{
    const struct curve *curve = context;
    struct ds_basin *basin = &curve->basins[index];
    struct ds_number value = ds_number(curve->values[index]);
    struct ds_error error;
    struct ds_test *test =
        ds_test_with(curve->test, &(struct ds_change){curve->parameter, value.text}, 1, &error);

    if (!test || !ds_basin_find(test, curve->search, NULL, basin, &error)) {
        *basin = unknown(DS_BASIN_UNDECIDED);
        basin->reason = error;
    }
    ds_test_destroy(test);
}

bool ds_basin_curve(const struct ds_test *test, const struct ds_basin_search *search,
                    const char *parameter, const double *values, size_t count,
                    const struct ds_workers *workers, struct ds_basin *basins,
                    struct ds_error *error)
{
    struct curve curve = {test, search, parameter, values, basins};

    ds_workers_run(workers, count, find_point, &curve);
    for (size_t i = 0; i < count; i++) {
        if (basins[i].outcome != DS_BASIN_UNDECIDED || basins[i].runs > 0)
            return true;
    }
    return count == 0 || DS_FAIL(error, "%s", basins[0].reason.message);
}
