#include "analysis/decay.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/linalg.h"

#define USUAL_SAMPLES 256 /* after decimation */
#define MAX_LAGS 96
#define MAX_ORDER 12
#define SMOOTHINGS 3

/* A direction counts from this part of the strongest one's energy, and this times the median. */
#define LEAST_DIRECTION 1e-5
#define ABOVE_MEDIAN 25

/* A mode counts from this part of the record's energy or that of its last quarter, if it is also
 * this many times what is left unexplained. */
#define LEAST_SHARE 2e-3
#define LEAST_LATE_SHARE 0.3
#define ABOVE_MISFIT 3

struct fit {
    double *y; /* the decimated record's differences, which have its modes and no offset */
    size_t count;
    double period;

    size_t lags, order;
    double directions[MAX_LAGS * MAX_LAGS]; /* as columns, the strongest last */
    double identity[MAX_LAGS * MAX_LAGS];
    double complex poles[MAX_ORDER];
    double *waves; /* a row for each pole */
};

static double variance(const double *x, size_t count)
{
    double mean = 0;
    double sum = 0;

    for (size_t i = 0; i < count; i++)
        mean += x[i] / (double)count;
    for (size_t i = 0; i < count; i++)
        sum += (x[i] - mean) * (x[i] - mean);
    return sum / (double)count;
}

/* Moving means change no mode's exponent, as long as only whole ones are kept. */
static size_t smooth(double *x, size_t count, size_t width)
{
    for (int pass = 0; pass < SMOOTHINGS; pass++) {
        double sum = 0;

        for (size_t i = 0; i + 1 < width; i++)
            sum += x[i];
        count -= width - 1;
        for (size_t i = 0; i < count; i++) {
            double first = x[i];

            sum += x[i + width - 1];
            x[i] = sum / (double)width;
            sum -= first;
        }
    }
    return count;
}

/* As coarsely as keeps most of the motion at the record's end. */
static void decimate(struct fit *fit, const double *samples, size_t count, double period)
{
    size_t factor = count / USUAL_SAMPLES > 1 ? count / USUAL_SAMPLES : 1;
    size_t late = count / 3;
    size_t kept = 0;

    for (;; factor = (factor + 1) / 2) {
        for (size_t i = 0; i < count; i++)
            fit->y[i] = samples[i] - samples[0];
        kept = smooth(fit->y, count, factor);
        if (factor == 1 ||
            variance(fit->y + kept - late, late) >= variance(samples + count - late, late) / 2 ||
            variance(samples + count - late, late) < variance(samples, count) / 100)
            break;
    }

    fit->count = (kept - 1) / factor;
    fit->period = (double)factor * period;
    for (size_t i = 0; i < fit->count; i++)
        fit->y[i] = fit->y[(i + 1) * factor] - fit->y[i * factor];
}

static bool find_directions(struct fit *fit)
{
    size_t lags = fit->count / 3 < MAX_LAGS ? fit->count / 3 : MAX_LAGS;
    double energies[MAX_LAGS];

    for (size_t i = 0; i < lags; i++) {
        for (size_t j = 0; j < lags; j++) {
            fit->directions[i * lags + j] = ds_dot(fit->count - lags + 1, fit->y + i, fit->y + j);
            fit->identity[i * lags + j] = i == j;
        }
    }
    if (!ds_eigen_symmetric(lags, fit->directions, fit->identity, lags, energies))
        return false;

    double least = fmax(LEAST_DIRECTION * energies[lags - 1], ABOVE_MEDIAN * energies[lags / 2]);

    fit->lags = lags;
    while (fit->order < MAX_ORDER && fit->order < lags / 2 &&
           energies[lags - 1 - fit->order] > least)
        fit->order++;
    return fit->order > 0;
}

/* The matrix that shifts the directions by one lag has the poles as its eigenvalues. */
static bool find_poles(struct fit *fit)
{
    size_t order = fit->order;
    const double *v = fit->directions + fit->lags - order;
    double shift[MAX_ORDER * MAX_ORDER];

    for (size_t column = 0; column < order; column++) {
        double gram[MAX_ORDER * MAX_ORDER] = {0};
        double *shifted = memset(shift + column * order, 0, order * sizeof *shift);

        for (const double *row = v; row < v + (fit->lags - 1) * fit->lags; row += fit->lags) {
            for (size_t i = 0; i < order; i++) {
                shifted[i] += row[i] * row[fit->lags + column];
                for (size_t j = 0; j < order; j++)
                    gram[i * order + j] += row[i] * row[j];
            }
        }
        if (!ds_solve_definite(order, gram, order, shifted))
            return false;
    }
    return ds_eigen(order, shift, fit->poles, NULL);
}

/* A frequency that drifts with the amplitude splits a mode into two that mean nothing. */
static bool has_twins(const struct fit *fit)
{
    for (size_t i = 0; i < fit->order; i++) {
        for (size_t j = 0; j < i; j++) {
            if (cabs(fit->poles[i] - fit->poles[j]) * (double)fit->count < M_PI &&
                fit->poles[i] != conj(fit->poles[j]))
                return true;
        }
    }
    return false;
}

/* Leaves each pole's part of the record in `waves`. A pair's parts are its cosine and its sine. */
static bool weigh_poles(struct fit *fit)
{
    size_t order = fit->order;
    size_t count = fit->count;
    double gram[MAX_ORDER * MAX_ORDER];
    double weights[MAX_ORDER];

    for (size_t i = 0; i < order; i++) {
        double complex pole = fit->poles[i];
        double complex power = cabs(pole) > 1 ? pow(cabs(pole), -(double)count) : 1;

        for (size_t k = 0; k < count; k++, power *= pole)
            fit->waves[i * count + k] = cimag(pole) < 0 ? cimag(power) : creal(power);
    }
    for (size_t i = 0; i < order; i++) {
        weights[i] = ds_dot(count, fit->waves + i * count, fit->y);
        for (size_t j = 0; j < order; j++)
            gram[i * order + j] = ds_dot(count, fit->waves + i * count, fit->waves + j * count);
    }
    if (!ds_solve_definite(order, gram, order, weights))
        return false;

    for (size_t k = 0; k < order * count; k++)
        fit->waves[k] *= weights[k / count];
    return true;
}

/* Of a pole and its conjugate from that sample on; or, for NULL, of what no pole explains. */
static double energy(const struct fit *fit, const double complex *pole, size_t from)
{
    double total = 0;

    for (size_t k = from; k < fit->count; k++) {
        double value = pole ? 0 : -fit->y[k];

        for (size_t i = 0; i < fit->order; i++) {
            if (!pole || fit->poles[i] == *pole || fit->poles[i] == conj(*pole))
                value += fit->waves[i * fit->count + k];
        }
        total += value * value;
    }
    return total;
}

static bool choose_mode(const struct fit *fit, struct ds_decay *decay)
{
    size_t late = fit->count - fit->count / 4;
    double whole = ds_dot(fit->count, fit->y, fit->y);
    double late_whole = ds_dot(fit->count - late, fit->y + late, fit->y + late);
    double unexplained = energy(fit, NULL, 0);

    *decay = (struct ds_decay){-INFINITY, NAN, sqrt(unexplained / whole)};
    for (size_t i = 0; i < fit->order; i++) {
        const double complex *pole = &fit->poles[i];
        double complex exponent = clog(*pole) / fit->period;
        double own = energy(fit, pole, 0);

        if (creal(exponent) > decay->growth && own > ABOVE_MISFIT * unexplained &&
            (own > LEAST_SHARE * whole ||
             energy(fit, pole, late) > LEAST_LATE_SHARE * late_whole)) {
            decay->growth = creal(exponent);
            decay->frequency = fabs(cimag(exponent)) / (2 * M_PI);
        }
    }
    return isfinite(decay->growth);
}

static bool analyse(struct fit *fit, struct ds_decay *decay)
{
    if (!find_directions(fit))
        return false;

    for (; fit->order > 0; fit->order--) {
        if (find_poles(fit) && !has_twins(fit) && weigh_poles(fit))
            return choose_mode(fit, decay);
    }
    return false;
}

bool ds_decay_fit(const double *samples, size_t count, double period, struct ds_decay *decay,
                  struct ds_error *error)
{
    if (count < DS_DECAY_MIN_SAMPLES)
        return DS_FAIL(error, "%zu samples are too few to measure a decay", count);
    if (!isfinite(variance(samples, count)))
        return DS_FAIL(error, "the signal is not finite");

    struct fit *fit = calloc(1, sizeof *fit);
    double *memory = fit ? calloc((MAX_ORDER + 1) * count, sizeof *memory) : NULL;
    bool found = false;

    if (memory) {
        fit->y = memory;
        fit->waves = memory + count;
        decimate(fit, samples, count, period);
        found = analyse(fit, decay);
    }
    if (!found)
        ds_error_set(error, memory ? "no mode stands clear of the noise" : "out of memory");
    free(memory);
    free(fit);
    return found;
}
