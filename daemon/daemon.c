#include "daemon/daemon_private.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/signalfd.h>
#include <systemd/sd-daemon.h>

#include "daq/bench.h"

/* Only the loop's progress feeds it, so that a hung loop ends the daemon. */
static void feed_watchdog(struct ds_daemon *daemon, uint64_t now)
{
    uint64_t tick = ds_daemon_next_tick(daemon);

    if (!daemon->watchdog_usec || tick == daemon->fed_tick ||
        now - daemon->fed_usec < daemon->watchdog_usec / 4)
        return;

    sd_notify(0, "WATCHDOG=1");
    daemon->fed_tick = tick;
    daemon->fed_usec = now;
}

static uint64_t poll_interval(const struct ds_daemon *daemon)
{
    if (daemon->errand_count && !daemon->timed_count)
        return DS_ERRAND_USEC;
    return daemon->errand_count || daemon->watchers ? DS_WATCHER_USEC : DS_QUIET_USEC;
}

static int on_timer(sd_event_source *source, uint64_t due, void *context)
{
    struct ds_daemon *daemon = context;
    uint64_t now = due;

    ds_daemon_catch_up(daemon);
    ds_daemon_poll_watchers(daemon, NULL);

    sd_event_now(daemon->event, CLOCK_MONOTONIC, &now);
    ds_lease_poll(daemon, now);
    feed_watchdog(daemon, now);
    if (daemon->ending && !daemon->errand_count && daemon->status.phase == DS_PHASE_REST)
        return sd_event_exit(daemon->event, 0);

    return sd_event_source_set_time(source, now + poll_interval(daemon));
}

static int on_signal(sd_event_source *source, const struct signalfd_siginfo *signal, void *context)
{
    struct ds_daemon *daemon = context;

    (void)source;
    (void)signal;
    if (daemon->ending)
        return 0;

    sd_notify(0, "STOPPING=1");
    daemon->ending = true;
    if (!ds_daemon_order(daemon, (struct ds_order){.kind = DS_ORDER_HALT},
                         (struct ds_errand){.event = "shutdown"}))
        sd_event_exit(daemon->event, 1);
    return 0;
}

static void dispatch(void *context, struct ds_call *call)
{
    ds_daemon_catch_up(context);
    ds_gate_admit(context, call);
}

static bool open_events(struct ds_daemon *daemon, int listening_fd)
{
    daemon->server = (struct ds_server){.dispatch = dispatch, .context = daemon};
    sd_watchdog_enabled(0, &daemon->watchdog_usec);

    return sd_event_new(&daemon->event) >= 0 &&
           sd_event_add_signal(daemon->event, NULL, SIGTERM, on_signal, daemon) >= 0 &&
           sd_event_add_signal(daemon->event, NULL, SIGINT, on_signal, daemon) >= 0 &&
           sd_event_add_signal(daemon->event, NULL, SIGHUP, on_signal, daemon) >= 0 &&
           sd_event_add_signal(daemon->event, NULL, SIGQUIT, on_signal, daemon) >= 0 &&
           sd_event_add_time(daemon->event, &daemon->timer, CLOCK_MONOTONIC, 1, 1, on_timer,
                             daemon) >= 0 &&
           sd_event_source_set_enabled(daemon->timer, SD_EVENT_ON) >= 0 &&
           ds_server_start(&daemon->server, daemon->event, listening_fd);
}

/* Ctrl-Z would freeze the outputs with the loop, so it is ignored. */
static void block_signals(void)
{
    static const int blocked[] = {SIGTERM, SIGINT,  SIGHUP,  SIGQUIT,
                                  SIGPIPE, SIGTSTP, SIGTTOU, SIGXFSZ};
    sigset_t signals;

    sigemptyset(&signals);
    for (size_t i = 0; i < DS_COUNT(blocked); i++)
        sigaddset(&signals, blocked[i]);
    sigprocmask(SIG_BLOCK, &signals, NULL);
}

static void keep_bench(struct ds_daemon *daemon, const struct ds_test *test)
{
    const char *name = test->bench ? ds_tree_find(test->tree, "daq.bench")->text : "";

    if (strpbrk(name, "/.")) {
        ds_text_copy(daemon->bench_path, sizeof daemon->bench_path, name);
        daemon->bench_text = strdup(ds_bench_text(test->bench));
    }
}

bool ds_daemon_open(struct ds_daemon *daemon, struct ds_test *test, int listening_fd,
                    struct ds_error *error)
{
    block_signals();
    keep_bench(daemon, test);
    if (!ds_station_open(&daemon->station, test, &daemon->realtime, 0, error)) {
        ds_test_destroy(test);
        return false;
    }
    if (!open_events(daemon, listening_fd))
        return DS_FAIL(error, "cannot set up the event loop");
    return ds_logging_open(daemon, error) && ds_gate_open(daemon, error) &&
           ds_daemon_run_station(daemon, error);
}

bool ds_daemon_serve(struct ds_daemon *daemon)
{
    struct ds_error ignored;
    bool at_rest = sd_event_loop(daemon->event) == 0;

    /* If an output could not be written, --make-safe gets another try. */
    if (at_rest && daemon->status.fault.cause != DS_FAULT_CARD)
        ds_daemon_keep_failsafe(daemon, NULL, &ignored);
    return at_rest;
}

void ds_daemon_close(struct ds_daemon *daemon)
{
    if (daemon->station.loop)
        ds_loop_pause(daemon->station.loop);
    ds_daemon_catch_up(daemon);
    ds_daemon_poll_watchers(daemon, "shutdown");
    ds_logging_close(&daemon->logging);
    ds_gate_close(&daemon->gate);
    ds_lease_clear(&daemon->lease);
    ds_server_stop(&daemon->server);
    ds_station_close(&daemon->station);
    sd_event_source_disable_unref(daemon->timer);
    sd_event_unref(daemon->event);
    free(daemon->bench_text);
}
