/*
 * Whether the loop still ticks. Only its progress feeds systemd's watchdog. A hung loop on a card
 * also ends the daemon from within, since no other thread can take the card from it.
 */
#ifndef DS_DAEMON_PULSE_H
#define DS_DAEMON_PULSE_H

#include <stdint.h>

#include "base/error.h"

struct ds_daemon;

struct ds_pulse {
    uint64_t tick, taken_usec;
    uint64_t still_usec; /* for which the server has been watching that tick */
    uint64_t watchdog_usec, fed_usec;
};

/* CLOCK_MONOTONIC. */
uint64_t ds_now_usec(void);

/* Call it often. It may end the process. */
void ds_pulse_take(struct ds_daemon *daemon);

/* False, with what to do, while the loop hangs. */
bool ds_pulse_check(const struct ds_pulse *pulse, struct ds_error *error);

#endif
