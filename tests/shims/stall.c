/*
 * Holds a thread up at its start, for as long as the file that DS_STALL names exists. The thread is
 * ds-guard, or the one that DS_STALL_THREAD names.
 */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int pthread_setname_np(pthread_t thread, const char *name)
{
    const char *path = getenv("DS_STALL");
    const char *stalled = getenv("DS_STALL_THREAD");

    while (path && strcmp(name, stalled ? stalled : "ds-guard") == 0 && access(path, F_OK) == 0)
        usleep(1000);
    return pthread_equal(thread, pthread_self()) ? prctl(PR_SET_NAME, name) : 0;
}
