#include "daemon/job.h"

#include <errno.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "daemon/daemon.h"
#include "daemon/thread.h"

#define STACK_BYTES ((size_t)1024 * 1024)

static void *work(void *context)
{
    struct ds_job *job = context;

    job->work(job);
    eventfd_write(job->fd, 1);
    return NULL;
}

static void finish(struct ds_daemon *daemon, struct ds_job *job)
{
    sd_event_source_disable_unref(job->done);
    if (job->fd >= 0)
        close(job->fd);
    daemon->gate.job = NULL;
    ds_gate_give_turn(&daemon->gate);
    job->finish(daemon, job);
}

static int on_done(sd_event_source *source, int fd, uint32_t events, void *context)
{
    struct ds_daemon *daemon = context;

    (void)source;
    (void)fd;
    (void)events;
    pthread_join(daemon->gate.job->thread, NULL);
    ds_daemon_catch_up(daemon);
    finish(daemon, daemon->gate.job);
    return 0;
}

void ds_job_begin(struct ds_daemon *daemon, struct ds_job *job)
{
    job->fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);

    int status =
        job->fd < 0 ? -errno
                    : sd_event_add_io(daemon->event, &job->done, job->fd, EPOLLIN, on_done, daemon);

    if (status >= 0)
        status = -ds_thread_start(&job->thread, STACK_BYTES, work, job);
    daemon->gate.job = job;
    if (status < 0) {
        ds_error_set(&job->failure, "cannot build the test: %s", strerror(-status));
        finish(daemon, job);
    }
}

void ds_job_abandon(struct ds_daemon *daemon)
{
    struct ds_job *job = daemon->gate.job;

    if (!job)
        return;

    pthread_join(job->thread, NULL);
    ds_error_set(&job->failure, "the daemon is shutting down");
    finish(daemon, job);
}
