/*
 * What a change does to the stability of the loop as it runs, about rest, with the rig section as
 * the model of the hardware. One thread runs a check, and any other may read or cancel it
 * meanwhile.
 */
#ifndef DS_STABILITY_GUARD_H
#define DS_STABILITY_GUARD_H

#include "stability/course.h"
#include "stability/normal_form.h"

enum ds_guard_verdict {
    DS_GUARD_UNCHECKED,
    DS_GUARD_STABLE,
    DS_GUARD_PASSES_UNSTABLE, /* stable at the end, but not all the way there */
    DS_GUARD_UNSTABLE,
    DS_GUARD_UNKNOWN,
};

struct ds_guard_boundary {
    char name[DS_PATH_SIZE]; /* of the parameter, in full */
    struct ds_unit unit;
    struct ds_crossing crossing; /* t is the parameter's value */
    bool typed;
    enum ds_hopf_type type;
};

struct ds_guard_report {
    enum ds_guard_verdict verdict;
    bool recovers;              /* it ends stable, and the test was not */
    double growth, frequency;   /* 1/s and Hz, of an unstable end's fastest root; else NaN */
    char warning[DS_TEXT_SIZE]; /* empty if there is nothing to say */

    /* The one that was crossed or is near, or the two ends of the first unstable stretch. */
    size_t boundary_count;
    struct ds_guard_boundary boundaries[2];
};

struct ds_guard_question {
    const struct ds_test *from; /* NULL unless `to` is a change of it */
    const struct ds_test *to;
    const struct ds_course *before, *after; /* the ramps without and with the change */
    bool names_added_delay;                 /* rather than total_delay */
    const double *row; /* the newest of `from`, for its adaptive weights; or NULL */
};

struct ds_guard_check;

/* False if they differ only in what the analysis leaves out, such as logging and trips. */
bool ds_guard_is_concerned(const struct ds_test *from, const struct ds_test *to);

/* Copies what it needs, and analyses nothing yet. NULL when out of memory. */
struct ds_guard_check *ds_guard_create(const struct ds_guard_question *question);
void ds_guard_destroy(struct ds_guard_check *check);

/* Once. It needs 1 MB of stack. */
void ds_guard_run(struct ds_guard_check *check);

/* Makes the run end soon. */
void ds_guard_cancel(struct ds_guard_check *check);

/* What is known so far. Until there is a verdict, it says that the analysis takes too long. */
struct ds_guard_report ds_guard_report(const struct ds_guard_check *check);

/* Whether `guard: refuse` lets it pass. */
bool ds_guard_allows(const struct ds_guard_report *report);

#endif
