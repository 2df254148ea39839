/*
 * The test that a run recorded, rebuilt from the run alone: no bench file, card or other path that
 * it names is opened. The caller destroys each test, before the reader.
 */
#ifndef DS_CONVERT_SETTINGS_H
#define DS_CONVERT_SETTINGS_H

#include "record/reader.h"
#include "setup/test.h"

/* As the run began. */
struct ds_test *ds_run_test(const struct ds_run_info *info, struct ds_error *error);

/* Whether the event changed settings, as set and tare do. */
bool ds_event_changes(const json_t *event);

/* The test after such an event. */
struct ds_test *ds_run_test_after(const struct ds_test *test, const json_t *event,
                                  struct ds_error *error);

/* As on that tick, given the run's events in order. */
struct ds_test *ds_run_test_at(const struct ds_run_info *info, const json_t *events, uint64_t tick,
                               struct ds_error *error);

/* Its coupled reference: see setup/coupled.h. */
struct ds_test *ds_run_test_coupled(const struct ds_test *test, struct ds_error *error);

#endif
