/* A test's signals, averaged over a stretch of rows. */
#ifndef DS_CTL_DIAGNOSE_READING_H
#define DS_CTL_DIAGNOSE_READING_H

#include "daq/bench.h"
#include "procedure/stand.h"

/* By the signals' indices in the plan. */
struct ds_reading {
    size_t signal_count;
    uint64_t rows, last_tick;
    uint32_t flags; /* of any row */
    double mean[DS_MAX_SIGNALS], min[DS_MAX_SIGNALS], max[DS_MAX_SIGNALS];
    double squares[DS_MAX_SIGNALS]; /* about the mean */
};

/* Watches every signal of the stand's test, as ds_reading_take needs. */
bool ds_reading_watch(struct ds_stand *stand, struct ds_error *error);

/* Over the next `seconds`, and at least two rows. */
bool ds_reading_take(struct ds_reading *reading, struct ds_stand *stand, double seconds,
                     struct ds_error *error);

/* The standard deviation. */
double ds_reading_noise(const struct ds_reading *reading, size_t signal);

/* -1 if there is none. The name may begin with "inputs." or "outputs.". */
int ds_channel_named(const struct ds_channels *channels, const char *name);

/* Of an input of the test; NULL without a bench. */
const struct ds_wire *ds_input_wire(const struct ds_test *test, size_t input);

/* What the card sees while that input reads `value`; NaN without a bench, and for a line. */
double ds_input_raw(const struct ds_test *test, size_t input, double value);

#endif
