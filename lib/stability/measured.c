/*
 * Measured responses as channels of a system. The count of growing roots then rests on two things
 * that no measurement shows: the rig is stable by itself, and outside the band the gain round the
 * loop stays below 1. With those, fading a response out beyond its band changes no count.
 */
#include <math.h>
#include <stdlib.h>

#include "base/linalg.h"
#include "stability/system_private.h"

#define FADE 1.05      /* it is gone this factor beyond an edge */
#define EDGE_GAIN 0.8  /* the most that counts as small */
#define LEAP_GAIN 0.25 /* from which a gap between two points matters */
#define LOWEST 1e-3    /* against the band's lower edge */
#define STRIDE 0.1     /* of the frequency, outside the band */

static void narrow_band(struct ds_measured_band *band, const struct ds_response *response)
{
    const double *frequencies = response->lists[DS_RESPONSE_FREQUENCIES];

    band->from = fmax(band->from, frequencies[0]);
    band->to = fmin(band->to, frequencies[response->count - 1]);
}

static bool take_curve(struct ds_system *system, const struct ds_test *test, struct ds_gap gap,
                       struct ds_error *error)
{
    const struct ds_response *response = ds_responses_find(&test->responses, gap.output, gap.input);

    if (!response)
        return DS_FAIL(error,
                       DS_NO_MODEL "the loop runs from outputs.%s to inputs.%s, and rig.responses "
                                   "lacks that; measure it with 'dsctl identify'",
                       test->request.outputs.at[gap.output].name,
                       test->request.inputs.at[gap.input].name);
    if (fabs(response->rate - test->loop.rate) > 1e-9 * test->loop.rate)
        return DS_FAIL(error,
                       "rig.responses.%s holds the sampling of a loop at %g Hz, and loop.rate is "
                       "%g Hz; measure it again",
                       response->name, response->rate, test->loop.rate);

    ds_curve_take(&system->curves[system->curve_count++], response);
    narrow_band(&system->band, response);
    return true;
}

/* Round the loops through the rig, with all the others closed. */
static double gain_at(const struct ds_system *system, double omega)
{
    size_t m = system->channels;
    size_t n = system->curve_count;
    double complex matrix[DS_MAX_LINES][DS_MAX_LINES];
    double complex gains[DS_MAX_LINES * DS_MAX_LINES];

    ds_system_loop(system, system->tolerance + I * omega, 1, matrix);
    for (size_t i = 0; i < m - n; i++)
        matrix[i][i] -= 1;
    for (size_t k = 0; k < m - n; k++)
        ds_eliminate(m, matrix[0], DS_MAX_LINES, k);
    for (size_t i = 0; i < n * n; i++)
        gains[i] = sqrt(ds_norm(matrix[m - n + i / n][m - n + i % n]));
    return ds_spectral_radius(n, gains);
}

static bool check_edge(struct ds_system *system, double hertz, const char *further,
                       struct ds_error *error)
{
    double gain = gain_at(system, 2 * M_PI * hertz);

    system->band.edge_gain = fmax(system->band.edge_gain, gain);
    return gain <= EDGE_GAIN ||
           DS_FAIL(error,
                   "the measured response ends at %.3g Hz, where the loop's gain is %.3g, and it "
                   "must be below %g there; measure %s",
                   hertz, gain, EDGE_GAIN, further);
}

/* The loop's own part is known there, and may have a resonance or an integrator. */
static bool check_beyond(const struct ds_system *system, double from, double to,
                         struct ds_error *error)
{
    double omega = from;

    while (omega < to) {
        if (!(gain_at(system, omega) < 1))
            return DS_FAIL(error,
                           "the response was measured from %.3g to %.3g Hz, but the loop's gain "
                           "may reach 1 at %.3g Hz; measure a wider band",
                           system->band.from, system->band.to, omega / (2 * M_PI));
        omega += fmin(STRIDE * omega, ds_system_pole_distance(system, I * omega) / 2);
    }
    return true;
}

static bool check_spacing(const struct ds_system *system, const struct ds_curve *curve,
                          struct ds_error *error)
{
    for (size_t i = 0; i + 1 < curve->count; i++) {
        const double *omega = curve->omega + i;

        if (ds_curve_leaps(curve, i) &&
            fmax(gain_at(system, omega[0]), gain_at(system, omega[1])) > LEAP_GAIN)
            return DS_FAIL(
                error,
                "the measured response leaps between %.4g and %.4g Hz, where it matters; "
                "measure it more finely, or for longer",
                omega[0] / (2 * M_PI), omega[1] / (2 * M_PI));
    }
    return true;
}

static bool check_band(struct ds_system *system, struct ds_error *error)
{
    double from = 2 * M_PI * system->band.from;
    double to = 2 * M_PI * system->band.to;

    if (from >= to)
        return DS_FAIL(error, "the measured responses share no band below half of loop.rate");
    if (!check_edge(system, system->band.from, "further down", error) ||
        !check_edge(system, system->band.to, "further up", error) ||
        !check_beyond(system, LOWEST * from, from, error) ||
        !check_beyond(system, to, M_PI / system->period, error))
        return false;

    for (size_t i = 0; i < system->curve_count; i++) {
        if (!check_spacing(system, &system->curves[i], error))
            return false;
    }
    return true;
}

bool ds_system_take_measured(struct ds_system *system, const struct ds_test *test,
                             const struct ds_gaps *gaps, const bool *looped, struct ds_error *error)
{
    system->measured = true;
    system->band = (struct ds_measured_band){0, test->loop.rate / 2 / FADE, 0};
    system->curves = malloc(gaps->count * sizeof *system->curves);
    if (!system->curves)
        return DS_FAIL(error, "out of memory");

    for (size_t i = 0; i < gaps->count; i++) {
        if (looped[i] && !take_curve(system, test, gaps->at[i], error))
            return false;
    }
    for (size_t i = 0; !system->curve_count && i < test->responses.count; i++)
        narrow_band(&system->band, &test->responses.at[i]);
    return !system->curve_count || check_band(system, error);
}

double ds_system_fade(const struct ds_system *system, double omega)
{
    double hertz = omega / (2 * M_PI);
    double excess = fmax(hertz / system->band.to, system->band.from / hertz) - 1;

    return excess <= 0 ? 1 : fmax(1 - excess / (FADE - 1), 0);
}

double ds_system_next_knot(const struct ds_system *system, double omega)
{
    const double ends[] = {2 * M_PI * system->band.from / FADE, 2 * M_PI * system->band.to * FADE};
    double next = INFINITY;

    /* A sum that was aimed at a knot may fall short of it by rounding. */
    omega *= 1 + 1e-12;
    for (size_t i = 0; i < system->curve_count; i++)
        next = fmin(next, ds_curve_next(&system->curves[i], omega));
    for (size_t i = 0; system->curve_count && i < DS_COUNT(ends); i++)
        next = ends[i] > omega ? fmin(next, ends[i]) : next;
    return next;
}

const struct ds_measured_band *ds_system_band(const struct ds_system *system)
{
    return system->measured ? &system->band : NULL;
}
