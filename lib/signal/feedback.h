/*
 * Delayed acceleration feedback: the sum over two sensors of kappa a + kappa_nl a^3, where a is
 * the sensor's value one delay ago. All but prepare, create and destroy is real-time safe.
 */
#ifndef DS_SIGNAL_FEEDBACK_H
#define DS_SIGNAL_FEEDBACK_H

#include "base/param.h"
#include "signal/delay.h"
#include "signal/ramp.h"
#include "signal/step.h"

#define DS_SENSORS 2

/* As the file states it. */
struct ds_feedback_settings {
    double kappa[DS_SENSORS], kappa_nl[DS_SENSORS];
    double delay, tau, max_delay;
    double ramp, delay_rate;
    double cubic_limit;
    double mass, length, frequency; /* the scale; all 0 without one */
};

/* U is the output's unit. For the gains X is the sensor's, and both are pure numbers with a scale.
 */
extern const struct ds_param ds_feedback_params[];
extern const struct ds_param ds_feedback_gain_params[DS_SENSORS][3];
extern const struct ds_param ds_feedback_scale_params[];

/* The same in ticks and in the signals' own units. */
struct ds_feedback_law {
    bool used[DS_SENSORS];
    double linear[DS_SENSORS], cubic[DS_SENSORS];
    double cubic_limit;
    double delay, max_delay;
    struct ds_pace gain_pace, delay_pace;
};

/* Leaves `used` alone. */
void ds_feedback_prepare(const struct ds_feedback_settings *settings, double period,
                         struct ds_feedback_law *law);

/* The law itself, for sensors that are delayed already. */
double ds_feedback_output(const struct ds_feedback_law *law, const double sensors[DS_SENSORS]);

/* The law's values at one instant of a change. */
struct ds_gains {
    bool acts[DS_SENSORS]; /* a gain of that sensor is not zero */
    double linear[DS_SENSORS], cubic[DS_SENSORS];

    /* The delay, less so many half ticks: for a point of the step, and a sample that is not in. */
    struct ds_tap taps[DS_STEP_POINTS + 2];
};

struct ds_feedback {
    struct ds_delay lines[DS_SENSORS];
    bool stored[DS_SENSORS]; /* this tick's sample is in the line */
    bool clamped;            /* the cubic term was, on this tick */
    bool ramping;
    struct ds_gains gains; /* where the ramps stand */
    struct ds_ramp linear[DS_SENSORS], cubic[DS_SENSORS], delay;
};

bool ds_feedback_create(struct ds_feedback *feedback, const struct ds_feedback_law *law);
void ds_feedback_destroy(struct ds_feedback *feedback);

/* Takes new gains and a new delay, along ramps or at once. Gives the ticks that this takes. */
double ds_feedback_retune(struct ds_feedback *feedback, const struct ds_feedback_law *law,
                          bool smoothly);

/* Stores this tick's sample of a sensor: once a tick, as soon as it is known. */
static inline void ds_feedback_store(struct ds_feedback *feedback, size_t sensor, double sample)
{
    ds_delay_push(&feedback->lines[sensor], sample);
    feedback->stored[sensor] = true;
}

/* The output at the start of this tick's step. */
double ds_feedback_start(struct ds_feedback *feedback, const struct ds_feedback_law *law);

/* Moves the ramps on by a tick. If `values` is given, fills its middle and end. */
void ds_feedback_advance(struct ds_feedback *feedback, const struct ds_feedback_law *law,
                         double *values);

/* Ends the tick, after every sensor is stored. */
static inline void ds_feedback_close_tick(struct ds_feedback *feedback)
{
    for (size_t i = 0; i < DS_SENSORS; i++)
        feedback->stored[i] = false;
    feedback->clamped = false;
}

#endif
