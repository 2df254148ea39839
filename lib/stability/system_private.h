/*
 * A system in the form that is quick to evaluate. With the loops cut at the channels,
 *
 *     L(s) = (C (lambda - A)^-1 B + D) x the channels' delays,      F(s) = det(I - L(s))
 *
 * where lambda is s, or (exp(s h) - 1) / h if it is sampled. A is triangular, by its Schur form,
 * and diagonal but for the couplings between nearly equal poles.
 * The roots that the loops move are the zeros of F(s) det(lambda - A).
 */
#ifndef DS_STABILITY_SYSTEM_PRIVATE_H
#define DS_STABILITY_SYSTEM_PRIVATE_H

#include "stability/curve.h"
#include "stability/gaps.h"
#include "stability/neutral.h"
#include "stability/system.h"

#define DS_MAX_DIPS 96

struct ds_system {
    struct ds_pose equilibrium;
    size_t states, channels, taps;
    double period; /* 0 if continuous */
    double delays[DS_MAX_LINES];
    double feedback_delay;
    bool fed_back[DS_MAX_LINES]; /* the channels that have it in their delay */
    double total_delay;          /* no term of F has more */
    size_t first_tap[DS_MAX_LINES], end_tap[DS_MAX_LINES];
    double complex *a, *b, *c;     /* by state; by channel, tap and state; by channel and state */
    size_t row_end[DS_MAX_STATES]; /* a row of A is zero from this column on */
    double d[DS_MAX_LINES][DS_MAX_LINES][DS_MAX_TAPS];

    size_t fixed_count;
    double complex fixed[DS_MAX_STATES]; /* the roots that no loop moves */

    struct ds_neutral neutral;
    double neutral_gain, latent_gain;
    double fastest; /* the size of the largest pole, as lambda */
    double tolerance;

    bool measured;
    struct ds_measured_band band;
    size_t curve_count; /* the last channels carry these in place of a delay */
    struct ds_curve *curves;
};

/* F at a point. */
struct ds_loop_value {
    double complex f;

    /* If it is positive, the loop gain is below 1 whatever the delays' phases, and F cannot wind.
     */
    double slack;
    double phase; /* of F then, on the branch that is 0 where the gain is 0 */
};

/* loop_value.c */
struct ds_loop_value ds_system_value(const struct ds_system *system, double complex s);
double complex ds_system_lambda(const struct ds_system *system, double complex s);

/* loop_value.c: L(s), with the measured responses at Im s, times `fade`. */
void ds_system_loop(const struct ds_system *system, double complex s, double fade,
                    double complex loop[][DS_MAX_LINES]);

/* loop_value.c: from s to the nearest pole, as lambda; never quite zero. */
double ds_system_pole_distance(const struct ds_system *system, double complex s);

/* measured.c: fails where the measurements cannot tell. `looped` has an entry for each gap. */
bool ds_system_take_measured(struct ds_system *system, const struct ds_test *test,
                             const struct ds_gaps *gaps, const bool *looped,
                             struct ds_error *error);

/* measured.c: 1 within the band, and 0 from a little beyond it. */
double ds_system_fade(const struct ds_system *system, double omega);

/* measured.c: the next frequency at which a response has a corner; infinite if there is none. */
double ds_system_next_knot(const struct ds_system *system, double omega);

/* system.c: a pole of the open loop, as lambda; and the s of any lambda. */
static inline double complex ds_system_pole(const struct ds_system *system, size_t index)
{
    return system->a[index * system->states + index];
}
double complex ds_system_exponent(const struct ds_system *system, double complex lambda);

struct ds_count {
    int roots; /* that the loops move, right of the line */
    double margin, winding;
    double nearest; /* the omega of the margin */
    size_t dip_count;
    struct ds_dip {
        double omega, depth;
        double offset;   /* how far right of the line the slope of F there puts a root */
    } dips[DS_MAX_DIPS]; /* where |F| is least; those with the largest offsets, in falling order */
};

/* count.c: along Re s = sigma, where the neutral gain must be below 1. False if it gave up. */
bool ds_system_count(const struct ds_system *system, double sigma, struct ds_count *count);

#endif
