/*
 * A user's plan: a list of steps, read and checked whole against a test. It is a schedule here,
 * since the engine has a plan of its own.
 */
#ifndef DS_PROCEDURE_SCHEDULE_H
#define DS_PROCEDURE_SCHEDULE_H

#include "setup/test.h"

#define DS_STEP_MAX_CHANGES 32

enum ds_step_kind {
    DS_STEP_SET,
    DS_STEP_RAMP,
    DS_STEP_WAIT,
    DS_STEP_STEADY,
    DS_STEP_KICK,
    DS_STEP_MARK,
    DS_STEP_RECORD,
    DS_STEP_STOP,
    DS_STEP_SWEEP,
    DS_STEP_KINDS
};

extern const char *const ds_step_names[DS_STEP_KINDS + 1];

enum ds_spacing {
    DS_SPACING_LINEAR,
    DS_SPACING_LOG
};

/* Each kind uses the members in its table. Values are SI, and the texts are the schedule's. */
struct ds_step {
    enum ds_step_kind kind;
    int line;
    char key[20]; /* differs if what the step says does */

    struct ds_change changes[DS_STEP_MAX_CHANGES];
    size_t change_count;
    const char *text; /* a mark; a run's name, or NULL to end one; a kick's name, or NULL */
    double duration;
    double amplitude, width; /* of a kick; NaN for none, or for the test's own */

    const char *over;
    double from, to;
    int points, spacing;
    bool back;

    const char *signal;
    double window, tolerance, floor, timeout;
    char measured[DS_PATH_SIZE]; /* the signal, or the default */

    char caution[DS_TEXT_SIZE]; /* the guard's first word of an instability, or else its last */
};

/* Whether the test must be running as it begins. A sweep starts it once its first value is set. */
bool ds_step_needs_test(const struct ds_step *step);

struct ds_schedule {
    struct ds_node *tree;
    size_t count;
    struct ds_step *steps;
    double shortest, longest; /* s, without fades and ramps that take their own time */
};

/*
 * Every change is tried on the test, as the steps before it leave that, and unless `force` is set
 * on the guard too. A guard that only warns sees a long sweep at some of its points. NULL if there
 * was any problem.
 */
struct ds_schedule *ds_schedule_parse(const char *text, const char *file,
                                      const struct ds_test *test, bool force,
                                      struct ds_problems *problems);
void ds_schedule_destroy(struct ds_schedule *schedule);

/* How many points a sweep has, there and back, and the value at one. */
size_t ds_sweep_length(const struct ds_step *step);
double ds_sweep_value(const struct ds_step *step, size_t point);

#endif
