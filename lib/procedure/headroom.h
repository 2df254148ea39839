/*
 * How near a test has come to its trips and its outputs' limits, and how far its measurements have
 * moved from rest.
 */
#ifndef DS_PROCEDURE_HEADROOM_H
#define DS_PROCEDURE_HEADROOM_H

#include "engine/plan.h"

struct ds_headroom {
    /* The signals to watch: the caller's own, the inputs, and then what has a limit. */
    char names[DS_MAX_SIGNALS][DS_PATH_SIZE];
    size_t name_count, measurement_count;
    double rest[DS_MAX_SIGNALS];

    size_t bound_count;
    struct ds_bound {
        struct ds_source source; /* by place in `names` */
        double min, max;
    } bounds[DS_MAX_TRIPS + DS_MAX_CHANNELS];
};

/* The greatest so far. All zeros is none. */
struct ds_excursion {
    double used;                       /* of the way from rest to a limit, which is 1 */
    double peaks[1 + DS_MAX_CHANNELS]; /* of the measurements, from rest */
};

void ds_headroom_init(struct ds_headroom *headroom, const struct ds_plan *plan, const char *own);

/* Both take a row of those signals. */
void ds_headroom_rest(struct ds_headroom *headroom, const struct ds_row *row);
void ds_headroom_track(const struct ds_headroom *headroom, const struct ds_row *row,
                       struct ds_excursion *excursion);

#endif
