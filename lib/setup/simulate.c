#include "setup/simulate.h"

#include <math.h>

#include "base/denormals.h"
#include "setup/coupled.h"
#include "setup/describe.h"
#include "setup/recording.h"

#define MAX_TICKS 1e12
#define ASKER "simulate"

struct run {
    const struct ds_test *test;
    const struct ds_simulation *simulation;
    struct ds_simulation_result *result;
    struct ds_daq *daq;
    struct ds_engine *engine;
    struct ds_recording *recording;
    uint64_t first_tick, last_tick; /* of the statistics */
};

/* Takes `details` over. */
static bool note(struct run *run, const char *kind, json_t *details, struct ds_error *error)
{
    return ds_recording_event(run->recording, run->result->ticks, kind, ASKER, details, error);
}

/* After the start, so that the run's snapshot holds that. */
static bool begin_recording(struct run *run, struct ds_error *error)
{
    const char *folder = run->simulation->folder;

    if (!folder)
        return true;

    run->recording = ds_recording_open(folder, run->test, run->engine, run->daq->card, error);
    return run->recording &&
           note(run, "state", json_pack("{ss}", "state", ds_state_name(DS_RUNNING)), error);
}

/* Until the end, `rms` holds the sum of squares. */
static void add_to_statistics(struct ds_statistics *statistics, const double *row, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        statistics[i].min = row[i] < statistics[i].min ? row[i] : statistics[i].min;
        statistics[i].max = row[i] > statistics[i].max ? row[i] : statistics[i].max;
        statistics[i].rms += row[i] * row[i];
    }
}

static void finish_statistics(struct run *run)
{
    struct ds_simulation_result *result = run->result;
    double rows = (double)result->ticks - (double)run->first_tick + 1;

    for (size_t i = 0; i < ds_plan_signal_count(&run->test->plan); i++) {
        result->signals[i].rms = sqrt(result->signals[i].rms / fmax(rows, 1));
        result->signals[i].final = ds_engine_row(run->engine)[i];
        if (rows < 1)
            result->signals[i] = (struct ds_statistics){NAN, NAN, NAN, NAN};
    }
}

static bool tick_through(struct run *run, struct ds_error *error)
{
    const struct ds_simulation *simulation = run->simulation;
    struct ds_simulation_result *result = run->result;
    const double *row = ds_engine_row(run->engine);
    size_t count = ds_plan_signal_count(&run->test->plan);

    for (uint64_t tick = 0; tick <= run->last_tick; tick++) {
        uint32_t flags = ds_engine_tick(run->engine);

        result->ticks = tick;
        result->limited_ticks += (flags & DS_ROW_LIMITED) != 0;
        result->saturated_ticks += (flags & DS_ROW_SATURATED) != 0;
        if (tick >= run->first_tick)
            add_to_statistics(result->signals, row, count);
        if (run->recording && !ds_recording_tick(run->recording, flags, error))
            return false;
        if (simulation->watch && !simulation->watch(simulation->context, tick, flags, row))
            break;
        if (flags & DS_ROW_FAULT)
            break;
    }
    return true;
}

static bool perform(struct run *run, struct ds_error *error)
{
    struct ds_simulation_result *result = run->result;

    *result = (struct ds_simulation_result){0};
    for (size_t i = 0; i < DS_MAX_SIGNALS; i++)
        result->signals[i] = (struct ds_statistics){.min = INFINITY, .max = -INFINITY};

    fenv_t mode = ds_denormals_flush();

    if (run->simulation->fade)
        ds_engine_start(run->engine);
    else
        ds_engine_start_placed(run->engine);

    bool done = begin_recording(run, error) && tick_through(run, error);
    struct ds_engine_status status = ds_engine_status(run->engine);

    fesetenv(&mode);
    finish_statistics(run);
    result->state = status.state;
    result->fault = ds_fault_reason(&status.fault, &run->test->plan);
    return done &&
           (!status.fault.cause ||
            note(run, "fault", ds_describe_fault_details(&status.fault, &run->test->plan), error));
}

static bool prepare(struct run *run, struct ds_error *error)
{
    const struct ds_simulation *simulation = run->simulation;
    const struct ds_test *test = run->test;
    double ticks = round(simulation->duration * test->plan.rate);

    if (!(ticks >= 0 && ticks <= MAX_TICKS))
        return DS_FAIL(error, "the duration must be from 0 to %g s", MAX_TICKS / test->plan.rate);
    if (!(simulation->from >= 0 && simulation->from <= simulation->duration))
        return DS_FAIL(error, "the statistics must begin between 0 and the duration, %g s",
                       simulation->duration);

    if (simulation->fade && test->options.coupled)
        return DS_FAIL(error, "the reference has no rig to start, and so no fade");

    run->last_tick = (uint64_t)ticks;
    run->first_tick =
        (uint64_t)fmin(ceil(ds_delay_ticks(simulation->from, test->plan.period)), ticks);
    run->daq = test->backend->open(&test->request, error);
    if (!run->daq)
        return false;

    run->engine = ds_engine_create(&test->plan, run->daq, 0);
    if (!run->engine)
        return DS_FAIL(error, "out of memory for the delay lines");
    if (test->options.coupled)
        ds_coupled_attach(run->daq, test, run->engine);
    return true;
}

bool ds_simulate(const struct ds_test *test, const struct ds_simulation *simulation,
                 struct ds_simulation_result *result, struct ds_error *error)
{
    struct run run = {.test = test, .simulation = simulation, .result = result};
    struct ds_error later;

    if (test->backend->hardware)
        return DS_FAIL(error, "a card cannot run in virtual time");

    bool done = prepare(&run, error) && perform(&run, error);

    done = ds_recording_close(run.recording, done ? error : &later) && done;
    ds_engine_destroy(run.engine);
    if (run.daq)
        run.daq->ops->close(run.daq);
    return done;
}
