#include "ctl/panel/monitor.h"

#include "base/clock.h"
#include "base/text.h"
#include "rpc/member.h"

#define SILENCE_SECONDS 0.9
#define FORGET_SECONDS 10          /* so that a page that is reloaded finds its traces */
#define CHEAP_VALUES_A_SECOND 32e3 /* up to this all signals are streamed, so each has a past */

static const char *const topic_names[DS_TOPICS] = {"status", "catalog", "values"};

/* Takes the value over. */
static void publish(struct ds_monitor *monitor, enum ds_topic topic, json_t *value)
{
    if (!json_equal(value, monitor->topics[topic].value))
        monitor->topics[topic].version = ++monitor->version;
    json_decref(monitor->topics[topic].value);
    monitor->topics[topic].value = value;
}

/* A change of a value then sends only the values through the tunnel. */
static void publish_list(struct ds_monitor *monitor)
{
    json_t *list = json_deep_copy(monitor->live.list);
    json_t *parameters = json_object_get(list, "parameters");
    json_t *signals = json_object_get(list, "signals");
    json_t *values = json_object();

    for (size_t i = 0; i < json_array_size(parameters); i++) {
        json_t *parameter = json_array_get(parameters, i);

        json_object_set(values, ds_member_text(parameter, "name"),
                        json_object_get(parameter, "value"));
        json_object_del(parameter, "value");
    }
    for (size_t i = 0; i < json_array_size(signals); i++) {
        json_object_del(json_array_get(signals, i), "value");
        json_object_del(json_array_get(signals, i), "tick");
    }
    publish(monitor, DS_TOPIC_CATALOG, list);
    publish(monitor, DS_TOPIC_VALUES, values);
}

static void publish_event(struct ds_monitor *monitor, const json_t *original)
{
    const json_t *status = monitor->live.status;
    json_t *event = json_deep_copy(original);
    double ticks = (double)(ds_member_whole(status, "tick") - ds_member_whole(event, "tick"));
    struct timespec now;

    clock_gettime(CLOCK_REALTIME, &now);
    json_object_set_new(event, "time",
                        json_real((double)now.tv_sec + 1e-9 * (double)now.tv_nsec -
                                  ticks / ds_member_number(status, "rate")));
    json_object_set_new(event, "version", json_integer(++monitor->version));
    json_array_append_new(monitor->events, event);
    if (json_array_size(monitor->events) > DS_LIVE_EVENTS)
        json_array_remove(monitor->events, 0);
}

static void publish_events(struct ds_monitor *monitor)
{
    const struct ds_live *live = &monitor->live;
    size_t count = json_array_size(live->events);
    uint64_t fresh = live->event_count - monitor->event_count;

    if (live->connections != monitor->connections) {
        json_decref(monitor->events);
        monitor->events = json_array();
    }
    for (size_t i = fresh < count ? count - fresh : 0; i < count; i++)
        publish_event(monitor, json_array_get(live->events, i));
    monitor->connections = live->connections;
    monitor->event_count = live->event_count;
}

static void publish_status(struct ds_monitor *monitor)
{
    json_t *status = monitor->live.status;
    const json_t *before = monitor->topics[DS_TOPIC_STATUS].value;
    const json_t *cpu = json_object_get(json_object_get(status, "realtime"), "cpu");

    if (ds_member_whole(status, "tick") != ds_member_whole(before, "tick"))
        monitor->advanced = monitor->live.heard;
    monitor->loop_cpu = json_is_integer(cpu) ? (int)json_integer_value(cpu) : -1;
    publish(monitor, DS_TOPIC_STATUS, json_incref(status));
}

static json_t *signals_to_stream(const struct ds_monitor *monitor)
{
    const json_t *signals = json_object_get(monitor->live.list, "signals");
    double cost = (double)json_array_size(signals) * ds_member_number(monitor->live.status, "rate");
    json_t *all = json_array();
    json_t *shown = json_array();

    for (size_t i = 0; i < json_array_size(signals); i++) {
        json_t *name = json_object_get(json_array_get(signals, i), "name");
        double wanted = ds_member_number(monitor->wanted, json_string_value(name));

        json_array_append(all, name);
        if (wanted > ds_clock_seconds() - FORGET_SECONDS)
            json_array_append(shown, name);
    }

    bool takes_all = json_array_size(shown) > 0 && cost <= CHEAP_VALUES_A_SECOND;

    json_decref(takes_all ? shown : all);
    return takes_all ? all : shown;
}

static void step(struct ds_monitor *monitor)
{
    struct ds_live *live = &monitor->live;

    ds_live_step(live);
    if (!live->answered)
        return;

    if (live->lists != monitor->lists)
        publish_list(monitor);
    monitor->lists = live->lists;
    publish_events(monitor);
    if (live->status != monitor->topics[DS_TOPIC_STATUS].value) {
        publish_status(monitor);
        ds_live_want(live, signals_to_stream(monitor));
        ds_stopper_prepare(monitor->stopper);
    }
}

void *ds_monitor_run(void *context)
{
    struct ds_monitor *monitor = context;
    struct pollfd watched[1 + DS_LIVE_FDS] = {{monitor->target->quit, POLLIN, 0}};

    while (!watched[0].revents) {
        pthread_mutex_lock(&monitor->lock);
        step(monitor);

        int milliseconds = ds_live_prepare(&monitor->live, watched + 1);

        pthread_mutex_unlock(&monitor->lock);
        poll(watched, DS_COUNT(watched), milliseconds);
    }
    return NULL;
}

void ds_monitor_clear(struct ds_monitor *monitor)
{
    for (enum ds_topic topic = 0; topic < DS_TOPICS; topic++)
        json_decref(monitor->topics[topic].value);
    json_decref(monitor->events);
    json_decref(monitor->wanted);
    ds_live_close(&monitor->live);
}

bool ds_monitor_check(const struct ds_monitor *monitor, struct ds_error *error)
{
    enum ds_live_health health = ds_live_health(&monitor->live);
    double limit = ds_clock_seconds() - SILENCE_SECONDS;

    if (health == DS_LIVE_LOST)
        return DS_FAIL(error, "no daemon is at %s", monitor->target->address.sun_path);
    if (health != DS_LIVE_CONNECTING && monitor->advanced >= limit)
        return true;
    if (monitor->live.heard - monitor->advanced > SILENCE_SECONDS / 2 &&
        monitor->live.heard >= limit)
        return DS_FAIL(error, "the daemon's loop has stopped ticking");
    return DS_FAIL(error, "the daemon does not answer");
}

json_t *ds_monitor_news(const struct ds_monitor *monitor, int64_t version)
{
    json_t *events = json_array();
    json_t *news = json_pack("{sI sI so}", "version", (json_int_t)monitor->version, "connection",
                             (json_int_t)monitor->connections, "events", events);

    for (enum ds_topic topic = 0; topic < DS_TOPICS; topic++) {
        if (monitor->topics[topic].version > version)
            json_object_set(news, topic_names[topic], monitor->topics[topic].value);
    }
    for (size_t i = 0; i < json_array_size(monitor->events); i++) {
        json_t *event = json_array_get(monitor->events, i);

        if (ds_member_whole(event, "version") > version)
            json_array_append(events, event);
    }
    return news;
}

static bool find(const json_t *signals, const char *name, size_t *index)
{
    for (*index = 0; *index < json_array_size(signals); ++*index) {
        if (ds_text_equal(ds_member_text(json_array_get(signals, *index), "name"), name))
            return true;
    }
    return false;
}

bool ds_monitor_want(struct ds_monitor *monitor, const char *name, size_t *signal)
{
    if (!name || !find(json_object_get(monitor->live.list, "signals"), name, signal))
        return false;

    monitor->wanted = monitor->wanted ? monitor->wanted : json_object();
    json_object_set_new(monitor->wanted, name, json_real(ds_clock_seconds()));
    return monitor->live.trail && find(monitor->live.trail->signals, name, signal);
}
