/* Finds a system's rightmost roots by iteration, and proves by a count that none is missing. */
#include <math.h>
#include <stdlib.h>

#include "stability/system_private.h"

#define MAX_FOUND 512
#define MAX_ITERATIONS 60
#define MAX_ROUNDS 40
#define MAX_BISECTIONS 40
#define CHAIN_SEEDS 3
#define SPARE_TRIES 8
#define STAGES 4             /* each halfway to the lowest line, where a count costs the most */
#define NEAR_THE_CHAIN 0.999 /* the neutral gain up to which a count is still quick */
#define DEEPEST_DECAY 7      /* over the whole delay; further left the roots are legion */

struct search {
    const struct ds_system *system;
    size_t wanted, count;
    double complex found[MAX_FOUND]; /* one of each pair, rightmost first */
};

/* A real root of a sampled loop may also alternate from tick to tick. */
static bool is_single(const struct ds_system *system, double complex root)
{
    return cimag(root) == 0 || (system->period > 0 && cimag(root) == M_PI / system->period);
}

static double complex canonical(const struct ds_system *system, double complex root)
{
    double nyquist = system->period > 0 ? M_PI / system->period : INFINITY;
    double omega = fabs(system->period > 0 ? remainder(cimag(root), 2 * nyquist) : cimag(root));

    if (omega <= 1e-7 * cabs(root) || omega < system->tolerance)
        return creal(root);
    return creal(root) + I * (omega > nyquist * (1 - 1e-9) ? nyquist : omega);
}

/* The characteristic function without the roots found so far, scaled to be near 1 at `near`. */
static double complex deflated(const struct search *search, double complex s, double complex near)
{
    const struct ds_system *system = search->system;
    double complex lambda = ds_system_lambda(system, s);
    double size = cabs(ds_system_lambda(system, near)) + system->tolerance;
    double complex value = ds_system_value(system, s).f;

    for (size_t k = 0; k < system->states; k++)
        value *= (lambda - ds_system_pole(system, k)) / (size + cabs(ds_system_pole(system, k)));
    for (size_t k = 0; k < search->count; k++) {
        double complex root = ds_system_lambda(system, search->found[k]);

        value *= (size + cabs(root)) / (lambda - root);
        if (!is_single(system, search->found[k]))
            value *= (size + cabs(root)) / (lambda - conj(root));
    }
    return value;
}

/* The secant method. No step goes further than the delays allow the function to be a line. */
static bool iterate(const struct search *search, double complex seed, double complex *root)
{
    const struct ds_system *system = search->system;
    double longest = 2 / system->total_delay;
    double complex offset = (1 + I) * (1e-5 * fmin(cabs(seed), longest) + 10 * system->tolerance);
    double complex before = seed + offset;
    double complex s = seed + 2 * offset;
    double complex f_before = deflated(search, before, seed);

    for (int i = 0; i < MAX_ITERATIONS; i++) {
        double complex f = deflated(search, s, seed);
        double complex step = f == 0 ? 0 : -f * (s - before) / (f - f_before);

        if (!isfinite(cabs(step)))
            return false;

        before = s;
        f_before = f;
        s += cabs(step) > longest ? step * (longest / cabs(step)) : step;
        if (cabs(step) <= 1e-11 * cabs(s) + 1e-4 * system->tolerance) {
            double aside = 1e-6 * fmin(cabs(s), longest) + 1e3 * cabs(step) + system->tolerance;

            *root = canonical(system, s);
            return cabs(f) <= 0.01 * cabs(deflated(search, s + aside, seed));
        }
    }
    return false;
}

bool ds_system_polish(const struct ds_system *system, double complex *root)
{
    struct search search;
    double complex guess = *root;
    double complex best = INFINITY;

    if (system->measured)
        return false;

    search.system = system;
    search.count = 0;
    if (system->channels && iterate(&search, guess, root))
        best = *root;
    for (size_t i = 0; i < system->fixed_count; i++) {
        if (cabs(system->fixed[i] - guess) < cabs(best - guess))
            best = canonical(system, system->fixed[i]);
    }
    *root = best;
    return isfinite(creal(best));
}

static int rightmost_first(const void *a, const void *b)
{
    double first = creal(*(const double complex *)a);
    double second = creal(*(const double complex *)b);

    return (first < second) - (first > second);
}

/* What a sampled loop loses within a tick is bookkeeping rather than motion. */
static bool is_motion(const struct ds_system *system, double complex root)
{
    return creal(root) * system->period > -DEEPEST_DECAY;
}

static bool try_seed(struct search *search, double complex seed)
{
    double complex root = 0;

    if (search->count == MAX_FOUND || !is_motion(search->system, seed) ||
        !iterate(search, seed, &root))
        return false;
    for (size_t k = 0; k < search->count; k++) {
        if (cabs(search->found[k] - root) <= 1e-10 * cabs(root))
            return false;
    }
    search->found[search->count++] = root;
    qsort(search->found, search->count, sizeof root, rightmost_first);
    return true;
}

static int found_above(const struct search *search, double sigma)
{
    int count = 0;

    for (size_t k = 0; k < search->count && creal(search->found[k]) > sigma; k++)
        count += is_single(search->system, search->found[k]) ? 1 : 2;
    return count;
}

static bool is_explained(const struct search *search, double sigma, const struct ds_dip *dip)
{
    double reach = fmin(0.5 / search->system->total_delay, 2 * fabs(dip->offset));

    for (size_t k = 0; k < search->count; k++) {
        if (cabs(search->found[k] - (sigma + dip->offset + I * dip->omega)) < reach)
            return true;
    }
    return false;
}

/*
 * Whether all right of a line is found. If not, it tries where F comes near zero on that line:
 * first where no known root accounts for it.
 */
static bool is_complete(struct search *search, double sigma)
{
    struct ds_count count;
    size_t tries = search->wanted + SPARE_TRIES;

    if (!ds_system_count(search->system, sigma, &count))
        return false;

    for (size_t i = 0;
         i < 2 * count.dip_count && tries > 0 && count.roots > found_above(search, sigma); i++) {
        bool again = i >= count.dip_count;
        const struct ds_dip *dip = &count.dips[again ? i - count.dip_count : i];

        if (is_explained(search, sigma, dip) == again) {
            try_seed(search, sigma + I * dip->omega);
            tries--;
        }
    }
    return count.roots == found_above(search, sigma);
}

/* Closes in on the rightmost missing root until a line passes near enough to find it. */
static bool find_missing(struct search *search, double low, double *complete_above)
{
    int before = found_above(search, low);
    double span = fabs(low) + 1 / search->system->total_delay;

    for (int i = 0; i < MAX_BISECTIONS && found_above(search, low) == before; i++) {
        double sigma =
            isfinite(*complete_above) ? (low + *complete_above) / 2 : low + ldexp(span, i);

        if (is_complete(search, sigma)) {
            *complete_above = sigma;
        } else if (found_above(search, low) == before) {
            low = sigma;
            before = found_above(search, low);
        }
    }
    return found_above(search, low) > before;
}

/* A line just left of the wanted roots, but no further left than a count can afford. */
static double choose_line(const struct search *search, size_t wanted, double floor)
{
    const struct ds_system *system = search->system;

    if (search->count < wanted)
        return floor;

    double last = creal(search->found[wanted - 1]);
    double gap = 0.05 * fmin(fabs(last), 1 / system->total_delay) + 10 * system->tolerance;

    /* It must not pass through a root. */
    for (size_t k = wanted; k < search->count && creal(search->found[k]) > last - 2 * gap; k++) {
        if (last - creal(search->found[k]) > 10 * system->tolerance)
            return fmax((last + creal(search->found[k])) / 2, floor);
        last = creal(search->found[k]);
    }
    return fmax(last - gap, floor);
}

static double search_roots(struct search *search, size_t wanted)
{
    const struct ds_system *system = search->system;
    double near_chain = fmax(NEAR_THE_CHAIN, system->neutral_gain < 1 ? system->neutral_gain : 0);
    double floor = fmax(ds_neutral_level(&system->neutral, near_chain) + system->tolerance,
                        -DEEPEST_DECAY / system->total_delay);
    double complete_above = INFINITY;

    for (size_t k = 0; k < system->states; k++) {
        double complex pole = ds_system_exponent(system, ds_system_pole(system, k));

        if (cimag(pole) >= -1e-7 * cabs(pole) || cimag(pole) * system->period < -3)
            try_seed(search, pole);
    }
    for (int k = 0; k < CHAIN_SEEDS && isfinite(ds_neutral_level(&system->neutral, 1)); k++) {
        double complex seed = ds_neutral_seed(&system->neutral, k);

        if (cimag(seed) * system->period < M_PI)
            try_seed(search, seed);
    }

    double span = fmax(system->tolerance - floor, 0.1 / system->total_delay);

    for (int round = 0, stage = 0; round < MAX_ROUNDS; round++) {
        double goal = choose_line(search, wanted, floor);
        double sigma = stage < STAGES ? fmax(goal, floor + ldexp(span, -stage)) : goal;
        int before = found_above(search, sigma);

        if (sigma >= complete_above || is_complete(search, sigma)) {
            complete_above = fmin(sigma, complete_above);
            if (sigma == goal)
                break;
            stage++;
        } else if (found_above(search, sigma) == before &&
                   !find_missing(search, sigma, &complete_above)) {
            break;
        }
    }
    return complete_above;
}

static void insert(struct ds_spectrum *spectrum, double complex root, bool fixed)
{
    size_t place = spectrum->count < DS_MAX_ROOTS ? spectrum->count++ : DS_MAX_ROOTS;

    for (; place > 0 && creal(spectrum->roots[place - 1]) < creal(root); place--) {
        if (place < DS_MAX_ROOTS) {
            spectrum->roots[place] = spectrum->roots[place - 1];
            spectrum->fixed[place] = spectrum->fixed[place - 1];
        }
    }
    if (place < DS_MAX_ROOTS) {
        spectrum->roots[place] = root;
        spectrum->fixed[place] = fixed;
    }
}

bool ds_system_roots(const struct ds_system *system, size_t wanted, struct ds_spectrum *spectrum,
                     struct ds_error *error)
{
    struct search search = {.system = system, .wanted = wanted};

    if (system->measured)
        return DS_FAIL(error,
                       "a measured response gives no roots; describe rig.specimen for those");

    *spectrum = (struct ds_spectrum){
        .complete_above = system->channels ? search_roots(&search, wanted) : -INFINITY,
        .chain = ds_neutral_level(&system->neutral, 1)};
    for (size_t k = 0; k < search.count; k++) {
        if (is_motion(system, search.found[k]))
            insert(spectrum, search.found[k], false);
    }
    for (size_t k = 0; k < system->fixed_count; k++) {
        double complex root = canonical(system, system->fixed[k]);

        if (is_motion(system, root) && (cimag(system->fixed[k]) > 0 || is_single(system, root)))
            insert(spectrum, root, true);
    }
    for (size_t k = 0; k < spectrum->count; k++)
        spectrum->marginal |= fabs(creal(spectrum->roots[k])) <= system->tolerance;
    if (spectrum->count == DS_MAX_ROOTS)
        spectrum->complete_above =
            fmax(spectrum->complete_above, creal(spectrum->roots[DS_MAX_ROOTS - 1]));

    double known = fmax(spectrum->count ? creal(spectrum->roots[0]) : 0, 2 * system->tolerance);

    return spectrum->complete_above <= known || system->neutral_gain >= 1 - 1e-10 ||
           DS_FAIL(error, "the search for the rightmost roots did not converge");
}
