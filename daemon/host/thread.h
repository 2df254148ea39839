/* The daemon's ordinary threads. */
#ifndef DS_DAEMON_HOST_THREAD_H
#define DS_DAEMON_HOST_THREAD_H

#include <pthread.h>

/*
 * Starts one that takes no signals and is never real-time, even if the daemon was launched so:
 * io_uring's workers would inherit that. The stack is locked whole, so give what it needs. Gives an
 * errno, or 0.
 */
int ds_thread_start(pthread_t *thread, size_t stack_bytes, void *(*run)(void *), void *context);

#endif
