/* What whoever is at the controls must hear without asking: lost data, or a hung loop. */
#ifndef DS_DAEMON_ALERTS_H
#define DS_DAEMON_ALERTS_H

#include <stdint.h>

#include "base/error.h"

struct ds_daemon;

struct ds_alerts {
    struct ds_error told; /* empty while all is well */
    uint64_t told_usec;
    bool told_hang;
};

/* Tells the listeners of a new trouble. */
void ds_alerts_poll(struct ds_daemon *daemon, uint64_t now);

#endif
