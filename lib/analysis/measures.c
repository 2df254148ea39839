#include "analysis/measures.h"

#include <math.h>
#include <stdlib.h>

#define LEAST_SAMPLES 8

void ds_tally_add(struct ds_tally *tally, double value)
{
    if (!isfinite(value))
        return;

    tally->min = tally->count == 0 || value < tally->min ? value : tally->min;
    tally->max = tally->count == 0 || value > tally->max ? value : tally->max;
    tally->sum += value;
    tally->squares += value * value;
    tally->count++;
}

double ds_tally_mean(const struct ds_tally *tally)
{
    return tally->count ? tally->sum / (double)tally->count : NAN;
}

double ds_tally_rms(const struct ds_tally *tally)
{
    return tally->count ? sqrt(tally->squares / (double)tally->count) : NAN;
}

double ds_tally_peak(const struct ds_tally *tally)
{
    return tally->count ? fmax(-tally->min, tally->max) : NAN;
}

void ds_mismatch_add(struct ds_mismatch *mismatch, double value, double reference)
{
    if (!isfinite(value - reference))
        return;

    ds_tally_add(&mismatch->error, value - reference);
    ds_tally_add(&mismatch->reference, reference);
}

static double ratio(double part, double whole)
{
    return whole > 0 ? part / whole : NAN;
}

double ds_mismatch_rms(const struct ds_mismatch *mismatch)
{
    return ratio(ds_tally_rms(&mismatch->error), ds_tally_rms(&mismatch->reference));
}

double ds_mismatch_peak(const struct ds_mismatch *mismatch)
{
    return ratio(ds_tally_peak(&mismatch->error), ds_tally_peak(&mismatch->reference));
}

bool ds_shift_fit_begin(struct ds_shift_fit *fit, long shift)
{
    *fit = (struct ds_shift_fit){.shift = shift, .size = (size_t)labs(shift) + 3};
    fit->past = calloc(2 * fit->size, sizeof *fit->past);
    return fit->past;
}

void ds_shift_fit_free(struct ds_shift_fit *fit)
{
    free(fit->past);
    fit->past = NULL;
}

void ds_shift_fit_gap(struct ds_shift_fit *fit)
{
    fit->run = 0;
}

static double aged(const struct ds_shift_fit *fit, size_t ring, size_t age)
{
    return fit->past[ring * fit->size + (fit->run - 1 - age) % fit->size] - fit->origin;
}

void ds_shift_fit_add(struct ds_shift_fit *fit, double target, double response)
{
    if (!isfinite(target + response)) {
        ds_shift_fit_gap(fit);
        return;
    }

    fit->origin = fit->count > 0 ? fit->origin : target;
    fit->past[fit->run % fit->size] = target;
    fit->past[fit->size + fit->run++ % fit->size] = response;
    if (fit->run < fit->size)
        return;

    size_t age = 1 + (fit->shift > 0 ? (size_t)fit->shift : 0);
    double later = aged(fit, 0, age - 1);
    double earlier = aged(fit, 0, age + 1);
    double x = aged(fit, 0, age);
    double s = (later - earlier) / 2;
    double y = aged(fit, 1, 1 + (fit->shift < 0 ? (size_t)-fit->shift : 0));

    fit->count++;
    fit->x += x;
    fit->s += s;
    fit->y += y;
    fit->xx += x * x;
    fit->ss += s * s;
    fit->xs += x * s;
    fit->xy += x * y;
    fit->sy += s * y;
    fit->steps += ((later - x) * (later - x) + (x - earlier) * (x - earlier)) / 2;
}

/*
 * For a sine that turns by w a sample, y = a x + b s has a = g cos(w lag) and
 * b sin(w) = -g sin(w lag), and the mean square of its steps is 4 sin(w / 2)^2 times its variance.
 */
struct ds_shift ds_shift_fit_result(const struct ds_shift_fit *fit)
{
    double n = fmax(fit->count, 1);
    double xx = fit->xx - fit->x * fit->x / n;
    double ss = fit->ss - fit->s * fit->s / n;
    double xs = fit->xs - fit->x * fit->s / n;
    double xy = fit->xy - fit->x * fit->y / n;
    double sy = fit->sy - fit->s * fit->y / n;
    double determinant = xx * ss - xs * xs;

    if (n < LEAST_SAMPLES || !(xx > 0 && determinant > 1e-9 * xx * ss && ss > 1e-12 * fit->ss))
        return (struct ds_shift){NAN, NAN, NAN};

    double a = (xy * ss - sy * xs) / determinant;
    double b = (sy * xx - xy * xs) / determinant;
    double w = 2 * asin(fmin(sqrt(fit->steps / xx) / 2, 1));
    double gain = hypot(a, b * sin(w));

    return (struct ds_shift){gain > 0 ? (double)fit->shift + atan2(-b * sin(w), a) / w : NAN, gain,
                             2 * M_PI / w};
}
