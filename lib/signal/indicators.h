/*
 * How well a link's actuator makes the model's motion, measured as the test runs. All is real-time
 * safe. In the table U is the unit of that motion.
 */
#ifndef DS_SIGNAL_INDICATORS_H
#define DS_SIGNAL_INDICATORS_H

#include "base/param.h"
#include "signal/trace.h"

/* In the order of their signals. */
enum ds_indicator {
    DS_INDICATOR_DELAY,           /* s, with the deliberate part */
    DS_INDICATOR_AMPLITUDE_RATIO, /* measured over wanted */
    DS_INDICATOR_TRACKING_ERROR,  /* RMS, as a part of the wanted motion's */
    DS_INDICATOR_ENERGY_ERROR,    /* J that the rig has fed into the test */
    DS_INDICATOR_ENERGY_RATIO,    /* that, as a part of the energy that was meant to go in */
    DS_INDICATORS
};

struct ds_indicator_settings {
    bool enabled;
    double window, threshold, energy_floor;
    double initial_energy; /* of the model */
};

extern const struct ds_param ds_indicator_params[];

struct ds_indicator_input {
    double wanted, measured; /* for the same moment */
    double added_delay;      /* s by which `wanted` has been delayed already */
    double force;            /* on the specimen */
    double model_step;       /* how far the port moves while the model holds that force */
    double supplied;         /* J that all loads but the links' have put into the model */
};

/* All zeros is the state at the start of a test. */
struct ds_indicators {
    bool primed;
    double age; /* s for which the motion has been large enough */
    struct ds_trace wanted, measured;
    double xx, xv, vv, xa, va, xy, vy, ee; /* mean products; y is measured, and e is y - x */
    double lag, ratio, error;              /* as last estimated */
    double last_force, last_measured, last_work;
    double energy, most_supplied;
};

/* Once a tick. */
void ds_indicators_step(const struct ds_indicator_settings *settings, struct ds_indicators *state,
                        const struct ds_indicator_input *input, double period,
                        double values[DS_INDICATORS]);

#endif
