/* The part of a continuous system that passes through its delays unfiltered: z = D z(t - delay). */
#ifndef DS_STABILITY_NEUTRAL_H
#define DS_STABILITY_NEUTRAL_H

#include <complex.h>

#include "stability/jacobian.h"

/* All zeros is none. It holds only the channels that lie on such a loop. */
struct ds_neutral {
    size_t size;
    double direct[DS_MAX_LINES][DS_MAX_LINES];
    double delays[DS_MAX_LINES];
};

/* From a continuous Jacobian. A channel without delay counts as having a little, unless it is
 * closed. */
void ds_neutral_take(struct ds_neutral *neutral, struct ds_jacobian *jacobian);

/*
 * The largest gain at infinite frequency on the line Re s = sigma. Different delays count as
 * having any phases, since the least change of one brings those about.
 */
double ds_neutral_gain(const struct ds_neutral *neutral, double sigma);

/* The sigma at which it has that gain; -infinity if there is no such part. */
double ds_neutral_level(const struct ds_neutral *neutral, double gain);

/* Near the k-th root of its strongest chain. */
double complex ds_neutral_seed(const struct ds_neutral *neutral, int k);

#endif
