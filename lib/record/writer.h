/*
 * Writes a run folder: samples.npy, run.json, events.jsonl and load_run.m. One thread at a time may
 * use a writer, and never a real-time one, whose priority io_uring's workers would inherit.
 *
 * After a failure the run keeps the whole rows that reached the disk, and every later call fails
 * with the same error.
 */
#ifndef DS_RECORD_WRITER_H
#define DS_RECORD_WRITER_H

#include <jansson.h>

#include "base/error.h"
#include "base/rows.h"

struct ds_run_description {
    double rate;    /* of the loop, Hz. A row's time is its tick divided by this. */
    int decimation; /* of the rows as they are appended */
    const struct ds_signal *signals;
    size_t signal_count;
    const json_t *about; /* an object whose members go into run.json: card, configuration, ... */
};

struct ds_run_writer;

/* Creates the folder and its parents. A folder that exists must be empty: nothing is overwritten.
 */
struct ds_run_writer *ds_run_writer_create(const char *folder,
                                           const struct ds_run_description *description,
                                           struct ds_error *error);

/* Says that the folder has been renamed. */
void ds_run_writer_moved(struct ds_run_writer *writer, const char *folder);

/* Keeps the engine's state before the first row (engine/snapshot.h), so that it can be replayed. */
bool ds_run_writer_snapshot(struct ds_run_writer *writer, const void *bytes, size_t size,
                            struct ds_error *error);

/* A row flagged DS_ROW_GAP follows lost rows. */
bool ds_run_writer_append(struct ds_run_writer *writer, const struct ds_row *row,
                          struct ds_error *error);

/* `event` is an object with at least `tick` and `event`. */
bool ds_run_writer_event(struct ds_run_writer *writer, const json_t *event, struct ds_error *error);

/* The event that marks the ticks from `first` up to `end` as lost. */
json_t *ds_run_gap_event(uint64_t first, uint64_t end);

/* Puts all that was appended on the disk, and then the count of rows in the header. */
bool ds_run_writer_sync(struct ds_run_writer *writer, struct ds_error *error);

/*
 * The same twice a second, but with io_uring it does not wait for the disk. Call it often while
 * rows come slowly; ds_run_writer_append calls it whenever a buffer is full.
 */
bool ds_run_writer_tend(struct ds_run_writer *writer, struct ds_error *error);

/* Takes back the rows from that tick on. */
bool ds_run_writer_cut(struct ds_run_writer *writer, uint64_t end_tick, struct ds_error *error);

/* The rows appended; after a failure, those that were kept. */
uint64_t ds_run_writer_rows(const struct ds_run_writer *writer);

/* After a failure, the ticks of the rows that were appended but not kept. */
uint64_t ds_run_writer_lost(const struct ds_run_writer *writer);

/* How long the sync under way has taken so far, in s; or 0. */
double ds_run_writer_lag(const struct ds_run_writer *writer);

/* "io_uring" or "pwrite". The text outlives the writer. */
const char *ds_run_writer_io(const struct ds_run_writer *writer);

/* Removes the run's files, but not its folder, and frees the writer. */
void ds_run_writer_discard(struct ds_run_writer *writer);

/*
 * Syncs, marks the run as complete, and frees the writer even if that fails. `dropped` is without
 * what the writer itself has lost.
 */
bool ds_run_writer_close(struct ds_run_writer *writer, uint64_t dropped, struct ds_error *error);

#endif
