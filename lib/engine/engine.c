/* An engine's life, and what can be asked of it. */
#include <math.h>
#include <stdlib.h>

#include "base/linalg.h"
#include "engine/engine_private.h"

const char *ds_state_name(enum ds_state state)
{
    static const char *const names[] = {"idle", "running", "stopping", "fault"};

    return names[state];
}

const char *ds_phase_name(enum ds_phase phase)
{
    static const char *const names[] = {"rest",    "match",  "enable",   "centre",
                                        "fade_in", "steady", "fade_out", "safe"};

    return names[phase];
}

static bool create_parts(struct ds_engine *engine)
{
    const struct ds_plan *plan = engine->plan;

    if (plan->model.body) {
        engine->model.room = ds_allocate_lines(plan->model.body->room * sizeof *engine->model.room);
        if (!engine->model.room)
            return false;
    }
    for (size_t i = 0; i < ds_plan_block_count(plan); i++) {
        engine->blocks[i] = calloc(1, plan->blocks[i].type->state_size);
        if (!engine->blocks[i])
            return false;
    }
    for (size_t i = 0; i < ds_plan_count(plan, DS_STAGE_TRANSFER); i++) {
        if (!ds_link_create(&engine->links[i], &plan->links[i].law))
            return false;
    }
    return ds_feedback_create(&engine->feedback, &plan->feedback.law);
}

static void time_lines(struct ds_engine *engine)
{
    double brake = ds_delay_ticks(engine->daq->brake_delay, engine->plan->period);
    double beat = engine->daq->heartbeat_period * engine->plan->rate / 2;

    /* One tick more, since a write that fails sets the brake only on the next. */
    engine->brake_ticks = brake > 0 ? (uint64_t)ceil(brake) + 1 : 0;
    engine->beat_ticks = beat > 0 ? (uint64_t)fmax(round(beat), 1) : 0;
}

struct ds_engine *ds_engine_create(const struct ds_plan *plan, struct ds_daq *daq,
                                   uint64_t first_tick)
{
    struct ds_engine *engine = calloc(1, sizeof *engine);

    if (!engine)
        return NULL;

    engine->plan = plan;
    engine->daq = daq;
    engine->tick = engine->first_tick = first_tick;
    time_lines(engine);
    for (size_t i = 0; i < DS_MAX_CHANNELS; i++)
        engine->stillness[i].checked = engine->reach[i].checked = first_tick - 2;
    for (size_t i = 0; i < ds_plan_count(plan, DS_STAGE_OUTPUTS); i++)
        engine->written[i] = isfinite(daq->found[i]) ? daq->found[i] : 0;
    if (create_parts(engine))
        return engine;

    ds_engine_destroy(engine);
    return NULL;
}

void ds_engine_destroy(struct ds_engine *engine)
{
    if (!engine)
        return;

    for (size_t i = 0; i < DS_MAX_BLOCKS; i++)
        free(engine->blocks[i]);
    for (size_t i = 0; i < DS_MAX_LINKS; i++)
        ds_link_destroy(&engine->links[i]);
    ds_feedback_destroy(&engine->feedback);
    free(engine->model.room);
    free(engine);
}

const double *ds_engine_row(const struct ds_engine *engine)
{
    return engine->signals;
}

uint64_t ds_engine_next_tick(const struct ds_engine *engine)
{
    return engine->tick;
}

const struct ds_body_state *ds_engine_model(const struct ds_engine *engine)
{
    return &engine->model;
}

void ds_engine_expose(struct ds_engine *engine, struct ds_exposure *exposure)
{
    const struct ds_plan *plan = engine->plan;
    size_t size = plan->model.body ? plan->model.body->structure->size : 0;
    size_t links = ds_plan_count(plan, DS_STAGE_TRANSFER);

    if (plan->model.body)
        ds_body_expose(plan->model.body, &engine->model, exposure);

    /* With a link, the acceleration at the end of one step enters the next one's signals. */
    ds_expose(exposure, engine->model.rate + size, links ? size : 0);

    for (size_t i = 0; i < ds_plan_block_count(plan); i++) {
        if (plan->blocks[i].type->expose)
            plan->blocks[i].type->expose(plan->blocks[i].settings, engine->blocks[i], exposure);
    }
    for (size_t i = 0; i < DS_SENSORS; i++) {
        if (plan->feedback.law.used[i])
            ds_expose_line(exposure, &engine->feedback.lines[i], &plan->feedback.law.delay);
    }
    for (size_t i = 0; i < links; i++)
        ds_link_expose(&engine->links[i], &plan->links[i].law, exposure);
}

unsigned ds_engine_revision(const struct ds_engine *engine)
{
    return engine->revision;
}

struct ds_engine_status ds_engine_status(const struct ds_engine *engine)
{
    enum ds_phase phase = engine->phase;
    enum ds_state state = engine->fault.cause          ? DS_FAULT
                          : phase == DS_PHASE_REST     ? DS_IDLE
                          : phase >= DS_PHASE_FADE_OUT ? DS_STOPPING
                                                       : DS_RUNNING;

    return (struct ds_engine_status){
        .state = state,
        .phase = phase,
        .holding = phase == DS_PHASE_REST && engine->engaged,
        .settled = (phase == DS_PHASE_REST || phase == DS_PHASE_STEADY) && engine->ramp_ticks <= 0,
        .ramps_end = engine->tick + (uint64_t)ceil(fmin(fmax(engine->ramp_ticks, 0), 1e18)),
        .tested = engine->tested,
        .test_tick = engine->test_tick,
        .fault = engine->fault,
    };
}
