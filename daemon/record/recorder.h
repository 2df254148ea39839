/*
 * The recorder thread: follows the ring of rows and writes one run at a time. The server thread
 * calls these functions. None but ds_recorder_destroy waits for the disk: orders are carried out
 * in turn, and each outcome comes back as a report.
 */
#ifndef DS_DAEMON_RECORDER_H
#define DS_DAEMON_RECORDER_H

#include <jansson.h>
#include <limits.h>

#include "base/error.h"
#include "base/rows.h"
#include "record/sampler.h"

struct ds_recording {
    const char *directory; /* copied */
    const char *name;      /* copied. A name that is taken is refused; NULL for one by the time. */
    double rate;           /* Hz */
    const struct ds_rows *rows; /* borrowed until the run's CLOSED or REFUSED report */
    uint64_t first_tick;
    struct ds_sampler *sampler; /* taken over */
    json_t *about;              /* taken over; goes into run.json */
};

enum ds_recorder_outcome {
    DS_RECORDER_OPENED, /* a begin gives this or the next */
    DS_RECORDER_REFUSED,
    DS_RECORDER_CLOSED, /* once for each opened run: after its end, or when the disk fails */
};

struct ds_recorder_status {
    bool active;
    char path[PATH_MAX]; /* absolute, of the present or the last run; empty if there was none */
    uint64_t rows;
    uint64_t dropped;      /* ticks that were lost because the ring was overrun */
    const char *io;        /* "io_uring" or "pwrite" */
    struct ds_error error; /* why that run ended early; or empty */
};

struct ds_recorder_report {
    enum ds_recorder_outcome outcome;
    uint64_t run;                     /* as ds_recorder_begin numbered it */
    struct ds_recorder_status status; /* of that run; its error says why it was refused */
};

struct ds_recorder;

struct ds_recorder *ds_recorder_create(struct ds_error *error);

/* Carries out the orders that are left, and closes an open run at its newest row. */
void ds_recorder_destroy(struct ds_recorder *recorder);

/* Readable while a report is waiting. */
int ds_recorder_fd(const struct ds_recorder *recorder);
bool ds_recorder_take_report(struct ds_recorder *recorder, struct ds_recorder_report *report);

/*
 * Orders a run, and gives its number, from 1; or 0 when out of memory. Once it has been opened,
 * a run that was still open ends just before `first_tick`. If it is refused, that one goes on.
 */
uint64_t ds_recorder_begin(struct ds_recorder *recorder, const struct ds_recording *recording);

/* Ends the open run, if any, just before a tick that is at most ds_rows_end. */
void ds_recorder_end(struct ds_recorder *recorder, uint64_t end_tick);

/* Takes the event over, for the run that is open at this point in the orders, if any. */
void ds_recorder_event(struct ds_recorder *recorder, json_t *event);

void ds_recorder_status(struct ds_recorder *recorder, struct ds_recorder_status *status);

#endif
