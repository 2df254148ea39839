/* Locates one crossing. Counts keep the bracket right; following a root makes it quick. */
#include "stability/crossing.h"

#include <math.h>

#include "stability/gaps.h"

#define MAX_ROUNDS 30
#define MAX_SECANTS 12
#define MAX_ZOOMS 4
#define PRECISION 1e-12 /* of bisection, against the size of the place */
#define BESIDE 1e-6     /* how far from a followed crossing each side is checked */
#define THROUGH_INFINITY 1e4

struct bracket {
    const struct ds_line *line;
    struct ds_place stable, unstable;
    double ends[2]; /* as it began */
    struct ds_error *error;
    bool failed;
};

/* A candidate for the crossing, and a distance from it that the tolerance does not blur. */
struct estimate {
    double t, beside;
    enum ds_crossing_kind kind;
    double omega;
};

const char *ds_crossing_kind_name(enum ds_crossing_kind kind)
{
    static const char *const names[] = {"hopf", "real", "neutral"};

    return names[kind];
}

bool ds_line_judge(const struct ds_line *line, double t, struct ds_place *place,
                   struct ds_error *error)
{
    struct ds_system *system = ds_system_at(line, t, error);

    *place = (struct ds_place){.t = t, .valid = system != NULL};

    bool judged = !system || ds_system_judge(system, &place->verdict, error);

    if (!judged)
        ds_error_prefix(error, "at %s = %.9g", line->names[0],
                        line->origin[0] + t * line->direction[0]);
    ds_system_destroy(system);
    return judged;
}

static double size_at(const struct bracket *bracket, double t)
{
    return fmax(fabs(t), 1e-3 * fabs(bracket->ends[1] - bracket->ends[0]));
}

/* Judges a place within the bracket and moves that side's end there. Gives whether it is stable. */
static bool narrow(struct bracket *bracket, double t)
{
    struct ds_place place;

    bracket->failed |= !ds_line_judge(bracket->line, t, &place, bracket->error) || !place.valid;
    if (!bracket->failed)
        *(place.verdict.stable ? &bracket->stable : &bracket->unstable) = place;
    return !bracket->failed && place.verdict.stable;
}

static bool rightmost_root(const struct bracket *bracket, double complex *root, double *tolerance)
{
    struct ds_system *system = ds_system_at(bracket->line, bracket->unstable.t, bracket->error);
    struct ds_spectrum spectrum;
    bool found =
        system && ds_system_roots(system, 1, &spectrum, bracket->error) && spectrum.count > 0;

    if (found) {
        *root = spectrum.roots[0];
        *tolerance = ds_system_tolerance(system);
    }
    ds_system_destroy(system);
    return found;
}

static bool polish_at(const struct ds_line *line, double t, double complex *root)
{
    struct ds_error ignored;
    struct ds_system *system = ds_system_at(line, t, &ignored);
    bool polished = system && ds_system_polish(system, root);

    ds_system_destroy(system);
    return polished;
}

static struct estimate estimate_of(double t, double beside, double complex root)
{
    return (struct estimate){t, beside, cimag(root) == 0 ? DS_CROSSING_REAL : DS_CROSSING_HOPF,
                             cimag(root) == 0 ? NAN : cimag(root)};
}

/* The secant method on the real part of the rightmost root. */
static bool follow_root(const struct bracket *bracket, struct estimate *estimate)
{
    double low = fmin(bracket->stable.t, bracket->unstable.t);
    double high = fmax(bracket->stable.t, bracket->unstable.t);
    double before = bracket->unstable.t;
    double t = before + 0.1 * (bracket->stable.t - before);
    double complex root_before = 0;
    double tolerance = 0;

    if (!rightmost_root(bracket, &root_before, &tolerance))
        return false;

    double complex first = root_before;
    double complex root = first;
    bool is_blurred =
        creal(root) < 100 * tolerance; /* the bracket is as narrow as counts can make it */
    double first_growth = fmax(creal(root), 0.1 * cabs(root));

    for (int i = 0; i < MAX_SECANTS && t != before && polish_at(bracket->line, t, &root); i++) {
        double complex slope = (root - root_before) / (t - before);
        double step = -creal(root) / creal(slope);
        double blur = 4 * tolerance / fabs(creal(slope));

        /* A root that grows, or changes its kind on the way, is another root. */
        if (!isfinite(step) || fabs(creal(root)) > 2 * first_growth + tolerance ||
            (cimag(first) == 0) != (cimag(root) == 0))
            return false;
        if (fabs(step) <= 1e-8 * size_at(bracket, t) + 0.01 * blur &&
            fabs(creal(root)) < 0.1 * first_growth + tolerance) {
            *estimate = estimate_of(t + step, BESIDE * size_at(bracket, t) + blur,
                                    cimag(root) == 0 ? 0 : root + slope * step);
            return is_blurred || blur < 1e-3 * fabs(bracket->ends[1] - bracket->ends[0]) +
                                            BESIDE * size_at(bracket, t);
        }

        /* The stable end may lie within the tolerance of the crossing, on its other side. */
        double next = fmin(fmax(t + step, low), high);

        if (next == t && fabs(step) <= blur) {
            *estimate = estimate_of(t, blur, root);
            return true;
        }
        before = t;
        root_before = root;
        root += slope * (next - t);
        t = next;
    }
    return false;
}

/* Where the neutral gain is 1, by the straight line through the ends. */
static bool follow_gain(struct bracket *bracket, struct estimate *estimate)
{
    double below = bracket->stable.verdict.neutral_gain;
    double above = bracket->unstable.verdict.neutral_gain;
    double width = bracket->unstable.t - bracket->stable.t;
    double t = bracket->stable.t + width * (1 - below) / (above - below);
    struct ds_error ignored;
    struct ds_place place;

    *estimate = (struct estimate){t, BESIDE * size_at(bracket, t), DS_CROSSING_NEUTRAL, NAN};
    return ds_line_judge(bracket->line, t, &place, &ignored) && place.valid &&
           fabs(place.verdict.neutral_gain - 1) < 1e-9;
}

/* The iteration may have strayed to another root, so counts must agree on both sides. */
static bool is_confirmed(struct bracket *bracket, const struct estimate *estimate)
{
    double outward = copysign(1, bracket->unstable.t - bracket->stable.t);
    double inside = estimate->t - outward * estimate->beside;
    double outside = estimate->t + outward * estimate->beside;

    if ((inside - bracket->unstable.t) * outward >= 0 ||
        (outside - bracket->stable.t) * outward <= 0)
        return false;
    if ((inside - bracket->stable.t) * outward > 0 && !narrow(bracket, inside))
        return false;
    return (bracket->unstable.t - outside) * outward <= 0 ||
           (!narrow(bracket, outside) && !bracket->failed);
}

/* Where no root can be followed, as when one is born at infinity, the bracket itself closes. */
static bool close_by_bisection(struct bracket *bracket, double first_size,
                               struct estimate *estimate)
{
    double complex root = 0;
    double tolerance = 0;

    *estimate = (struct estimate){bracket->stable.t, 0, DS_CROSSING_NEUTRAL, NAN};
    if (bracket->unstable.verdict.growing == DS_ENDLESS)
        return true;
    if (!rightmost_root(bracket, &root, &tolerance))
        return false;
    if (creal(root) < THROUGH_INFINITY * first_size)
        *estimate = estimate_of(bracket->stable.t, 0, root);
    return true;
}

/* Without roots to follow: regula falsi on the margin, which halves it at an end that stays twice.
 */
static bool close_by_margin(struct bracket *bracket, struct estimate *estimate)
{
    double weights[2] = {1, 1}; /* of the unstable end and the stable one */
    int moved = -1;

    for (int round = 0; round < 2 * MAX_ROUNDS && !bracket->failed; round++) {
        const struct ds_place *stable = &bracket->stable;
        const struct ds_place *unstable = &bracket->unstable;
        double width = unstable->t - stable->t;
        double inside = weights[1] * stable->verdict.margin;
        double part = inside / (inside + weights[0] * unstable->verdict.margin);
        double enough = BESIDE * size_at(bracket, stable->t) / fabs(width);

        if (enough >= 1) {
            *estimate = estimate_of(stable->t + width / 2, 0, I * unstable->verdict.omega);
            if (unstable->verdict.growing == DS_ENDLESS)
                *estimate = (struct estimate){estimate->t, 0, DS_CROSSING_NEUTRAL, NAN};
            return true;
        }
        if (!(part > 0 && part < 1) || round >= MAX_SECANTS)
            part = 0.5;

        int side =
            narrow(bracket, stable->t + width * fmin(fmax(part, enough / 2), 1 - enough / 2));

        weights[side] = 1;
        weights[!side] /= side == moved ? 2 : 1;
        moved = side;
    }
    return false;
}

static bool close_bracket(struct bracket *bracket, struct estimate *estimate)
{
    double complex first = 1;
    double tolerance = 0;

    if (ds_is_measured(bracket->line->subject->test))
        return close_by_margin(bracket, estimate);

    for (int round = 0; !bracket->failed; round++) {
        bool neutral = bracket->unstable.verdict.growing == DS_ENDLESS;
        double width = fabs(bracket->unstable.t - bracket->stable.t);

        if (round == MAX_ROUNDS || width <= PRECISION * size_at(bracket, bracket->stable.t))
            return close_by_bisection(bracket, cabs(first), estimate);
        if ((neutral ? follow_gain(bracket, estimate) : follow_root(bracket, estimate)) &&
            is_confirmed(bracket, estimate))
            return true;

        if (round == 0 && !neutral)
            rightmost_root(bracket, &first, &tolerance);
        for (int i = 0; i <= round && i < 8 && !bracket->failed; i++)
            narrow(bracket, (bracket->stable.t + bracket->unstable.t) / 2);
    }
    return false;
}

/* Where the bracket's width, and not the roots' tolerance, is what blurs a crossing near zero. */
static bool zoom(struct bracket *bracket, struct ds_place stable, struct ds_place unstable,
                 const struct estimate *estimate)
{
    double width = unstable.t - stable.t;
    double size = size_at(bracket, estimate->t);
    struct bracket closer = {bracket->line, stable, unstable, .error = bracket->error};

    if (fabs(estimate->t) > 0.01 * size || estimate->beside == 0 ||
        estimate->beside > 2 * BESIDE * size)
        return false;

    double inside = estimate->t - 1e-3 * width;
    double outside = estimate->t + 1e-3 * width;

    if ((inside - stable.t) * width > 0 && !narrow(&closer, inside))
        return false;
    if ((unstable.t - outside) * width > 0 && (narrow(&closer, outside) || closer.failed))
        return false;

    closer.ends[0] = closer.stable.t;
    closer.ends[1] = closer.unstable.t;
    *bracket = closer;
    return true;
}

bool ds_line_locate(const struct ds_line *line, struct ds_place a, struct ds_place b,
                    struct ds_crossing *crossing, struct ds_error *error)
{
    struct bracket bracket = {
        line, a.verdict.stable ? a : b, a.verdict.stable ? b : a, {a.t, b.t}, error, false};
    bool stable_below = bracket.stable.t < bracket.unstable.t;
    struct estimate estimate;

    for (int zooms = 0;; zooms++) {
        struct ds_place stable = bracket.stable;
        struct ds_place unstable = bracket.unstable;

        if (!close_bracket(&bracket, &estimate))
            return false;
        if (zooms == MAX_ZOOMS || !zoom(&bracket, stable, unstable, &estimate))
            break;
    }

    double width = fabs(bracket.ends[1] - bracket.ends[0]);

    *crossing = (struct ds_crossing){estimate.t, estimate.kind, estimate.omega, stable_below};
    if (fabs(estimate.t) <=
        fmax(estimate.beside, estimate.kind == DS_CROSSING_NEUTRAL ? 1e-5 * width : 0))
        crossing->t = 0;
    return true;
}
