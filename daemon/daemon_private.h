/* What daemon.c, errands.c and swap.c share. */
#ifndef DS_DAEMON_DAEMON_PRIVATE_H
#define DS_DAEMON_DAEMON_PRIVATE_H

#include "daemon/daemon.h"

/* How often the loop's reports are looked for: with an order out, with a watcher, otherwise. */
#define DS_ERRAND_USEC 200
#define DS_WATCHER_USEC 2000
#define DS_QUIET_USEC 20000

#define DS_PATIENCE_USEC 5000000 /* for the loop's next tick */

/* With a reason, every watcher ends. */
void ds_daemon_poll_watchers(struct ds_daemon *daemon, const char *reason);

/* Starts the station's loop, and returns after its first tick. */
bool ds_daemon_run_station(struct ds_daemon *daemon, struct ds_error *error);

/* `test` may be NULL. A dead daemon's copy stays, since its card may still be live. */
bool ds_daemon_keep_failsafe(struct ds_daemon *daemon, const struct ds_test *test,
                             struct ds_error *error);

#endif
