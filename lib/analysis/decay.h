/* The least damped mode in a record of free motion, by a matrix pencil. */
#ifndef DS_ANALYSIS_DECAY_H
#define DS_ANALYSIS_DECAY_H

#include <stddef.h>

#include "base/error.h"

#define DS_DECAY_MIN_SAMPLES 48

struct ds_decay {
    double growth;    /* 1/s; negative if it dies away */
    double frequency; /* Hz */
    double misfit;    /* what all the modes leave unexplained, as a part of the record's rms */
};

/* A constant offset does not matter. False if no mode stands clear of the noise. */
bool ds_decay_fit(const double *samples, size_t count, double period, struct ds_decay *decay,
                  struct ds_error *error);

#endif
