/*
 * Welch's estimate of spectra from a stream of rows, in constant memory: segments that overlap by
 * half, each less its mean and under a periodic Hann window. These are SciPy's defaults.
 * Densities are one-sided, in the signals' units per Hz. Planning is not thread-safe.
 */
#ifndef DS_ANALYSIS_SPECTRUM_H
#define DS_ANALYSIS_SPECTRUM_H

#include <complex.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

struct ds_welch;

struct ds_welch_shape {
    size_t channels;
    size_t inputs; /* the first channels, against which cross spectra are kept; may be 0 */
    size_t length; /* rows in a segment: 4 or more */
    double rate;   /* rows a second */
};

struct ds_welch *ds_welch_create(struct ds_welch_shape shape, struct ds_error *error);
void ds_welch_destroy(struct ds_welch *welch);

/* One value a channel. A row that is not finite counts as a gap. */
void ds_welch_push(struct ds_welch *welch, const double *row);

/* Rows are missing: drops the segment in progress, and keeps the finished ones. */
void ds_welch_gap(struct ds_welch *welch);

/* How many have been averaged. With none the estimates are NaN; with one, coherence is 1. */
uint64_t ds_welch_segments(const struct ds_welch *welch);

/* From 0 Hz to half the rate. */
size_t ds_welch_bins(const struct ds_welch *welch);

/* In Hz. */
double ds_welch_frequency(const struct ds_welch *welch, size_t bin);

/* Summed over the bins and multiplied by their width, it is the variance. */
double ds_welch_power(const struct ds_welch *welch, size_t channel, size_t bin);

/*
 * H1, which noise on the channel does not bias. A channel that lags has a negative phase. NaN where
 * the input has no power.
 */
double complex ds_welch_transfer(const struct ds_welch *welch, size_t input, size_t channel,
                                 size_t bin);

/* Magnitude squared, from 0 to 1. NaN where either has no power. */
double ds_welch_coherence(const struct ds_welch *welch, size_t input, size_t channel, size_t bin);

#endif
