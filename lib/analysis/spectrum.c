#include "analysis/spectrum.h"

#include <fftw3.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

struct ds_spectrum {
    struct ds_spectrum_shape shape;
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

static bool allocate(struct ds_spectrum *spectrum)
{
    struct ds_spectrum_shape shape = spectrum->shape;
    size_t bins = spectrum->bins;

    spectrum->window = calloc(shape.length, sizeof(double));
    spectrum->samples = calloc(shape.channels, shape.length * sizeof(double));
    spectrum->transform = calloc(shape.channels, bins * sizeof(double complex));
    spectrum->power = calloc(shape.channels, bins * sizeof(double));
    spectrum->cross = calloc(shape.inputs * shape.channels + 1, bins * sizeof(double complex));
    spectrum->plan_in = fftw_alloc_real(shape.length);
    spectrum->plan_out = fftw_alloc_complex(bins);
    if (!spectrum->window || !spectrum->samples || !spectrum->transform || !spectrum->power ||
        !spectrum->cross || !spectrum->plan_in || !spectrum->plan_out)
        return false;

    /* An estimated plan does not depend on timing, so the same rows give the same bits. */
    spectrum->plan = fftw_plan_dft_r2c_1d((int)shape.length, spectrum->plan_in, spectrum->plan_out,
                                          FFTW_ESTIMATE);
    return spectrum->plan != NULL;
}

struct ds_spectrum *ds_spectrum_create(struct ds_spectrum_shape shape, struct ds_error *error)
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

    struct ds_spectrum *spectrum = calloc(1, sizeof *spectrum);

    if (spectrum)
        *spectrum = (struct ds_spectrum){.shape = shape, .bins = shape.length / 2 + 1};
    if (!spectrum || !allocate(spectrum)) {
        ds_error_set(error, "out of memory for spectra of %zu rows; use shorter segments",
                     shape.length);
        ds_spectrum_destroy(spectrum);
        return NULL;
    }

    for (size_t i = 0; i < shape.length; i++) {
        spectrum->window[i] = 0.5 - 0.5 * cos(2 * M_PI * (double)i / (double)shape.length);
        spectrum->window_power += spectrum->window[i] * spectrum->window[i];
    }
    return spectrum;
}

void ds_spectrum_destroy(struct ds_spectrum *spectrum)
{
    if (!spectrum)
        return;

    if (spectrum->plan)
        fftw_destroy_plan(spectrum->plan);
    fftw_free(spectrum->plan_in);
    fftw_free(spectrum->plan_out);
    free(spectrum->window);
    free(spectrum->samples);
    free(spectrum->transform);
    free(spectrum->power);
    free(spectrum->cross);
    free(spectrum);
}

static void transform_channel(struct ds_spectrum *spectrum, size_t channel)
{
    size_t length = spectrum->shape.length;
    const double *samples = spectrum->samples + channel * length;
    double mean = 0;

    /* Taken from the first sample, so that a constant leaves exactly nothing. */
    for (size_t i = 0; i < length; i++)
        mean += samples[i] - samples[0];
    mean /= (double)length;
    for (size_t i = 0; i < length; i++)
        spectrum->plan_in[i] = (samples[i] - samples[0] - mean) * spectrum->window[i];

    fftw_execute(spectrum->plan);
    memcpy(spectrum->transform + channel * spectrum->bins, spectrum->plan_out,
           spectrum->bins * sizeof(double complex));
}

static void add_channel(struct ds_spectrum *spectrum, size_t channel)
{
    size_t bins = spectrum->bins;
    const double complex *y = spectrum->transform + channel * bins;
    double *power = spectrum->power + channel * bins;

    for (size_t k = 0; k < bins; k++)
        power[k] += creal(y[k]) * creal(y[k]) + cimag(y[k]) * cimag(y[k]);

    for (size_t input = 0; input < spectrum->shape.inputs; input++) {
        const double complex *x = spectrum->transform + input * bins;
        double complex *cross =
            spectrum->cross + (input * spectrum->shape.channels + channel) * bins;

        for (size_t k = 0; k < bins; k++)
            cross[k] += conj(x[k]) * y[k];
    }
}

static void finish_segment(struct ds_spectrum *spectrum)
{
    size_t length = spectrum->shape.length;
    size_t overlap = length / 2;

    for (size_t channel = 0; channel < spectrum->shape.channels; channel++)
        transform_channel(spectrum, channel);
    for (size_t channel = 0; channel < spectrum->shape.channels; channel++) {
        double *samples = spectrum->samples + channel * length;

        add_channel(spectrum, channel);
        memmove(samples, samples + length - overlap, overlap * sizeof(double));
    }
    spectrum->filled = overlap;
    spectrum->segments++;
}

void ds_spectrum_push(struct ds_spectrum *spectrum, const double *row)
{
    for (size_t channel = 0; channel < spectrum->shape.channels; channel++) {
        if (!isfinite(row[channel])) {
            ds_spectrum_gap(spectrum);
            return;
        }
        spectrum->samples[channel * spectrum->shape.length + spectrum->filled] = row[channel];
    }
    if (++spectrum->filled == spectrum->shape.length)
        finish_segment(spectrum);
}

void ds_spectrum_gap(struct ds_spectrum *spectrum)
{
    spectrum->filled = 0;
}

uint64_t ds_spectrum_segments(const struct ds_spectrum *spectrum)
{
    return spectrum->segments;
}

size_t ds_spectrum_bins(const struct ds_spectrum *spectrum)
{
    return spectrum->bins;
}

double ds_spectrum_frequency(const struct ds_spectrum *spectrum, size_t bin)
{
    return spectrum->shape.rate * (double)bin / (double)spectrum->shape.length;
}

/* From a sum to a density. Only the bins at 0 Hz and at half the rate have no negative twin. */
static double density(const struct ds_spectrum *spectrum, size_t bin)
{
    double sides = bin == 0 || 2 * bin == spectrum->shape.length ? 1 : 2;

    if (spectrum->segments == 0)
        return NAN;
    return sides / (spectrum->shape.rate * spectrum->window_power * (double)spectrum->segments);
}

double ds_spectrum_power(const struct ds_spectrum *spectrum, size_t channel, size_t bin)
{
    return spectrum->power[channel * spectrum->bins + bin] * density(spectrum, bin);
}

double complex ds_spectrum_cross(const struct ds_spectrum *spectrum, size_t input, size_t channel,
                                 size_t bin)
{
    size_t pair = input * spectrum->shape.channels + channel;

    return spectrum->cross[pair * spectrum->bins + bin] * density(spectrum, bin);
}

double complex ds_spectrum_transfer(const struct ds_spectrum *spectrum, size_t input,
                                    size_t channel, size_t bin)
{
    double power = ds_spectrum_power(spectrum, input, bin);

    return power > 0 ? ds_spectrum_cross(spectrum, input, channel, bin) / power : CMPLX(NAN, NAN);
}

double ds_spectrum_coherence(const struct ds_spectrum *spectrum, size_t input, size_t channel,
                             size_t bin)
{
    double first = ds_spectrum_power(spectrum, input, bin);
    double second = ds_spectrum_power(spectrum, channel, bin);
    double cross = cabs(ds_spectrum_cross(spectrum, input, channel, bin));

    return first > 0 && second > 0 ? fmin(1, (cross / first) * (cross / second)) : NAN;
}
