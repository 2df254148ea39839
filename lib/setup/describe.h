/* A test and its events as JSON and YAML: for the protocol, and for runs. Callers own the results.
 */
#ifndef DS_SETUP_DESCRIBE_H
#define DS_SETUP_DESCRIBE_H

#include <jansson.h>

#include "engine/fault.h"
#include "setup/test.h"

/* A number in SI, a boolean, a text or an array of texts; null if it is absent or NULL. */
json_t *ds_describe_value(const struct ds_setting *setting);

/* With its range and help, as `list` gives it. A file is shown by the name that it had. */
json_t *ds_describe_setting(const struct ds_setting *setting);

/* An array of {name, unit}. */
json_t *ds_describe_signals(const struct ds_signal *signals, size_t count);

/* An array with the items of each path's delay. */
json_t *ds_describe_delays(const struct ds_test *test);

/* The same at the weights of a running test's newest row, which may be NULL: see setup/present.h.
 */
json_t *ds_describe_present_delays(const struct ds_test *test, const double *row);

/* The members of run.json that tell what ran, and on which card. */
json_t *ds_describe_run(const struct ds_test *test, const char *card);

/* A file that states every value, but for those that belong to the daemon. NULL without memory. */
char *ds_describe_file(const struct ds_test *test);

/* {reason, cause, index}: a fault in words, and as a program can tell it. */
json_t *ds_describe_fault_details(const struct ds_fault *fault, const struct ds_plan *plan);

/* The start of a line of events.jsonl. */
json_t *ds_describe_event(uint64_t tick, const char *event, const char *by);

#endif
