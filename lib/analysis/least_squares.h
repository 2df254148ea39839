/* Nonlinear least squares in a few bounded parameters, by Levenberg and Marquardt's method. */
#ifndef DS_ANALYSIS_LEAST_SQUARES_H
#define DS_ANALYSIS_LEAST_SQUARES_H

#include <stdbool.h>
#include <stddef.h>

#define DS_FIT_MAX_PARAMETERS 12

/* Scale the parameters so that a change of 1e-6 is small, yet far above rounding. */
struct ds_fit_problem {
    size_t parameters, residuals;
    double min[DS_FIT_MAX_PARAMETERS], max[DS_FIT_MAX_PARAMETERS];

    /* Each in units of its standard deviation. It is also called just beyond the upper bounds. */
    void (*evaluate)(const void *context, const double *x, double *residuals);
    const void *context;
};

struct ds_fit_solution {
    double x[DS_FIT_MAX_PARAMETERS];
    double cost; /* the sum of the squared residuals */

    /* As if there were no bounds. Very large along what the residuals do not depend on. */
    double covariance[DS_FIT_MAX_PARAMETERS][DS_FIT_MAX_PARAMETERS];
};

/* From solution->x down to a local minimum. False when out of memory, or if nothing is finite. */
bool ds_fit_solve(const struct ds_fit_problem *problem, struct ds_fit_solution *solution);

#endif
