#include "daemon/flight.h"

#include <math.h>

#include "daemon/daemon.h"
#include "daemon/health.h"

#define MAX_RING_BYTES 512e6
#define MAX_OWED 2.0 /* s */
#define PREFIX "fault-"

static double buffer_rows(const struct ds_test *test)
{
    return ceil(test->log.buffer * test->loop.rate) + 1;
}

static double spare_rows(const struct ds_test *test)
{
    double row_bytes = (double)((ds_plan_signal_count(&test->plan) + 1) * sizeof(double));

    return floor(MAX_RING_BYTES / row_bytes) - buffer_rows(test);
}

uint64_t ds_flight_reach(const struct ds_test *test)
{
    return (uint64_t)fmax(fmin(round(test->log.before_fault * test->loop.rate), spare_rows(test)),
                          0);
}

size_t ds_flight_ring_rows(const struct ds_test *test)
{
    return spare_rows(test) < 0 ? 0 : (size_t)buffer_rows(test) + ds_flight_reach(test);
}

void ds_flight_tend(struct ds_flight *flight, uint64_t tick, bool early)
{
    if (early || tick >= flight->owed_tick)
        flight->owed_tick = 0;
    if (ds_track_active(&flight->track) && (early || tick >= flight->end_tick))
        ds_track_end(&flight->track, tick < flight->end_tick ? tick : flight->end_tick);
}

bool ds_flight_is_owed(const struct ds_flight *flight)
{
    return flight->owed_tick && ds_track_active(&flight->track);
}

static bool was_at_rest(const struct ds_daemon *daemon, uint64_t tick)
{
    struct ds_row row;

    return ds_rows_read(daemon->station.rows, tick, &row) && !(row.flags & DS_ROW_ENABLED);
}

/* The last of the disk is kept for tests: an estop at rest must not take it. */
static bool check_worth(const struct ds_daemon *daemon, uint64_t tick, struct ds_error *error)
{
    if (!was_at_rest(daemon, tick) ||
        ds_health_check_room(daemon, ds_archive_room(daemon->logging.archive), 0, error))
        return true;

    ds_error_prefix(error, "a fault at rest is not saved");
    return false;
}

static bool begin(struct ds_daemon *daemon, uint64_t tick, const char *reason,
                  struct ds_error *error)
{
    const struct ds_test *test = daemon->station.test;
    struct ds_history *history = &daemon->logging.history;
    struct ds_track *track = &daemon->logging.flight.track;
    uint64_t reach = ds_flight_reach(test);

    ds_history_forget_before(history, tick > reach ? tick - reach : 0);

    struct ds_recorder_task task = {
        .place.prefix = PREFIX,
        .first_tick = history->first_tick,
        .sampler = ds_sampler_create(test->plan.signals, ds_plan_signal_count(&test->plan), NULL, 1,
                                     error),
        .about = json_deep_copy(history->oldest),
    };

    json_object_set_new(task.about, "flight",
                        json_pack("{sI ss?}", "tick", (json_int_t)tick, "reason", reason));
    if (!ds_track_begin(track, task, daemon->logging.user, error))
        return false;

    for (const struct ds_moment *moment = history->first; moment; moment = moment->next)
        ds_recorder_event(track->recorder, json_deep_copy(moment->event));
    return true;
}

static void take_fault(struct ds_daemon *daemon, uint64_t tick, const char *reason)
{
    const struct ds_test *test = daemon->station.test;
    struct ds_flight *flight = &daemon->logging.flight;
    struct ds_error error;

    if (test->log.before_fault == 0 && test->log.after_fault == 0)
        return;

    flight->fault_tick = tick;
    if (!check_worth(daemon, tick, &error) ||
        !(ds_track_active(&flight->track) || begin(daemon, tick, reason, &error))) {
        ds_track_refuse(&flight->track, &error);
        return;
    }

    double after = test->log.after_fault;

    flight->end_tick = tick + 1 + (uint64_t)round(after * test->loop.rate);
    if (!was_at_rest(daemon, tick))
        flight->owed_tick = tick + 1 + (uint64_t)round(fmin(after, MAX_OWED) * test->loop.rate);
}

void ds_flight_take_hang(struct ds_daemon *daemon, const char *reason)
{
    uint64_t end = ds_daemon_next_tick(daemon);

    take_fault(daemon, end - 1, reason);
    ds_flight_tend(&daemon->logging.flight, end, true);
}

void ds_flight_note(struct ds_daemon *daemon, uint64_t tick, const json_t *event)
{
    struct ds_flight *flight = &daemon->logging.flight;

    ds_flight_tend(flight, tick, false);
    if (ds_text_equal(json_string_value(json_object_get(event, "event")), "fault"))
        take_fault(daemon, tick, json_string_value(json_object_get(event, "reason")));
    if (ds_track_active(&flight->track))
        ds_recorder_event(flight->track.recorder, json_deep_copy(event));
}
