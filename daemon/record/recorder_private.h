/* What the two sides of a recorder share. */
#ifndef DS_DAEMON_RECORDER_PRIVATE_H
#define DS_DAEMON_RECORDER_PRIVATE_H

#include <pthread.h>
#include <sys/queue.h>

#include "daemon/record/recorder.h"
#include "daemon/record/stall.h"
#include "record/follower.h"

struct ds_recorder_notice {
    STAILQ_ENTRY(ds_recorder_notice) link;
    struct ds_recorder_report content;
};

/* A run has its reports from the start, so that none is lost for want of memory. */
struct ds_recorder_run {
    struct ds_recorder_task task;
    char *directory, *user, *name; /* of its place */
    struct ds_follower follower;
    struct ds_recorder_status status;
    struct ds_recorder_notice *first_report;
    struct ds_recorder_notice *last_report;
};

/* To begin a run, to note an event or, with neither, to end the open run. */
struct ds_recorder_order {
    STAILQ_ENTRY(ds_recorder_order) link;
    struct ds_recorder_run *run;
    json_t *event;
    uint64_t end_tick;
};

struct ds_recorder {
    pthread_t thread;
    int report_fd; /* counts the reports */

    /* The server thread's. */
    const char *io;
    uint64_t runs;
    struct ds_recorder_order *end_order; /* set aside by a begin, so that an end cannot fail */
    uint64_t end_tick;                   /* of the last run, as ordered */

    /* The recorder thread's. */
    struct ds_recorder_run *open;
    struct ds_stall stall;

    /* Shared. The lock is never held across a call to the disk. */
    pthread_mutex_t lock;
    pthread_cond_t wake;
    STAILQ_HEAD(, ds_recorder_order) orders;
    STAILQ_HEAD(, ds_recorder_notice) reports;
    size_t event_bytes; /* among the orders */
    struct ds_recorder_status status;
    struct ds_follower progress; /* of that run */
    bool quitting;
};

void ds_recorder_run_destroy(struct ds_recorder_run *run);

/* The recorder thread's function. It takes the recorder. */
void *ds_recorder_serve(void *argument);

#endif
