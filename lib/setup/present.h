/*
 * A test at the weights that its adaptive compensators have reached. `row` is the newest of the
 * running test. Outside a test the stated weights hold, since each start begins from them.
 */
#ifndef DS_SETUP_PRESENT_H
#define DS_SETUP_PRESENT_H

#include "setup/test.h"

bool ds_test_adapts(const struct ds_test *test);

/*
 * A copy of `test`, which is `running` or a change of it. A weight that the change sets stays as it
 * is set, as it would in the loop. NULL if it added a problem.
 */
struct ds_test *ds_test_present(const struct ds_test *test, const struct ds_test *running,
                                const double *row, struct ds_problems *problems);

/* One of the running test's `delays`. */
struct ds_path_delay ds_test_present_delay(const struct ds_test *running, size_t index,
                                           const double *row);

#endif
