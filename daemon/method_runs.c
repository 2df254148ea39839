#include "daemon/method_runs.h"

#include <stdlib.h>
#include <unistd.h>

#include "daemon/host/journal.h"
#include "daemon/methods.h"
#include "daemon/record/jobs.h"

#define MAX_JOBS 64 /* at once, since each may hold a piece of a file */

static void conclude(struct ds_daemon *daemon, struct ds_archive_job *job)
{
    struct ds_call *call = job->token;

    if (job->result && job->run == ds_job_remove)
        ds_journal(LOG_INFO, "remove %s by %s",
                   json_string_value(json_object_get(job->result, "path")), call->by);

    if (!job->result)
        DS_REFUSE(call, "%s", job->error.message);
    else if (job->run != ds_job_remove && ds_call_is_congested(call))
        DS_REFUSE(call, "earlier answers are still unread; read them, and ask again");
    else
        ds_call_answer(call, json_incref(job->result));

    daemon->logging.job_count--;
    json_decref(job->result);
    json_decref(job->params);
    free(job);
}

static int on_done(sd_event_source *source, int fd, uint32_t events, void *context)
{
    struct ds_daemon *daemon = context;
    struct ds_archive_job *job = ds_archive_take(daemon->logging.archive);

    (void)source;
    (void)fd;
    (void)events;
    if (job)
        conclude(daemon, job);
    return 0;
}

bool ds_runs_open(struct ds_daemon *daemon, struct ds_error *error)
{
    const struct ds_log_settings *log = &daemon->station.test->log;
    struct ds_logging *logging = &daemon->logging;

    logging->archive = ds_archive_create(log->directory, log->per_user, error);
    return logging->archive &&
           (sd_event_add_io(daemon->event, &logging->archive_source,
                            ds_archive_fd(logging->archive), EPOLLIN, on_done, daemon) >= 0 ||
            DS_FAIL(error, "cannot watch the archive"));
}

void ds_runs_close(struct ds_daemon *daemon)
{
    struct ds_logging *logging = &daemon->logging;

    if (!logging->archive)
        return;

    logging->archive_source = sd_event_source_disable_unref(logging->archive_source);

    bool stopped = ds_archive_stop(logging->archive, logging->patience);

    for (struct ds_archive_job *job; (job = ds_archive_take(logging->archive));)
        conclude(daemon, job);
    if (stopped)
        ds_archive_destroy(logging->archive);
    logging->archive = NULL;
}

static void give(struct ds_daemon *daemon, struct ds_call *call,
                 json_t *(*run)(const struct ds_shelves *, struct ds_archive_job *))
{
    struct ds_logging *logging = &daemon->logging;
    struct ds_error error = {"too many requests for runs are waiting; try again"};
    bool hung = ds_archive_stall(logging->archive) > logging->patience;
    struct ds_archive_job *job =
        hung || logging->job_count >= MAX_JOBS ? NULL : malloc(sizeof *job);

    if (hung)
        ds_health_describe_hang(daemon, &error);
    if (!job) {
        DS_REFUSE(call, "%s", error.message);
        return;
    }

    *job = (struct ds_archive_job){
        .token = call,
        .run = run,
        .params = json_deep_copy(call->params),
        .privileged = call->peer->uid == 0 || call->peer->uid == geteuid(),
        .error = {"the daemon is shutting down"},
    };
    ds_text_copy(job->user, sizeof job->user, call->peer->user);
    logging->job_count++;
    ds_archive_give(logging->archive, job);
}

void ds_method_runs(struct ds_daemon *daemon, struct ds_call *call)
{
    give(daemon, call, ds_job_list);
}

void ds_method_fetch(struct ds_daemon *daemon, struct ds_call *call)
{
    give(daemon, call, ds_job_fetch);
}

void ds_method_remove(struct ds_daemon *daemon, struct ds_call *call)
{
    give(daemon, call, ds_job_remove);
}
