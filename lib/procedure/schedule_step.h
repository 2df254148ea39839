/* Reads what one step of a schedule says, and tries that on the test. */
#ifndef DS_PROCEDURE_SCHEDULE_STEP_H
#define DS_PROCEDURE_SCHEDULE_STEP_H

#include "config/section.h"
#include "procedure/schedule.h"

/* The schedule so far, and the test as it leaves it. */
struct ds_schedule_reading {
    struct ds_schedule *schedule;
    struct ds_test *test;
    bool force;
    bool testing;
    bool cautioned;   /* of an instability, in this step */
    double kick_ends; /* s, in the schedule's `shortest` */
};

/* `step` is the schedule's last, and has its kind. Problems go to the section's reader. */
void ds_step_read(struct ds_schedule_reading *reading, struct ds_section *section,
                  struct ds_step *step);

#endif
