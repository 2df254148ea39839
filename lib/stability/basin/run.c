#include "stability/basin/run.h"

#include <math.h>
#include <stdlib.h>

#include "base/denormals.h"
#include "engine/engine.h"

struct runner {
    const struct ds_plan *plan;
    struct ds_daq *daq;
    struct ds_engine *engine;
};

struct ds_pair {
    struct runner run, twin;
    size_t states, count;
    uint64_t ticks;
};

struct ds_test *ds_test_with(const struct ds_test *test, const struct ds_change *changes,
                             size_t count, struct ds_error *error)
{
    struct ds_problems problems = {0};
    struct ds_test *view = malloc(sizeof *view);
    struct ds_test *result = NULL;

    if (view) {
        *view = *test;
        view->options = (struct ds_test_options){.bench_directory = test->options.bench_directory,
                                                 .simulated = true,
                                                 .stock = test->stock};
        result = ds_test_change(view, changes, count, &problems);
    }
    free(view);

    if (!result)
        ds_error_set(error, "%s",
                     problems.count ? ds_problem_text(&problems.items[0]).text : "out of memory");
    ds_problems_clear(&problems);
    return result;
}

static size_t model_states(const struct ds_plan *plan)
{
    return plan->model.body ? 2 * plan->model.body->structure->size : 0;
}

size_t ds_watched_count(const struct ds_test *test)
{
    return model_states(&test->plan) + ds_plan_count(&test->plan, DS_STAGE_INPUTS);
}

static bool open_runner(struct runner *runner, const struct ds_test *test, struct ds_error *error)
{
    if (test->backend->hardware)
        return DS_FAIL(error, "a card cannot run in virtual time");

    runner->plan = &test->plan;
    runner->daq = test->backend->open(&test->request, error);
    if (!runner->daq)
        return false;

    runner->engine = ds_engine_create(&test->plan, runner->daq, 0);
    if (!runner->engine)
        return DS_FAIL(error, "out of memory for the delay lines");
    ds_engine_start_placed(runner->engine);
    return true;
}

static void close_runner(struct runner *runner)
{
    ds_engine_destroy(runner->engine);
    if (runner->daq)
        runner->daq->ops->close(runner->daq);
}

struct ds_pair *ds_pair_create(const struct ds_test *test, const struct ds_test *twin,
                               struct ds_error *error)
{
    struct ds_pair *pair = calloc(1, sizeof *pair);

    if (!pair) {
        ds_error_set(error, "out of memory");
        return NULL;
    }

    pair->states = model_states(&test->plan);
    pair->count = ds_watched_count(test);
    if (open_runner(&pair->run, test, error) && (!twin || open_runner(&pair->twin, twin, error)))
        return pair;

    ds_pair_destroy(pair);
    return NULL;
}

void ds_pair_destroy(struct ds_pair *pair)
{
    if (!pair)
        return;

    close_runner(&pair->run);
    close_runner(&pair->twin);
    free(pair);
}

static bool tick(const struct ds_pair *pair, const struct runner *runner, double *values,
                 struct ds_error *fault)
{
    if (ds_engine_tick(runner->engine) & DS_ROW_FAULT) {
        struct ds_engine_status status = ds_engine_status(runner->engine);

        *fault = ds_fault_reason(&status.fault, runner->plan);
        return false;
    }

    const double *state = ds_engine_model(runner->engine)->y;
    const double *inputs = ds_engine_row(runner->engine);

    for (size_t i = 0; i < pair->count; i++)
        values[i] = i < pair->states ? state[i] : inputs[i - pair->states];
    return true;
}

static bool tick_through(struct ds_pair *pair, uint64_t ticks, double *low, double *high,
                         struct ds_window *window)
{
    double values[DS_MAX_WATCHED];
    double twin[DS_MAX_WATCHED] = {0};

    for (uint64_t end = pair->ticks + ticks; pair->ticks < end; pair->ticks++) {
        window->twin_faulted = pair->twin.engine && !tick(pair, &pair->twin, twin, &window->fault);
        if (window->twin_faulted || !tick(pair, &pair->run, values, &window->fault))
            return false;

        for (size_t i = 0; i < pair->count; i++) {
            double difference = values[i] - twin[i];

            low[i] = difference < low[i] ? difference : low[i];
            high[i] = difference > high[i] ? difference : high[i];
        }
    }
    return true;
}

bool ds_pair_run(struct ds_pair *pair, uint64_t ticks, struct ds_window *window)
{
    double low[DS_MAX_WATCHED];
    double high[DS_MAX_WATCHED];
    fenv_t mode = ds_denormals_flush();

    *window = (struct ds_window){0};
    for (size_t i = 0; i < DS_MAX_WATCHED; i++) {
        low[i] = INFINITY;
        high[i] = -INFINITY;
    }

    bool whole = tick_through(pair, ticks, low, high, window);

    fesetenv(&mode);
    window->time = (double)pair->ticks * pair->run.plan->period;
    for (size_t i = 0; i < pair->count; i++) {
        window->offset.of[i] = fmax(high[i], -low[i]);
        window->swing.of[i] = (high[i] - low[i]) / 2;
    }
    return whole;
}
