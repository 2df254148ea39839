/*
 * The recent past of a test: its events, and what run.json would have said of it on any tick. Only
 * the differences between configurations are kept, since a script may change one at every tick.
 */
#ifndef DS_DAEMON_HISTORY_H
#define DS_DAEMON_HISTORY_H

#include <jansson.h>
#include <stdint.h>

struct ds_moment {
    struct ds_moment *next;
    uint64_t tick;
    json_t *event;  /* or NULL */
    json_t *change; /* of the configuration; or NULL */
    size_t bytes;
};

/* All zeros is an empty one. */
struct ds_history {
    uint64_t first_tick; /* nothing is known of earlier ones */
    json_t *oldest;      /* the configuration as that tick began */
    json_t *newest;
    struct ds_moment *first, *last;
    size_t bytes;
};

/* These take the JSON over. A flood of them shortens the past that is kept. */
void ds_history_begin(struct ds_history *history, uint64_t tick, json_t *configuration);
void ds_history_change(struct ds_history *history, uint64_t tick, json_t *configuration);
void ds_history_note(struct ds_history *history, uint64_t tick, json_t *event);

void ds_history_forget_before(struct ds_history *history, uint64_t tick);
void ds_history_clear(struct ds_history *history);

#endif
