#include "analysis/spectrum.h"

#include <fftw3.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

struct ds_welch {
    struct ds_welch_shape shape;
    size_t bins;
    size_t filled; /* rows of the segment in progress */
    uint64_t segments;

    double *window;
    double window_power;       /* the sum of its squares */
    double *samples;           /* [channel][row] */
    double complex *transform; /* [channel][bin], of the last segment */
    double *power;             /* [channel][bin], summed over the segments */
    double complex *cross;     /* [input][channel][bin], likewise */

    fftw_plan plan;
    double *plan_in;
    double complex *plan_out;
};

static bool allocate(struct ds_welch *welch)
{
    struct ds_welch_shape shape = welch->shape;
    size_t bins = welch->bins;

    welch->window = calloc(shape.length, sizeof(double));
    welch->samples = calloc(shape.channels, shape.length * sizeof(double));
    welch->transform = calloc(shape.channels, bins * sizeof(double complex));
    welch->power = calloc(shape.channels, bins * sizeof(double));
    welch->cross = calloc(shape.inputs * shape.channels + 1, bins * sizeof(double complex));
    welch->plan_in = fftw_alloc_real(shape.length);
    welch->plan_out = fftw_alloc_complex(bins);
    if (!welch->window || !welch->samples || !welch->transform || !welch->power || !welch->cross ||
        !welch->plan_in || !welch->plan_out)
        return false;

    /* An estimated plan does not depend on timing, so the same rows give the same bits. */
    welch->plan =
        fftw_plan_dft_r2c_1d((int)shape.length, welch->plan_in, welch->plan_out, FFTW_ESTIMATE);
    return welch->plan != NULL;
}

struct ds_welch *ds_welch_create(struct ds_welch_shape shape, struct ds_error *error)
{
    if (shape.length < 4 || shape.length > INT_MAX) {
        ds_error_set(error, "a spectrum's segment has from 4 to %d rows, not %zu", INT_MAX,
                     shape.length);
        return NULL;
    }
    if (shape.channels == 0 || shape.inputs > shape.channels || !(shape.rate > 0)) {
        ds_error_set(error, "a spectrum needs a signal and a positive rate");
        return NULL;
    }

    struct ds_welch *welch = calloc(1, sizeof *welch);

    if (welch)
        *welch = (struct ds_welch){.shape = shape, .bins = shape.length / 2 + 1};
    if (!welch || !allocate(welch)) {
        ds_error_set(error, "out of memory for spectra of %zu rows; use shorter segments",
                     shape.length);
        ds_welch_destroy(welch);
        return NULL;
    }

    for (size_t i = 0; i < shape.length; i++) {
        welch->window[i] = 0.5 - 0.5 * cos(2 * M_PI * (double)i / (double)shape.length);
        welch->window_power += welch->window[i] * welch->window[i];
    }
    return welch;
}

void ds_welch_destroy(struct ds_welch *welch)
{
    if (!welch)
        return;

    if (welch->plan)
        fftw_destroy_plan(welch->plan);
    fftw_free(welch->plan_in);
    fftw_free(welch->plan_out);
    free(welch->window);
    free(welch->samples);
    free(welch->transform);
    free(welch->power);
    free(welch->cross);
    free(welch);
}

static void transform_channel(struct ds_welch *welch, size_t channel)
{
    size_t length = welch->shape.length;
    const double *samples = welch->samples + channel * length;
    double mean = 0;

    /* Taken from the first sample, so that a constant leaves exactly nothing. */
    for (size_t i = 0; i < length; i++)
        mean += samples[i] - samples[0];
    mean /= (double)length;
    for (size_t i = 0; i < length; i++)
        welch->plan_in[i] = (samples[i] - samples[0] - mean) * welch->window[i];

    fftw_execute(welch->plan);
    memcpy(welch->transform + channel * welch->bins, welch->plan_out,
           welch->bins * sizeof(double complex));
}

static void add_channel(struct ds_welch *welch, size_t channel)
{
    size_t bins = welch->bins;
    const double complex *y = welch->transform + channel * bins;
    double *power = welch->power + channel * bins;

    for (size_t k = 0; k < bins; k++)
        power[k] += creal(y[k]) * creal(y[k]) + cimag(y[k]) * cimag(y[k]);

    for (size_t input = 0; input < welch->shape.inputs; input++) {
        const double complex *x = welch->transform + input * bins;
        double complex *cross = welch->cross + (input * welch->shape.channels + channel) * bins;

        for (size_t k = 0; k < bins; k++)
            cross[k] += conj(x[k]) * y[k];
    }
}

static void finish_segment(struct ds_welch *welch)
{
    size_t length = welch->shape.length;
    size_t overlap = length / 2;

    for (size_t channel = 0; channel < welch->shape.channels; channel++)
        transform_channel(welch, channel);
    for (size_t channel = 0; channel < welch->shape.channels; channel++) {
        double *samples = welch->samples + channel * length;

        add_channel(welch, channel);
        memmove(samples, samples + length - overlap, overlap * sizeof(double));
    }
    welch->filled = overlap;
    welch->segments++;
}

void ds_welch_push(struct ds_welch *welch, const double *row)
{
    for (size_t channel = 0; channel < welch->shape.channels; channel++) {
        if (!isfinite(row[channel])) {
            ds_welch_gap(welch);
            return;
        }
        welch->samples[channel * welch->shape.length + welch->filled] = row[channel];
    }
    if (++welch->filled == welch->shape.length)
        finish_segment(welch);
}

void ds_welch_gap(struct ds_welch *welch)
{
    welch->filled = 0;
}

uint64_t ds_welch_segments(const struct ds_welch *welch)
{
    return welch->segments;
}

size_t ds_welch_bins(const struct ds_welch *welch)
{
    return welch->bins;
}

double ds_welch_frequency(const struct ds_welch *welch, size_t bin)
{
    return welch->shape.rate * (double)bin / (double)welch->shape.length;
}

/* From a sum to a density. Only the bins at 0 Hz and at half the rate have no negative twin. */
static double density(const struct ds_welch *welch, size_t bin)
{
    double sides = bin == 0 || 2 * bin == welch->shape.length ? 1 : 2;

    if (welch->segments == 0)
        return NAN;
    return sides / (welch->shape.rate * welch->window_power * (double)welch->segments);
}

double ds_welch_power(const struct ds_welch *welch, size_t channel, size_t bin)
{
    return welch->power[channel * welch->bins + bin] * density(welch, bin);
}

/* Of conj(input) x channel. */
static double complex cross_density(const struct ds_welch *welch, size_t input, size_t channel,
                                    size_t bin)
{
    size_t pair = input * welch->shape.channels + channel;

    return welch->cross[pair * welch->bins + bin] * density(welch, bin);
}

double complex ds_welch_transfer(const struct ds_welch *welch, size_t input, size_t channel,
                                 size_t bin)
{
    double power = ds_welch_power(welch, input, bin);

    return power > 0 ? cross_density(welch, input, channel, bin) / power : CMPLX(NAN, NAN);
}

double ds_welch_coherence(const struct ds_welch *welch, size_t input, size_t channel, size_t bin)
{
    double first = ds_welch_power(welch, input, bin);
    double second = ds_welch_power(welch, channel, bin);
    double cross = cabs(cross_density(welch, input, channel, bin));

    return first > 0 && second > 0 ? fmin(1, (cross / first) * (cross / second)) : NAN;
}
