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

struct ds_spectrum;

struct ds_spectrum_shape {
    size_t channels;
    size_t inputs; /* the first channels, against which cross spectra are kept; may be 0 */
    size_t length; /* rows in a segment: 4 or more */
    double rate;   /* rows a second */
};

struct ds_spectrum *ds_spectrum_create(struct ds_spectrum_shape shape, struct ds_error *error);
void ds_spectrum_destroy(struct ds_spectrum *spectrum);

/* One value a channel. A row that is not finite counts as a gap. */
void ds_spectrum_push(struct ds_spectrum *spectrum, const double *row);

/* Rows are missing: drops the segment in progress, and keeps the finished ones. */
void ds_spectrum_gap(struct ds_spectrum *spectrum);

/* How many have been averaged. With none the estimates are NaN; with one, coherence is 1. */
uint64_t ds_spectrum_segments(const struct ds_spectrum *spectrum);

/* From 0 Hz to half the rate. */
size_t ds_spectrum_bins(const struct ds_spectrum *spectrum);

/* In Hz. */
double ds_spectrum_frequency(const struct ds_spectrum *spectrum, size_t bin);

/* Summed over the bins and multiplied by their width, it is the variance. */
double ds_spectrum_power(const struct ds_spectrum *spectrum, size_t channel, size_t bin);

/* Of conj(input) x channel, so a channel that lags has a negative phase. */
double complex ds_spectrum_cross(const struct ds_spectrum *spectrum, size_t input, size_t channel,
                                 size_t bin);

/* H1, which noise on the channel does not bias. NaN where the input has no power. */
double complex ds_spectrum_transfer(const struct ds_spectrum *spectrum, size_t input,
                                    size_t channel, size_t bin);

/* Magnitude squared, from 0 to 1. NaN where either has no power. */
double ds_spectrum_coherence(const struct ds_spectrum *spectrum, size_t input, size_t channel,
                             size_t bin);

#endif
