/*
 * A reset after the card has failed. The card is closed, its outputs are made safe on another
 * thread, and it is opened afresh. Meanwhile a stand-in keeps the loop ticking on the same ring.
 */
#ifndef DS_DAEMON_REOPEN_H
#define DS_DAEMON_REOPEN_H

#include <pthread.h>
#include <stdatomic.h>

#include "daemon/client.h"

struct ds_daemon;

enum ds_reopen_stage {
    DS_REOPEN_NONE,
    DS_REOPEN_RESTING, /* the outputs that still work are on their way to rest */
    DS_REOPEN_MAKING_SAFE,
};

struct ds_reopen {
    enum ds_reopen_stage stage;
    struct ds_call *call; /* the reset; NULL once it has been cancelled */

    pthread_t thread;
    const char *socket_path;
    struct ds_error failure; /* the thread's until it is done; empty if the outputs are safe */
    atomic_bool done;
};

/* Whether a reset must reopen the card. */
bool ds_reopen_is_needed(const struct ds_daemon *daemon);

/* Ends the call, at once or later. */
void ds_reopen_begin(struct ds_daemon *daemon, struct ds_call *call);

void ds_reopen_poll(struct ds_daemon *daemon);

/* Refuses the reset, if one is waiting. The card is still opened, but the fault stays. */
void ds_reopen_cancel(struct ds_reopen *reopen, const char *reason);

/* The same, and waits for the thread. */
void ds_reopen_close(struct ds_reopen *reopen);

#endif
