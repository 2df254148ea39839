/* How long a thread has been waiting for the disk. That thread notes it; any other may look. */
#ifndef DS_DAEMON_STALL_H
#define DS_DAEMON_STALL_H

#include <pthread.h>
#include <stdbool.h>

struct ds_stall {
    _Atomic double since; /* s, on the monotonic clock; 0 while it waits for nothing */
};

/* It has made progress, but for a job that began `lag` s ago. */
void ds_stall_note(struct ds_stall *stall, double lag);
void ds_stall_clear(struct ds_stall *stall);

/* In s. */
double ds_stall_age(const struct ds_stall *stall);

/* Joins the thread, unless it has been waiting for `patience` s. Then all that it uses must stay.
 */
bool ds_stall_join(const struct ds_stall *stall, pthread_t thread, double patience);

/* Waits on the condition for that many s at most. */
void ds_doze(pthread_cond_t *wake, pthread_mutex_t *lock, double seconds);

#endif
