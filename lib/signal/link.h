/*
 * The signal path of one transfer link: from a model port's motion, through the compensator and
 * the added delay, to an actuator's command; and the gain on the force that returns. All but
 * create and destroy is real-time safe.
 */
#ifndef DS_SIGNAL_LINK_H
#define DS_SIGNAL_LINK_H

#include "base/param.h"
#include "signal/delay.h"
#include "signal/ramp.h"
#include "signal/step.h"

enum ds_compensator_type {
    DS_COMPENSATOR_NONE,
    DS_COMPENSATOR_FEEDFORWARD
};

/* The command is a0 x + a1 v + a2 a. */
struct ds_compensator {
    int type;
    double a0, a1, a2;
};

extern const struct ds_param ds_compensator_params[];

struct ds_link_law {
    struct ds_compensator compensator;
    double gain;
    double delay, max_delay; /* ticks */
    struct ds_pace gain_pace, delay_pace;
};

enum ds_link_line {
    DS_LINK_COMMAND,
    DS_LINK_LINES
};

struct ds_link {
    struct ds_delay lines[DS_LINK_LINES];
    struct ds_ramp a0, a1, a2, gain, delay;
};

double ds_compensator_command(const struct ds_compensator *compensator, struct ds_kinematics port);

/* The time by which the command leads the port at low frequency, in s. */
double ds_compensator_lead(const struct ds_compensator *compensator);

/* How far back a line is read at most, in ticks. */
double ds_link_reach(const struct ds_link_law *law, size_t line);

/* Whether a state that came from a file is safe to use. */
bool ds_link_is_sound(const struct ds_link *link);

bool ds_link_create(struct ds_link *link, const struct ds_link_law *law);
void ds_link_destroy(struct ds_link *link);

/* Takes new values, along ramps or at once. Gives the ticks that this takes. */
double ds_link_retune(struct ds_link *link, const struct ds_link_law *law, bool smoothly);

/* Gives it the past of a port that has rested at x. Gives the command for that. */
double ds_link_rest(struct ds_link *link, double x);

/* The load on the port for the force that the actuator applies to the specimen. Once a tick. */
double ds_link_load(struct ds_link *link, double force);

/* Once a tick. */
double ds_link_command(struct ds_link *link, struct ds_kinematics port);

#endif
