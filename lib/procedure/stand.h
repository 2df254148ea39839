/*
 * What a procedure works on: a daemon's rig, or an engine in virtual time. A procedure is plain
 * sequential code over these calls, and cannot tell the two apart.
 *
 * Its clock is the rows that it has read, and only waiting moves that. An order takes effect a
 * fixed lead later, so that it reaches a real loop in time: two orders with a wait of N ticks
 * between them act exactly N ticks apart.
 *
 * A call gives false if the procedure cannot go on: a refusal, a fault, a stop by someone else,
 * lost rows, an interruption. The procedure then returns, and its caller brings the rig to rest.
 */
#ifndef DS_PROCEDURE_STAND_H
#define DS_PROCEDURE_STAND_H

#include "setup/test.h"

struct ds_stand;

/* Sees a row of the watched signals. False ends the wait early, which is no failure. */
struct ds_observer {
    bool (*see)(void *context, const struct ds_row *row);
    void *context;
};

/* With every change ordered so far. Valid until the next change or load. */
const struct ds_test *ds_stand_test(const struct ds_stand *stand);

/* The tick on which an order given now takes effect. */
uint64_t ds_stand_now(const struct ds_stand *stand);

/* The whole number of ticks nearest to a time in s. */
uint64_t ds_stand_ticks(const struct ds_stand *stand, double seconds);

/* The rig's time since the procedure began, in s. */
double ds_stand_elapsed(const struct ds_stand *stand);

/* At rest: changes to another test. The first one comes back when the procedure ends. */
bool ds_stand_load(struct ds_stand *stand, const struct ds_node *tree, struct ds_error *error);

/* The same with a test that the caller has built, which it takes over. False for NULL. */
bool ds_stand_load_test(struct ds_stand *stand, struct ds_test *test, struct ds_error *error);

/* Chooses the signals of the rows, in this order. At first, and after a load, there are none. */
bool ds_stand_watch(struct ds_stand *stand, const char *const *names, size_t count,
                    struct ds_error *error);

/* Returns once the test has faded in. Does nothing if it has. */
bool ds_stand_start(struct ds_stand *stand, struct ds_error *error);

/* Returns once the outputs are at rest. */
bool ds_stand_stop(struct ds_stand *stand, struct ds_error *error);

/* Live parameters only. A refusal by the daemon's guard fails a later wait. */
bool ds_stand_set(struct ds_stand *stand, const struct ds_change *changes, size_t count,
                  struct ds_error *error);

/* The same without the lead, as a way out: right after the orders that are on their way. */
bool ds_stand_set_hurriedly(struct ds_stand *stand, const struct ds_change *changes, size_t count,
                            struct ds_error *error);

/* One number, in SI. */
bool ds_stand_set_number(struct ds_stand *stand, const char *name, double value,
                         struct ds_error *error);

/* `name` may be NULL, and the numbers NaN, for the test's own. */
bool ds_stand_kick(struct ds_stand *stand, const char *name, double amplitude, double width,
                   struct ds_error *error);

bool ds_stand_mark(struct ds_stand *stand, const char *text, struct ds_error *error);

/* Ends the open run, if any, and begins one of this name; NULL begins none. */
bool ds_stand_record(struct ds_stand *stand, const char *name, struct ds_error *error);

/*
 * Reads that many rows. They begin a lead before ds_stand_now, so compare a row's tick with that
 * of an order. `observer.see` may be NULL.
 */
bool ds_stand_wait(struct ds_stand *stand, uint64_t ticks, struct ds_observer observer,
                   struct ds_error *error);

/* Reads the rows before that tick. */
bool ds_stand_wait_until(struct ds_stand *stand, uint64_t tick, struct ds_observer observer,
                         struct ds_error *error);

/* Reads on until the ramps of the changes so far have ended. */
bool ds_stand_settle(struct ds_stand *stand, struct ds_observer observer, struct ds_error *error);

#endif
