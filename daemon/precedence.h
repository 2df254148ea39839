/*
 * Puts the server thread before all ordinary ones, at the lowest real-time priority. Otherwise an
 * estop would wait for the guard's time slice, which is several ticks. While clients keep the
 * server busy it is an ordinary thread again, so that a flood cannot starve the recorder or the
 * host.
 */
#ifndef DS_DAEMON_PRECEDENCE_H
#define DS_DAEMON_PRECEDENCE_H

#include <stdint.h>

#include "daemon/realtime.h"

/* All zeros is a thread without it. */
struct ds_precedence {
    bool held;
    uint64_t since_usec, worked_usec; /* the two clocks, as the present period began */
};

/* Call it often on that thread. */
void ds_precedence_review(struct ds_precedence *precedence, const struct ds_realtime *realtime,
                          uint64_t now_usec);

#endif
