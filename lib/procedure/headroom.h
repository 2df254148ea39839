/* How much of the way to its trips and its outputs' limits a test has used. */
#ifndef DS_PROCEDURE_HEADROOM_H
#define DS_PROCEDURE_HEADROOM_H

#include "engine/plan.h"

struct ds_headroom {
    /* The signals to watch. The first is the caller's own. */
    char names[DS_MAX_SIGNALS][DS_PATH_SIZE];
    size_t name_count;

    size_t count;
    struct ds_bound {
        struct ds_source source; /* by place in `names` */
        double min, max, rest;
    } bounds[DS_MAX_TRIPS + DS_MAX_CHANNELS];
};

void ds_headroom_init(struct ds_headroom *headroom, const struct ds_plan *plan, const char *own);

/* Takes the values of a row of those signals as where the way begins. */
void ds_headroom_rest(struct ds_headroom *headroom, const struct ds_row *row);

/* The greatest part of a way, where 1 is at the limit. */
double ds_headroom_used(const struct ds_headroom *headroom, const struct ds_row *row);

#endif
