/* The daemon's ordinary threads. */
#ifndef DS_DAEMON_THREAD_H
#define DS_DAEMON_THREAD_H

#include <pthread.h>

/*
 * Starts one that takes no signals and is never real-time, even if the daemon was launched so:
 * io_uring's workers would inherit that. The stack is locked whole, so give what it needs. Gives an
 * errno, or 0.
 */
int ds_thread_start(pthread_t *thread, size_t stack_bytes, void *(*run)(void *), void *context);

/*
 * Lets the calling thread, when it wakes, cut in on others that compute, such as the guard. It gets
 * no greater share, so a flood of requests cannot starve the recorder. Before Linux 6.12 this does
 * nothing, and the scheduler favours a thread that has slept anyway.
 */
void ds_thread_make_prompt(void);

#endif
