/* Rows for a client, as notifications. One that reads too slowly loses rows, and is told. */
#include "daemon/methods.h"

#include <math.h>
#include <stdlib.h>

#include "record/sampler.h"
#include "rpc/json.h"
#include "setup/describe.h"

#define BATCH_SECONDS 0.02
#define MAX_VALUES_A_POLL 2000 /* so that the server soon turns to others */
#define MAX_TICKS_A_POLL 20000

struct stream {
    struct ds_watcher base;
    struct ds_sampler *sampler;
    uint64_t place, dropped;
    uint64_t rows_left;
};

static json_t *describe_row(const struct ds_row *row, size_t width, double rate)
{
    json_t *array = json_pack("[I f I]", (json_int_t)row->tick, (double)row->tick / rate,
                              (json_int_t)row->flags);

    for (size_t i = 0; i < width; i++)
        json_array_append_new(array, ds_json_number(row->values[i]));
    return array;
}

/* The ring reaches further, for the flight recorder. But a stream is to stay live. */
static bool next_row(const struct ds_daemon *daemon, struct stream *stream, struct ds_row *row)
{
    const struct ds_test *test = daemon->station.test;
    uint64_t buffer = (uint64_t)ceil(test->log.buffer * test->loop.rate) + 1;
    uint64_t lag = ds_daemon_next_tick(daemon) - stream->place;
    uint64_t lost = lag > buffer ? lag - (buffer + 1) / 2 : 0;

    stream->place += lost;
    stream->dropped += lost;
    if (!ds_rows_next(daemon->station.rows, &stream->place, row, &stream->dropped))
        return false;

    row->flags |= lost ? DS_ROW_GAP : 0;
    return true;
}

static void send_rows(const struct ds_daemon *daemon, struct stream *stream)
{
    size_t width = ds_sampler_width(stream->sampler);
    json_t *rows = json_array();
    struct ds_row row;

    for (int ticks = 0; stream->rows_left && ticks < MAX_TICKS_A_POLL &&
                        json_array_size(rows) * (width + 3) < MAX_VALUES_A_POLL;) {
        if (ds_sampler_pull(stream->sampler, &row)) {
            json_array_append_new(rows, describe_row(&row, width, daemon->station.test->loop.rate));
            stream->rows_left--;
        } else if (next_row(daemon, stream, &row)) {
            ds_sampler_push(stream->sampler, &row);
            ticks++;
        } else {
            break;
        }
    }

    if (json_array_size(rows))
        ds_call_notify(stream->base.call, "rows",
                       json_pack("{sO sI}", "rows", rows, "dropped", (json_int_t)stream->dropped));
    json_decref(rows);
}

static bool poll_stream(struct ds_daemon *daemon, struct ds_watcher *watcher, const char *reason)
{
    struct stream *stream = (struct stream *)watcher;
    double waiting = (double)(ds_daemon_next_tick(daemon) - stream->place);

    if ((reason || waiting >= BATCH_SECONDS * daemon->station.test->loop.rate) &&
        !ds_call_is_congested(watcher->call))
        send_rows(daemon, stream);
    if (stream->rows_left && !reason)
        return false;

    ds_call_notify(watcher->call, "stream.end",
                   json_pack("{ss}", "reason", stream->rows_left ? reason : "count"));
    ds_call_release(watcher->call);
    ds_sampler_destroy(stream->sampler);
    return true;
}

static bool is_streaming(const struct ds_daemon *daemon, const struct ds_client *client)
{
    for (const struct ds_watcher *watcher = daemon->watchers; watcher; watcher = watcher->next) {
        if (watcher->poll == poll_stream && watcher->call->client == client)
            return true;
    }
    return false;
}

static void begin_stream(struct ds_daemon *daemon, struct ds_call *call, struct ds_sampler *sampler,
                         uint64_t rows)
{
    struct stream *stream = malloc(sizeof *stream);

    if (!stream) {
        ds_sampler_destroy(sampler);
        DS_REFUSE(call, "out of memory");
        return;
    }

    *stream = (struct stream){
        {.call = call, .poll = poll_stream}, sampler, ds_daemon_next_tick(daemon), 0, rows};
    ds_call_reply(
        call, json_pack("{so sf si}", "signals",
                        ds_describe_signals(ds_sampler_signals(sampler), ds_sampler_width(sampler)),
                        "rate", daemon->station.test->loop.rate, "decimation",
                        ds_sampler_decimation(sampler)));
    ds_daemon_watch(daemon, &stream->base);
}

void ds_method_stream(struct ds_daemon *daemon, struct ds_call *call)
{
    const struct ds_plan *plan = &daemon->station.test->plan;
    const json_t *count = json_object_get(call->params, "count");
    bool timed = json_object_get(call->params, "duration") != NULL;
    struct ds_argument signals = ds_argument(call, "signals");
    int decimation = ds_argument_decimation(call, 1);
    uint64_t ticks = 0;
    struct ds_error error;

    if (is_streaming(daemon, call->client)) {
        DS_REFUSE(call, "this connection carries a stream already; open another");
        return;
    }
    if (count && timed) {
        ds_call_fail(call, DS_RPC_INVALID_PARAMS, NULL, "give count or duration, not both");
        return;
    }
    if (timed && !ds_argument_duration(daemon, call, &ticks))
        return;

    struct ds_sampler *sampler =
        ds_sampler_create(plan->signals, ds_plan_signal_count(plan),
                          *signals.text ? signals.text : NULL, decimation, &error);

    if (!sampler)
        DS_REFUSE(call, "%s", error.message);
    else if (timed)
        begin_stream(daemon, call, sampler,
                     (ticks + (uint64_t)decimation - 1) / (uint64_t)decimation);
    else
        begin_stream(daemon, call, sampler,
                     count ? (uint64_t)json_integer_value(count) : UINT64_MAX);
}
