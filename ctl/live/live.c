#include "ctl/live/live.h"

#include <math.h>

#include "base/clock.h"
#include "ctl/call.h"
#include "rpc/member.h"

#define SILENT_SECONDS 1.5
#define LAGGING_SECONDS 1.0
#define MESSAGES_A_STEP 16 /* so that a flood of rows leaves time for the display */

void ds_live_open(struct ds_live *live, const struct sockaddr_un *address, double seconds,
                  double period)
{
    *live = (struct ds_live){
        .events = ds_allocated(json_array()),
        .address = *address,
        .seconds = seconds,
        .period = period,
        .control = DS_WIRE_CLOSED,
        .stream = DS_WIRE_CLOSED,
        .asked = -INFINITY,
        .subscribed = -INFINITY,
    };
}

static void end_stream(struct ds_live *live)
{
    ds_wire_close(&live->stream);
    ds_trail_destroy(live->trail);
    live->trail = NULL;
}

static void disconnect(struct ds_live *live)
{
    end_stream(live);
    ds_wire_close(&live->control);
    live->answered = false;
}

void ds_live_hang_up(struct ds_live *live)
{
    disconnect(live);
    live->asked = -INFINITY;
}

void ds_live_close(struct ds_live *live)
{
    ds_live_hang_up(live);
    json_decref(live->status);
    json_decref(live->list);
    json_decref(live->events);
    json_decref(live->wanted);
}

static void replace(json_t **place, json_t *value)
{
    json_decref(*place);
    *place = value;
}

void ds_live_want(struct ds_live *live, json_t *names)
{
    if (!json_equal(names, live->wanted)) {
        end_stream(live);
        live->subscribed = -INFINITY;
    }
    replace(&live->wanted, names);
}

/* A new array of the wanted signals that the test has. */
static json_t *available(const struct ds_live *live)
{
    const json_t *signals = json_object_get(live->list, "signals");
    json_t *names = ds_allocated(json_array());

    for (size_t i = 0; i < json_array_size(live->wanted); i++) {
        json_t *name = json_array_get(live->wanted, i);

        for (size_t j = 0; j < json_array_size(signals); j++) {
            if (json_equal(name, json_object_get(json_array_get(signals, j), "name")))
                json_array_append(names, name);
        }
    }
    return names;
}

static bool needs_stream(const struct ds_live *live)
{
    json_t *names = available(live);
    bool needs = json_array_size(names) > 0;

    json_decref(names);
    return needs;
}

static void take_events(struct ds_live *live, const json_t *result)
{
    json_t *events = json_object_get(result, "events");

    if (!live->answered)
        json_array_clear(live->events);
    json_array_extend(live->events, events);
    while (json_array_size(live->events) > DS_LIVE_EVENTS)
        json_array_remove(live->events, 0);

    live->event_count += json_array_size(events);
    live->list_is_old |= live->answered && json_array_size(events) > 0;
    live->next_event = ds_member_whole(result, "next");
}

static void take_answer(struct ds_live *live, const char *method, json_t *result)
{
    if (ds_text_equal(method, "events")) {
        take_events(live, result);
    } else if (ds_text_equal(method, "list")) {
        replace(&live->list, json_incref(result));
        live->lists++;
    } else if (ds_text_equal(method, "status")) {
        replace(&live->status, json_incref(result));
        live->connections += !live->answered;
        live->answered = true;

        /* An answer may have lain in the socket for long, so its age counts from the request. */
        live->heard = live->asked;
    }
}

static void read_control(struct ds_live *live)
{
    for (json_t *message; (message = ds_wire_receive(&live->control)); json_decref(message)) {
        json_t *result = json_object_get(message, "result");

        if (result)
            take_answer(live, ds_member_text(message, "id"), result);
    }
    if (!ds_wire_is_open(&live->control))
        disconnect(live);
}

/* False if the stream has ended, or was refused. */
static bool take_streamed(struct ds_live *live, const json_t *message)
{
    const char *method = ds_member_text(message, "method");
    const json_t *result = json_object_get(message, "result");

    if (result && !live->trail) {
        live->trail = ds_trail_create(result, live->seconds);
        live->trails++;
    } else if (ds_text_equal(method, "rows") && live->trail) {
        ds_trail_add(live->trail, json_object_get(message, "params"));
    }
    return !ds_text_equal(method, "stream.end") && !json_object_get(message, "error");
}

static void read_stream(struct ds_live *live)
{
    bool goes_on = true;
    json_t *message;

    for (int i = 0; i < MESSAGES_A_STEP && goes_on && (message = ds_wire_receive(&live->stream));
         i++) {
        goes_on = take_streamed(live, message);
        json_decref(message);
    }
    if (!goes_on || !ds_wire_is_open(&live->stream))
        end_stream(live);
}

/* The events come first, so that a change just after them makes the next list due. */
static void ask(struct ds_live *live)
{
    if (!ds_wire_is_open(&live->control)) {
        if (!ds_wire_open(&live->control, &live->address))
            return;
        live->next_event = 0;
        live->list_is_old = true;
    }

    ds_wire_ask(&live->control, "events", json_pack("{sI}", "from", live->next_event));
    if (live->list_is_old)
        ds_wire_ask(&live->control, "list", NULL);
    ds_wire_ask(&live->control, "status", NULL);
    live->list_is_old = false;
}

/* Rows have a connection of their own, so that the status never waits behind them. */
static void subscribe(struct ds_live *live)
{
    if (needs_stream(live) && ds_wire_open(&live->stream, &live->address))
        ds_wire_ask(&live->stream, "stream", json_pack("{so}", "signals", available(live)));
}

void ds_live_step(struct ds_live *live)
{
    read_control(live);
    read_stream(live);

    double now = ds_clock_seconds();

    if (live->control.open_requests == 0 && now >= live->asked + live->period) {
        live->asked = now;
        ask(live);
    }
    if (live->answered && !ds_wire_is_open(&live->stream) &&
        now >= live->subscribed + live->period) {
        live->subscribed = now;
        subscribe(live);
    }
}

int ds_live_prepare(const struct ds_live *live, struct pollfd fds[DS_LIVE_FDS])
{
    double wait = live->asked + live->period - ds_clock_seconds();

    fds[0] = ds_wire_pollfd(&live->control);
    fds[1] = ds_wire_pollfd(&live->stream);
    if (ds_lines_has_line(&live->stream.lines))
        return 0;
    return (int)ceil(1000 * (live->control.open_requests ? live->period : fmax(wait, 0)));
}

static bool is_lagging(const struct ds_live *live)
{
    const struct ds_trail *trail = live->trail;

    if (!trail)
        return needs_stream(live);
    return trail->begin == trail->end || (double)(ds_member_whole(live->status, "tick") -
                                                  trail->end) > LAGGING_SECONDS * trail->rate + 1;
}

enum ds_live_health ds_live_health(const struct ds_live *live)
{
    double now = ds_clock_seconds();

    if (!ds_wire_is_open(&live->control))
        return isinf(live->asked) ? DS_LIVE_CONNECTING : DS_LIVE_LOST;
    if (!live->answered)
        return now > live->asked + SILENT_SECONDS ? DS_LIVE_SILENT : DS_LIVE_CONNECTING;
    if (now > live->heard + SILENT_SECONDS)
        return DS_LIVE_SILENT;
    if (ds_member_flag(live->status, "hung"))
        return DS_LIVE_HUNG;
    return is_lagging(live) ? DS_LIVE_LAGGING : DS_LIVE_FRESH;
}
