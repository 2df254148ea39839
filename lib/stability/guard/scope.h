/* Whether a file describes its hardware well enough for the guard. */
#ifndef DS_STABILITY_GUARD_SCOPE_H
#define DS_STABILITY_GUARD_SCOPE_H

#include "setup/test.h"

/*
 * A copy to analyse, in which every compensator has its weights in force as parameters. NULL, with
 * the remedy, if the rig section leaves out a part of the loop.
 */
struct ds_test *ds_guard_copy(const struct ds_test *test, struct ds_error *error);

#endif
