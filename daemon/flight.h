/*
 * The flight recorder: saves the rows around each fault as a run of their own, from the ring that
 * the loop fills anyway. A fault that comes while such a run is open prolongs it.
 */
#ifndef DS_DAEMON_FLIGHT_H
#define DS_DAEMON_FLIGHT_H

#include "daemon/track.h"
#include "setup/test.h"

struct ds_flight {
    struct ds_track track;
    uint64_t fault_tick; /* of the last fault that it tried to save */
    uint64_t end_tick;   /* of the open run */
    uint64_t owed_tick;  /* until which a load waits; 0 once that has come */
};

/* The ticks before a fault that the ring has room for, beside log.buffer. */
uint64_t ds_flight_reach(const struct ds_test *test);

/* The rows that the test's ring must hold; 0 if log.buffer alone takes too much memory. */
size_t ds_flight_ring_rows(const struct ds_test *test);

/* Takes each event, before it enters the history. */
void ds_flight_note(struct ds_daemon *daemon, uint64_t tick, const json_t *event);

/* Saves what there is at once, since a loop that hangs is about to end the daemon. */
void ds_flight_take_hang(struct ds_daemon *daemon, const char *reason);

/* Whether a load would cut off what the rig does just after a fault. */
bool ds_flight_is_owed(const struct ds_flight *flight);

/* Ends the open run if its time is up by that tick; with `early`, in any case. */
void ds_flight_tend(struct ds_flight *flight, uint64_t tick, bool early);

#endif
