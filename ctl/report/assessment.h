/*
 * All that a report measures of a run, in a few passes over its rows and in constant memory.
 *
 * Errors and spectra come from the judged rows: those on which the test runs, fully faded in and
 * without a fault. In a decimated run, rows whose filter reaches a fault, a gap or the end are out.
 */
#ifndef DS_CTL_REPORT_ASSESSMENT_H
#define DS_CTL_REPORT_ASSESSMENT_H

#include "ctl/report/spectra.h"
#include "ctl/report/tracking.h"

#define DS_TREND_PARTS 5

struct ds_row_counts {
    uint64_t running, judged, late, limited, saturated, clamped, gaps;
    uint64_t lost;    /* ticks */
    uint64_t longest; /* stretch of judged rows */
};

/* The test against its coupled reference. */
struct ds_fidelity {
    struct ds_error lack; /* why there is none, for some rows or for all; or empty */
    bool at_rest;         /* nothing moves the reference */
    bool faded_in_motion;

    struct ds_signal signal; /* that is compared first of all */
    struct ds_source source;
    struct ds_mismatch mismatch;
    struct ds_mismatch columns[DS_MAX_SIGNALS];
    struct ds_envelope test, reference, error;
};

struct ds_assessment {
    struct ds_playback *recording;
    struct ds_test *test; /* as the first judged row had it; NULL if it cannot be built */
    struct ds_error test_lack;

    struct ds_row_counts counts;
    uint64_t first_judged, last_judged; /* ticks */
    bool delay_varies; /* the added delay is changed between those, so no one lag fits */
    struct ds_tally tallies[DS_MAX_SIGNALS]; /* over all rows */
    struct ds_choice main;                   /* the signals that tell what happened */
    struct ds_tally trend[DS_TREND_PARTS];   /* of the first of them, in parts of the judged rows */

    size_t link_count;
    struct ds_tracking *links[DS_MAX_LINKS];
    struct ds_fidelity fidelity;

    /* Their `welch` is NULL if the rows are too few. The second is from target to position. */
    struct ds_spectra power, response;
};

/* The caller checks whether the recording's reading `failed`. */
struct ds_assessment *ds_assess(struct ds_playback *recording);
void ds_assessment_destroy(struct ds_assessment *assessment);

#endif
