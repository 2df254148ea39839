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
#include "record/store.h"
#include "setup/stock.h"

struct ds_recorder_task {
    struct ds_store_place place; /* copied; the prefix must be static */
    double rate;                 /* Hz */
    const struct ds_rows *rows;  /* borrowed until the run's CLOSED or REFUSED report */
    uint64_t first_tick;

    /* Taken over. */
    struct ds_sampler *sampler;
    json_t *about;  /* goes into run.json */
    void *snapshot; /* of the engine as the first tick began; or NULL */
    size_t snapshot_size;
    struct ds_stock *copies; /* of the test's matrices and records */
};

/* Frees the parts that a recorder would take over. */
void ds_recorder_task_release(const struct ds_recorder_task *task);

enum ds_recorder_outcome {
    DS_RECORDER_OPENED, /* a begin gives this or the next */
    DS_RECORDER_REFUSED,
    DS_RECORDER_CLOSED, /* once for each opened run: after its end, or when the disk fails */
};

struct ds_recorder_status {
    uint64_t run; /* the present or the last, as ds_recorder_begin numbered it; or 0 */
    bool active;
    char path[PATH_MAX]; /* absolute; empty if there was no run */
    uint64_t rows;
    uint64_t dropped;      /* ticks that were lost, to an overrun ring or a failing disk */
    double room;           /* bytes that were free as it began; NaN if unknown */
    const char *io;        /* "io_uring" or "pwrite" */
    struct ds_error error; /* why that run ended early; or empty */
};

struct ds_recorder_report {
    enum ds_recorder_outcome outcome;
    struct ds_recorder_status status; /* of the run; its error says why it was refused */
};

struct ds_recorder;

struct ds_recorder *ds_recorder_create(struct ds_error *error);

/*
 * Carries out the orders that are left, and closes an open run at its newest row. False if the disk
 * has not answered for `patience` s: the thread then stays, and so must the rings that it reads.
 */
bool ds_recorder_destroy(struct ds_recorder *recorder, double patience);

/* Readable while a report is waiting. */
int ds_recorder_fd(const struct ds_recorder *recorder);
bool ds_recorder_take_report(struct ds_recorder *recorder, struct ds_recorder_report *report);

/*
 * Orders a run, and gives its number, from 1; or 0 when out of memory. Once it has been opened,
 * a run that was still open ends just before `first_tick`. If it is refused, that one goes on.
 */
uint64_t ds_recorder_begin(struct ds_recorder *recorder, const struct ds_recorder_task *task);

/* Ends the open run, if any, just before a tick that is at most ds_rows_end. */
void ds_recorder_end(struct ds_recorder *recorder, uint64_t end_tick);

/*
 * Takes the event over, for the run that is open at this point in the orders, if any. When too many
 * wait for the disk, one `overflow` event stands for the rest.
 */
void ds_recorder_event(struct ds_recorder *recorder, json_t *event);

/* Rows count as dropped once the ring has lost them, even while the thread is held up. */
void ds_recorder_status(struct ds_recorder *recorder, struct ds_recorder_status *status);

/* How long the thread has been waiting for the disk, in s. */
double ds_recorder_stall(const struct ds_recorder *recorder);

#endif
