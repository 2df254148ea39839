/*
 * The signal path of one transfer link: from a model port's motion, through the compensator and
 * the added delay, to an actuator's command; the gain on the force that returns; and the
 * indicators. All but create and destroy is real-time safe.
 */
#ifndef DS_SIGNAL_LINK_H
#define DS_SIGNAL_LINK_H

#include "signal/compensator.h"
#include "signal/indicators.h"

struct ds_link_law {
    struct ds_compensator compensator;
    struct ds_indicator_settings indicators;
    double gain;
    double delay, max_delay; /* ticks */
    double force_lag;        /* ticks by which the measured force trails the measured position */
    struct ds_pace gain_pace, delay_pace;
};

enum ds_link_line {
    DS_LINK_COMMAND,
    DS_LINK_WANTED, /* this and the next are the indicators' */
    DS_LINK_MEASURED,
    DS_LINK_TAPS, /* the first of the compensator's */
    DS_LINK_LINES = DS_LINK_TAPS + DS_MAX_ORDER
};

struct ds_link {
    struct ds_delay lines[DS_LINK_LINES];
    struct ds_ramp gain, delay;
    struct ds_compensator_state compensator;
    struct ds_indicators indicators;

    /* Of the last tick. */
    double force;     /* after the gain */
    double x, x_step; /* of the port: where its step ended, and how far it went */
    double back;      /* the added delay, in ticks */
    double weights[DS_WEIGHTS];
};

/* How far back a line is read at most, in ticks. */
double ds_link_reach(const struct ds_link_law *law, size_t line);

/* Whether a state that came from a file is safe to use. */
bool ds_link_is_sound(const struct ds_link *link);

/* For a link of all zeros. It must be destroyed even if this fails. */
bool ds_link_create(struct ds_link *link, const struct ds_link_law *law);
void ds_link_destroy(struct ds_link *link);

/* Takes new values, along ramps or at once. Gives the ticks that this takes. */
double ds_link_retune(struct ds_link *link, const struct ds_link_law *law, bool smoothly);

/* Gives it the past of a port that has rested at x. Gives the command for that. */
double ds_link_rest(struct ds_link *link, const struct ds_link_law *law, double x);

/* The load on the port for the force that the actuator applies to the specimen. Once a tick. */
double ds_link_load(struct ds_link *link, double force);

/* Once a tick, after the load. */
double ds_link_command(struct ds_link *link, const struct ds_link_law *law,
                       const struct ds_compensator_input *input);

/* Once a tick, after the command. `fade` is the test's, and `supplied` as the indicators take it.
 */
void ds_link_indicate(struct ds_link *link, const struct ds_link_law *law, double position,
                      double fade, double supplied, double values[DS_INDICATORS]);

void ds_link_expose(struct ds_link *link, const struct ds_link_law *law,
                    struct ds_exposure *exposure);

#endif
