/*
 * A second, sleeping process that makes the card safe as soon as the daemon has died, with or
 * without systemd. It holds a lock on SOCKET.guardian until it is done.
 */
#ifndef DS_DAEMON_GUARDIAN_H
#define DS_DAEMON_GUARDIAN_H

#include <sys/types.h>

#include "base/error.h"

struct ds_guardian {
    pid_t pid;    /* 0 for none */
    int lifeline; /* a pipe to it, which the daemon's death closes */
};

/* Does nothing if it has been started already. It inherits the blocked signals. */
bool ds_guardian_start(struct ds_guardian *guardian, const char *socket_path,
                       struct ds_error *error);

/* Once the card is closed: lets it act, if there is anything left to do, and waits for it. */
void ds_guardian_dismiss(struct ds_guardian *guardian);

/* With the socket's lock: waits until a dead daemon's guardian has finished. */
void ds_guardian_await(const char *socket_path);

/* The guardian's whole life. */
bool ds_guardian_run(const char *socket_path, struct ds_error *error);

#endif
