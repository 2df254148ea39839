#include "ctl/panel/ask.h"

#include <math.h>

#include "base/clock.h"
#include "base/text.h"

bool ds_panel_connect(const struct ds_panel_target *target, struct ds_wire *wire,
                      struct ds_error *error)
{
    struct pollfd hang_up = {ds_wire_pollfd(wire).fd, POLLRDHUP, 0};

    return (ds_wire_is_open(wire) && poll(&hang_up, 1, 0) == 0) ||
           ds_wire_open(wire, &target->address) ||
           DS_FAIL(error, "nothing was sent: cannot reach the daemon at %s",
                   target->address.sun_path);
}

static bool await(const struct ds_panel_target *target, const struct ds_wire *wire, double deadline)
{
    struct pollfd watched[] = {ds_wire_pollfd(wire), {target->quit, POLLIN, 0}};
    int milliseconds = (int)ceil(1000 * fmax(deadline - ds_clock_seconds(), 0));

    return ds_wire_is_open(wire) && poll(watched, DS_COUNT(watched), milliseconds) != 0 &&
           !watched[1].revents;
}

json_t *ds_panel_ask(const struct ds_panel_target *target, struct ds_wire *wire, const char *method,
                     json_t *params, double patience, struct ds_error *error)
{
    double deadline = ds_clock_seconds() + patience;
    json_t *answer = NULL;

    if (!ds_panel_connect(target, wire, error)) {
        json_decref(params);
        return NULL;
    }

    ds_wire_ask(wire, method, params);
    while (!answer && await(target, wire, deadline))
        answer = ds_wire_receive(wire);
    if (answer)
        return answer;

    ds_wire_close(wire);
    ds_error_set(error, "the daemon did not answer; the order may still take effect");
    return NULL;
}
