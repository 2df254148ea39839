/* The engine's states: the orders that it takes, and the sequence from start to stop. */
#include "engine/engine_private.h"

static void enter(struct ds_engine *engine, enum ds_phase phase)
{
    engine->phase = phase;
    engine->phase_tick = engine->tick;
    engine->revision++;
}

static void await_ramp(struct ds_engine *engine, double ticks)
{
    if (ticks > engine->ramp_ticks) {
        engine->ramp_ticks = ticks;
        engine->revision++;
    }
}

void ds_engine_await_block(struct ds_engine *engine, double ticks)
{
    if ((double)engine->tick + ticks > engine->blocks_ready)
        engine->blocks_ready = (double)engine->tick + ticks;
    await_ramp(engine, ticks);
}

static void forget_past(struct ds_engine *engine)
{
    engine->primed = 0;
    for (size_t i = 0; i < DS_SENSORS; i++)
        ds_delay_fill(&engine->feedback.lines[i], 0);
}

/*
 * A simulated world's first test must not depend on how long it stood idle. But a controller that
 * has taken over already would let go if it forgot.
 */
static void rewind_world(struct ds_engine *engine)
{
    if (engine->tested || !engine->daq->ops->rewind)
        return;

    engine->daq->ops->rewind(engine->daq);
    if (!engine->engaged || !(engine->primed & engine->plan->holders))
        forget_past(engine);
}

static void retune_test(struct ds_engine *engine, bool smoothly)
{
    const struct ds_plan *plan = engine->plan;

    await_ramp(engine, ds_feedback_retune(&engine->feedback, &plan->feedback.law, smoothly));
    for (size_t i = 0; i < ds_plan_count(plan, DS_STAGE_TRANSFER); i++)
        await_ramp(engine, ds_link_retune(&engine->links[i], &plan->links[i].law, smoothly));
}

/* Nothing of an earlier test may come back out of a delay line. */
static void begin_model(struct ds_engine *engine)
{
    const struct ds_plan *plan = engine->plan;
    const double no_loads[DS_MAX_PORTS] = {0};

    for (size_t i = 0; i < DS_SENSORS; i++) {
        if (plan->feedback.known_after[i] == DS_STAGE_MODEL)
            ds_delay_fill(&engine->feedback.lines[i], 0);
    }
    engine->link_work = 0;
    if (!plan->model.body)
        return;

    /* A mass matrix that is not definite here becomes a fault on the first tick. */
    ds_body_place(plan->model.body, &engine->model, plan->model.q, plan->model.v);
    ds_body_evaluate(plan->model.body, &engine->model, 0, no_loads, NULL);

    for (size_t i = 0; i < ds_plan_count(plan, DS_STAGE_TRANSFER); i++)
        ds_engine_stage(engine, DS_STAGE_TRANSFER)[i] =
            ds_link_rest(&engine->links[i], &plan->links[i].law,
                         ds_link_stroke(&plan->links[i], plan->model.body, &engine->model).x);
}

static void begin_test(struct ds_engine *engine, double fade_ticks)
{
    const struct ds_plan *plan = engine->plan;

    rewind_world(engine);
    engine->tested = true;
    engine->test_tick = engine->tick;

    retune_test(engine, false);
    for (size_t i = 0; i < ds_plan_count(plan, DS_STAGE_EXCITATION); i++) {
        ds_wave_begin(&plan->waves[i].wave, &engine->waves[i]);
        ds_wave_await_fade(&plan->waves[i].wave, &engine->waves[i], fade_ticks * plan->period);
    }
    begin_model(engine);

    ds_ramp_jump(&engine->fade, 0);
    ds_ramp_aim(&engine->fade, 1, (struct ds_pace){fade_ticks, 0});
    enter(engine, DS_PHASE_FADE_IN);
}

static void engage(struct ds_engine *engine, double ticks)
{
    engine->engaged = true;
    engine->lifted = !engine->brake_ticks;
    ds_ramp_jump(&engine->takeover, 0);
    ds_ramp_aim(&engine->takeover, 1, (struct ds_pace){ticks, 0});
}

static void move_brake(struct ds_engine *engine, bool lifted)
{
    if (engine->lifted != lifted)
        engine->brake_ready = engine->tick + engine->brake_ticks;
    engine->lifted = lifted;
}

/* The forces take up their static load first. Gives whether the brake is clear. */
static bool lift_brake(struct ds_engine *engine, double ticks)
{
    bool taking_over = engine->takeover.layer_count && ds_outputs_can_keep(engine->plan);

    if (ticks >= 1 && !taking_over && ds_outputs_are_centred(engine, DS_EFFORTS))
        move_brake(engine, true);
    return engine->lifted && engine->tick >= engine->brake_ready;
}

/*
 * A position cannot move against the brake. So it parks before the brake is set; or, if a fault
 * has set it at once, after the enable line has dropped. Gives whether all is over.
 */
static bool wind_down(struct ds_engine *engine, double ticks)
{
    if (engine->releasing && (!engine->brake_ticks || ds_outputs_are_safe(engine, DS_POSITIONS)))
        move_brake(engine, false);
    if (ticks < 1 || (engine->releasing && !ds_engine_is_braked(engine)))
        return false;

    if (engine->releasing &&
        ds_outputs_are_safe(engine, engine->brake_ticks ? DS_EFFORTS : DS_ALL_OUTPUTS))
        engine->engaged = false;
    return ds_outputs_are_safe(engine, DS_ALL_OUTPUTS);
}

static void begin_safe_actions(struct ds_engine *engine)
{
    ds_ramp_jump(&engine->fade, 0);
    engine->releasing |= engine->brake_ticks && engine->phase <= DS_PHASE_ENABLE;

    /* The test's own ramps end with it. Only those of blocks that go on holding still matter. */
    if (engine->releasing || !engine->engaged)
        engine->blocks_ready = 0;
    engine->ramp_ticks = engine->blocks_ready - (double)engine->tick;
    enter(engine, DS_PHASE_SAFE);
}

/* Gives whether it moved on. */
static bool leave_phase(struct ds_engine *engine)
{
    double ticks = (double)(engine->tick - engine->phase_tick);
    enum ds_phase phase = engine->phase;

    if (phase == DS_PHASE_MATCH && ticks >= 1) {
        engage(engine, engine->plan->fade_in_ticks);
        ds_outputs_hand_over(engine);
        enter(engine, DS_PHASE_ENABLE);
    } else if (phase == DS_PHASE_ENABLE && ticks >= engine->plan->enable_ticks &&
               lift_brake(engine, ticks)) {
        enter(engine, DS_PHASE_CENTRE);
    } else if (phase == DS_PHASE_CENTRE && ds_outputs_are_centred(engine, DS_ALL_OUTPUTS)) {
        begin_test(engine, engine->plan->fade_in_ticks);
    } else if (phase == DS_PHASE_FADE_IN && !engine->fade.layer_count) {
        enter(engine, DS_PHASE_STEADY);
    } else if (phase == DS_PHASE_FADE_OUT && !engine->fade.layer_count) {
        begin_safe_actions(engine);
    } else if (phase == DS_PHASE_SAFE && wind_down(engine, ticks)) {
        enter(engine, DS_PHASE_REST);
    }
    return engine->phase != phase;
}

void ds_engine_sequence(struct ds_engine *engine)
{
    if (engine->ramp_ticks > 0 && --engine->ramp_ticks <= 0)
        engine->revision++;
    while (engine->phase != DS_PHASE_STEADY && leave_phase(engine))
        continue;
}

const char *ds_engine_start(struct ds_engine *engine)
{
    if (engine->fault.cause)
        return "there is a fault; remove its cause and reset first";
    if (engine->phase >= DS_PHASE_FADE_OUT)
        return "the test is still stopping; wait until it is idle";
    if (engine->phase != DS_PHASE_REST)
        return "the test is already running";

    engine->releasing = engine->abrupt = false;
    if (!engine->engaged)
        rewind_world(engine);
    enter(engine, engine->engaged ? DS_PHASE_CENTRE : DS_PHASE_MATCH);
    return NULL;
}

void ds_engine_start_placed(struct ds_engine *engine)
{
    engage(engine, 0);
    engine->lifted = true;
    begin_test(engine, 0);
    ds_engine_settle_post(engine);
    ds_outputs_place(engine);
}

void ds_engine_stop(struct ds_engine *engine, bool release)
{
    engine->releasing |= release || !ds_outputs_can_keep(engine->plan);

    if (engine->phase == DS_PHASE_FADE_IN || engine->phase == DS_PHASE_STEADY) {
        ds_ramp_aim(&engine->fade, 0, (struct ds_pace){engine->plan->fade_out_ticks, 0});
        enter(engine, DS_PHASE_FADE_OUT);
    } else if (engine->phase == DS_PHASE_REST ? engine->engaged && release
                                              : engine->phase < DS_PHASE_FADE_IN) {
        begin_safe_actions(engine);
    }
}

void ds_engine_halt(struct ds_engine *engine)
{
    engine->releasing = true;
    begin_safe_actions(engine);
}

void ds_engine_fault(struct ds_engine *engine, struct ds_fault fault)
{
    engine->ailing |= fault.cause == DS_FAULT_CARD || fault.cause == DS_FAULT_OVERRUN;
    if (engine->fault.cause)
        return;

    engine->fault = fault;
    engine->fault.tick = engine->tick;
    engine->abrupt = true;
    engine->excused = false;
    move_brake(engine, false);
    ds_engine_halt(engine);
}

const char *ds_engine_reset(struct ds_engine *engine)
{
    if (!engine->fault.cause)
        return NULL;

    engine->ailing = false;
    engine->excused = true;
    if (engine->daq->open_stop)
        return engine->beat_ticks ? "a stop line is still open; the heartbeat runs again, so reset "
                                    "once more when the line has closed"
                                  : "a stop line is still open; close it first";

    if (engine->poisoned)
        forget_past(engine);
    if (engine->daq->ops->recover)
        engine->daq->ops->recover(engine->daq);
    engine->poisoned = false;
    engine->fault = (struct ds_fault){0};
    engine->revision++;
    return NULL;
}

const char *ds_engine_kick(struct ds_engine *engine, size_t wave, double amplitude, double width)
{
    if (engine->phase != DS_PHASE_STEADY)
        return ds_engine_status(engine).state == DS_RUNNING
                   ? "the test is still starting; wait until it has faded in"
                   : "the test is not running; start it first";
    if (!ds_wave_fire(&engine->waves[wave], ds_engine_test_time(engine), amplitude, width))
        return "the last kick has not ended yet";
    return NULL;
}

void ds_engine_retune(struct ds_engine *engine, const struct ds_plan *plan)
{
    engine->plan = plan;
    for (size_t i = 0; i < ds_plan_block_count(plan); i++) {
        const struct ds_block_plan *block = &plan->blocks[i];

        if (block->type->retune && (engine->primed >> i & 1))
            ds_engine_await_block(engine, block->type->retune(block->settings, engine->blocks[i]));
    }
    if (!ds_engine_is_testing(engine))
        return;

    retune_test(engine, true);
    for (size_t i = 0; i < ds_plan_count(plan, DS_STAGE_EXCITATION); i++)
        await_ramp(engine, ds_wave_retune(&plan->waves[i].wave, &engine->waves[i],
                                          ds_engine_test_time(engine)));
}
