/* Builds a system from a test. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/linalg.h"
#include "stability/flow_private.h"
#include "stability/system_private.h"

#define RELATIVE_TOLERANCE 1e-8 /* of the slowest motion */
#define RIGID 1e-5              /* 1/s */
#define MOST_SHEAR 300          /* by which a change of basis may magnify rounding */
#define FEWEST_TICKS 5          /* of a delay that any loop can make, */
#define SLOW 0.2 /* and rad a tick up to which its interpolation is as good as exact */
#define GONE_IN_A_TICK 1e-6

/* The rows of a Jacobian on one side of a partition. */
struct subset {
    size_t count;
    size_t rows[DS_MAX_STATES];
};

static struct subset subset_of(const bool *looped, bool wanted, size_t first, size_t end)
{
    struct subset subset = {0};

    for (size_t i = first; i < end; i++) {
        if (looped[i] == wanted)
            subset.rows[subset.count++] = i;
    }
    return subset;
}

static bool triangulate(struct ds_jacobian *jacobian, const struct subset *states,
                        double complex *t, double complex *unitary, double *scale)
{
    size_t n = states->count;
    double *a = calloc(n * n + 1, sizeof *a);

    for (size_t i = 0; a && i < n * n; i++)
        a[i] = ds_jacobian_row(jacobian, states->rows[i / n])[states->rows[i % n]];

    bool done = a && ds_schur(n, a, t, unitary, scale);

    free(a);
    return done;
}

double complex ds_system_exponent(const struct ds_system *system, double complex lambda)
{
    double complex step = lambda * system->period;

    if (system->period == 0)
        return lambda;
    if (cabs(1 + step) < GONE_IN_A_TICK)
        return log(GONE_IN_A_TICK) / system->period;
    return (log1p(creal(step) * (2 + creal(step)) + cimag(step) * cimag(step)) / 2 +
            I * carg(1 + step)) /
           system->period;
}

static bool take_fixed(struct ds_system *system, struct ds_jacobian *jacobian,
                       const struct subset *states)
{
    size_t n = states->count;
    double complex *t = calloc(2 * n * n + 1, sizeof *t);
    double scale[DS_MAX_STATES];
    bool done = t && triangulate(jacobian, states, t, t + n * n, scale);

    for (size_t i = 0; done && i < n; i++) {
        system->fastest = fmax(system->fastest, cabs(t[i * n + i]));
        system->fixed[system->fixed_count++] = ds_system_exponent(system, t[i * n + i]);
    }
    free(t);
    return done;
}

/* Carries one channel's row and columns into the Schur basis. */
static void take_channel(struct ds_system *system, struct ds_jacobian *jacobian,
                         const struct subset *states, const struct subset *channels, size_t j,
                         const double complex *unitary, const double *scale)
{
    size_t n = states->count;
    size_t channel = channels->rows[j] - jacobian->states;
    const double *own_row = ds_jacobian_row(jacobian, channels->rows[j]);

    system->delays[j] = jacobian->delays[channel];
    system->fed_back[j] = jacobian->fed_back[channel];
    system->first_tap[j] = system->taps;
    for (size_t i = 0; i < n * n; i++)
        system->c[j * n + i % n] += own_row[states->rows[i / n]] * scale[i / n] * unitary[i];

    for (size_t tap = 0; tap < system->taps; tap++) {
        size_t column = jacobian->states + channel * system->taps + tap;
        bool used = false;

        for (size_t i = 0; i < n; i++) {
            double entry = ds_jacobian_row(jacobian, states->rows[i])[column] / scale[i];

            used |= entry != 0;
            for (size_t k = 0; k < n && entry != 0; k++)
                system->b[(j * system->taps + tap) * n + k] += conj(unitary[i * n + k]) * entry;
        }
        for (size_t i = 0; i < channels->count; i++) {
            system->d[i][j][tap] = ds_jacobian_row(jacobian, channels->rows[i])[column];
            used |= system->d[i][j][tap] != 0;
        }
        if (used && tap < system->first_tap[j])
            system->first_tap[j] = tap;
        if (used)
            system->end_tap[j] = tap + 1;
    }
    system->total_delay += system->delays[j] + (double)(system->end_tap[j] - 1) * system->period;
}

/* Changes the basis by I + t E_kl, which can clear A's entry there. */
static void shear(struct ds_system *system, size_t k, size_t l, double complex t)
{
    size_t n = system->states;
    double complex *a = system->a;

    for (size_t i = 0; i < k; i++)
        a[i * n + l] += t * a[i * n + k];
    for (size_t j = l + 1; j < n; j++)
        a[k * n + j] -= t * a[l * n + j];
    a[k * n + l] = 0;

    for (size_t i = 0; i < system->channels * system->taps; i++)
        system->b[i * n + k] -= t * system->b[i * n + l];
    for (size_t i = 0; i < system->channels; i++)
        system->c[i * n + l] += t * system->c[i * n + k];
}

/* So that a value of L takes work in proportion to the states, rather than to their square. */
static void decouple(struct ds_system *system)
{
    size_t n = system->states;
    double columns[DS_MAX_STATES]; /* bounds on the basis, */
    double rows[DS_MAX_STATES];    /* and on its inverse */

    for (size_t l = 0; l < n; l++) {
        columns[l] = rows[l] = 1;
        system->row_end[l] = l + 1;
        for (size_t k = l; k-- > 0;) {
            double complex t = system->a[k * n + l] *
                               ds_reciprocal(ds_system_pole(system, l) - ds_system_pole(system, k));
            double size = sqrt(ds_norm(t));

            if (columns[l] + size * columns[k] < MOST_SHEAR && rows[k] + size < MOST_SHEAR) {
                columns[l] += size * columns[k];
                rows[k] += size;
                shear(system, k, l, t);
            } else {
                system->row_end[k] = l + 1;
            }
        }
    }
}

/* Of A, B and C, which share one allocation. */
static size_t entry_count(const struct ds_system *system)
{
    return system->states * (system->states + system->channels * (system->taps + 1)) + 1;
}

static bool take_loops(struct ds_system *system, struct ds_jacobian *jacobian,
                       const struct subset *states, const struct subset *channels)
{
    size_t n = states->count;
    size_t m = channels->count;
    double complex *unitary = calloc(n * n + 1, sizeof *unitary);
    double scale[DS_MAX_STATES];

    system->states = n;
    system->channels = m;
    system->a = calloc(entry_count(system), sizeof *system->a);

    bool done = unitary && system->a && triangulate(jacobian, states, system->a, unitary, scale);

    if (done) {
        system->b = system->a + n * n;
        system->c = system->b + n * m * system->taps;
    }
    for (size_t j = 0; done && j < m; j++)
        take_channel(system, jacobian, states, channels, j, unitary, scale);
    if (done)
        decouple(system);
    for (size_t i = 0; done && i < n; i++)
        system->fastest = fmax(system->fastest, cabs(ds_system_pole(system, i)));
    free(unitary);
    return done;
}

static void set_tolerance(struct ds_system *system, const struct ds_jacobian *jacobian)
{
    double slowest = system->total_delay > 0 ? 1 / system->total_delay : INFINITY;

    for (size_t i = 0; i < system->states + system->fixed_count; i++) {
        double size = cabs(i < system->states ? ds_system_pole(system, i)
                                              : system->fixed[i - system->states]);

        if (size > RIGID)
            slowest = fmin(slowest, size);
    }
    system->tolerance =
        RELATIVE_TOLERANCE * (isfinite(slowest) ? slowest : 1) +
        fmax(jacobian->noise * (system->period > 0 ? 1 / system->period : system->fastest),
             jacobian->blur);
}

static bool take_jacobian(struct ds_system *system, const struct ds_test *test,
                          const struct ds_gaps *gaps, struct ds_jacobian *jacobian,
                          struct ds_error *error)
{
    bool looped[DS_MAX_UNKNOWNS];

    ds_jacobian_find_loops(jacobian, looped);

    struct subset moved = subset_of(looped, true, 0, jacobian->states);
    struct subset fixed = subset_of(looped, false, 0, jacobian->states);
    struct subset channels = subset_of(looped, true, jacobian->states, ds_jacobian_rows(jacobian));

    system->period = jacobian->period;
    system->taps = jacobian->taps;
    if (!take_fixed(system, jacobian, &fixed) || !take_loops(system, jacobian, &moved, &channels))
        return DS_FAIL(error, "the search for the open loop's poles did not converge");

    set_tolerance(system, jacobian);
    return !gaps->count ||
           ds_system_take_measured(system, test, gaps,
                                   looped + ds_jacobian_rows(jacobian) - gaps->count, error);
}

/* Gives the continuous Jacobian, and notes its neutral part. */
static struct ds_jacobian *linearise_flow(struct ds_system *system, const struct ds_test *test,
                                          struct ds_probe *probe, struct ds_error *error)
{
    struct ds_flow *flow = ds_flow_from_probe(test, probe, error);

    if (flow)
        flow->parts->at_infinity = !test->options.ideal;

    struct ds_jacobian *jacobian = flow ? ds_flow_linearise(flow, error) : NULL;

    ds_flow_forget(flow);
    if (!jacobian)
        return NULL;

    if (test->options.ideal && ds_jacobian_has_instant(jacobian)) {
        struct ds_neutral latent;

        ds_neutral_take(&latent, jacobian);
        system->latent_gain = ds_neutral_gain(&latent, 0);
    }

    system->neutral_gain = 1;
    if (ds_jacobian_close_instant(jacobian)) {
        ds_neutral_take(&system->neutral, jacobian);
        system->neutral_gain = ds_neutral_gain(&system->neutral, 0);
    }
    return jacobian;
}

struct ds_system *ds_system_create(const struct ds_test *test, const struct ds_pose *about,
                                   struct ds_error *error)
{
    struct ds_probe *probe = ds_probe_create(test, about, error);
    struct ds_system *system = probe ? calloc(1, sizeof *system) : NULL;

    if (system) {
        system->equilibrium = ds_probe_pose(probe);
        system->feedback_delay = test->plan.feedback.law.delay * test->plan.period;
    } else if (probe) {
        ds_error_set(error, "out of memory");
    }

    struct ds_jacobian *jacobian = system ? linearise_flow(system, test, probe, error) : NULL;

    /* The sampled loop takes only the neutral part from the flow, and can do without. */
    if (system && !test->options.ideal) {
        free(jacobian);
        jacobian = ds_probe_linearise(probe, error);
    }
    if (!jacobian || !take_jacobian(system, test, &probe->quiet->gaps, jacobian, error)) {
        ds_system_destroy(system);
        system = NULL;
    }
    free(jacobian);
    ds_probe_destroy(probe);
    return system;
}

bool ds_system_can_shift(const struct ds_system *system, const struct ds_verdict *verdict)
{
    return system->period > 0 && !system->measured && !system->neutral.size &&
           system->neutral_gain < 1 && system->feedback_delay >= FEWEST_TICKS * system->period &&
           verdict->winding * system->period <= SLOW * system->total_delay;
}

/* NULL unless the line changes nothing but the feedback's delay. */
static struct ds_system *shift(const struct ds_system *own, const struct ds_line *line, double t)
{
    double delay = line->origin[0] + t * line->direction[0];

    if (line->count != 1 || !ds_text_equal(line->names[0], "feedback.delay") ||
        delay < FEWEST_TICKS * own->period)
        return NULL;

    struct ds_system *system = malloc(sizeof *system);
    double complex *entries = system ? malloc(entry_count(own) * sizeof *entries) : NULL;

    if (!entries) {
        free(system);
        return NULL;
    }
    *system = *own;
    system->a = memcpy(entries, own->a, entry_count(own) * sizeof *entries);
    system->b = entries + (own->b - own->a);
    system->c = entries + (own->c - own->a);
    system->feedback_delay = delay;
    for (size_t j = 0; j < own->channels; j++) {
        double change = own->fed_back[j] ? delay - own->feedback_delay : 0;

        system->delays[j] += change;
        system->total_delay += change;
    }
    return system;
}

struct ds_system *ds_system_at(const struct ds_line *line, double t, struct ds_error *error)
{
    struct ds_system *shifted =
        line->subject->system ? shift(line->subject->system, line, t) : NULL;

    if (shifted)
        return shifted;

    struct ds_test *test = ds_line_test(line, t, error);
    struct ds_system *system = test ? ds_system_create(test, &line->subject->about, error) : NULL;

    ds_test_destroy(test);
    return system;
}

void ds_system_destroy(struct ds_system *system)
{
    if (system) {
        free(system->a);
        free(system->curves);
    }
    free(system);
}

struct ds_pose ds_system_equilibrium(const struct ds_system *system)
{
    return system->equilibrium;
}

double ds_system_tolerance(const struct ds_system *system)
{
    return system->tolerance;
}
