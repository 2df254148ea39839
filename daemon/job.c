#include "daemon/job.h"

#include "daemon/daemon.h"

static void work(struct ds_chore *chore)
{
    struct ds_job *job = (struct ds_job *)chore;

    job->work(job);
}

/* It is always finished, since the gate awaits it before the chores end. */
static void conclude(struct ds_chore *chore, bool finished)
{
    struct ds_job *job = (struct ds_job *)chore;
    struct ds_daemon *daemon = job->daemon;

    (void)finished;
    ds_daemon_catch_up(daemon);
    daemon->gate.job = NULL;
    ds_gate_give_turn(&daemon->gate);
    job->finish(daemon, job);
}

void ds_job_begin(struct ds_daemon *daemon, struct ds_job *job)
{
    job->chore = (struct ds_chore){.work = work, .conclude = conclude};
    job->daemon = daemon;
    daemon->gate.job = job;
    ds_chores_begin(&daemon->server.chores, &job->chore);
}

void ds_job_abandon(struct ds_daemon *daemon)
{
    struct ds_job *job = daemon->gate.job;

    if (!job)
        return;

    ds_error_set(&job->failure, "the daemon is shutting down");
    ds_chore_await(&job->chore);
}
