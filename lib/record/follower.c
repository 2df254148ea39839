#include "record/follower.h"

static bool empty_sampler(struct ds_follower *follower, struct ds_error *error)
{
    struct ds_row row;

    while (ds_sampler_pull(follower->sampler, &row)) {
        if (!ds_run_writer_append(follower->writer, &row, error))
            return false;
    }
    return true;
}

static bool note_gap(struct ds_follower *follower, uint64_t first, uint64_t end,
                     struct ds_error *error)
{
    json_t *event = ds_run_gap_event(first, end);
    bool noted = ds_run_writer_event(follower->writer, event, error);

    follower->dropped += end - first;
    json_decref(event);
    return noted;
}

/* Stops at the newest row as of now, so that it returns even if the disk cannot keep up. */
static bool follow(struct ds_follower *follower, uint64_t end, uint64_t most,
                   struct ds_error *error)
{
    uint64_t published = ds_rows_end(follower->ring);

    for (; most > 0 && follower->place < end && follower->place < published; most--) {
        uint64_t expected = follower->place;
        uint64_t lost = 0;
        struct ds_row row;

        if (!ds_rows_next(follower->ring, &follower->place, &row, &lost))
            break;

        /* The disk held this call up. The next one knows whether the run has ended meanwhile. */
        if (row.tick >= published && published < end) {
            follower->place = expected;
            break;
        }
        if (row.tick >= end) {
            follower->place = end;
            return note_gap(follower, expected, end, error);
        }
        if (lost && !note_gap(follower, expected, row.tick, error))
            return false;

        ds_sampler_push(follower->sampler, &row);
        if (!empty_sampler(follower, error))
            return false;
    }
    return true;
}

bool ds_follower_catch_up(struct ds_follower *follower, uint64_t end_tick, struct ds_error *error)
{
    return follow(follower, end_tick, DS_FOLLOWER_STRIDE, error) &&
           ds_run_writer_tend(follower->writer, error);
}

bool ds_follower_end(struct ds_follower *follower, uint64_t end_tick, struct ds_error *error)
{
    bool passed = follower->place > end_tick;

    if (!follow(follower, end_tick, UINT64_MAX, error))
        return false;

    ds_sampler_finish(follower->sampler);
    return empty_sampler(follower, error) &&
           (!passed || ds_run_writer_cut(follower->writer, end_tick, error));
}
