#include "stability/balance.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/linalg.h"

#define TOLERANCE 1e-9 /* of a Newton step, in the scales */
#define LEAK 1e-9      /* the mean is balanced at s = LEAK x omega, which pins a free coordinate */

enum {
    MAX_ITERATIONS = 14,
    MAX_JACOBIANS = 3,
    /* The two equations that are no harmonics. */
    PHASE_ROW = 0,
    PLANE_ROW = 1,
};

struct solver {
    struct ds_balance *balance;
    struct ds_orbit *orbit;
    struct ds_field field; /* at the orbit's t */
    struct ds_orbit residual, moved;
    struct ds_orbit shift, normal; /* the two directions to which every step is at right angles */
    struct ds_lu lu;
    size_t samples;           /* over a period, or over half of one for an odd orbit */
    double *jacobian;         /* at one sample */
    double complex *spectrum; /* dF/du: for each entry, its harmonics from 0 up; even ones if odd */
};

static double scale_of(const struct ds_scales *scales, size_t size, size_t unknown)
{
    if (unknown < DS_ORBIT_TERMS)
        return unknown == DS_ORBIT_OMEGA ? scales->omega : scales->t;
    return scales->of[(unknown - DS_ORBIT_TERMS) / 2 % size];
}

/* All the components together weigh as much as omega, or t. */
static double weight_of(const struct ds_scales *scales, size_t size, size_t unknown)
{
    double scale = scale_of(scales, size, unknown);

    return 1 / (scale * scale * (unknown < DS_ORBIT_TERMS ? 1 : (double)size));
}

double ds_scales_dot(const struct ds_scales *scales, const struct ds_orbit *a,
                     const struct ds_orbit *b)
{
    size_t count = ds_orbit_unknowns(a->terms < b->terms ? a : b);
    double sum = 0;

    for (size_t i = 0; i < count; i++)
        sum += a->values[i] * b->values[i] * weight_of(scales, a->size, i);
    return sum;
}

static double phase_of(const struct solver *solver, size_t sample)
{
    return (solver->orbit->odd ? 1 : 2) * M_PI * (double)sample / (double)solver->samples;
}

static double complex exponent_of(const struct ds_orbit *orbit, size_t term)
{
    int order = ds_orbit_order(orbit, term);

    return (order ? I * (double)order : LEAK) * orbit->values[DS_ORBIT_OMEGA];
}

static bool open_field(struct solver *solver, struct ds_field *field, double t)
{
    struct ds_error *refusal = &solver->balance->refusal;

    solver->balance->work += 1e6;
    ds_field_close(field);
    return ds_field_open(field, solver->balance->line, t, refusal) &&
           (field->size == solver->orbit->size ||
            DS_FAIL(refusal, "the test has another number of states there"));
}

static bool lose_flow(const struct solver *solver)
{
    return DS_FAIL(&solver->balance->refusal,
                   "a mass matrix is not positive definite at such an amplitude");
}

static bool find_residual(const struct solver *solver, const struct ds_field *field,
                          struct ds_orbit *residual)
{
    const struct ds_orbit *orbit = solver->orbit;

    residual->values[PHASE_ROW] = residual->values[PLANE_ROW] = 0;
    for (size_t j = 0; j < orbit->terms; j++) {
        for (size_t i = 0; i < orbit->size; i++)
            ds_orbit_term(residual, j)[i] =
                ds_field_symbol(field, i, exponent_of(orbit, j)) * ds_orbit_term(orbit, j)[i];
    }
    for (size_t sample = 0; sample < solver->samples; sample++) {
        double phase = phase_of(solver, sample);
        double u[DS_FIELD_MAX], value[DS_FIELD_MAX];

        ds_orbit_sample(orbit, phase, false, u);
        if (!ds_field_evaluate(field, u, value))
            return lose_flow(solver);

        double complex turn = cexp(-I * phase * ds_orbit_order(orbit, 0));
        double complex step = cexp(-I * phase * (orbit->odd ? 2 : 1));

        for (size_t j = 0; j < orbit->terms; j++) {
            double complex weight =
                turn * ((ds_orbit_order(orbit, j) ? 2 : 1) / (double)solver->samples);

            for (size_t i = 0; i < orbit->size; i++)
                ds_orbit_term(residual, j)[i] -= weight * value[i];
            turn *= step;
        }
    }
    return true;
}

static bool find_spectrum(struct solver *solver)
{
    const struct ds_orbit *orbit = solver->orbit;
    size_t entries = orbit->size * orbit->size;
    size_t count = 2 * orbit->terms;
    double steps[DS_FIELD_MAX], u[DS_FIELD_MAX];

    for (size_t i = 0; i < orbit->size; i++)
        steps[i] = 1e-5 * solver->balance->scales.of[i];
    memset(solver->spectrum, 0, count * entries * sizeof *solver->spectrum);

    for (size_t sample = 0; sample < solver->samples; sample++) {
        ds_orbit_sample(orbit, phase_of(solver, sample), false, u);
        if (!ds_field_jacobian(&solver->field, u, steps, solver->jacobian))
            return lose_flow(solver);

        double complex weight = 1 / (double)solver->samples;
        double complex step = cexp(-2 * M_PI * I * (double)sample / (double)solver->samples);

        for (size_t m = 0; m < count; m++) {
            for (size_t e = 0; e < entries; e++)
                solver->spectrum[m * entries + e] += weight * solver->jacobian[e];
            weight *= step;
        }
    }
    return true;
}

/* Harmonics that are only rounding become zeros, which keeps the linear part of a test cheap. */
static void clean_spectrum(struct solver *solver)
{
    size_t n = solver->orbit->size;
    const double *scales = solver->balance->scales.of;

    for (size_t i = 0; i < n; i++) {
        double row = 0;

        for (size_t j = 0; j < n; j++)
            row += cabs(solver->spectrum[i * n + j]) * scales[j];
        for (size_t m = 1; m < 2 * solver->orbit->terms; m++) {
            double complex *entries = solver->spectrum + (m * n + i) * n;

            for (size_t j = 0; j < n; j++) {
                if ((fabs(creal(entries[j])) + fabs(cimag(entries[j]))) * scales[j] < 1e-11 * row)
                    entries[j] = 0;
            }
        }
    }
}

static double complex harmonic(const struct solver *solver, int order, size_t entry)
{
    size_t n = solver->orbit->size;
    size_t m = (size_t)abs(order) / (solver->orbit->odd ? 2 : 1);
    double complex value = solver->spectrum[m * n * n + entry];

    return order < 0 ? conj(value) : value;
}

/*
 * The matrix has the unknowns in reverse order. So elimination starts from the high harmonics,
 * which are nearly uncoupled, and leaves the two full rows to the last.
 */
static double *entry_of(const struct solver *solver, size_t row, size_t column)
{
    size_t n = solver->lu.n;

    return solver->lu.a + (n - 1 - row) * n + (n - 1 - column);
}

/* dF_k = J_(k-l) dU_l + J_(k+l) conj(dU_l), and half of that for the mean. */
static void fill_block(struct solver *solver, size_t row_term, size_t column_term)
{
    const struct ds_orbit *orbit = solver->orbit;
    size_t n = orbit->size;
    int k = ds_orbit_order(orbit, row_term);
    int l = ds_orbit_order(orbit, column_term);

    for (size_t e = 0; e < n * n; e++) {
        size_t row = DS_ORBIT_TERMS + 2 * (row_term * n + e / n);
        size_t column = DS_ORBIT_TERMS + 2 * (column_term * n + e % n);
        double complex plain = harmonic(solver, k - l, e) * (k ? -1 : -0.5);
        double complex mirrored = harmonic(solver, k + l, e) * (k ? -1 : -0.5);

        if (row == column)
            plain += ds_field_symbol(&solver->field, e / n, exponent_of(orbit, row_term));
        *entry_of(solver, row, column) = creal(plain + mirrored);
        *entry_of(solver, row, column + 1) = cimag(mirrored - plain);
        *entry_of(solver, row + 1, column) = cimag(plain + mirrored);
        *entry_of(solver, row + 1, column + 1) =
            k == 0 && row == column ? 1 : creal(plain - mirrored);
    }
}

static void set_column(struct solver *solver, size_t column, const struct ds_orbit *values,
                       double factor)
{
    for (size_t i = DS_ORBIT_TERMS; i < solver->lu.n; i++)
        *entry_of(solver, i, column) = factor * values->values[i];
}

static void fill_omega_column(struct solver *solver)
{
    const struct ds_orbit *orbit = solver->orbit;

    for (size_t j = 0; j < orbit->terms; j++) {
        double complex s = exponent_of(orbit, j);

        for (size_t i = 0; i < orbit->size; i++)
            ds_orbit_term(&solver->moved, j)[i] =
                s * ds_field_symbol_slope(&solver->field, i, s) * ds_orbit_term(orbit, j)[i];
    }
    set_column(solver, DS_ORBIT_OMEGA, &solver->moved, 1 / orbit->values[DS_ORBIT_OMEGA]);
}

static bool fill_t_column(struct solver *solver)
{
    double t = solver->orbit->values[DS_ORBIT_T];
    double step = 1e-6 * solver->balance->scales.t;
    struct ds_field beside = {0};
    bool opened = open_field(solver, &beside, t + step);

    if (!opened) {
        step = -step;
        opened = open_field(solver, &beside, t + step);
    }

    bool found = opened && find_residual(solver, &beside, &solver->moved);

    ds_field_close(&beside);
    if (found) {
        ds_orbit_add(&solver->moved, -1, &solver->residual);
        set_column(solver, DS_ORBIT_T, &solver->moved, 1 / step);
    }
    return found;
}

/* The residual must be that of the present orbit. */
static bool factor(struct solver *solver)
{
    const struct ds_scales *scales = &solver->balance->scales;
    size_t size = solver->orbit->size;
    size_t count = solver->lu.n;

    solver->balance->work += pow((double)count, 3) / 3;
    if (!find_spectrum(solver) || !fill_t_column(solver))
        return false;

    clean_spectrum(solver);
    fill_omega_column(solver);
    for (size_t j = 0; j < solver->orbit->terms; j++) {
        for (size_t l = 0; l < solver->orbit->terms; l++)
            fill_block(solver, j, l);
    }
    for (size_t j = 0; j < count; j++) {
        *entry_of(solver, PHASE_ROW, j) = solver->shift.values[j] * weight_of(scales, size, j);
        *entry_of(solver, PLANE_ROW, j) = solver->normal.values[j] * weight_of(scales, size, j);
        solver->moved.values[j] = scale_of(scales, size, j);
    }
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < count; j++)
            *entry_of(solver, i, j) *= solver->moved.values[j];
    }
    return ds_lu_factor(&solver->lu);
}

static void reverse(size_t count, double *values)
{
    for (size_t i = 0; i < count / 2; i++) {
        double kept = values[i];

        values[i] = values[count - 1 - i];
        values[count - 1 - i] = kept;
    }
}

/* Turns a residual into the change of the unknowns that causes it, and gives its length. */
static double solve(const struct solver *solver, struct ds_orbit *vector)
{
    const struct ds_scales *scales = &solver->balance->scales;

    reverse(solver->lu.n, vector->values);
    ds_lu_solve(&solver->lu, vector->values);
    reverse(solver->lu.n, vector->values);
    for (size_t i = 0; i < solver->lu.n; i++)
        vector->values[i] *= scale_of(scales, vector->size, i);
    return sqrt(ds_scales_dot(scales, vector, vector));
}

static bool refresh(struct solver *solver)
{
    return solver->orbit->values[DS_ORBIT_OMEGA] > 0 &&
           open_field(solver, &solver->field, solver->orbit->values[DS_ORBIT_T]) &&
           find_residual(solver, &solver->field, &solver->residual);
}

/* Keeps a matrix for as long as it converges quickly. */
static bool converge(struct solver *solver)
{
    double last = 1;
    bool stale = true;
    int jacobians = 0;

    for (int k = 0; k < MAX_ITERATIONS; k++) {
        if (!refresh(solver) || (stale && (jacobians++ == MAX_JACOBIANS || !factor(solver))))
            return false;

        double length = solve(solver, &solver->residual);
        double ratio = length / last;

        if (!(ratio < 1))
            return length < 100 * TOLERANCE;

        ds_orbit_add(solver->orbit, -1, &solver->residual);
        if (length * (k ? ratio : 1) < TOLERANCE)
            return true;
        stale = k > 0 && ratio > 0.25;
        last = length;
    }
    return false;
}

static bool find_tangent(struct solver *solver, struct ds_orbit *tangent)
{
    struct ds_orbit *found = &solver->residual;

    if (!refresh(solver) || !factor(solver))
        return false;

    memset(found->values, 0, solver->lu.n * sizeof *found->values);
    found->values[PLANE_ROW] = 1;

    double length = solve(solver, found);

    for (size_t i = 0; i < solver->lu.n; i++)
        found->values[i] /= length;
    return isfinite(length) && ds_orbit_copy(tangent, found, found->terms);
}

static bool prepare(struct solver *solver, const struct ds_orbit *normal)
{
    const struct ds_orbit *orbit = solver->orbit;
    struct ds_orbit zeros = {orbit->size, orbit->terms, orbit->odd, NULL};
    size_t entries = orbit->size * orbit->size;

    solver->samples = 4 * orbit->terms + 4;
    solver->jacobian = calloc(entries, sizeof *solver->jacobian);
    solver->spectrum = calloc(2 * orbit->terms * entries, sizeof *solver->spectrum);
    if (!solver->jacobian || !solver->spectrum ||
        !ds_lu_create(&solver->lu, ds_orbit_unknowns(orbit)) ||
        !ds_orbit_copy(&solver->residual, &zeros, orbit->terms) ||
        !ds_orbit_copy(&solver->moved, &zeros, orbit->terms) ||
        !ds_orbit_copy(&solver->shift, &zeros, orbit->terms) ||
        !ds_orbit_copy(&solver->normal, normal, orbit->terms))
        return false;

    for (size_t j = 0; j < orbit->terms; j++) {
        for (size_t i = 0; i < orbit->size; i++)
            ds_orbit_term(&solver->shift, j)[i] =
                I * (double)ds_orbit_order(orbit, j) * ds_orbit_term(orbit, j)[i];
    }
    return true;
}

bool ds_balance_solve(struct ds_balance *balance, struct ds_orbit *orbit,
                      const struct ds_orbit *normal, struct ds_orbit *tangent)
{
    struct solver solver = {.balance = balance, .orbit = orbit};

    *balance->refusal.message = '\0';

    bool solved = prepare(&solver, normal) && converge(&solver) &&
                  (!tangent || find_tangent(&solver, tangent));

    ds_field_close(&solver.field);
    ds_orbit_clear(&solver.residual);
    ds_orbit_clear(&solver.moved);
    ds_orbit_clear(&solver.shift);
    ds_orbit_clear(&solver.normal);
    ds_lu_destroy(&solver.lu);
    free(solver.jacobian);
    free(solver.spectrum);
    return solved;
}
