#include "daemon/reopen.h"

#include "daemon/daemon_private.h"
#include "daemon/failsafe.h"
#include "daemon/host/journal.h"
#include "daemon/host/thread.h"
#include "daemon/methods.h"

#define STACK_BYTES ((size_t)1024 * 1024)

bool ds_reopen_is_needed(const struct ds_daemon *daemon)
{
    return daemon->status.state == DS_FAULT && daemon->station.test->backend->hardware &&
           (ds_station_has_failed(&daemon->station) || *daemon->unsafe.message);
}

void ds_reopen_begin(struct ds_daemon *daemon, struct ds_call *call)
{
    if (daemon->reopen.stage != DS_REOPEN_NONE) {
        DS_REFUSE(call, "the card is being reopened already; wait for that");
        return;
    }
    daemon->reopen.stage = DS_REOPEN_RESTING;
    daemon->reopen.call = call;
}

void ds_reopen_cancel(struct ds_reopen *reopen, const char *reason)
{
    if (reopen->call)
        DS_REFUSE(reopen->call, "%s", reason);
    reopen->call = NULL;
}

void ds_reopen_close(struct ds_reopen *reopen)
{
    ds_reopen_cancel(reopen, "the daemon is shutting down");
    if (reopen->stage == DS_REOPEN_MAKING_SAFE)
        pthread_join(reopen->thread, NULL);
    reopen->stage = DS_REOPEN_NONE;
}

static void give_up(struct ds_daemon *daemon, struct ds_error *error)
{
    ds_error_prefix(error, "cannot reopen the card");
    ds_journal(LOG_ERR, "%s%s%s", error->message, daemon->reopen.call ? "; reset by " : "",
               daemon->reopen.call ? daemon->reopen.call->by : "");
    ds_reopen_cancel(&daemon->reopen, error->message);
    daemon->reopen.stage = DS_REOPEN_NONE;
}

static void *make_safe(void *context)
{
    struct ds_reopen *reopen = context;

    pthread_setname_np(pthread_self(), "ds-safe");
    if (ds_failsafe_act(reopen->socket_path, &reopen->failure))
        reopen->failure = (struct ds_error){""};
    reopen->done = true;
    return NULL;
}

/* A card that failed in mid-test may have kept its last output, and its enable line. */
static void close_card(struct ds_daemon *daemon)
{
    struct ds_reopen *reopen = &daemon->reopen;
    struct ds_error error;

    ds_daemon_stand_in(daemon, "it is being reopened");
    reopen->socket_path = daemon->socket_path;
    reopen->done = false;

    int failure = ds_thread_start(&reopen->thread, STACK_BYTES, make_safe, reopen);

    reopen->stage = DS_REOPEN_MAKING_SAFE;
    if (failure) {
        ds_error_set(&error, "%s", strerror(failure));
        give_up(daemon, &error);
    }
}

/* An output that cannot be made safe does not bar the reset: only a test could then move it. */
static void open_card(struct ds_daemon *daemon)
{
    struct ds_reopen *reopen = &daemon->reopen;
    struct ds_error error;

    pthread_join(reopen->thread, NULL);
    daemon->unsafe = reopen->failure;
    if (!ds_daemon_reconnect(daemon, &error)) {
        give_up(daemon, &error);
        return;
    }

    ds_daemon_note(daemon, ds_daemon_next_tick(daemon), "reopen",
                   reopen->call ? reopen->call->by : NULL, NULL);
    if (reopen->call)
        ds_order_reset(daemon, reopen->call, true);
    reopen->call = NULL;
    reopen->stage = DS_REOPEN_NONE;
}

void ds_reopen_poll(struct ds_daemon *daemon)
{
    struct ds_reopen *reopen = &daemon->reopen;

    if (reopen->stage == DS_REOPEN_NONE || daemon->ending ||
        (reopen->stage == DS_REOPEN_MAKING_SAFE && !reopen->done) || !ds_daemon_flush(daemon))
        return;

    if (reopen->stage == DS_REOPEN_MAKING_SAFE)
        open_card(daemon);
    else if (daemon->status.phase == DS_PHASE_REST)
        close_card(daemon);
}
