/* The stop button's own connection to the daemon, which carries nothing else. For any thread. */
#ifndef DS_CTL_PANEL_STOPPER_H
#define DS_CTL_PANEL_STOPPER_H

#include <pthread.h>

#include "ctl/panel/ask.h"

struct ds_stopper {
    const struct ds_panel_target *target;
    struct ds_wire wire;
    pthread_mutex_t lock; /* only ever tried, never waited for */
};

/* Connects ahead of need, unless it is connected. */
void ds_stopper_prepare(struct ds_stopper *stopper);

/* The daemon's whole answer, or NULL. */
json_t *ds_stopper_send(struct ds_stopper *stopper, struct ds_error *error);

#endif
