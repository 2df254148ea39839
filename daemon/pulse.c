#include "daemon/pulse.h"

#include <systemd/sd-daemon.h>
#include <unistd.h>

#include "base/exit.h"
#include "daemon/daemon.h"
#include "daemon/host/journal.h"
#include "daemon/restart.h"

#define HUNG_USEC 1000000
#define FATAL_USEC 2000000
#define MAX_STEP_USEC 100000 /* beyond this the server stood still too, and saw nothing */

uint64_t ds_now_usec(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000 + (uint64_t)now.tv_nsec / 1000;
}

bool ds_pulse_check(const struct ds_pulse *pulse, struct ds_error *error)
{
    return pulse->still_usec < HUNG_USEC ||
           DS_FAIL(error,
                   "the loop hangs at tick %llu, so the outputs are frozen and no order acts; use "
                   "the wired emergency stop",
                   (unsigned long long)pulse->tick);
}

/* Nothing can be closed in order without the loop. A run has had time to sync its last rows. */
static void end_process(const struct ds_daemon *daemon)
{
    struct ds_error reason;

    ds_error_set(&reason, "the last daemon's loop hung at tick %llu, so it ended itself",
                 (unsigned long long)daemon->pulse.tick);
    ds_restart_leave(daemon->socket_path, &daemon->claim, "watchdog", reason.message);
    ds_journal(LOG_CRIT, "ending, since the loop hangs");
    _exit(DS_EXIT_FAILED);
}

static void feed_watchdog(struct ds_pulse *pulse, uint64_t now)
{
    if (pulse->watchdog_usec && now - pulse->fed_usec >= pulse->watchdog_usec / 4) {
        sd_notify(0, "WATCHDOG=1");
        pulse->fed_usec = now;
    }
}

void ds_pulse_take(struct ds_daemon *daemon)
{
    struct ds_pulse *pulse = &daemon->pulse;
    uint64_t tick = ds_daemon_next_tick(daemon);
    uint64_t now = ds_now_usec();
    uint64_t step = now - pulse->taken_usec;
    bool was_hung = pulse->still_usec >= HUNG_USEC;
    struct ds_error error;

    pulse->taken_usec = now;
    if (tick != pulse->tick) {
        pulse->tick = tick;
        pulse->still_usec = 0;
        feed_watchdog(pulse, now);
        if (was_hung)
            ds_journal(LOG_WARNING, "the loop ticks again");
        return;
    }

    pulse->still_usec += step < MAX_STEP_USEC ? step : MAX_STEP_USEC;

    bool hardware = daemon->station.test->backend->hardware;

    if (!was_hung && !ds_pulse_check(pulse, &error)) {
        ds_journal(LOG_CRIT, "%s", error.message);
        if (hardware)
            ds_flight_take_hang(daemon, "the loop hung");
    }
    if (pulse->still_usec >= FATAL_USEC && (hardware || daemon->ending))
        end_process(daemon);
}
