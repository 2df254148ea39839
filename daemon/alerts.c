#include "daemon/alerts.h"

#include "daemon/methods.h"
#include "rpc/json.h"

#define REPEAT_USEC 10000000 /* while a trouble goes on, and its counts grow */

/* Empty while all is well. */
static struct ds_error find_trouble(const struct ds_daemon *daemon, bool *hangs)
{
    struct ds_error trouble = {""};

    *hangs = !ds_pulse_check(&daemon->pulse, &trouble);
    if (!*hangs && !ds_logging_trouble(&daemon->logging, &trouble))
        trouble = (struct ds_error){""};
    return trouble;
}

static json_t *describe(const struct ds_error *trouble)
{
    return json_pack("{so}", "text", ds_json_text(trouble->message));
}

void ds_alerts_poll(struct ds_daemon *daemon, uint64_t now)
{
    struct ds_alerts *alerts = &daemon->alerts;
    bool hangs = false;
    struct ds_error trouble = find_trouble(daemon, &hangs);
    bool goes_on = *trouble.message && *alerts->told.message && hangs == alerts->told_hang;

    if (ds_text_equal(trouble.message, alerts->told.message) ||
        (goes_on && now - alerts->told_usec < REPEAT_USEC))
        return;

    *alerts = (struct ds_alerts){trouble, now, hangs};
    if (*trouble.message)
        ds_server_broadcast(&daemon->server, "alert", describe(&trouble));
}

void ds_method_alerts(struct ds_daemon *daemon, struct ds_call *call)
{
    bool hangs = false;
    struct ds_error trouble = find_trouble(daemon, &hangs);

    /* First, or this listener would hear of a new trouble twice. */
    ds_alerts_poll(daemon, ds_now_usec());
    call->peer->listens = true;
    ds_call_reply(call, json_object());
    if (*trouble.message)
        ds_call_notify(call, "alert", describe(&trouble));
    ds_call_release(call);
}
