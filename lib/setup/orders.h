/* What a kick and a change mean for a test, alike for the daemon and for virtual time. */
#ifndef DS_SETUP_ORDERS_H
#define DS_SETUP_ORDERS_H

#include <jansson.h>

#include "setup/test.h"

struct ds_kick {
    size_t wave;
    double amplitude, width; /* SI */
};

/* The texts are as in a file and pass the same checks. Each may be NULL, for the test's own. */
bool ds_kick_shape(const struct ds_test *test, const char *name, const char *amplitude,
                   const char *width, struct ds_kick *kick, struct ds_error *error);

/* {name, amplitude, unit, width}. The caller owns it. */
json_t *ds_describe_kick(const struct ds_test *test, struct ds_kick kick);

/* An array of {name, old, value, unit}, for the changes that made `test` of `old`. */
json_t *ds_describe_changes(const struct ds_change *changes, size_t count,
                            const struct ds_test *old, const struct ds_test *test);

#endif
