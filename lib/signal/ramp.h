/*
 * A value that moves to each new target along a twice-differentiable path. All is real-time safe,
 * and all zeros is a ramp that rests at zero.
 *
 * A new target is blended over the path in progress, which goes on beneath it. So the path stays
 * smooth when it is redirected, and never leaves the span of its targets.
 */
#ifndef DS_SIGNAL_RAMP_H
#define DS_SIGNAL_RAMP_H

#include <stdbool.h>
#include <stddef.h>

#define DS_RAMP_LAYERS 8

struct ds_ramp_layer {
    double target;
    double done, ticks;
};

struct ds_ramp {
    double value;
    size_t layer_count;
    double base; /* beneath the oldest layer */
    struct ds_ramp_layer layers[DS_RAMP_LAYERS];
};

/* How a change is made. All zeros is at once. */
struct ds_pace {
    double ticks;    /* it takes at least this long */
    double max_step; /* and from rest moves at most this far in a tick; 0 for no limit */
};

void ds_ramp_jump(struct ds_ramp *ramp, double value);

/* Gives the ticks until the ramp rests at the target. */
double ds_ramp_aim(struct ds_ramp *ramp, double target, struct ds_pace pace);

/* Rises from 0 at s = 0 to 1 at s = 1, with no slope or curvature at either end. */
double ds_smooth_step(double s);

/* Whether ramps that came from a file are safe to use. */
bool ds_ramps_are_sound(const struct ds_ramp *ramps, size_t count);

void ds_ramp_move(struct ds_ramp *ramp);

/* Moves on by a tick, and gives the value that it had before. */
static inline double ds_ramp_next(struct ds_ramp *ramp)
{
    double value = ramp->value;

    if (ramp->layer_count)
        ds_ramp_move(ramp);
    return value;
}

#endif
