/* The checks that a procedure's change passes before it is ordered. */
#ifndef DS_PROCEDURE_CHANGE_H
#define DS_PROCEDURE_CHANGE_H

#include "stability/guard.h"

/* The test after these changes, which must be live. The caller destroys it. */
struct ds_test *ds_change_live(const struct ds_test *test, const struct ds_change *changes,
                               size_t count, struct ds_error *error);

/* Another test, from its tree, with the options and the bench of `like`. */
struct ds_test *ds_change_whole(const struct ds_test *like, const struct ds_node *tree,
                                struct ds_error *error);

/* What the daemon's guard would say. `from` is NULL for a start. Only in a test do values ramp. */
struct ds_guard_report ds_change_ask_guard(const struct ds_test *from, const struct ds_test *to,
                                           bool testing);

/* Whether it would let that pass. */
bool ds_change_passes_guard(const struct ds_test *from, const struct ds_test *to, bool testing,
                            struct ds_error *error);

/* The changes that lead from one test to the other, which they borrow from. The caller frees it. */
struct ds_change *ds_change_between(const struct ds_test *from, const struct ds_test *to,
                                    size_t *count);

/*
 * Names, in DS_PATH_SIZE bytes, the parameter that holds the time in which the engine would move
 * this one to that value. False if it would jump.
 */
bool ds_change_pace(const struct ds_test *test, const char *name, double to, char *pace);

/* A value on a grid of that span, to twelve digits: 0.3 for 0.30000000000000004. */
double ds_number_tidy(double value, double span);

#endif
