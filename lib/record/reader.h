/*
 * Reads a run folder a row or an event at a time, so the run may be larger than memory. It may also
 * be unfinished: still being written, or left by a writer that was killed.
 */
#ifndef DS_RECORD_READER_H
#define DS_RECORD_READER_H

#include <jansson.h>

#include "base/error.h"
#include "base/rows.h"

enum ds_run_state {
    DS_RUN_COMPLETE,
    DS_RUN_RECORDING, /* its writer is alive */
    DS_RUN_CUT_OFF,   /* its writer died; or this is a copy, made while it was being written */
    DS_RUN_FAILED,    /* the disk ended it early, as `error` in run.json tells */
};

/* "complete", "recording", "cut_off" or "failed". */
const char *ds_run_state_name(enum ds_run_state state);

struct ds_run_info {
    double rate; /* of the loop, Hz. A row's time is its tick divided by this. */
    int decimation;
    struct ds_signal signals[DS_MAX_SIGNALS];
    size_t signal_count;
    uint64_t rows; /* as of the opening */
    bool complete;
    enum ds_run_state state;
    const char *folder; /* lives as long as the reader */
    json_t *metadata;   /* all of run.json; the reader's until it is closed */
};

enum ds_read {
    DS_READ_ONE,
    DS_READ_END, /* for now, if the run is still being recorded */
    DS_READ_FAILED,
};

struct ds_run_reader;

struct ds_run_reader *ds_run_reader_open(const char *folder, struct ds_error *error);
void ds_run_reader_close(struct ds_run_reader *reader);

const struct ds_run_info *ds_run_reader_info(const struct ds_run_reader *reader);

/* Makes that row, counted from 0, the next one. */
void ds_run_reader_seek(struct ds_run_reader *reader, uint64_t index);

/* Makes the first row at or after that tick the next one. */
bool ds_run_reader_seek_tick(struct ds_run_reader *reader, uint64_t tick, struct ds_error *error);

enum ds_read ds_run_reader_row(struct ds_run_reader *reader, struct ds_row *row,
                               struct ds_error *error);

/* The tick of that row, which it reads. */
bool ds_run_reader_tick(struct ds_run_reader *reader, uint64_t index, uint64_t *tick,
                        struct ds_error *error);

/* The caller owns the event, an object with an integer `tick` and a string `event` at least. */
enum ds_read ds_run_reader_event(struct ds_run_reader *reader, json_t **event,
                                 struct ds_error *error);

#endif
