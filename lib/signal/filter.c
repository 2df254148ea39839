#include "signal/filter.h"

#include <math.h>

bool ds_filter_check_frequency(double frequency, double period, struct ds_error *error)
{
    return frequency * period < 0.5 ||
           DS_FAIL(error, "%g Hz is not below half the loop's rate, %g Hz", frequency,
                   0.5 / period);
}

struct ds_filter ds_filter_butterworth(bool high_pass, int order, double frequency, double period)
{
    struct ds_filter filter = {
        .warp = tan(M_PI * frequency * period), .period = period, .section_count = (order + 1) / 2};

    for (int i = 0; i < filter.section_count; i++) {
        bool first_order = 2 * i + 1 == order;
        double damping = first_order ? 0 : 2 * sin(M_PI * (2 * i + 1) / (2 * order));

        filter.sections[i] = high_pass
                                 ? (struct ds_filter_section){first_order, damping, 1, -damping, -1}
                                 : (struct ds_filter_section){first_order, damping, 0, 0, 1};
    }
    return filter;
}

struct ds_filter ds_filter_notch(double frequency, double width, double depth, double period)
{
    double warp = tan(M_PI * frequency * period);
    double damping = tan(M_PI * width * period) * (warp + 1 / warp);

    return (struct ds_filter){warp, period, 1, {{false, damping, 1, (depth - 1) * damping, 0}}};
}

void ds_filter_prime(const struct ds_filter *filter, struct ds_filter_state *state, double input)
{
    for (int i = 0; i < filter->section_count; i++) {
        state->band[i] = 0;
        state->low[i] = input;
        input *= filter->sections[i].direct + filter->sections[i].low;
    }
}

/* Each state is a trapezoidal integrator's; the loop through them is solved for this tick. */
double ds_filter_step(const struct ds_filter *filter, struct ds_filter_state *state, double input)
{
    double g = filter->warp;

    for (int i = 0; i < filter->section_count; i++) {
        const struct ds_filter_section *section = &filter->sections[i];
        double gap = input - state->low[i];
        double band = section->first_order
                          ? gap / (1 + g)
                          : (state->band[i] + g * gap) / (1 + g * (g + section->damping));
        double low = state->low[i] + g * band;

        if (!section->first_order)
            state->band[i] = 2 * band - state->band[i];
        state->low[i] = 2 * low - state->low[i];
        input = section->direct * input + section->band * band + section->low * low;
    }
    return input;
}

void ds_filter_expose(const struct ds_filter *filter, struct ds_filter_state *state,
                      struct ds_exposure *exposure)
{
    for (int i = 0; i < filter->section_count; i++) {
        ds_expose(exposure, &state->band[i], !filter->sections[i].first_order);
        ds_expose(exposure, &state->low[i], 1);
    }
}

double ds_filter_flow(const struct ds_filter *filter, const double state[2], double input,
                      double rates[2])
{
    const struct ds_filter_section *section = filter->sections;
    double w = 2 * atan(filter->warp) / filter->period;

    rates[0] = w * (input - state[1] - section->damping * state[0]);
    rates[1] = w * state[0];
    return section->direct * input + section->band * state[0] + section->low * state[1];
}

double complex ds_filter_response(const struct ds_filter *filter, double frequency)
{
    double complex s = I * tan(M_PI * frequency * filter->period) / filter->warp;
    double complex gain = 1;

    for (int i = 0; i < filter->section_count; i++) {
        const struct ds_filter_section *section = &filter->sections[i];
        double complex low = 1 / (section->first_order ? s + 1 : s * (s + section->damping) + 1);

        gain *= section->direct + (section->band * s + section->low) * low;
    }
    return gain;
}

double ds_filter_lag(const struct ds_filter *filter)
{
    double slow = 1e-6 * atan(filter->warp) / filter->period;

    if (creal(ds_filter_response(filter, 0)) == 0)
        return 0;
    return -carg(ds_filter_response(filter, slow)) / (2 * M_PI * slow);
}

double ds_filter_power(const struct ds_filter *filter, double frequency)
{
    double gain = cabs(ds_filter_response(filter, frequency));

    return gain * gain;
}
