/* Sets up the engine of a run again, and gives it the run's orders. No path in the run is opened.
 */
#ifndef DS_PROCEDURE_RESTAGE_H
#define DS_PROCEDURE_RESTAGE_H

#include <jansson.h>

#include "engine/engine.h"
#include "procedure/tape.h"
#include "record/reader.h"
#include "setup/test.h"

/* It must stay in place. All zeros is one that can be cleared. */
struct ds_restaging {
    struct ds_test *test; /* in force */
    struct ds_tape tape;
    struct ds_engine *engine;
};

/* As the first tick of the run in `folder` began. */
bool ds_restage(struct ds_restaging *staging, const char *folder, const struct ds_run_info *info,
                struct ds_error *error);
void ds_restaging_clear(struct ds_restaging *staging);

/* Whether an event acts on the engine, or may. Those that do are in the order of their ticks. */
bool ds_event_is_order(const json_t *event);

/* Carries such an event out, but for a fault. Call it with denormals as the loop has them. */
bool ds_restaging_obey(struct ds_restaging *staging, const json_t *event, struct ds_error *error);

#endif
