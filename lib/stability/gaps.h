/* The paths from an output to an input that the loop could use and the rig section does not model.
 */
#ifndef DS_STABILITY_GAPS_H
#define DS_STABILITY_GAPS_H

#include "setup/test.h"

#define DS_NO_MODEL "the file has no model of the hardware: "

struct ds_gaps {
    size_t count; /* beyond DS_MAX_LINES there was no room */
    struct ds_gap {
        int output, input;
        bool whole; /* nothing of the input is modelled */
    } at[DS_MAX_LINES];
};

/* None unless the test has measured responses, which can stand in them. */
struct ds_gaps ds_gaps_find(const struct ds_test *test);

/* Whether the analysis rests on measured responses. It then has verdicts, but no roots or orbits.
 */
bool ds_is_measured(const struct ds_test *test);

/* Fails, with the remedy, if a part of the loop is not modelled and nothing was measured. */
bool ds_gaps_check(const struct ds_test *test, struct ds_error *error);

/* Marks the signals that an output, the feedback or a link depends on. */
void ds_gaps_mark_used(const struct ds_plan *plan, bool *used);

#endif
