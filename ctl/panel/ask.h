/* One request to the daemon, from any of the panel's threads, which waits for the answer. */
#ifndef DS_CTL_PANEL_ASK_H
#define DS_CTL_PANEL_ASK_H

#include "base/error.h"
#include "ctl/live/wire.h"

/* The address stays, so the panel never strays to another rig's daemon. */
struct ds_panel_target {
    struct sockaddr_un address;
    int quit; /* a descriptor that becomes readable when the panel ends */
};

/* Opens the wire, unless it is open and the daemon has not hung up. */
bool ds_panel_connect(const struct ds_panel_target *target, struct ds_wire *wire,
                      struct ds_error *error);

/*
 * The whole answer within so many seconds, with its `result` or `error`. Else NULL, and the wire is
 * closed. Takes `params` over.
 */
json_t *ds_panel_ask(const struct ds_panel_target *target, struct ds_wire *wire, const char *method,
                     json_t *params, double patience, struct ds_error *error);

#endif
