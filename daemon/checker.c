#include "daemon/checker.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <time.h>
#include <unistd.h>

#include "daemon/host/thread.h"

#define STACK_BYTES ((size_t)1024 * 1024)
#define JOIN_SECONDS 2

struct ds_checker {
    pthread_t thread;
    int done_fd;

    pthread_mutex_t lock;
    pthread_cond_t wake;
    struct ds_guard_check *wanted;  /* whose answer the server awaits */
    struct ds_guard_check *running; /* the thread frees it if it is no longer wanted */
    bool waiting;                   /* the wanted one has not begun */
    bool quitting;
};

static void run_wanted(struct ds_checker *checker)
{
    struct ds_guard_check *check = checker->wanted;

    checker->running = check;
    checker->waiting = false;
    pthread_mutex_unlock(&checker->lock);
    ds_guard_run(check);
    pthread_mutex_lock(&checker->lock);

    checker->running = NULL;
    if (checker->wanted == check)
        eventfd_write(checker->done_fd, 1);
    else
        ds_guard_destroy(check);
}

static void *work(void *context)
{
    struct ds_checker *checker = context;

    pthread_setname_np(pthread_self(), "ds-guard");
    pthread_mutex_lock(&checker->lock);
    while (!checker->quitting) {
        if (checker->waiting)
            run_wanted(checker);
        else
            pthread_cond_wait(&checker->wake, &checker->lock);
    }
    pthread_mutex_unlock(&checker->lock);
    return NULL;
}

static void release(struct ds_checker *checker)
{
    if (checker->done_fd >= 0)
        close(checker->done_fd);
    pthread_cond_destroy(&checker->wake);
    pthread_mutex_destroy(&checker->lock);
    free(checker);
}

struct ds_checker *ds_checker_create(struct ds_error *error)
{
    struct ds_checker *checker = calloc(1, sizeof *checker);

    if (!checker) {
        ds_error_set(error, "out of memory");
        return NULL;
    }
    pthread_mutex_init(&checker->lock, NULL);
    pthread_cond_init(&checker->wake, NULL);
    checker->done_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);

    int failure = checker->done_fd < 0
                      ? errno
                      : ds_thread_start(&checker->thread, STACK_BYTES, work, checker);

    if (!failure)
        return checker;

    ds_error_set(error, "cannot start the guard: %s", strerror(failure));
    release(checker);
    return NULL;
}

/* A check that will not end is left to the end of the process. */
void ds_checker_destroy(struct ds_checker *checker)
{
    if (!checker)
        return;

    pthread_mutex_lock(&checker->lock);
    checker->quitting = true;
    pthread_cond_signal(&checker->wake);
    pthread_mutex_unlock(&checker->lock);

    struct timespec deadline = {.tv_sec = time(NULL) + JOIN_SECONDS};

    if (pthread_timedjoin_np(checker->thread, NULL, &deadline) == 0)
        release(checker);
}

int ds_checker_fd(const struct ds_checker *checker)
{
    return checker->done_fd;
}

void ds_checker_begin(struct ds_checker *checker, struct ds_guard_check *check)
{
    pthread_mutex_lock(&checker->lock);
    checker->wanted = check;
    checker->waiting = true;
    pthread_cond_signal(&checker->wake);
    pthread_mutex_unlock(&checker->lock);
}

struct ds_guard_report ds_checker_end(struct ds_checker *checker)
{
    eventfd_t ignored = 0;

    pthread_mutex_lock(&checker->lock);

    struct ds_guard_report report = ds_guard_report(checker->wanted);

    if (checker->wanted == checker->running)
        ds_guard_cancel(checker->wanted);
    else
        ds_guard_destroy(checker->wanted);
    checker->wanted = NULL;
    checker->waiting = false;
    eventfd_read(checker->done_fd, &ignored);
    pthread_mutex_unlock(&checker->lock);
    return report;
}
