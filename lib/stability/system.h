/*
 * A test near its equilibrium, as a linear system with delays, and whether it is stable. With the
 * option `ideal` it is the flow's linearisation. Otherwise it is the running loop's, found by
 * differencing the engine's own tick on the simulated rig.
 *
 * Roots are exponents s, in 1/s, also for the sampled loop.
 */
#ifndef DS_STABILITY_SYSTEM_H
#define DS_STABILITY_SYSTEM_H

#include <complex.h>
#include <limits.h>

#include "stability/subject.h"

#define DS_MAX_ROOTS 64
#define DS_ENDLESS INT_MAX

struct ds_system;

/* Keeps no reference to the test. */
struct ds_system *ds_system_create(const struct ds_test *test, const struct ds_pose *about,
                                   struct ds_error *error);
struct ds_system *ds_system_at(const struct ds_line *line, double t, struct ds_error *error);
void ds_system_destroy(struct ds_system *system);

struct ds_pose ds_system_equilibrium(const struct ds_system *system);

/* Where a system rests on measured responses: the band in which they hold, in Hz. */
struct ds_measured_band {
    double from, to;
    double edge_gain; /* the loop's, at the worse end */
};

/* NULL if the whole loop is modelled. */
const struct ds_measured_band *ds_system_band(const struct ds_system *system);

struct ds_verdict {
    bool stable; /* no root grows */
    int growing; /* how many do, a pair counting as two; DS_ENDLESS if the neutral gain is 1 or more
                  */

    /*
     * The loop's gain at infinite frequency. From 1 up the continuous equations are unstable at any
     * delay, and that decides even where sampling hides it.
     */
    double neutral_gain;

    /* That gain if the delays of exactly zero were not quite so; else 0. */
    double latent_gain;

    double omega; /* rad/s: where it comes nearest to a change */

    /* For searches. A count can change only where the first passes zero; the second is in rad. */
    double margin, winding;
};

static inline bool ds_verdict_is_fragile(const struct ds_verdict *verdict)
{
    return verdict->stable && verdict->latent_gain >= 1;
}

/* False if the count did not converge. */
bool ds_system_judge(const struct ds_system *system, struct ds_verdict *verdict,
                     struct ds_error *error);

/*
 * Whether the system at another delay of the feedback is this one with its channels shifted: its
 * gain passes 1 only so far below the rate that the interpolation does not matter.
 */
bool ds_system_can_shift(const struct ds_system *system, const struct ds_verdict *verdict);

struct ds_spectrum {
    size_t count;
    double complex roots[DS_MAX_ROOTS]; /* one of each pair, rightmost first */
    bool fixed[DS_MAX_ROOTS];           /* no loop moves it, as with a free hub */
    double complete_above;              /* no root with a larger real part is missing */
    double chain;  /* the real part that a neutral system's endless roots tend to; else -infinity */
    bool marginal; /* a root neither grows nor decays */
};

/*
 * At least the `wanted` rightmost roots that a loop moves, where there are that many. A system that
 * rests on measurements has none to give.
 */
bool ds_system_roots(const struct ds_system *system, size_t wanted, struct ds_spectrum *spectrum,
                     struct ds_error *error);

/* Moves a guess to a root nearby. False if it does not converge. */
bool ds_system_polish(const struct ds_system *system, double complex *root);

/* A real part within this counts as zero. */
double ds_system_tolerance(const struct ds_system *system);

#endif
