/* Measures how late a loop wakes and how long its tick takes. Nothing here writes an output. */
#ifndef DS_CTL_DIAGNOSE_TIMING_H
#define DS_CTL_DIAGNOSE_TIMING_H

#include "base/histogram.h"
#include "ctl/call.h"
#include "setup/test.h"

struct ds_timing {
    struct ds_histogram wakeup, compute;
    uint64_t ticks, late_ticks;
    double rate;
    bool fifo;
    bool running; /* a test ran throughout, so `compute` holds all of a tick's work */
    char card[DS_TEXT_SIZE];
};

/*
 * These fill a timing that is all zeros, in `duration` seconds or until Ctrl-C. False after noting
 * the failure in the call.
 */
bool ds_timing_of_daemon(struct ds_call *call, double duration, struct ds_timing *timing);

/* A loop in this process, which reads the inputs of the test's card. `test` may be NULL. */
bool ds_timing_here(struct ds_call *call, const struct ds_test *test, double duration,
                    struct ds_timing *timing);

/* The mean processor time of a tick of the running test, without its card, in ns. NaN if unknown.
 */
double ds_timing_of_test(const struct ds_test *test);

#endif
