/* The surest value of a response that a lock-in's blocks so far allow. */
#ifndef DS_PROCEDURE_IDENTIFY_ESTIMATE_H
#define DS_PROCEDURE_IDENTIFY_ESTIMATE_H

#include "analysis/lockin.h"
#include "procedure/identify/watch.h"

#define DS_LEAST_BLOCKS 4 /* whose scatter says anything */

struct ds_estimate_source {
    const struct ds_lockin *lockin;
    size_t channel, reference;    /* of the lock-in */
    const struct ds_floor *floor; /* the channel's */
    bool may_ring;                /* so that a forecast is asked too */
};

struct ds_lockin_ratio ds_estimate(struct ds_estimate_source source);

/* The same as a finished reading, with the converter's bias and without the unrest at rest. */
struct ds_identify_reading ds_estimate_reading(struct ds_estimate_source source);

#endif
