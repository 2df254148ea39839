/*
 * Measures of one signal, and of one against another, taken a sample at a time. Each starts all
 * zero, passes over what is not finite, and gives NaN while it has nothing to go by.
 */
#ifndef DS_ANALYSIS_MEASURES_H
#define DS_ANALYSIS_MEASURES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct ds_tally {
    uint64_t count;
    double min, max; /* 0 without a sample */
    double sum, squares;
};

void ds_tally_add(struct ds_tally *tally, double value);
double ds_tally_mean(const struct ds_tally *tally);
double ds_tally_rms(const struct ds_tally *tally);
double ds_tally_peak(const struct ds_tally *tally);

struct ds_mismatch {
    struct ds_tally error, reference;
};

void ds_mismatch_add(struct ds_mismatch *mismatch, double value, double reference);

/* The error's RMS over the reference's, and its peak over the reference's. */
double ds_mismatch_rms(const struct ds_mismatch *mismatch);
double ds_mismatch_peak(const struct ds_mismatch *mismatch);

/*
 * How far a response lags its target, and its gain: a least-squares fit of the response to the
 * target and the target's slope, both `shift` samples earlier. Noise on the response does not bias
 * it. It is exact for a sine, and for any signal once the shift is within a sample of the lag; so
 * fit again with the shift that a fit gives. Of lags a period apart it finds the nearest.
 */
struct ds_shift_fit {
    long shift;
    size_t size;   /* of the rings */
    double *past;  /* the target's ring, and then the response's */
    uint64_t run;  /* of samples since the last gap */
    double origin; /* is taken off both, so that an offset costs no digits */
    double count, x, s, y, xx, ss, xs, xy, sy, steps;
};

/* False when out of memory. */
bool ds_shift_fit_begin(struct ds_shift_fit *fit, long shift);
void ds_shift_fit_free(struct ds_shift_fit *fit);

void ds_shift_fit_add(struct ds_shift_fit *fit, double target, double response);

/* The next sample does not follow the last. */
void ds_shift_fit_gap(struct ds_shift_fit *fit);

struct ds_shift {
    double samples; /* negative for a lead */
    double gain;
    double period; /* of the target's main motion, in samples */
};

struct ds_shift ds_shift_fit_result(const struct ds_shift_fit *fit);

#endif
