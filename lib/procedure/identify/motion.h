/* Where a hybrid test moves: a weight for each frequency, for fitting its compensation. */
#ifndef DS_PROCEDURE_IDENTIFY_MOTION_H
#define DS_PROCEDURE_IDENTIFY_MOTION_H

#include "procedure/identify/findings.h"

#define DS_WEIGHTING_POINTS 64

struct ds_weighting {
    double frequency[DS_WEIGHTING_POINTS]; /* Hz */
    double weight[DS_WEIGHTING_POINTS];    /* of an amplitude; their squares sum to 1 */
    struct ds_identify_band band;          /* that holds most of it */
    double centre;                         /* where it is largest */
};

/* Even over the band, in the logarithm. */
struct ds_weighting ds_weighting_even(struct ds_identify_band band);

/*
 * About the modes that move the link's port, up to `top`: those of model and specimen joined, or
 * else the model's own. False if there is no such mode below it.
 */
bool ds_weighting_of_modes(const struct ds_test *test, size_t link, double top,
                           struct ds_weighting *weighting);

#endif
