/* A jog: one output goes slowly from its rest to a value and back, while the inputs are read. */
#ifndef DS_CTL_DIAGNOSE_TRAVEL_H
#define DS_CTL_DIAGNOSE_TRAVEL_H

#include "ctl/diagnose/derive.h"
#include "ctl/diagnose/reading.h"

enum ds_halt {
    DS_HALT_BEFORE,
    DS_HALT_THERE,
    DS_HALT_AFTER,
    DS_HALTS
};

struct ds_travel {
    struct ds_basis basis;
    const struct ds_channel *output;
    const char *sensor; /* an input or "none", in place of the test's; or NULL */
    double value;
    double duration; /* s for each way, at least */
    bool force;      /* go on although enabling the drive would move another actuator */

    /* From ds_travel_plan. */
    struct ds_test *test;
    size_t index; /* of the output in it */
    double rest, time;

    /* From ds_travel_go. */
    size_t halts; /* that were reached */
    struct ds_reading readings[DS_HALTS];
};

/* Checks the value, and builds the test. The caller destroys that. */
bool ds_travel_plan(struct ds_travel *travel, struct ds_error *error);

bool ds_travel_go(struct ds_travel *travel, struct ds_stand *stand, struct ds_error *error);

#endif
