/* Feeds a run's inputs and events through the engine, and compares what comes out bit for bit. */
#ifndef DS_PROCEDURE_REPLAY_H
#define DS_PROCEDURE_REPLAY_H

#include "base/error.h"
#include "record/reader.h"

enum ds_replay_verdict {
    DS_REPLAY_IDENTICAL,
    DS_REPLAY_DIFFERS,
    DS_REPLAY_IMPOSSIBLE, /* at all, or beyond the rows that agreed */
};

struct ds_replay {
    enum ds_replay_verdict verdict;
    uint64_t first_tick;
    uint64_t rows; /* that agreed, so the next tick is the one that differs */

    size_t compared;        /* signals that the engine computes; the flags count too */
    size_t missing_outputs; /* that the run lacks */

    const char *signal; /* the first that differs, or "flags". The reader's. */
    double recorded, replayed;

    struct ds_error reason; /* why it is impossible */
};

/* The reader must be newly opened on `folder`. */
void ds_replay_run(struct ds_run_reader *reader, const char *folder, struct ds_replay *replay);

#endif
