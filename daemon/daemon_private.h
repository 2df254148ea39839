/* What daemon.c, errands.c, reopen.c and swap.c share. */
#ifndef DS_DAEMON_DAEMON_PRIVATE_H
#define DS_DAEMON_DAEMON_PRIVATE_H

#include "daemon/daemon.h"

/* How often the loop's reports are looked for: with an order out, with a watcher, otherwise. */
#define DS_ERRAND_USEC 200
#define DS_WATCHER_USEC 2000
#define DS_QUIET_USEC 20000

#define DS_PATIENCE_USEC 5000000 /* for a new loop's first tick */

/* With a reason, every watcher ends. Without, it gives false if it left some for lack of time. */
bool ds_daemon_poll_watchers(struct ds_daemon *daemon, const char *reason);

/* Tells those who wait for a stop or an estop that the loop hangs. Their orders stay queued. */
void ds_daemon_fail_stops(struct ds_daemon *daemon, const struct ds_error *hang);

/* Starts the station's loop, and returns after its first tick. */
bool ds_daemon_run_station(struct ds_daemon *daemon, struct ds_error *error);

/* Pauses it, and takes its last reports. */
void ds_daemon_pause(struct ds_daemon *daemon);

/* Removes the copy of the bench, unless its card may still be live. */
void ds_daemon_disarm(struct ds_daemon *daemon);

/*
 * At rest, with no order out, these give the station a new engine: on a stand-in, or on the card.
 * If that cannot be opened, it is a stand-in again.
 */
void ds_daemon_stand_in(struct ds_daemon *daemon, const char *cause);
bool ds_daemon_reconnect(struct ds_daemon *daemon, struct ds_error *error);

#endif
