#include "daemon/recent.h"

#include "daemon/methods.h"

#define MAX_BYTES ((size_t)128 * 1024) /* so that an answer never holds up an estop */

static void drop_oldest(struct ds_recent *recent)
{
    size_t place = recent->first++ % DS_RECENT_EVENTS;

    recent->bytes -= recent->ring[place].bytes;
    json_decref(recent->ring[place].event);
}

void ds_recent_note(struct ds_recent *recent, const json_t *event, size_t bytes)
{
    while (recent->first < recent->next &&
           (recent->next - recent->first == DS_RECENT_EVENTS || recent->bytes + bytes > MAX_BYTES))
        drop_oldest(recent);

    size_t place = recent->next++ % DS_RECENT_EVENTS;

    recent->ring[place].event = json_deep_copy(event);
    recent->ring[place].bytes = bytes;
    recent->bytes += bytes;
}

void ds_recent_clear(struct ds_recent *recent)
{
    while (recent->first < recent->next)
        drop_oldest(recent);
}

void ds_method_events(struct ds_daemon *daemon, struct ds_call *call)
{
    const struct ds_recent *recent = &daemon->recent;
    uint64_t from = (uint64_t)json_integer_value(json_object_get(call->params, "from"));
    uint64_t missed = from < recent->first ? recent->first - from : 0;
    json_t *events = json_array();

    for (uint64_t i = from + missed; i < recent->next; i++)
        json_array_append(events, recent->ring[i % DS_RECENT_EVENTS].event);
    ds_call_answer(call, json_pack("{so sI sI}", "events", events, "missed", (json_int_t)missed,
                                   "next", (json_int_t)recent->next));
}
