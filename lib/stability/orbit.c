#include "stability/orbit.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static size_t shared_unknowns(const struct ds_orbit *a, const struct ds_orbit *b)
{
    return ds_orbit_unknowns(a->terms < b->terms ? a : b);
}

bool ds_orbit_copy(struct ds_orbit *to, const struct ds_orbit *from, size_t terms)
{
    struct ds_orbit copy = {from->size, terms, from->odd, NULL};

    copy.values = calloc(ds_orbit_unknowns(&copy), sizeof *copy.values);
    if (!copy.values)
        return false;

    if (from->values)
        memcpy(copy.values, from->values, shared_unknowns(&copy, from) * sizeof *copy.values);
    free(to->values);
    *to = copy;
    return true;
}

void ds_orbit_clear(struct ds_orbit *orbit)
{
    free(orbit->values);
    *orbit = (struct ds_orbit){0};
}

void ds_orbit_add(struct ds_orbit *orbit, double factor, const struct ds_orbit *other)
{
    for (size_t i = 0; i < shared_unknowns(orbit, other); i++)
        orbit->values[i] += factor * other->values[i];
}

void ds_orbit_sample(const struct ds_orbit *orbit, double phase, bool derivative, double *u)
{
    double complex turn = cexp(I * phase * ds_orbit_order(orbit, 0));
    double complex step = cexp(I * phase * (orbit->odd ? 2 : 1));

    memset(u, 0, orbit->size * sizeof *u);
    for (size_t j = 0; j < orbit->terms; j++) {
        const double complex *term = ds_orbit_term(orbit, j);
        double complex weight = derivative ? I * (double)ds_orbit_order(orbit, j) * turn : turn;

        for (size_t i = 0; i < orbit->size; i++)
            u[i] += creal(term[i]) * creal(weight) - cimag(term[i]) * cimag(weight);
        turn *= step;
    }
}

double ds_orbit_swing(const struct ds_orbit *orbit, size_t component, size_t first_term)
{
    double sum = 0;

    for (size_t j = first_term; j < orbit->terms; j++) {
        double complex value = ds_orbit_term(orbit, j)[component];

        sum += creal(value) * creal(value) + cimag(value) * cimag(value);
    }
    return sqrt(sum);
}

/* The first component and its first two derivatives. */
static void first_component(const struct ds_orbit *orbit, double phase, double value[3])
{
    double complex turn = cexp(I * phase * ds_orbit_order(orbit, 0));
    double complex step = cexp(I * phase * (orbit->odd ? 2 : 1));

    value[0] = value[1] = value[2] = 0;
    for (size_t j = 0; j < orbit->terms; j++) {
        double k = ds_orbit_order(orbit, j);
        double complex term = ds_orbit_term(orbit, j)[0] * turn;

        value[0] += creal(term);
        value[1] -= k * cimag(term);
        value[2] -= k * k * creal(term);
        turn *= step;
    }
}

/* Each sample that has a turning point within its reach is moved there by Newton's method. */
void ds_orbit_extremes(const struct ds_orbit *orbit, double *min, double *max)
{
    int samples = 8 * ds_orbit_order(orbit, orbit->terms);
    double spacing = 2 * M_PI / samples;

    *min = INFINITY;
    *max = -INFINITY;
    for (int i = 0; i < samples; i++) {
        double phase = i * spacing;
        double value[3];

        for (int k = 0; k < 4; k++) {
            first_component(orbit, phase, value);
            *min = fmin(*min, value[0]);
            *max = fmax(*max, value[0]);
            if (fabs(value[1]) >= spacing * fabs(value[2]))
                break;
            phase -= value[1] / value[2];
        }
    }
}
