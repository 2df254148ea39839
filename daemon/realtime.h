/* The rights that the loop needs from the host, and threads that use them. */
#ifndef DS_DAEMON_REALTIME_H
#define DS_DAEMON_REALTIME_H

#include <pthread.h>

#include "base/error.h"

struct ds_realtime {
    int priority; /* as asked for */
    int cpu;
    bool fifo;
    bool apart; /* the daemon's other threads have other processors */
    bool memory_locked;
    bool preempt_rt;
    double share;   /* of a processor, beyond which the kernel may stall the loop */
    int latency_fd; /* keeps the processors out of deep sleep while it is open; or -1 */
};

/*
 * Takes what the host allows, and moves the calling thread, and so those that it starts, off the
 * loop's processor. `cpu` is -1 for the last that is allowed. Fails only for one that is not there.
 */
bool ds_realtime_acquire(struct ds_realtime *realtime, int priority, int cpu,
                         struct ds_error *error);

/* False, with the remedy, if a right is missing. */
bool ds_realtime_check(const struct ds_realtime *realtime, struct ds_error *error);

/* Starts a pinned thread with a small stack, no signals and, if it may, the priority. 0 or errno.
 */
int ds_realtime_start(const struct ds_realtime *realtime, pthread_t *thread, void *(*run)(void *),
                      void *context);

#endif
