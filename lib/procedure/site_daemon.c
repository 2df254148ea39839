/* A site behind the daemon's socket: a stand's orders as requests, and a stream as its rows. */
#include <math.h>
#include <stdlib.h>

#include "procedure/remote.h"
#include "rpc/json.h"
#include "rpc/member.h"
#include "setup/describe.h"

#define FIRST_COLUMN 3 /* after tick, time and flags */

struct site {
    struct ds_site base;
    struct ds_remote remote;
    char *found; /* the test, as a file */
    bool recording;

    json_t *batch; /* of rows */
    size_t place;
    size_t columns[DS_MAX_SIGNALS], column_count;
};

static bool next_batch(struct site *site, struct ds_error *error)
{
    json_t *message = ds_remote_next_message(&site->remote, error);
    json_t *params = json_object_get(message, "params");
    const char *reason = ds_member_optional(params, "reason");

    json_decref(site->batch);
    site->batch = json_incref(json_object_get(params, "rows"));
    site->place = 0;
    if (message && !site->batch)
        ds_error_set(error, "the daemon ended the rows: %s", reason ? reason : "no reason given");
    json_decref(message);
    return site->batch != NULL;
}

static bool next(struct ds_site *base, struct ds_row *row, struct ds_error *error)
{
    struct site *site = (struct site *)base;

    while (site->place >= json_array_size(site->batch)) {
        if (!next_batch(site, error))
            return false;
    }

    const json_t *cells = json_array_get(site->batch, site->place++);

    row->tick = (uint64_t)json_integer_value(json_array_get(cells, 0));
    row->flags = (uint32_t)json_integer_value(json_array_get(cells, 2));
    for (size_t i = 0; i < site->column_count; i++) {
        const json_t *cell = json_array_get(cells, FIRST_COLUMN + site->columns[i]);

        row->values[i] = json_is_number(cell) ? json_number_value(cell) : NAN;
    }
    return true;
}

static void end_rows(struct site *site)
{
    ds_remote_end_stream(&site->remote);
    json_decref(site->batch);
    site->batch = NULL;
}

static size_t column_of(const json_t *signals, const char *name)
{
    for (size_t i = 0; i < json_array_size(signals); i++) {
        if (ds_text_equal(ds_member_text(json_array_get(signals, i), "name"), name))
            return i;
    }
    return json_array_size(signals);
}

static bool watch(struct ds_site *base, const struct ds_test *test, const size_t *signals,
                  size_t count, struct ds_error *error)
{
    struct site *site = (struct site *)base;
    json_t *names = json_array();

    end_rows(site);

    /* An empty list would stand for every signal. */
    for (size_t i = 0; i < (count ? count : 1); i++)
        json_array_append_new(names, json_string(test->plan.signals[count ? signals[i] : 0].name));

    json_t *result = ds_remote_begin_stream(&site->remote, names, error);
    bool begun = result != NULL;

    for (size_t i = 0; i < count; i++)
        site->columns[i] =
            column_of(json_object_get(result, "signals"), test->plan.signals[signals[i]].name);
    site->column_count = count;
    json_decref(result);
    json_decref(names);
    return begun;
}

/* The daemon's runs share one directory, so each takes the name of the procedure's folder. */
static bool record(struct site *site, const char *name, struct ds_error *error)
{
    const char *folder = strrchr(site->remote.options.folder, '/') + 1;
    bool was_recording = site->recording;
    char whole[DS_TEXT_SIZE];

    site->recording = name != NULL;
    if (!name)
        return !was_recording || ds_remote_send(&site->remote, 0, "log.stop", NULL, error);

    ds_text_format(whole, sizeof whole, "%s-%s", folder + strspn(folder, ".-"), name);
    return ds_remote_send(&site->remote, 0, "log.start",
                          json_pack("{so sb}", "name", ds_json_text(whole), "next", true), error);
}

static json_t *describe_values(const struct ds_site_order *order)
{
    json_t *values = json_object();

    for (size_t i = 0; i < order->change_count; i++) {
        const struct ds_change *change = &order->changes[i];

        json_object_set_new(values, change->name,
                            ds_json_text(*change->value ? change->value : NULL));
    }
    return values;
}

static json_t *describe_order(const struct site *site, const struct ds_site_order *order)
{
    switch (order->kind) {
    case DS_SITE_START:
        return json_pack("{sb}", "force", site->remote.options.force);
    case DS_SITE_SET:
        return json_pack("{so sb}", "values", describe_values(order), "force",
                         site->remote.options.force);
    case DS_SITE_KICK:
        return json_pack("{ss sf sf}", "name", order->text, "amplitude", order->kick.amplitude,
                         "width", order->kick.width);
    case DS_SITE_MARK:
        return json_pack("{so}", "text", ds_json_text(order->text));
    default:
        return json_object();
    }
}

static bool take_order(struct ds_site *base, const struct ds_site_order *order,
                       struct ds_error *error)
{
    static const char *const methods[] = {"start", "stop", "set", "kick", "mark"};
    struct site *site = (struct site *)base;

    if (order->kind == DS_SITE_RECORD)
        return record(site, order->text, error);

    json_t *params = describe_order(site, order);
    uint64_t at = order->hurried ? 0 : order->at;

    if (at)
        json_object_set_new(params, "at", json_integer((json_int_t)at));
    return ds_remote_send(&site->remote, at, methods[order->kind], params, error);
}

static bool ask(struct ds_site *base, struct ds_site_state *state, struct ds_error *error)
{
    struct site *site = (struct site *)base;

    if (!ds_remote_flush(&site->remote, error) ||
        !ds_remote_call(&site->remote, "status", NULL, error))
        return false;

    *state = (struct ds_site_state){
        .at_rest = ds_text_equal(ds_member_text(site->remote.answer, "phase"), "rest"),
        .ramps_end = site->remote.ramps_end};
    while (state->state < DS_FAULT && !ds_text_equal(ds_member_text(site->remote.answer, "state"),
                                                     ds_state_name(state->state)))
        state->state++;
    ds_error_set(&state->fault, "%s",
                 ds_member_text(json_object_get(site->remote.answer, "fault"), "reason"));
    return true;
}

static bool rest(struct ds_site *base, bool resting, struct ds_error *error)
{
    struct site *site = (struct site *)base;

    return ds_remote_rest(&site->remote, resting, error);
}

/* A run that the service began by itself closes a moment after its test has come to rest. */
static bool load(struct ds_site *base, const struct ds_test *test, struct ds_error *error)
{
    struct site *site = (struct site *)base;

    end_rows(site);
    if ((!site->remote.leased && !ds_remote_lease(&site->remote, site->found, error)) ||
        !record(site, NULL, error) || !ds_remote_flush(&site->remote, error) ||
        !ds_remote_call(&site->remote, "wait", json_pack("{sb}", "settled", true), error))
        return false;

    char *text = ds_describe_file(test);
    json_t *params =
        json_pack("{so sb}", "text", ds_json_text(text), "force", site->remote.options.force);

    free(text);
    json_object_set_new(params, "file", ds_json_text(test->file));
    return ds_remote_call(&site->remote, "load", params, error);
}

static void close_site(struct ds_site *base, bool finished)
{
    struct site *site = (struct site *)base;

    ds_remote_close(&site->remote, finished);
    json_decref(site->batch);
    free(site->found);
    json_decref(base->runs);
    json_decref(base->alerts);
    free(site);
}

struct ds_site *ds_site_daemon(const struct ds_test *test, struct ds_site_options options,
                               struct ds_error *error)
{
    static const struct ds_site_ops ops = {load, watch, next, take_order, ask, rest, close_site};
    struct site *site = malloc(sizeof *site);

    if (!site) {
        ds_error_set(error, "out of memory");
        return NULL;
    }
    *site = (struct site){.base = {.ops = &ops,
                                   .runs = json_array(),
                                   .alerts = json_array(),
                                   .observing = options.observing},
                          .found = ds_describe_file(test)};

    if (ds_remote_open(&site->remote, &site->base, options, error) &&
        (options.observing || ds_remote_lease(&site->remote, site->found, error)))
        return &site->base;

    close_site(&site->base, false);
    return NULL;
}
