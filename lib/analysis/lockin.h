/*
 * A lock-in: the complex amplitude of several signals at one frequency, from a stream of rows.
 * Each block is two hops long and gets a fit of offset, slope and sine under a Hann window, so it
 * need not hold whole cycles. A signal is Re(amplitude x exp(i w t)), with t = 0 at the first row.
 */
#ifndef DS_ANALYSIS_LOCKIN_H
#define DS_ANALYSIS_LOCKIN_H

#include <complex.h>
#include <stddef.h>

#define DS_LOCKIN_CHANNELS 10
#define DS_LOCKIN_BLOCKS 160
#define DS_LOCKIN_TERMS 4

struct ds_lockin {
    size_t channels, hop, rows;
    double step;                       /* rad a row */
    double origin[DS_LOCKIN_CHANNELS]; /* the first row */

    struct ds_lockin_sums {
        double normal[DS_LOCKIN_TERMS][DS_LOCKIN_TERMS];
        double right[DS_LOCKIN_CHANNELS][DS_LOCKIN_TERMS];
        double square[DS_LOCKIN_CHANNELS];
    } rising, falling;

    size_t blocks; /* finished; later ones than there is room for are dropped */
    double complex amplitude[DS_LOCKIN_BLOCKS][DS_LOCKIN_CHANNELS];
    double residual[DS_LOCKIN_BLOCKS][DS_LOCKIN_CHANNELS]; /* the variance that the fit leaves */
};

/* `frequency` is in cycles a row, and a hop should hold about a whole number of them. */
void ds_lockin_begin(struct ds_lockin *lockin, size_t channels, double frequency, size_t hop);

void ds_lockin_push(struct ds_lockin *lockin, const double *row);

struct ds_lockin_ratio {
    double complex value;
    double uncertainty; /* the RMS distance to the true value */
    double coherence;   /* with the sine, of whichever of the two signals has less */
    double amplitude;   /* the channel's */
    double residual;    /* the RMS value of all else in the channel */
    size_t blocks;
};

/*
 * A channel over a reference, from the last `blocks` blocks. The uncertainty comes from their
 * scatter, counts for more where that is a trend, and is no less than white noise of RMS value
 * `noise` would leave. It is infinite with one block, or without a reference.
 */
struct ds_lockin_ratio ds_lockin_ratio(const struct ds_lockin *lockin, size_t channel,
                                       size_t reference, size_t blocks, double noise);

/*
 * The same from what the amplitudes tend to, for a rig that still rings. Its coherence is what
 * noise of that uncertainty would leave.
 */
struct ds_lockin_ratio ds_lockin_forecast(const struct ds_lockin *lockin, size_t channel,
                                          size_t reference, size_t blocks, double noise);

/* The uncertainty that such noise leaves in an amplitude. */
double ds_lockin_noise(const struct ds_lockin *lockin, size_t blocks, double noise);

#endif
