/* Why the engine went to its fault state. The loop notes numbers; another thread words them. */
#ifndef DS_ENGINE_FAULT_H
#define DS_ENGINE_FAULT_H

#include "engine/plan.h"

enum ds_fault_cause {
    DS_FAULT_NONE,
    DS_FAULT_ESTOP,
    DS_FAULT_TRIP,         /* index: the trip; value, and the bound that it passed */
    DS_FAULT_NOT_FINITE,   /* place, and the index there; value */
    DS_FAULT_SATURATED,    /* index: the input; value */
    DS_FAULT_OUT_OF_REACH, /* index: the output; value: where its actuator stands */
    DS_FAULT_MASS,
    DS_FAULT_CARD,      /* failure */
    DS_FAULT_OVERRUN,   /* value: the late ticks */
    DS_FAULT_STUCK,     /* index: the input; value; bound: for how many ticks */
    DS_FAULT_FOLLOWING, /* index: the output; value: its sensor; bound: the nearest command */
    DS_FAULT_STOP_LINE, /* failure.what: its name */
    DS_FAULT_CAUSES
};

/* Where a value is not finite. */
enum ds_fault_place {
    DS_IN_SIGNAL,
    DS_IN_MODEL,
    DS_IN_FEEDBACK, /* a sensor's sum */
    DS_IN_LINK,     /* a command that is yet to be delayed */
    DS_IN_TRIP,     /* its sum */
    DS_IN_OUTPUT_SENSOR,
};

struct ds_fault {
    enum ds_fault_cause cause;
    uint64_t tick;
    size_t index;
    double value, bound;
    struct ds_daq_failure failure;
    enum ds_fault_place place;
};

/* One word, which runs store. */
const char *ds_fault_cause_name(enum ds_fault_cause cause);

/* The plan and the back end must be those under which it happened. */
struct ds_error ds_fault_reason(const struct ds_fault *fault, const struct ds_plan *plan);

#endif
