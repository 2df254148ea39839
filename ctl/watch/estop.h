/* An emergency stop from the keyboard, on a connection of its own, and what became of it. */
#ifndef DS_CTL_WATCH_ESTOP_H
#define DS_CTL_WATCH_ESTOP_H

#include "base/error.h"
#include "ctl/live/wire.h"

/* Start with {.wire = DS_WIRE_CLOSED}. */
struct ds_estop {
    struct ds_wire wire;   /* open until the daemon answers */
    struct ds_error doubt; /* why the rig may still be moving; empty once the daemon confirms */
};

void ds_estop_send(struct ds_estop *estop, const struct sockaddr_un *address);

/* Looks for the answer, without waiting. */
void ds_estop_step(struct ds_estop *estop);

/* Waits a little for an answer that is due, and hangs up. */
void ds_estop_finish(struct ds_estop *estop);

#endif
