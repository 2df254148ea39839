/* Writes the rows and events of an engine in virtual time as a run. NULL stands for no run. */
#ifndef DS_SETUP_RECORDING_H
#define DS_SETUP_RECORDING_H

#include <jansson.h>

#include "engine/engine.h"
#include "setup/test.h"

struct ds_recording;

/* Begins with the engine's next tick, and the test's log.signals and log.decimation. */
struct ds_recording *ds_recording_open(const char *folder, const struct ds_test *test,
                                       const struct ds_engine *engine, const char *card,
                                       struct ds_error *error);

/* Takes the row of the tick that the engine has just made. */
bool ds_recording_tick(struct ds_recording *recording, uint32_t flags, struct ds_error *error);

/* Takes `details` over, an object or NULL. */
bool ds_recording_event(struct ds_recording *recording, uint64_t tick, const char *event,
                        const char *by, json_t *details, struct ds_error *error);

/* Frees it even if it fails. */
bool ds_recording_close(struct ds_recording *recording, struct ds_error *error);

#endif
