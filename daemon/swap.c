/* Setting a station running, and changing to another. */
#include "daemon/daemon_private.h"

#include <unistd.h>

#include "daemon/failsafe.h"
#include "daemon/journal.h"

bool ds_daemon_check_at_rest(struct ds_daemon *daemon, struct ds_error *error)
{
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

bool ds_daemon_keep_failsafe(struct ds_daemon *daemon, const struct ds_test *test,
                             struct ds_error *error)
{
    bool on_card = test && test->backend->hardware;

    if (!on_card && !daemon->failsafe_armed)
        return true;

    daemon->failsafe_armed = on_card;
    return ds_failsafe_arm(daemon->socket_path, test, error);
}

/* A fault outlasts the engine that had it: only a reset ends one. */
bool ds_daemon_run_station(struct ds_daemon *daemon, struct ds_error *error)
{
    uint64_t first_tick = ds_daemon_next_tick(daemon);

    daemon->status = (struct ds_engine_status){.state = daemon->status.state, .settled = true};
    if (daemon->status.state == DS_FAULT)
        ds_daemon_order(daemon, (struct ds_order){.kind = DS_ORDER_ESTOP}, (struct ds_errand){0});
    if (!ds_daemon_keep_failsafe(daemon, daemon->station.test, error) ||
        !ds_loop_run(daemon->station.loop, &daemon->realtime, error))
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
    sd_event_exit(daemon->event, 1);
}

bool ds_daemon_replace(struct ds_daemon *daemon, struct ds_test *test, struct ds_error *error)
{
    struct ds_station *old = &daemon->station;
    bool shares_card = old->test->backend->hardware && test->backend->hardware;
    struct ds_station fresh;
    struct ds_error worse;

    if (!ds_daemon_check_at_rest(daemon, error) ||
        !ds_logging_check_closed(&daemon->logging, error))
        return false;

    ds_loop_pause(old->loop);
    ds_daemon_catch_up(daemon);
    if (shares_card)
        ds_station_disconnect(old);

    if (!ds_station_open(&fresh, test, &daemon->realtime, ds_daemon_next_tick(daemon), error)) {
        if (shares_card
                ? !ds_station_reconnect(old, &worse) || !ds_daemon_run_station(daemon, &worse)
                : !ds_loop_run(old->loop, &daemon->realtime, &worse))
            give_up(daemon, &worse);
        return false;
    }

    ds_daemon_poll_watchers(daemon, "load");
    ds_logging_retire_rows(&daemon->logging, old->rows);
    old->rows = NULL;
    ds_station_close(old);
    daemon->station = fresh;
    if (!ds_daemon_run_station(daemon, &worse))
        give_up(daemon, &worse);
    return true;
}
