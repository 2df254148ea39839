/*
 * What a sequence tends to, from its course so far: a constant, a few geometric terms that may
 * hardly decay, and noise. A structure that rings under a sine gives such amplitudes.
 */
#ifndef DS_ANALYSIS_LIMIT_H
#define DS_ANALYSIS_LIMIT_H

#include <complex.h>
#include <stddef.h>

struct ds_limit {
    double complex value;
    double uncertainty; /* the RMS distance to the true value; infinite with too few items */
};

/* With the number of terms, from one to four, that leaves the least uncertainty. */
struct ds_limit ds_limit_find(const double complex *items, size_t count);

#endif
