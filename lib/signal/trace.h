/* A signal about its running mean, with its two derivatives. All is real-time safe. */
#ifndef DS_SIGNAL_TRACE_H
#define DS_SIGNAL_TRACE_H

#include "signal/step.h"

/* It begins as {.mean = the first value}. */
struct ds_trace {
    double mean, last, before;
};

/* `share` is the weight of the newest value: the period over the time that the mean remembers. */
static inline void ds_average(double *mean, double value, double share)
{
    *mean += share * (value - *mean);
}

/* Central differences, so the result belongs to the tick before `value`. */
static inline struct ds_kinematics ds_trace_step(struct ds_trace *trace, double value, double share,
                                                 double period)
{
    ds_average(&trace->mean, value, share);

    double next = value - trace->mean;
    struct ds_kinematics motion = {trace->last, (next - trace->before) / (2 * period),
                                   (next - 2 * trace->last + trace->before) / (period * period)};

    trace->before = trace->last;
    trace->last = next;
    return motion;
}

#endif
