/*
 * Where set, load and start wait for the guard, one at a time and in order. A client's later calls
 * wait behind its change, but for those that overtake. So the daemon's test stays the same from a
 * proposal until it proceeds. Calls that need an empty queue wait here for timed orders, too.
 */
#ifndef DS_DAEMON_GATE_H
#define DS_DAEMON_GATE_H

#include "daemon/checker.h"
#include "daemon/job.h"

struct ds_daemon;
struct ds_held_call;

/* The gate takes all of it over, and hands it on to `proceed` if the change may be made. */
struct ds_proposal {
    struct ds_call *call;
    struct ds_test *test; /* NULL for a start */
    json_t *details;      /* has the array `warnings`, and gets the member `guard` */
    void (*proceed)(struct ds_daemon *daemon, struct ds_proposal proposal);
};

struct ds_gate {
    struct ds_checker *checker;
    sd_event_source *done, *deadline, *turn;
    struct ds_job *job;          /* that builds the next proposal; or NULL */
    struct ds_proposal proposal; /* being checked, if it has a call */
    struct ds_held_call *held;   /* oldest first */

    bool starting; /* a start may be on its way to the loop */
    struct ds_course course;
    uint64_t course_tick;
};

bool ds_gate_open(struct ds_daemon *daemon, struct ds_error *error);

/* Refuses the calls that still wait. */
void ds_gate_close(struct ds_gate *gate);

/* Dispatches a call, now or in its turn. */
void ds_gate_admit(struct ds_daemon *daemon, struct ds_call *call);

/* Has it look again at the calls that it holds. */
void ds_gate_give_turn(struct ds_gate *gate);

/* Whether a proposal is being built or checked. A set, load or start never finds it so. */
bool ds_gate_is_busy(const struct ds_gate *gate);

/* Not while it is busy. */
void ds_gate_propose(struct ds_daemon *daemon, struct ds_proposal proposal);

/* Refuses the waiting calls of a method, which must not undo the call that has overtaken them. */
void ds_gate_cancel(struct ds_daemon *daemon, const char *method, const struct ds_call *by);

/* Follows the ramps of a live change that has been ordered. */
void ds_gate_retuned(struct ds_daemon *daemon, const struct ds_test *old);

#endif
