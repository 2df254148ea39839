/*
 * An actuator as a gain, a dead time and pairs of poles, and its fit to a measured response.
 *
 * The response is that between the columns of the same rows, so it holds the sampling too: the
 * command is held over each tick, and read back at the next. The model's values are free of that,
 * and mean what those of the simulated actuator mean. Times are in s, and frequencies in Hz.
 */
#ifndef DS_ANALYSIS_LAG_H
#define DS_ANALYSIS_LAG_H

#include <complex.h>
#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"

#define DS_LAG_MAX_PAIRS 4
#define DS_LAG_LEAST_SAMPLES 5

struct ds_lag {
    double period;
    bool stairs; /* without poles it makes the held command itself, as a force actuator can */
    double gain, dead_time;
    size_t pairs;
    struct ds_lag_pair {
        double frequency, damping; /* from a damping of 1 on, two real poles */
    } pair[DS_LAG_MAX_PAIRS];
};

/* From the command's column to the sensor's. */
double complex ds_lag_response(const struct ds_lag *lag, double frequency);

/* The dead time and the poles' lag at low frequency. */
double ds_lag_delay(const struct ds_lag *lag);

/* The lightly damped one of several pairs, which a compensator cannot invert; or NULL. */
const struct ds_lag_pair *ds_lag_resonance(const struct ds_lag *lag);

struct ds_lag_sample {
    double frequency;
    double complex response;
    double uncertainty; /* the RMS distance to the true value */
};

struct ds_lag_fit {
    struct ds_lag lag;
    struct ds_lag deviation; /* of each of its values: one standard deviation */
    double delay_deviation;
    size_t used;     /* the first samples, for which it holds */
    double from, to; /* their band */
    double misfit;   /* their RMS distance from it, as a part of its gain */
    double cost;     /* chi squared */
};

/*
 * Fits samples in rising order. It takes poles only where they explain more than noise could, and
 * several pairs only if one will not do; those come by rising damping. It leaves out the highest
 * frequencies if no model meets them. Fails if too few then remain.
 */
bool ds_lag_fit(const struct ds_lag_sample *samples, size_t count, double period, bool stairs,
                struct ds_lag_fit *fit, struct ds_error *error);

#endif
