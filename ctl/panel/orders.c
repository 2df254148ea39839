/* The page's orders to the daemon. Each has a connection to itself, so none waits for another. */
#include "ctl/panel/panel.h"

#include <microhttpd.h>

#include "base/clock.h"
#include "base/text.h"
#include "ctl/call.h"
#include "rpc/json.h"
#include "rpc/member.h"

#define PATIENCE 30.0 /* s; a run may first have to reach the disk */
#define MAX_AGE 3.0   /* s, of the frame that the user saw when giving an order */

static const char *const methods[] = {"set",  "start", "stop",      "reset",
                                      "kick", "mark",  "log.start", "log.stop"};

static bool check_allowed(const struct ds_panel_context *panel, const char *method,
                          struct ds_error *error)
{
    if (panel->read_only)
        return DS_FAIL(error, "this panel is read-only, but for its emergency stop");

    for (size_t i = 0; i < DS_COUNT(methods); i++) {
        if (ds_text_equal(method, methods[i]))
            return true;
    }
    return DS_FAIL(error, "the panel does not pass that method on; use dsctl");
}

/* A click that a stalled tunnel or a frozen daemon has held up must not move the rig later. */
static bool check_timely(struct ds_panel_request *request)
{
    double age = ds_clock_seconds() - ds_member_number(request->body, "clock");

    if (!(age >= 0 && age <= MAX_AGE))
        return DS_FAIL(&request->error, "the order was held up on its way, and so was dropped; "
                                        "give it again");

    pthread_mutex_lock(&request->panel->monitor.lock);

    bool live = ds_monitor_check(&request->panel->monitor, &request->error);

    pthread_mutex_unlock(&request->panel->monitor.lock);
    if (!live)
        ds_error_prefix(&request->error, "nothing was sent");
    return live;
}

/* Takes the answer over. */
static char *pass_back(struct ds_panel_request *request, json_t *answer)
{
    char *text = answer ? ds_allocated(ds_json_dump(answer, JSON_COMPACT)) : NULL;

    request->status = answer ? MHD_HTTP_OK : MHD_HTTP_BAD_GATEWAY;
    json_decref(answer);
    return text;
}

char *ds_panel_order(struct ds_panel_request *request)
{
    const char *method = ds_member_text(request->body, "method");
    struct ds_wire wire = DS_WIRE_CLOSED;

    if (!check_allowed(request->panel, method, &request->error)) {
        request->status = MHD_HTTP_FORBIDDEN;
        return NULL;
    }
    if (!ds_text_equal(method, "stop") && !check_timely(request)) {
        request->status = MHD_HTTP_CONFLICT;
        return NULL;
    }

    json_t *params = json_incref(json_object_get(request->body, "params"));
    json_t *answer =
        ds_panel_ask(&request->panel->target, &wire, method, params, PATIENCE, &request->error);

    ds_wire_close(&wire);
    return pass_back(request, answer);
}

char *ds_panel_estop(struct ds_panel_request *request)
{
    return pass_back(request, ds_stopper_send(&request->panel->stopper, &request->error));
}
