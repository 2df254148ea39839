#include "stability/hopf.h"

#include <math.h>
#include <stdlib.h>

#include "base/linalg.h"
#include "stability/gaps.h"

#define NEARNESS 0.02 /* of the flow's Hopf point to the sampled loop's */

enum {
    PHASES = 4,  /* samples in half a period: a quintic term still leaves the fundamental alone */
    RUNGS = 48,  /* amplitudes tried, each three times the last */
    NEWTON = 30, /* steps at most */
};

/* D(s) = S(s) - dF/du at the equilibrium, with its null vectors at a root. */
struct pencil {
    const struct ds_field *field;
    size_t n;
    double *jacobian;
    struct ds_lu lu[2];
    double complex left[DS_FIELD_MAX]; /* scaled so that left . S' v = 1 */
};

static void close_pencil(struct pencil *pencil)
{
    free(pencil->jacobian);
    ds_lu_destroy(&pencil->lu[0]);
    ds_lu_destroy(&pencil->lu[1]);
}

/* Two steps are combined so that a cubic term leaves no trace. */
static bool open_pencil(struct pencil *pencil, const struct ds_field *field)
{
    size_t n = field->size;
    double origin[DS_FIELD_MAX] = {0};
    double steps[2][DS_FIELD_MAX];

    *pencil = (struct pencil){field, n, .jacobian = calloc(2 * n * n, sizeof(double))};
    if (!pencil->jacobian || !ds_lu_create(&pencil->lu[0], 2 * n) ||
        !ds_lu_create(&pencil->lu[1], 2 * n))
        return false;

    double *coarse = pencil->jacobian + n * n;

    for (size_t i = 0; i < n; i++) {
        steps[0][i] = field->flow->probe * (fabs(field->rest[i]) + 0.01);
        steps[1][i] = 2 * steps[0][i];
    }
    if (!ds_field_jacobian(field, origin, steps[0], pencil->jacobian) ||
        !ds_field_jacobian(field, origin, steps[1], coarse))
        return false;

    for (size_t i = 0; i < n * n; i++)
        pencil->jacobian[i] += (pencil->jacobian[i] - coarse[i]) / 3;
    return true;
}

static bool factor(const struct pencil *pencil, double complex s, bool transposed, struct ds_lu *lu)
{
    for (size_t i = 0; i < pencil->n; i++) {
        for (size_t j = 0; j < pencil->n; j++) {
            double complex entry = -pencil->jacobian[i * pencil->n + j];

            if (i == j)
                entry += ds_field_symbol(pencil->field, i, s);
            ds_lu_set_complex(lu, transposed ? j : i, transposed ? i : j, entry);
        }
    }
    return ds_lu_factor(lu);
}

static size_t largest(size_t n, const double complex *vector)
{
    size_t best = 0;

    for (size_t i = 1; i < n; i++) {
        if (cabs(vector[i]) > cabs(vector[best]))
            best = i;
    }
    return best;
}

static void divide(size_t n, double complex *vector, double complex divisor)
{
    for (size_t i = 0; i < n; i++)
        vector[i] /= divisor;
}

static void iterate(const struct pencil *pencil, const struct ds_lu *lu, double complex s,
                    double complex *vector)
{
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < pencil->n; i++)
            vector[i] *= ds_field_symbol_slope(pencil->field, i, s);
        ds_lu_solve(lu, (double *)vector);
        divide(pencil->n, vector, vector[largest(pencil->n, vector)]);
    }
}

/* Newton's step for left . D(s) v = 0. */
static double complex root_step(struct pencil *pencil, double complex s, const double complex *v)
{
    double complex slope = 0;
    double complex value = 0;

    for (size_t i = 0; i < pencil->n; i++) {
        double complex row = ds_field_symbol(pencil->field, i, s) * v[i];

        for (size_t j = 0; j < pencil->n; j++)
            row -= pencil->jacobian[i * pencil->n + j] * v[j];
        value += pencil->left[i] * row;
        slope += pencil->left[i] * ds_field_symbol_slope(pencil->field, i, s) * v[i];
    }
    divide(pencil->n, pencil->left, slope);
    return -value / slope;
}

static bool polish(struct pencil *pencil, double complex s, struct ds_oscillation *found)
{
    for (size_t i = 0; i < pencil->n; i++)
        found->v[i] = pencil->left[i] = cexp(I * (double)(i * i));

    for (int k = 0; k < NEWTON; k++) {
        if (!factor(pencil, s, false, &pencil->lu[0]) || !factor(pencil, s, true, &pencil->lu[1]))
            return false;

        iterate(pencil, &pencil->lu[0], s, found->v);
        iterate(pencil, &pencil->lu[1], s, pencil->left);

        double complex step = root_step(pencil, s, found->v);

        s += step;
        if (cabs(step) < 1e-9 * cabs(s)) {
            found->root = s;
            found->unit = largest(pencil->n, found->v);
            return true;
        }
    }
    return false;
}

struct harmonics {
    double complex of[3][DS_FIELD_MAX]; /* u = of[0] + 2 Re(of[1] exp(i x) + of[2] exp(2 i x)) */
};

/* Opposite phases are taken in pairs, so an odd field gives no even harmonics at all. */
static bool respond(const struct ds_field *field, const struct harmonics *u, struct harmonics *f)
{
    for (int k = 0; k < 3; k++) {
        for (size_t i = 0; i < field->size; i++)
            f->of[k][i] = 0;
    }
    for (int phase = 0; phase < PHASES; phase++) {
        double complex turn = cexp(I * M_PI * (phase + 0.3) / PHASES);
        double at[2][DS_FIELD_MAX], value[2][DS_FIELD_MAX];

        for (size_t i = 0; i < field->size; i++) {
            double even = creal(u->of[0][i] + 2 * u->of[2][i] * turn * turn);
            double odd = 2 * creal(u->of[1][i] * turn);

            at[0][i] = even + odd;
            at[1][i] = even - odd;
        }
        if (!ds_field_evaluate(field, at[0], value[0]) ||
            !ds_field_evaluate(field, at[1], value[1]))
            return false;

        for (size_t i = 0; i < field->size; i++) {
            double even = (value[0][i] + value[1][i]) / (2 * PHASES);

            f->of[0][i] += even;
            f->of[1][i] += (value[0][i] - value[1][i]) / (2 * PHASES) * conj(turn);
            f->of[2][i] += even * conj(turn * turn);
        }
    }
    return true;
}

/* left . (the fundamental of F) / A, which is a constant + cubic A^2 + ...; or NaN. */
static double complex describe(const struct pencil *pencil, const double complex *v, double A)
{
    struct harmonics u = {0};
    struct harmonics f;
    double complex sum = 0;

    for (size_t i = 0; i < pencil->n; i++)
        u.of[1][i] = A * v[i];
    if (!respond(pencil->field, &u, &f))
        return NAN;

    for (size_t i = 0; i < pencil->n; i++) {
        u.of[0][i] = f.of[0][i];
        u.of[2][i] = f.of[2][i];
    }
    ds_lu_solve(&pencil->lu[0], (double *)u.of[0]);
    ds_lu_solve(&pencil->lu[1], (double *)u.of[2]);
    if (!respond(pencil->field, &u, &f))
        return NAN;

    for (size_t i = 0; i < pencil->n; i++)
        sum += pencil->left[i] * f.of[1][i];
    return sum / A;
}

/*
 * No unit says which amplitude is small, so this climbs until the estimates stand clear of rounding
 * and agree, and stops when higher terms or a limit part them again.
 */
static void climb(const struct pencil *pencil, struct ds_oscillation *found)
{
    double A = 1e-12;
    double complex below = describe(pencil, found->v, A);
    double complex estimates[2] = {NAN, NAN};
    double best = 1e-3;

    found->cubic = found->doubt = 0;
    for (int rung = 0; rung < RUNGS && best > 1e-10; rung++) {
        double complex above = describe(pencil, found->v, 3 * A);
        double complex estimate = (above - below) / (8 * A * A);
        double spread =
            (cabs(estimate - estimates[0]) + cabs(estimates[0] - estimates[1])) / cabs(estimate);

        if (spread < best) {
            best = spread;
            found->cubic = estimates[0];
            found->doubt = spread * cabs(estimate);
        } else if (found->cubic != 0 && !(spread < 100 * best)) {
            break;
        }
        estimates[1] = estimates[0];
        estimates[0] = estimate;
        below = above;
        A *= 3;
    }
}

/* The mean is found a little off s = 0, where a free coordinate has a root. */
static bool expand(struct pencil *pencil, struct ds_oscillation *found)
{
    double omega = cimag(found->root);

    if (!factor(pencil, 1e-9 * omega, false, &pencil->lu[0]) ||
        !factor(pencil, 2 * I * omega, false, &pencil->lu[1]))
        return false;

    climb(pencil, found);
    return true;
}

static bool analyse(const struct ds_field *field, double complex guess, bool with_cubic,
                    struct ds_oscillation *found)
{
    struct pencil pencil;
    bool done = open_pencil(&pencil, field) && polish(&pencil, guess, found) &&
                (!with_cubic || expand(&pencil, found));

    close_pencil(&pencil);
    return done;
}

bool ds_hopf_carry(const struct ds_hopf *hopf, const struct ds_field *field,
                   struct ds_oscillation *oscillation)
{
    if (field->size != hopf->field.size ||
        !analyse(field, hopf->oscillation.root, true, oscillation))
        return false;

    double complex unit = oscillation->v[hopf->oscillation.unit];
    double square = creal(unit * conj(unit));

    oscillation->unit = hopf->oscillation.unit;
    oscillation->cubic /= square;
    oscillation->doubt /= square;
    divide(field->size, oscillation->v, unit);
    return true;
}

/* NaN where the test is refused. */
static double complex root_at(const struct ds_line *line, double t, double complex guess)
{
    struct ds_field field;
    struct ds_oscillation found;
    struct ds_error ignored;
    bool done = ds_field_open(&field, line, t, &ignored) && analyse(&field, guess, false, &found);

    ds_field_close(&field);
    return done ? found.root : NAN;
}

/* The change of t that would double the parameter that it changes most. */
static double reach_of(const struct ds_line *line, double t)
{
    double reach = INFINITY;

    for (size_t i = 0; i < line->count; i++) {
        if (line->direction[i] != 0)
            reach = fmin(reach, fabs(line->origin[i] / line->direction[i] + t));
    }
    return reach;
}

/* One-sided at the end of a parameter's range. The step grows where a parameter is near zero. */
static double complex find_slope(const struct ds_line *line, double t, double complex root)
{
    double step = fmax(2e-5 * reach_of(line, t), 1e-14);
    double complex slope = NAN;

    for (int attempt = 0; attempt < 6; attempt++) {
        double complex above = root_at(line, t + step, root) - root;
        double complex below = root - root_at(line, t - step, root);

        if (isnan(creal(above)) && isnan(creal(below)))
            break;

        slope = (isnan(creal(above)) ? below : isnan(creal(below)) ? above : (above + below) / 2);
        slope /= step;
        if (cabs(slope) * step > 1e-10 * cabs(root))
            break;
        step *= 100;
    }
    return slope;
}

static bool stand(const struct ds_line *line, struct ds_hopf *hopf, struct ds_error *error)
{
    ds_field_close(&hopf->field);
    return ds_field_open(&hopf->field, line, hopf->t, error) &&
           (analyse(&hopf->field, hopf->oscillation.root, true, &hopf->oscillation) ||
            DS_FAIL(error, "the search for the flow's root at this crossing did not converge"));
}

static bool settle(const struct ds_line *line, struct ds_hopf *hopf, struct ds_error *error)
{
    for (int k = 0; k < NEWTON / 3; k++) {
        if (!stand(line, hopf, error))
            return false;

        double complex root = hopf->oscillation.root;

        hopf->slope = find_slope(line, hopf->t, root);

        double step = -creal(root) / creal(hopf->slope);

        if (!isfinite(step))
            break;

        hopf->t += step;
        hopf->oscillation.root += step * hopf->slope;
        if (fabs(step) < 1e-7 * reach_of(line, hopf->t) || fabs(creal(root)) < 1e-11 * cimag(root))
            return true;
    }
    return DS_FAIL(error, "the search for the flow's Hopf point did not converge");
}

static bool is_near(const struct ds_line *line, const struct ds_crossing *crossing,
                    const struct ds_hopf *hopf)
{
    double shift = fabs(hopf->t - crossing->t);

    return fabs(cimag(hopf->oscillation.root) - crossing->omega) < NEARNESS * crossing->omega &&
           (shift < NEARNESS * reach_of(line, crossing->t) ||
            shift * cabs(hopf->slope) < 1e-5 * crossing->omega);
}

static bool is_hysteretic(const struct ds_body *body)
{
    return body && body->structure->hysteretic;
}

bool ds_hopf_find(const struct ds_line *line, const struct ds_crossing *crossing,
                  struct ds_hopf *hopf, struct ds_error *error)
{
    *hopf = (struct ds_hopf){.t = crossing->t, .oscillation.root = I * crossing->omega};
    if (crossing->kind != DS_CROSSING_HOPF)
        return DS_FAIL(error, "a %s crossing is no Hopf point, and starts no periodic orbits",
                       ds_crossing_kind_name(crossing->kind));

    if (ds_is_measured(line->subject->test))
        return DS_FAIL(error,
                       "a measured response says nothing of large motions; describe rig.specimen");
    if (is_hysteretic(line->subject->test->plan.model.body) ||
        is_hysteretic(line->subject->test->rig.specimen))
        return DS_FAIL(error, "an element that yields has a memory, which periodic orbits here "
                              "leave out; simulate the test, or use basin");

    bool settled = settle(line, hopf, error);

    if (settled && is_near(line, crossing, hopf))
        return true;
    if (!line->subject->test->options.ideal)
        return DS_FAIL(error,
                       "sampling shapes the crossing at %.4g Hz too much for the continuous "
                       "equations to describe it; use --ideal, or a higher loop.rate",
                       crossing->omega / (2 * M_PI));
    return settled && DS_FAIL(error, "the flow has no Hopf point at this crossing");
}
