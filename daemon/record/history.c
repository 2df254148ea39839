#include "daemon/record/history.h"

#include <stdbool.h>
#include <stdlib.h>

#define MAX_BYTES ((size_t)1024 * 1024) /* as text */

/* Has what differs in `to`, and an empty object for each member that has gone. */
static json_t *difference(json_t *from, json_t *to)
{
    json_t *change = json_object();

    for (void *at = json_object_iter(from); at; at = json_object_iter_next(from, at)) {
        if (!json_object_get(to, json_object_iter_key(at)))
            json_object_set_new(change, json_object_iter_key(at), json_object());
    }
    for (void *at = json_object_iter(to); at; at = json_object_iter_next(to, at)) {
        json_t *old = json_object_get(from, json_object_iter_key(at));
        json_t *value = json_object_iter_value(at);

        if (!json_equal(old, value))
            json_object_set_new(change, json_object_iter_key(at),
                                json_is_object(old) && json_is_object(value)
                                    ? difference(old, value)
                                    : json_deep_copy(value));
    }
    return change;
}

static void apply(json_t *object, json_t *change)
{
    for (void *at = json_object_iter(change); at; at = json_object_iter_next(change, at)) {
        const char *key = json_object_iter_key(at);
        json_t *value = json_object_iter_value(at);

        if (json_is_object(value) && json_object_size(value) == 0)
            json_object_del(object, key);
        else if (json_is_object(value) && json_is_object(json_object_get(object, key)))
            apply(json_object_get(object, key), value);
        else
            json_object_set(object, key, value);
    }
}

void ds_history_forget_before(struct ds_history *history, uint64_t tick)
{
    while (history->first && history->first->tick < tick) {
        struct ds_moment *moment = history->first;

        apply(history->oldest, moment->change);
        history->first = moment->next;
        history->bytes -= moment->bytes;
        json_decref(moment->event);
        json_decref(moment->change);
        free(moment);
    }
    if (tick > history->first_tick)
        history->first_tick = tick;
}

static void append(struct ds_history *history, struct ds_moment content)
{
    struct ds_moment *moment = malloc(sizeof *moment);

    if (!moment) {
        ds_history_forget_before(history, content.tick + 1);
        apply(history->oldest, content.change);
        json_decref(content.event);
        json_decref(content.change);
        return;
    }

    *moment = content;
    moment->bytes = json_dumpb(moment->event ? moment->event : moment->change, NULL, 0, 0);
    *(history->first ? &history->last->next : &history->first) = moment;
    history->last = moment;
    history->bytes += moment->bytes;
    while (history->bytes > MAX_BYTES && history->first && history->first->tick < content.tick)
        ds_history_forget_before(history, history->first->tick + 1);
}

void ds_history_change(struct ds_history *history, uint64_t tick, json_t *configuration)
{
    append(history,
           (struct ds_moment){.tick = tick, .change = difference(history->newest, configuration)});
    json_decref(history->newest);
    history->newest = configuration;
}

void ds_history_note(struct ds_history *history, uint64_t tick, json_t *event)
{
    append(history, (struct ds_moment){.tick = tick, .event = event});
}

void ds_history_clear(struct ds_history *history)
{
    ds_history_forget_before(history, UINT64_MAX);
    json_decref(history->oldest);
    json_decref(history->newest);
    *history = (struct ds_history){0};
}

void ds_history_begin(struct ds_history *history, uint64_t tick, json_t *configuration)
{
    ds_history_clear(history);
    *history = (struct ds_history){
        .first_tick = tick, .oldest = json_deep_copy(configuration), .newest = configuration};
}
