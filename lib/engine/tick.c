/*
 * The tick: inputs, pre blocks, excitation, feedback, model, transfer with its indicators, post
 * blocks, outputs.
 *
 * Row k holds the inputs and the model's signals at t_k. The commands come from the model's new
 * state at t_(k+1), which leads by the half tick that holding the measured force loses.
 */
#include <string.h>

#include "engine/engine_private.h"

/* For a stage that many tests lack. Kept out of the tick's own code, it costs those one branch. */
#define OPTIONAL __attribute__((noinline)) static

/* What the stages of one step hand on. */
struct step {
    double time; /* of the test */
    double fade[DS_STEP_POINTS];
    struct ds_drive drive;
};

/* A watchdog relay is open until a new engine's heartbeat has run, so that must not end it. */
OPTIONAL void heed_stop_line(struct ds_engine *engine)
{
    ds_engine_fault(engine,
                    (struct ds_fault){DS_FAULT_STOP_LINE, .failure.what = engine->daq->open_stop});
    engine->excused |= engine->tick == engine->first_tick;
}

OPTIONAL void heed_saturation(struct ds_engine *engine, uint64_t saturated)
{
    engine->flags |= DS_ROW_SATURATED;
    saturated &= engine->plan->must_not_saturate;
    if (saturated && (engine->engaged || engine->phase == DS_PHASE_MATCH)) {
        size_t input = (size_t)__builtin_ctzll(saturated);

        ds_engine_fault(engine, (struct ds_fault){DS_FAULT_SATURATED, .index = input,
                                                  .value = engine->signals[input]});
    }
}

static void read_inputs(struct ds_engine *engine, const struct ds_plan *plan)
{
    struct ds_daq *daq = engine->daq;
    uint64_t saturated = 0;

    if (!daq->ops->read(daq, engine->readings, &saturated)) {
        ds_engine_fault(engine, (struct ds_fault){DS_FAULT_CARD, .failure = daq->failure});
        return;
    }
    for (size_t i = 0; i < plan->first[DS_STAGE_INPUTS + 1]; i++)
        engine->signals[i] = engine->readings[i] - plan->inputs[i].zero;
    if (daq->open_stop)
        heed_stop_line(engine);
    if (saturated)
        heed_saturation(engine, saturated);
}

/* A controller that drives nothing would wind up, and so would one that waits for the brake. */
static bool is_in_control(const struct ds_engine *engine, uint64_t block)
{
    return ds_engine_is_testing(engine) ||
           ((engine->plan->holders & block) && ds_engine_keeps(engine) &&
            !ds_engine_is_braked(engine));
}

static double run_block(struct ds_engine *engine, size_t index)
{
    const struct ds_block_plan *block = &engine->plan->blocks[index];
    struct ds_block_input input = {ds_source_value(&block->source, engine->signals),
                                   ds_source_value(&block->reference, engine->signals)};
    uint64_t bit = (uint64_t)1 << index;

    if (block->type->controller && !is_in_control(engine, bit)) {
        engine->primed &= ~bit;
        return 0;
    }
    if (!(engine->primed & bit))
        ds_engine_await_block(engine,
                              block->type->prime(block->settings, engine->blocks[index], input));
    engine->primed |= bit;
    if (block->type->pin)
        block->type->pin(engine->blocks[index], engine->pinned[0] & bit, engine->pinned[1] & bit);
    return block->type->step(block->settings, engine->blocks[index], input);
}

OPTIONAL void run_blocks(struct ds_engine *engine, enum ds_stage stage)
{
    size_t first = stage == DS_STAGE_PRE ? 0 : ds_plan_count(engine->plan, DS_STAGE_PRE);

    for (size_t i = 0; i < ds_plan_count(engine->plan, stage); i++)
        ds_engine_stage(engine, stage)[i] = run_block(engine, first + i);
}

void ds_engine_settle_post(struct ds_engine *engine)
{
    run_blocks(engine, DS_STAGE_POST);
    engine->primed = 0;
}

static inline void store_sensors(struct ds_engine *engine, const struct ds_feedback_plan *plan,
                                 enum ds_stage stage)
{
#pragma GCC unroll 2
    for (size_t i = 0; i < DS_SENSORS; i++) {
        if (plan->known_after[i] != stage || !plan->law.used[i])
            continue;

        double sample = ds_source_value(&plan->sensors[i], engine->signals);

        ds_feedback_store(&engine->feedback, i, sample);
        engine->stored += sample;
    }
}

static inline void add_load(struct step *step, int port, size_t point, double value)
{
    if (port >= 0)
        step->drive.loads[point][port] += step->fade[point] * value;
}

/* Gives its signal. */
OPTIONAL double play(const struct ds_wave_plan *plan, struct ds_wave_state *state,
                     struct step *step)
{
    double values[DS_STEP_POINTS];

    ds_wave_step(&plan->wave, state, step->time, values);
    for (size_t point = 0; point < DS_STEP_POINTS; point++)
        add_load(step, plan->port, point, values[point]);
    return step->fade[DS_START] * values[DS_START];
}

static void excite(struct ds_engine *engine, const struct ds_plan *plan, struct step *step)
{
    const struct ds_wave_plan *wave = plan->waves;
    struct ds_wave_state *state = engine->waves;

    for (size_t i = plan->first[DS_STAGE_EXCITATION]; i < plan->first[DS_STAGE_EXCITATION + 1];
         i++, wave++, state++) {
        bool rests =
            !state->amplitude.layer_count && ds_wave_is_silent(&wave->wave, state, step->time);

        engine->signals[i] = rests ? 0 : play(wave, state, step);
    }
}

static void begin_feedback(struct ds_engine *engine, const struct ds_plan *plan, struct step *step)
{
    double value = ds_feedback_start(&engine->feedback, &plan->feedback.law);

    engine->signals[plan->first[DS_STAGE_FEEDBACK]] = step->fade[DS_START] * value;
    add_load(step, plan->feedback.port, DS_START, value);
}

/* The rest of the step may need the model's own acceleration at its start, so this comes later. */
static void finish_feedback(struct ds_engine *engine, const struct ds_feedback_plan *plan,
                            struct step *step)
{
    double values[DS_STEP_POINTS];

    ds_feedback_advance(&engine->feedback, &plan->law, plan->port >= 0 ? values : NULL);
    if (plan->port >= 0) {
        add_load(step, plan->port, DS_MIDDLE, values[DS_MIDDLE]);
        add_load(step, plan->port, DS_END, values[DS_END]);
    }
    if (engine->feedback.clamped)
        engine->flags |= DS_ROW_CLAMPED;
}

/* The force fades as the command does. A coupling that is weaker one way would feed energy in. */
static void return_forces(struct ds_engine *engine, struct step *step)
{
    const struct ds_plan *plan = engine->plan;

    for (size_t i = 0; i < ds_plan_count(plan, DS_STAGE_TRANSFER); i++) {
        double force = ds_source_value(&plan->links[i].force, engine->signals);
        double load = ds_link_load(&engine->links[i], force);

        for (size_t point = 0; point < DS_STEP_POINTS; point++)
            ds_link_spread(&plan->links[i], step->fade[point] * load, step->drive.loads[point]);
    }
}

static inline bool observe_model(struct ds_engine *engine, const struct ds_plan *plan,
                                 const struct step *step, double *mean)
{
    const struct ds_body *body = plan->model.body;

    if (!ds_body_evaluate(body, &engine->model, step->time, step->drive.loads[DS_START], NULL))
        return false;

    struct ds_motion motion = ds_body_motion(body, &engine->model, step->time);

    if (mean) {
        for (size_t i = 0; i < body->structure->size; i++)
            mean[i] += motion.a[i] / 2;
        motion.a = mean;
    }
    ds_structure_signals(body->structure, &motion, engine->signals + plan->first[DS_STAGE_MODEL]);
    return true;
}

/*
 * A held force stands for the middle of its step, and makes the acceleration jump at each tick.
 * The value that belongs to the tick is the mean of both sides; the later alone would lead.
 */
OPTIONAL bool observe_linked_model(struct ds_engine *engine, struct step *step)
{
    const struct ds_body *body = engine->plan->model.body;
    const double *before = ds_body_motion(body, &engine->model, step->time).a;
    double mean[DS_MAX_COORDINATES];

    return_forces(engine, step);
    for (size_t i = 0; i < body->structure->size; i++)
        mean[i] = before[i] / 2;
    return observe_model(engine, engine->plan, step,
                         engine->tick > engine->test_tick ? mean : NULL);
}

static void command_link(struct ds_engine *engine, const struct step *step, size_t index)
{
    const struct ds_link_plan *plan = &engine->plan->links[index];
    struct ds_link *link = &engine->links[index];
    double *command = ds_engine_stage(engine, DS_STAGE_TRANSFER) + index;
    struct ds_compensator_input input = {
        ds_link_stroke(plan, engine->plan->model.body, &engine->model), *command,
        ds_source_value(&plan->position, engine->signals)};

    *command = step->fade[DS_END] * ds_link_command(link, &plan->law, &input);
    engine->stored += ds_delay_sample(&link->lines[DS_LINK_COMMAND], 0);
    engine->link_work -= step->fade[DS_MIDDLE] * link->force * link->x_step;
}

static void report_link(struct ds_engine *engine, const struct step *step, size_t index)
{
    const struct ds_link_plan *plan = &engine->plan->links[index];
    struct ds_link *link = &engine->links[index];
    double *values = engine->signals + plan->report;

    memcpy(values, link->weights, sizeof link->weights);
    if (!plan->law.indicators.enabled)
        return;

    double work = ds_body_motion(engine->plan->model.body, &engine->model, 0).work;

    ds_link_indicate(link, &plan->law, ds_source_value(&plan->position, engine->signals),
                     step->fade[DS_MIDDLE], work - engine->link_work, values + DS_WEIGHTS);
}

OPTIONAL bool command_links(struct ds_engine *engine, const struct step *step)
{
    const struct ds_plan *plan = engine->plan;
    size_t count = ds_plan_count(plan, DS_STAGE_TRANSFER);

    if (!ds_body_evaluate(plan->model.body, &engine->model, step->time + plan->period,
                          step->drive.loads[DS_END], NULL))
        return false;

    for (size_t i = 0; i < count; i++)
        command_link(engine, step, i);
    for (size_t i = 0; i < count; i++) {
        if (plan->links[i].reports)
            report_link(engine, step, i);
    }
    return true;
}

static void begin_step(struct ds_engine *engine, struct step *step)
{
    step->time = ds_engine_test_time(engine);
    step->fade[DS_START] = ds_ramp_next(&engine->fade);
    step->fade[DS_END] = engine->fade.value;
    step->fade[DS_MIDDLE] = (step->fade[DS_START] + step->fade[DS_END]) / 2;

    /* One call for all three would become a string instruction, which is slow to start. */
#pragma GCC unroll 3
    for (size_t point = 0; point < DS_STEP_POINTS; point++)
        memset(step->drive.loads[point], 0, sizeof step->drive.loads[point]);
}

/* Gives the fade at the start of the step. */
static double run_test(struct ds_engine *engine, const struct ds_plan *plan)
{
    const struct ds_body *body = plan->model.body;
    bool feeds_back = ds_plan_count(plan, DS_STAGE_FEEDBACK);
    bool linked = ds_plan_count(plan, DS_STAGE_TRANSFER);
    struct step step;

    begin_step(engine, &step);
    excite(engine, plan, &step);
    store_sensors(engine, &plan->feedback, DS_STAGE_EXCITATION);
    if (feeds_back)
        begin_feedback(engine, plan, &step);

    bool definite = !body || (linked ? observe_linked_model(engine, &step)
                                     : observe_model(engine, plan, &step, NULL));

    store_sensors(engine, &plan->feedback, DS_STAGE_MODEL);
    if (feeds_back)
        finish_feedback(engine, &plan->feedback, &step);
    if (body && !(definite && ds_body_advance(body, &engine->model, step.time, &step.drive) &&
                  (!linked || command_links(engine, &step))))
        ds_engine_fault(engine, (struct ds_fault){.cause = DS_FAULT_MASS});
    return step.fade[DS_START];
}

/* Outside a test its signals are zero, and the delay lines go on filling. */
OPTIONAL void skip_test(struct ds_engine *engine)
{
    const struct ds_plan *plan = engine->plan;

    for (size_t i = plan->first[DS_STAGE_EXCITATION]; i < plan->first[DS_STAGE_POST]; i++)
        engine->signals[i] = 0;
    store_sensors(engine, &plan->feedback, DS_STAGE_EXCITATION);
    store_sensors(engine, &plan->feedback, DS_STAGE_MODEL);
}

__attribute__((flatten)) uint32_t ds_engine_tick(struct ds_engine *engine)
{
    const struct ds_plan *plan = engine->plan;
    double fade = 0;

    engine->flags = 0;
    if (engine->phase != DS_PHASE_STEADY || engine->ramp_ticks > 0)
        ds_engine_sequence(engine);

    read_inputs(engine, plan);
    if (ds_plan_count(plan, DS_STAGE_PRE))
        run_blocks(engine, DS_STAGE_PRE);
    if (ds_engine_is_testing(engine)) {
        engine->flags |= DS_ROW_RUNNING | (engine->phase == DS_PHASE_STEADY ? 0 : DS_ROW_FADING);
        fade = run_test(engine, plan);
    } else {
        skip_test(engine);
    }
    if (ds_plan_count(plan, DS_STAGE_POST))
        run_blocks(engine, DS_STAGE_POST);
    if (ds_plan_count(plan, DS_STAGE_OUTPUTS))
        ds_outputs_compute(engine, fade);

    /* A fault acts on its own tick: what was computed is never written. */
    ds_engine_watch(engine);
    if (engine->fault.cause)
        ds_outputs_make_safe(engine);
    ds_outputs_write(engine);

    store_sensors(engine, &plan->feedback, DS_STAGE_OUTPUTS);
    ds_feedback_close_tick(&engine->feedback);
    engine->tick++;
    return engine->flags | (engine->fault.cause ? DS_ROW_FAULT : 0) |
           (engine->engaged ? DS_ROW_ENABLED : 0);
}
