/* Setting a station running, and changing to another. */
#include "daemon/daemon_private.h"

#include <unistd.h>

#include "daemon/failsafe.h"
#include "daemon/host/journal.h"

bool ds_daemon_check_at_rest(struct ds_daemon *daemon, struct ds_error *error)
{
    if (daemon->reopen.stage != DS_REOPEN_NONE)
        return DS_FAIL(error, "the card is being reopened; wait for that");
    if (!ds_daemon_flush(daemon))
        return DS_FAIL(error, daemon->timed_count ? "an order is waiting for its tick; try again"
                                                  : "the loop does not answer");
    if (daemon->status.holding)
        return DS_FAIL(error, "a PID is still holding; let go with 'dsctl stop --release' first");
    if (daemon->status.state == DS_RUNNING)
        return DS_FAIL(error, "the test is running; stop it first");
    return daemon->status.phase == DS_PHASE_REST ||
           DS_FAIL(error, "the outputs are still on their way to rest; wait for that");
}

void ds_daemon_disarm(struct ds_daemon *daemon)
{
    if (!*daemon->unsafe.message)
        ds_failsafe_disarm(daemon->socket_path);
}

static bool arm(struct ds_daemon *daemon, struct ds_error *error)
{
    struct ds_error warning;

    if (!daemon->station.test->backend->hardware) {
        ds_daemon_disarm(daemon);
        return true;
    }
    if (!ds_guardian_start(&daemon->guardian, daemon->socket_path, &warning))
        ds_journal(LOG_WARNING, "%s", warning.message);
    return ds_failsafe_arm(daemon->socket_path, daemon->station.test->bench, error);
}

/* A fault outlasts the engine that had it: only a reset ends one. */
bool ds_daemon_run_station(struct ds_daemon *daemon, struct ds_error *error)
{
    uint64_t first_tick = ds_daemon_next_tick(daemon);

    ds_logging_take_station(daemon);
    daemon->status = (struct ds_engine_status){.state = daemon->status.state, .settled = true};
    if (daemon->status.state == DS_FAULT)
        ds_daemon_order(daemon, (struct ds_order){.kind = DS_ORDER_ESTOP}, (struct ds_errand){0});
    if (!arm(daemon, error) || !ds_loop_run(daemon->station.loop, &daemon->realtime, error))
        return false;

    for (int waited = 0; ds_daemon_next_tick(daemon) == first_tick; waited += DS_ERRAND_USEC) {
        if (waited > DS_PATIENCE_USEC)
            return DS_FAIL(error, "the loop does not tick");
        usleep(DS_ERRAND_USEC);
    }
    if (*daemon->station.daq->warning)
        ds_journal(LOG_WARNING, "%s", daemon->station.daq->warning);
    return true;
}

static void give_up(struct ds_daemon *daemon, const struct ds_error *error)
{
    ds_journal(LOG_CRIT, "%s", error->message);
    daemon->ending = true;
    daemon->end = *error;
    sd_event_exit(daemon->event, 1);
}

void ds_daemon_pause(struct ds_daemon *daemon)
{
    ds_station_pause(&daemon->station, &daemon->counts);
    ds_daemon_catch_up(daemon);
    if (!daemon->station.stands_in && ds_station_has_failed(&daemon->station))
        ds_error_set(&daemon->unsafe, "the outputs may not be safe, since the card failed");
}

static void run_stand_in(struct ds_daemon *daemon, const char *cause)
{
    struct ds_error worse;

    if (!ds_station_stand_in(&daemon->station, cause, &worse) ||
        !ds_daemon_run_station(daemon, &worse))
        give_up(daemon, &worse);
}

static bool run_card(struct ds_daemon *daemon, struct ds_error *error)
{
    if (!ds_station_connect(&daemon->station, &daemon->counts, error)) {
        run_stand_in(daemon, error->message);
        return false;
    }
    if (ds_daemon_run_station(daemon, error))
        return true;

    give_up(daemon, error);
    return false;
}

void ds_daemon_stand_in(struct ds_daemon *daemon, const char *cause)
{
    ds_daemon_pause(daemon);
    ds_station_disconnect(&daemon->station);
    run_stand_in(daemon, cause);
}

bool ds_daemon_reconnect(struct ds_daemon *daemon, struct ds_error *error)
{
    ds_daemon_pause(daemon);
    ds_station_disconnect(&daemon->station);
    return run_card(daemon, error);
}

/* With the old station paused. It is running again if this fails. */
static bool connect_fresh(struct ds_daemon *daemon, struct ds_station *fresh, struct ds_test *test,
                          struct ds_error *error)
{
    struct ds_station *old = &daemon->station;
    struct ds_error worse;

    if (ds_station_open(fresh, test, &daemon->realtime, ds_daemon_next_tick(daemon), error)) {
        if (old->test->backend->hardware && test->backend->hardware)
            ds_station_disconnect(old);
        if (ds_station_connect(fresh, &daemon->counts, error))
            return true;
        ds_rows_destroy(fresh->rows);
    }

    if (!old->loop)
        run_card(daemon, &worse);
    else if (!ds_loop_run(old->loop, &daemon->realtime, &worse))
        give_up(daemon, &worse);
    return false;
}

bool ds_daemon_replace(struct ds_daemon *daemon, struct ds_test *test, struct ds_error *error)
{
    struct ds_station *old = &daemon->station;
    struct ds_station fresh;
    struct ds_error worse;

    if (!ds_daemon_check_at_rest(daemon, error) ||
        !ds_logging_check_closed(&daemon->logging, error))
        return false;

    ds_daemon_pause(daemon);
    if (!connect_fresh(daemon, &fresh, test, error))
        return false;

    fresh.first_time = ds_station_time(old);
    ds_daemon_poll_watchers(daemon, "load");
    ds_logging_retire_rows(&daemon->logging, old->rows);
    old->rows = NULL;
    ds_station_close(old);
    daemon->station = fresh;
    if (!ds_daemon_run_station(daemon, &worse))
        give_up(daemon, &worse);
    return true;
}
