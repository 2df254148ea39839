/*
 * A procedure's hold on the rig: one connection alone may change it, for as long as it keeps
 * renewing. When the lease lapses, the daemon stops the test and tidies up after the procedure.
 */
#ifndef DS_DAEMON_LEASE_H
#define DS_DAEMON_LEASE_H

#include "daemon/client.h"
#include "setup/test.h"

struct ds_daemon;

enum ds_lease_stage {
    DS_LEASE_FREE,
    DS_LEASE_HELD,
    DS_LEASE_LAPSED, /* the stop is yet to be ordered */
    DS_LEASE_STOPPING,
};

struct ds_lease {
    enum ds_lease_stage stage;
    struct ds_client *client; /* with the peer, while it is held */
    struct ds_peer *peer;
    uint64_t connection;
    char label[DS_TEXT_SIZE], holder[DS_PATH_SIZE];
    double timeout; /* s */
    uint64_t deadline_usec, polled_usec;
    struct ds_test *restore; /* or NULL */
};

/* False, naming the label and the holder, if this peer may not change the rig. */
bool ds_lease_allows(const struct ds_lease *lease, const struct ds_peer *peer,
                     struct ds_error *error);

/* Watches the holder, and winds up after a lapse. `now` is on CLOCK_MONOTONIC, in us. */
void ds_lease_poll(struct ds_daemon *daemon, uint64_t now);

/* Lets a lease that is held lapse. */
void ds_lease_revoke(struct ds_daemon *daemon, const char *reason);

/* Null while it is free. */
json_t *ds_lease_describe(const struct ds_lease *lease);

/* Frees it, and does nothing to the rig. */
void ds_lease_clear(struct ds_lease *lease);

#endif
