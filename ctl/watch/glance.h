/* Watching without a screen: one span of time, summed up once. */
#ifndef DS_CTL_WATCH_GLANCE_H
#define DS_CTL_WATCH_GLANCE_H

#include "ctl/call.h"

/* Takes the array of names over. NULL after a failure. */
json_t *ds_glance_take(struct ds_call *call, json_t *names, double span);

void ds_glance_print(const struct ds_call *call, const json_t *result);

#endif
