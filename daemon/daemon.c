#include "daemon/daemon_private.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/signalfd.h>
#include <systemd/sd-daemon.h>

#include "daemon/restart.h"
#include "daq/bench.h"

static uint64_t poll_interval(const struct ds_daemon *daemon)
{
    if (daemon->errand_count && !daemon->timed_count)
        return DS_ERRAND_USEC;
    return daemon->errand_count || daemon->watchers ? DS_WATCHER_USEC : DS_QUIET_USEC;
}

static int on_timer(sd_event_source *source, uint64_t due, void *context)
{
    struct ds_daemon *daemon = context;
    struct ds_error hang;

    (void)due;
    ds_precedence_review(&daemon->precedence, &daemon->realtime, ds_now_usec());
    ds_pulse_take(daemon);
    ds_daemon_catch_up(daemon);
    if (!ds_pulse_check(&daemon->pulse, &hang))
        ds_daemon_fail_stops(daemon, &hang);

    bool watched_all = ds_daemon_poll_watchers(daemon, NULL);

    ds_reopen_poll(daemon);
    ds_lease_poll(daemon, ds_now_usec());
    ds_alerts_poll(daemon, ds_now_usec());
    if (daemon->ending && !daemon->errand_count && daemon->status.phase == DS_PHASE_REST &&
        sd_event_get_exit_code(daemon->event, &(int){0}) < 0)
        return sd_event_exit(daemon->event, 0);

    /* From the present, so that the clients have a turn however long this took. */
    return sd_event_source_set_time(
        source, ds_now_usec() + (watched_all ? poll_interval(daemon) : DS_ERRAND_USEC));
}

static int on_signal(sd_event_source *source, const struct signalfd_siginfo *signal, void *context)
{
    struct ds_daemon *daemon = context;
    struct ds_errand errand = {.event = "shutdown"};

    (void)source;
    if (daemon->ending)
        return 0;

    sd_notify(0, "STOPPING=1");
    if (signal->ssi_code == SI_USER)
        ds_text_format(errand.by, sizeof errand.by, "%s (pid %u)",
                       ds_users_recall(&daemon->server.users, signal->ssi_uid).name,
                       signal->ssi_pid);
    ds_error_set(&daemon->end, "SIG%s%s%s", sigabbrev_np((int)signal->ssi_signo),
                 *errand.by ? " from " : "", errand.by);
    daemon->ending = true;
    if (!ds_daemon_order(daemon, (struct ds_order){.kind = DS_ORDER_HALT}, errand))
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
    sd_watchdog_enabled(0, &daemon->pulse.watchdog_usec);

    return sd_event_new(&daemon->event) >= 0 &&
           sd_event_add_signal(daemon->event, NULL, SIGTERM, on_signal, daemon) >= 0 &&
           sd_event_add_signal(daemon->event, NULL, SIGINT, on_signal, daemon) >= 0 &&
           sd_event_add_signal(daemon->event, NULL, SIGHUP, on_signal, daemon) >= 0 &&
           sd_event_add_signal(daemon->event, NULL, SIGQUIT, on_signal, daemon) >= 0 &&
           sd_event_add_time(daemon->event, &daemon->timer, CLOCK_MONOTONIC, 1, 1, on_timer,
                             daemon) >= 0 &&
           sd_event_source_set_enabled(daemon->timer, SD_EVENT_ON) >= 0 &&
           sd_event_source_set_priority(daemon->timer, SD_EVENT_PRIORITY_IMPORTANT) >= 0 &&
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

static enum ds_exit connect_first(struct ds_daemon *daemon, struct ds_error *error)
{
    struct ds_station *station = &daemon->station;

    if (ds_station_connect(station, &daemon->counts, error))
        return DS_EXIT_DONE;
    if (!station->test->backend->hardware)
        return DS_EXIT_FAILED;
    if (ds_comedi_is_unfit(&station->test->request))
        return DS_EXIT_CONFIG;

    struct ds_error cause = *error;

    return daemon->waits_for_card && ds_station_stand_in(station, cause.message, error)
               ? DS_EXIT_DONE
               : DS_EXIT_FAILED;
}

static bool open_services(struct ds_daemon *daemon, int listening_fd, struct ds_error *error)
{
    if (!open_events(daemon, listening_fd))
        return DS_FAIL(error, "cannot set up the event loop");
    return ds_logging_open(daemon, error) && ds_gate_open(daemon, error) &&
           ds_daemon_run_station(daemon, error);
}

enum ds_exit ds_daemon_open(struct ds_daemon *daemon, struct ds_test *test, int listening_fd,
                            struct ds_error *error)
{
    block_signals();
    keep_bench(daemon, test);
    if (!ds_station_open(&daemon->station, test, &daemon->realtime, 0, error)) {
        ds_test_destroy(test);
        return DS_EXIT_FAILED;
    }

    enum ds_exit status = connect_first(daemon, error);

    if (status != DS_EXIT_DONE)
        return status;
    if (!open_services(daemon, listening_fd, error))
        return DS_EXIT_FAILED;

    daemon->restart = ds_restart_recall(daemon->socket_path, &daemon->claim);
    ds_restart_leave(daemon->socket_path, &daemon->claim, NULL, NULL);
    return DS_EXIT_DONE;
}

bool ds_daemon_serve(struct ds_daemon *daemon)
{
    bool at_rest = sd_event_loop(daemon->event) == 0;

    ds_reopen_close(&daemon->reopen);

    /* If an output could not be written, the guardian gets another try. */
    if (at_rest) {
        ds_daemon_pause(daemon);
        ds_daemon_disarm(daemon);
    }

    ds_error_prefix(&daemon->end, "the last daemon %s", at_rest ? "was told to stop" : "failed");
    ds_restart_leave(daemon->socket_path, &daemon->claim, at_rest ? "stopped" : "failed",
                     daemon->end.message);
    return at_rest;
}

void ds_daemon_close(struct ds_daemon *daemon)
{
    if (daemon->station.loop)
        ds_loop_pause(daemon->station.loop);
    ds_daemon_catch_up(daemon);
    ds_daemon_poll_watchers(daemon, "shutdown");
    ds_logging_close(daemon);
    ds_job_abandon(daemon);
    ds_uploads_clear(&daemon->uploads);
    ds_gate_close(&daemon->gate);
    ds_lease_clear(&daemon->lease);
    ds_server_stop(&daemon->server);
    ds_station_close(&daemon->station);
    ds_guardian_dismiss(&daemon->guardian);
    sd_event_source_disable_unref(daemon->timer);
    sd_event_unref(daemon->event);
    ds_recent_clear(&daemon->recent);
    json_decref(daemon->restart);
    free(daemon->bench_text);
}
