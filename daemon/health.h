/* Watches the disk and the recordings, and words what the user must know of them. */
#ifndef DS_DAEMON_HEALTH_H
#define DS_DAEMON_HEALTH_H

#include <stdint.h>

#include "base/error.h"

struct ds_daemon;

/* What has been acted on. */
struct ds_health {
    uint64_t failed, run, dropped;
    bool slow, short_of_room;
};

/* Tells the journal of new trouble, and stops the test if log.stop_on_failure says so. */
void ds_health_watch(struct ds_daemon *daemon);

/* False, with the remedy, if `room` bytes are few for a run of `byte_rate` a second, or 0 for none.
 */
bool ds_health_check_room(const struct ds_daemon *daemon, double room, double byte_rate,
                          struct ds_error *error);

/* The same as things stand: for the open run, or else for one of every signal. */
bool ds_health_check_present_room(const struct ds_daemon *daemon, struct ds_error *error);

void ds_health_describe_hang(const struct ds_daemon *daemon, struct ds_error *error);

#endif
