/*
 * Delay compensation: from a model port's motion to a command that leads it. All but prepare is
 * real-time safe. In the tables U is the unit of the port's motion.
 *
 * Every type has the same keys, so that the type can change live. Its command then fades into the
 * new one's. The two stand for the same motion, so they cannot cancel.
 */
#ifndef DS_SIGNAL_COMPENSATOR_H
#define DS_SIGNAL_COMPENSATOR_H

#include "base/param.h"
#include "signal/filter.h"
#include "signal/ramp.h"
#include "signal/step.h"
#include "signal/trace.h"

#define DS_WEIGHTS 3 /* of x, v and a */
#define DS_MAX_ORDER 4
#define DS_MAX_POINTS 64
#define DS_MAX_LEAD 0.1 /* s, of a predictor */

enum ds_compensator_kind {
    DS_COMPENSATOR_NONE,
    DS_COMPENSATOR_FEEDFORWARD,
    DS_COMPENSATOR_POLYNOMIAL,
    DS_COMPENSATOR_LEAST_SQUARES,
    DS_COMPENSATOR_ADAPTIVE,
    DS_COMPENSATOR_KINDS
};

struct ds_adaptation {
    double window, filter, threshold, extra_lead, slew_time;
    double min[DS_WEIGHTS], max[DS_WEIGHTS];
    bool frozen;
    struct ds_filter smoother;
};

struct ds_compensator {
    int type;
    double a0, a1, a2;
    double lead;
    int order, points;
    double notch, notch_width; /* Hz; 0 for none */
    struct ds_adaptation adaptation;

    /* What prepare derives. */
    double period;
    double weights[DS_WEIGHTS]; /* at low frequency, the command is these times x, v and a */
    double sample_weights[DS_MAX_POINTS]; /* a predictor's, from the newest sample back */
    struct ds_filter filter;              /* the notch; without one it has no sections */
    size_t tap_count;
    double taps[DS_MAX_ORDER]; /* how far back the polynomial reads each of its lines, in ticks */
};

extern const struct ds_param ds_compensator_params[]; /* the first is its type */
extern const struct ds_param ds_adaptation_params[];

/* Checks what the tables have filled in, and derives the rest. */
bool ds_compensator_prepare(struct ds_compensator *compensator, double period,
                            struct ds_error *error);

/* The command at low frequency. Only a predictor's differs from it higher up. */
double ds_compensator_command(const struct ds_compensator *compensator, struct ds_kinematics port);

/* The time by which that leads the port, and by which the notch then delays it; in s. */
double ds_compensator_lead(const struct ds_compensator *compensator);
double ds_compensator_notch_lag(const struct ds_compensator *compensator);

/* The adaptive type's running fit of the command to the motion that it caused. */
struct ds_inverse_fit {
    bool primed;
    double age; /* s for which the signal has been large enough */
    struct ds_filter_state smoothers[2];
    struct ds_trace traces[2];
    double squares[DS_WEIGHTS][DS_WEIGHTS], products[DS_WEIGHTS], command_square;
};

struct ds_compensator_state {
    struct ds_ramp shares[DS_COMPENSATOR_KINDS];
    struct ds_ramp weights[DS_COMPENSATOR_KINDS][DS_WEIGHTS];
    double stated[DS_COMPENSATOR_KINDS][DS_WEIGHTS]; /* what those were last aimed at */

    struct ds_ramp tap_weights[DS_MAX_ORDER + 1], taps[DS_MAX_ORDER];
    struct ds_ramp point_weights[DS_MAX_POINTS];
    double points[DS_MAX_POINTS]; /* the newest first */
    struct ds_inverse_fit fit;
    struct ds_filter_state notch;
};

/* A compensator at work. */
struct ds_compensation {
    const struct ds_compensator *settings;
    struct ds_compensator_state *state;
    struct ds_delay *lines; /* DS_MAX_ORDER of them; line i reaches back i + 1 times DS_MAX_LEAD */
};

struct ds_compensator_input {
    struct ds_kinematics port; /* at the end of this tick's step */
    double sent;               /* the last tick's command, after its delay */
    double position;           /* as measured on this tick */
};

/* Takes new settings. Gives the ticks until its ramps end. */
double ds_compensation_retune(struct ds_compensation compensation, struct ds_pace pace);

/* Forgets what it has learnt, and takes the past of a port that has rested at x. */
void ds_compensation_rest(struct ds_compensation compensation, double x);

/* Once a tick. Gives the command, and fills `weights` with those in force. */
double ds_compensation_step(struct ds_compensation compensation,
                            const struct ds_compensator_input *input, double weights[DS_WEIGHTS]);

void ds_compensation_expose(struct ds_compensation compensation, struct ds_exposure *exposure);

/* Whether a state that came from a file is safe to use. */
bool ds_compensator_is_sound(const struct ds_compensator_state *state);

#endif
