/*
 * How well one actuator followed its port of the model, from a run's rows.
 *
 * The model holds a force over its step, so the loop has no delay when that force belongs to the
 * step's middle. The target is therefore the port half a tick ahead, and the position is taken at
 * the moment of the measured force. The live indicators align them alike.
 */
#ifndef DS_CTL_REPORT_TRACKING_H
#define DS_CTL_REPORT_TRACKING_H

#include "analysis/measures.h"
#include "ctl/plot/envelope.h"
#include "ctl/report/playback.h"
#include "setup/test.h"
#include "signal/delay.h"

#define DS_STRETCH_POINTS 1500

enum {
    DS_TRACKED_TARGET,
    DS_TRACKED_POSITION,
    DS_TRACKED_FORCE,
    DS_TRACKED
};

/* Some periods around the largest motion. */
struct ds_close_up {
    uint64_t from, to, stride; /* ticks */
    size_t count;
    double time[DS_STRETCH_POINTS];
    double target[DS_STRETCH_POINTS], position[DS_STRETCH_POINTS], error[DS_STRETCH_POINTS];
};

struct ds_tracking {
    char name[DS_PATH_SIZE];
    struct ds_unit_text unit;
    struct ds_error lack; /* why there is nothing to measure; or empty */

    /* Over the run's columns; empty where the run lacks one. */
    struct ds_source target, position, force;
    double centre; /* where the actuator stands for a target of zero */

    struct ds_mismatch mismatch;
    struct ds_shift_fit fit;
    struct ds_shift lag; /* in rows */
    double energy;       /* J that the rig has fed in: the specimen's work less the model's */
    double exchanged;    /* J that have crossed the interface, either way */
    struct ds_envelope errors, energies;
    struct ds_close_up close_up;

    double peak; /* of the target */
    uint64_t peak_tick;

    struct ds_delay lines[DS_TRACKED];
    double back[DS_TRACKED]; /* rows from the newest to the aligned value */
    double now[DS_TRACKED], last[DS_TRACKED];
    uint64_t stretch; /* of rows with aligned values, up to the present one */
};

/* The caller frees it with ds_tracking_destroy. */
struct ds_tracking *ds_tracking_create(const struct ds_playback *recording,
                                       const struct ds_test *test, size_t link);
void ds_tracking_destroy(struct ds_tracking *tracking);

/*
 * Every pass gives each of its rows to this, and says whether it comes straight after the last.
 * True if `now` then has values, which are those of two rows before.
 */
bool ds_tracking_align(struct ds_tracking *tracking, const struct ds_row *row, bool follows);

/* Takes those values, in a pass for the lag. */
void ds_tracking_fit(struct ds_tracking *tracking, uint64_t tick);

/* Ends such a pass. False if another would improve the lag. */
bool ds_tracking_settle(struct ds_tracking *tracking, const struct ds_playback *recording);

/* Takes them in the pass for all else, which comes after one of those. */
void ds_tracking_measure(struct ds_tracking *tracking, const struct ds_playback *recording,
                         uint64_t tick, size_t column);

#endif
