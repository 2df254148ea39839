/* What the guard is asked about a set, load or start, and what follows from its answer. */
#ifndef DS_DAEMON_JUDGE_H
#define DS_DAEMON_JUDGE_H

#include "daemon/checker.h"
#include "daemon/client.h"

struct ds_daemon;

/* The gate takes all of it over, and hands it on to `proceed` if the change may be made. */
struct ds_proposal {
    struct ds_call *call;
    struct ds_test *test; /* NULL for a start */
    json_t *details;      /* has the array `warnings`, and gets the member `guard` */
    void (*proceed)(struct ds_daemon *daemon, struct ds_proposal proposal);
};

struct ds_judge {
    bool starting; /* a start may be on its way to the loop */
    struct ds_course course;
    uint64_t course_tick;
};

/* Frees all but the call. */
void ds_proposal_discard(const struct ds_proposal *proposal);

bool ds_judge_needs_check(const struct ds_daemon *daemon, const struct ds_proposal *proposal);

/* NULL when out of memory. */
struct ds_guard_check *ds_judge_create_check(struct ds_daemon *daemon,
                                             const struct ds_proposal *proposal);

/* Lets the proposal proceed, or ends its call. */
void ds_judge_decide(struct ds_daemon *daemon, struct ds_proposal proposal,
                     const struct ds_guard_report *report);

/* Follows the ramps of a live change that has been ordered. */
void ds_judge_retuned(struct ds_daemon *daemon, const struct ds_test *old);

#endif
