/*
 * Butterworth and notch filters, by the bilinear transform, exact at the corner. The sections are
 * state-variable filters, which stay accurate far below the rate, and whose state keeps its
 * meaning when the corner changes live. Prime and step are real-time safe.
 */
#ifndef DS_SIGNAL_FILTER_H
#define DS_SIGNAL_FILTER_H

#include <complex.h>

#include "base/error.h"
#include "signal/exposure.h"

#define DS_FILTER_MAX_ORDER 8

/* The output is input x direct + band-pass x band + low-pass x low. */
struct ds_filter_section {
    bool first_order;
    double damping; /* 1 / Q */
    double direct, band, low;
};

struct ds_filter {
    double warp; /* tan(pi frequency period) */
    double period;
    int section_count;
    struct ds_filter_section sections[DS_FILTER_MAX_ORDER / 2];
};

struct ds_filter_state {
    double band[DS_FILTER_MAX_ORDER / 2], low[DS_FILTER_MAX_ORDER / 2];
};

/* Frequencies are in Hz. Fails for one that is not below half the rate. */
bool ds_filter_check_frequency(double frequency, double period, struct ds_error *error);

struct ds_filter ds_filter_butterworth(bool high_pass, int order, double frequency, double period);

/* `width` is between the -3 dB points of a full notch; `depth` is the gain that is left. */
struct ds_filter ds_filter_notch(double frequency, double width, double depth, double period);

/* The steady state for a constant input. */
void ds_filter_prime(const struct ds_filter *filter, struct ds_filter_state *state, double input);

double ds_filter_step(const struct ds_filter *filter, struct ds_filter_state *state, double input);

void ds_filter_expose(const struct ds_filter *filter, struct ds_filter_state *state,
                      struct ds_exposure *exposure);

/* The continuous counterpart of a filter of one second-order section: its output and its rates. */
double ds_filter_flow(const struct ds_filter *filter, const double state[2], double input,
                      double rates[2]);

double complex ds_filter_response(const struct ds_filter *filter, double frequency);

/* The delay at low frequency, in s. A high-pass, which has none that is constant, gives 0. */
double ds_filter_lag(const struct ds_filter *filter);

/* The square of the gain at a frequency. */
double ds_filter_power(const struct ds_filter *filter, double frequency);

#endif
