/*
 * The engine: one tick function, for the card, the simulated rig and virtual time alike, and the
 * states around it. One thread owns an engine. All but create and destroy is real-time safe.
 *
 * Orders take effect on the next tick. One that can be refused gives NULL, or a static text.
 */
#ifndef DS_ENGINE_ENGINE_H
#define DS_ENGINE_ENGINE_H

#include "engine/fault.h"
#include "engine/plan.h"

enum ds_state {
    DS_IDLE,
    DS_RUNNING,
    DS_STOPPING,
    DS_FAULT
};

/* The sequence from start to stop. The test's clock runs from the fade in to the fade out. */
enum ds_phase {
    DS_PHASE_REST,
    DS_PHASE_MATCH,  /* a position output takes its sensor's value, with the enable line low */
    DS_PHASE_ENABLE, /* the enable line has risen; then the brake lifts */
    DS_PHASE_CENTRE, /* outputs slew to their centres */
    DS_PHASE_FADE_IN,
    DS_PHASE_STEADY,
    DS_PHASE_FADE_OUT,
    DS_PHASE_SAFE, /* the brake grips, outputs take their safe actions, the enable line drops */
};

const char *ds_state_name(enum ds_state state);
const char *ds_phase_name(enum ds_phase phase);

struct ds_engine_status {
    enum ds_state state;
    enum ds_phase phase;
    bool holding;       /* at rest, but with outputs that a controller keeps */
    bool settled;       /* at rest or steady, and no ramp is moving */
    uint64_t ramps_end; /* the tick by which the present ramps will have ended */
    bool tested;        /* a test's clock has begun, */
    uint64_t test_tick; /* last on this tick */
    struct ds_fault fault;
};

struct ds_engine;

/* Borrows the plan until the next one, and the back end for good. NULL when out of memory. */
struct ds_engine *ds_engine_create(const struct ds_plan *plan, struct ds_daq *daq,
                                   uint64_t first_tick);
void ds_engine_destroy(struct ds_engine *engine);

/* Reads, computes and writes. Gives the row's flags. */
uint32_t ds_engine_tick(struct ds_engine *engine);

/* The signals of the last tick. */
const double *ds_engine_row(const struct ds_engine *engine);

uint64_t ds_engine_next_tick(const struct ds_engine *engine);

/* The model at the next tick. It is evaluated there if the plan has a link. */
const struct ds_body_state *ds_engine_model(const struct ds_engine *engine);

/* Its dynamic state, but for a structure's internal states. */
void ds_engine_expose(struct ds_engine *engine, struct ds_exposure *exposure);

struct ds_engine_status ds_engine_status(const struct ds_engine *engine);

/* Changes whenever the status does, and is cheap enough to watch on every tick. */
unsigned ds_engine_revision(const struct ds_engine *engine);

const char *ds_engine_start(struct ds_engine *engine);

/* For a new engine on a simulated world: no sequence and no fade, the rig at rest under the model.
 */
void ds_engine_start_placed(struct ds_engine *engine);

/* `release` also ends what a controller keeps. */
void ds_engine_stop(struct ds_engine *engine, bool release);

/* Goes straight to every output's safe action, without a fade and without a fault. */
void ds_engine_halt(struct ds_engine *engine);

/* Halts, and keeps the first cause. Sets the fault's tick itself. */
void ds_engine_fault(struct ds_engine *engine, struct ds_fault fault);

/* Refused while a stop line is open. Even then the heartbeat resumes, for a relay that needs it. */
const char *ds_engine_reset(struct ds_engine *engine);

const char *ds_engine_kick(struct ds_engine *engine, size_t wave, double amplitude, double width);

/* Takes a plan that differs only in live values. */
void ds_engine_retune(struct ds_engine *engine, const struct ds_plan *plan);

#endif
