/* Records one run from a ring of rows, through a sampler. For one thread, which it may hold up. */
#ifndef DS_RECORD_FOLLOWER_H
#define DS_RECORD_FOLLOWER_H

#include "record/sampler.h"
#include "record/writer.h"

#define DS_FOLLOWER_STRIDE 1024 /* ticks */

/* The caller sets the first four members, and keeps what they point to. */
struct ds_follower {
    const struct ds_rows *ring;
    uint64_t place; /* the next tick to record */
    struct ds_sampler *sampler;
    struct ds_run_writer *writer;
    uint64_t dropped; /* ticks */
};

/*
 * Records a stride at most of the rows that have been published before the run's end, which is
 * UINT64_MAX while it is unknown. A loss is counted, and noted as a `gap` event.
 */
bool ds_follower_catch_up(struct ds_follower *follower, uint64_t end_tick, struct ds_error *error);

/*
 * Leaves the writer with exactly the rows before that tick, also if the follower has passed it.
 * Rows that are yet to be published are not waited for.
 */
bool ds_follower_end(struct ds_follower *follower, uint64_t end_tick, struct ds_error *error);

#endif
