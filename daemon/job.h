/*
 * Builds a test as a chore, since a large one takes seconds. The gate counts that as a
 * proposal, so the daemon's test stays as it is meanwhile, and the job may read it.
 */
#ifndef DS_DAEMON_JOB_H
#define DS_DAEMON_JOB_H

#include "daemon/client.h"

struct ds_daemon;

/* An implementation embeds this as its first member. */
struct ds_job {
    struct ds_chore chore;
    struct ds_call *call;
    void (*work)(struct ds_job *job);

    /* On the server's thread. Ends the call or hands it on, and frees the job. */
    void (*finish)(struct ds_daemon *daemon, struct ds_job *job);

    /* Set by ds_job_begin. */
    struct ds_daemon *daemon;
    struct ds_error failure; /* why it must be refused, whatever the work gave; or empty */
};

/* Not while the gate is busy. */
void ds_job_begin(struct ds_daemon *daemon, struct ds_job *job);

/* Awaits the one that is under way, if any, and has it refused. */
void ds_job_abandon(struct ds_daemon *daemon);

#endif
