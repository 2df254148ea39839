#include "daemon/health.h"

#include <math.h>

#include "daemon/daemon.h"
#include "daemon/host/journal.h"
#include "record/npy.h"
#include "rpc/json.h"

#define SHORT_TIME 600.0 /* s of recording, for which there should be room */
#define SLOW 2.0         /* s without an answer from the disk */
#define MB 1e6

bool ds_health_check_room(const struct ds_daemon *daemon, double room, double byte_rate,
                          struct ds_error *error)
{
    const struct ds_log_settings *log = &daemon->station.test->log;
    char enough[DS_NAME_SIZE] = "";

    if (!(room < fmax(log->reserve_mb * MB, SHORT_TIME * byte_rate)))
        return true;

    if (byte_rate > 0)
        ds_text_format(enough, sizeof enough, ", for %.0f s of recording", floor(room / byte_rate));
    return DS_FAIL(error,
                   "room is short in %s: %.0f MB are free%s; 'dsctl runs' lists the runs and "
                   "'dsctl remove' removes them",
                   log->directory, floor(room / MB), enough);
}

bool ds_health_check_present_room(const struct ds_daemon *daemon, struct ds_error *error)
{
    const struct ds_test *test = daemon->station.test;
    const struct ds_logged_run *run = ds_track_active(&daemon->logging.track);
    double row_bytes = (double)ds_npy_row_size(ds_plan_signal_count(&test->plan));

    return ds_health_check_room(
        daemon, ds_archive_room(daemon->logging.archive),
        run ? run->byte_rate : row_bytes * test->loop.rate / test->log.decimation, error);
}

void ds_health_describe_hang(const struct ds_daemon *daemon, struct ds_error *error)
{
    ds_error_set(error, "the disk of %s does not answer; see whether it is still there",
                 daemon->station.test->log.directory);
}

static bool is_slow(const struct ds_track *track)
{
    return ds_recorder_stall(track->recorder) > SLOW || ds_track_is_hung(track);
}

static bool check_track(const struct ds_track *track, struct ds_error *error)
{
    struct ds_recorder_status status;

    ds_track_status(track, &status);
    if (*status.error.message)
        return DS_FAIL(error, "cannot record %s: %s", track->subject, status.error.message);
    if (is_slow(track)) {
        ds_health_describe_hang(track->daemon, error);
        ds_error_prefix(error, "the recording of %s is %s", track->subject,
                        status.dropped ? "losing rows" : "held up");
        return false;
    }
    return !status.dropped ||
           DS_FAIL(error,
                   "the recording of %s has lost rows, since the disk fell behind; record fewer "
                   "signals, decimate, or raise log.buffer",
                   track->subject);
}

bool ds_logging_trouble(const struct ds_logging *logging, struct ds_error *trouble)
{
    return !check_track(&logging->track, trouble);
}

static void stop_test(struct ds_daemon *daemon, const struct ds_error *cause)
{
    ds_daemon_order(daemon, (struct ds_order){.kind = DS_ORDER_STOP},
                    (struct ds_errand){.event = "stop",
                                       .by = "recorder",
                                       .details = json_pack("{sb so}", "release", false, "reason",
                                                            ds_json_text(cause->message))});
}

static void watch_room(struct ds_daemon *daemon)
{
    struct ds_error shortage;
    bool is_short = !ds_health_check_present_room(daemon, &shortage);

    if (is_short && !daemon->logging.health.short_of_room)
        ds_journal(LOG_WARNING, "%s", shortage.message);
    daemon->logging.health.short_of_room = is_short;
}

void ds_health_watch(struct ds_daemon *daemon)
{
    const struct ds_track *track = &daemon->logging.track;
    struct ds_health *seen = &daemon->logging.health;
    struct ds_recorder_status status;
    struct ds_error trouble = {"a recording has failed"};

    ds_track_status(track, &status);
    check_track(track, &trouble);

    uint64_t dropped = status.run == seen->run ? seen->dropped : 0;
    bool failed = track->failed > seen->failed;
    bool slow = is_slow(track);

    if (!*status.error.message && ((status.dropped && !dropped) || (slow && !seen->slow)))
        ds_journal(LOG_ERR, "%s", trouble.message);
    if ((failed || status.dropped > dropped) && daemon->status.state == DS_RUNNING &&
        daemon->station.test->log.stop_on_failure)
        stop_test(daemon, &trouble);

    *seen =
        (struct ds_health){track->failed, status.run, status.dropped, slow, seen->short_of_room};
    watch_room(daemon);
}

static bool check_reach(const struct ds_test *test, struct ds_error *error)
{
    double reach = (double)ds_flight_reach(test);

    return reach >= round(test->log.before_fault * test->loop.rate) ||
           DS_FAIL(error,
                   "memory holds only %.2g s before a fault, of log.before_fault's %g s; shorten "
                   "log.buffer, or lower the rate",
                   reach / test->loop.rate, test->log.before_fault);
}

void ds_logging_warn(const struct ds_daemon *daemon, json_t *warnings)
{
    struct ds_error error;

    if (!check_track(&daemon->logging.track, &error))
        json_array_append_new(warnings, ds_json_text(error.message));
    if (!check_track(&daemon->logging.flight.track, &error))
        json_array_append_new(warnings, ds_json_text(error.message));
    if (!ds_health_check_present_room(daemon, &error))
        json_array_append_new(warnings, ds_json_text(error.message));
    if (!check_reach(daemon->station.test, &error))
        json_array_append_new(warnings, ds_json_text(error.message));
}

static json_t *describe_track(const struct ds_track *track)
{
    struct ds_recorder_status status;

    ds_track_status(track, &status);
    return json_pack("{sb so sI sI ss so}", "active", status.active, "path",
                     ds_json_text(*status.path ? status.path : NULL), "rows",
                     (json_int_t)status.rows, "dropped", (json_int_t)status.dropped, "io",
                     status.io, "error",
                     ds_json_text(*status.error.message ? status.error.message : NULL));
}

json_t *ds_logging_describe(const struct ds_logging *logging)
{
    const struct ds_flight *flight = &logging->flight;
    json_t *log = describe_track(&logging->track);
    json_t *saved = describe_track(&flight->track);
    bool tried = flight->track.runs || flight->track.opened || flight->track.failed;

    /* The last fault's path must not pass for that of the one whose folder is being made. */
    if (flight->track.runs && !flight->track.runs->opened)
        json_object_update_new(saved, json_pack("{sb sn si}", "active", true, "path", "rows", 0));
    json_object_set_new(saved, "tick",
                        tried ? json_integer((json_int_t)flight->fault_tick) : json_null());
    json_object_set_new(saved, "count", json_integer((json_int_t)flight->track.opened));
    json_object_set_new(log, "free", ds_json_number(ds_archive_room(logging->archive)));
    json_object_set_new(log, "flight", saved);
    return log;
}
