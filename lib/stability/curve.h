/*
 * A measured response at any frequency, in rad/s. Between points it follows circles through their
 * neighbours, which is exact for a single resonance. Beyond its band it keeps the edge's value.
 */
#ifndef DS_STABILITY_CURVE_H
#define DS_STABILITY_CURVE_H

#include <complex.h>
#include <stdbool.h>

#include "setup/response.h"

struct ds_curve {
    size_t count;
    double omega[DS_RESPONSE_MAX_POINTS];
    double complex values[DS_RESPONSE_MAX_POINTS];
};

void ds_curve_take(struct ds_curve *curve, const struct ds_response *response);

double complex ds_curve_at(const struct ds_curve *curve, double omega);

/* The first point above a frequency; infinite if there is none. */
double ds_curve_next(const struct ds_curve *curve, double omega);

/* Whether it turns too far from this point to the next to say how it gets there. */
bool ds_curve_leaps(const struct ds_curve *curve, size_t point);

#endif
