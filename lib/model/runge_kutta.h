/* One step of the classical Runge-Kutta method, to be compiled into each of its users. */
#ifndef DS_MODEL_RUNGE_KUTTA_H
#define DS_MODEL_RUNGE_KUTTA_H

#include <stdbool.h>
#include <stddef.h>

#include "signal/step.h"

/* Three arrays of the state's size, and how to get from the first to the second. */
struct ds_stages {
    double *y;
    const double *rate;
    double *middle;

    /* Sets the rate for y, at the middle or the end of the step. */
    bool (*evaluate)(void *context, enum ds_step_point point);
    void *context;
};

/* `rate` belongs to y at the start. With a small constant size, all stays in registers. */
__attribute__((always_inline)) static inline bool
ds_runge_kutta_step(size_t size, double h, double *y, const double *rate, struct ds_stages stage)
{
#pragma GCC unroll 5
    for (size_t i = 0; i < size; i++)
        stage.y[i] = y[i] + h / 2 * rate[i];
    if (!stage.evaluate(stage.context, DS_MIDDLE))
        return false;

#pragma GCC unroll 5
    for (size_t i = 0; i < size; i++) {
        stage.middle[i] = stage.rate[i];
        stage.y[i] = y[i] + h / 2 * stage.rate[i];
    }
    if (!stage.evaluate(stage.context, DS_MIDDLE))
        return false;

#pragma GCC unroll 5
    for (size_t i = 0; i < size; i++) {
        stage.middle[i] += stage.rate[i];
        stage.y[i] = y[i] + h * stage.rate[i];
    }
    if (!stage.evaluate(stage.context, DS_END))
        return false;

#pragma GCC unroll 5
    for (size_t i = 0; i < size; i++)
        y[i] += h / 6 * (rate[i] + 2 * stage.middle[i] + stage.rate[i]);
    return true;
}

#endif
