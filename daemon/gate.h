/*
 * Where set, load and start wait for the guard, one at a time and in order. A client's later calls
 * wait behind its change, but for those that overtake. So the daemon's test stays the same from a
 * proposal until it proceeds. Calls that need an empty queue wait here for timed orders, too,
 * and a load for the seconds after a fault.
 */
#ifndef DS_DAEMON_GATE_H
#define DS_DAEMON_GATE_H

#include "daemon/checker.h"
#include "daemon/job.h"
#include "daemon/judge.h"

struct ds_held_call;

struct ds_gate {
    struct ds_checker *checker;
    sd_event_source *done, *deadline, *turn;
    struct ds_job *job;          /* that builds the next proposal; or NULL */
    struct ds_proposal proposal; /* being checked, if it has a call */
    struct ds_held_call *held;   /* oldest first */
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

#endif
