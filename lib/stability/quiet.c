#include "stability/quiet.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The furthest that any line is read ahead of its delay is 4 ticks, and behind it under 3. */
#define KEPT_TICKS 4

/* An ideal test is ticked only to find its equilibrium, to which the delays do not matter. */
static void cut(struct ds_quiet *quiet, double *ticks, bool ideal)
{
    double removed = ideal ? *ticks - KEPT_TICKS : fmax(floor(*ticks) - KEPT_TICKS, 0);

    quiet->cuts[quiet->cut_count++] = (struct ds_cut){ticks, removed};
    *ticks = ideal ? KEPT_TICKS : *ticks - removed;
}

static bool quieten_blocks(struct ds_plan *plan)
{
    bool copied = true;

    for (size_t i = 0; i < ds_plan_block_count(plan); i++) {
        struct ds_block_plan *block = &plan->blocks[i];
        void *settings = malloc(block->type->settings_size);

        if (settings)
            memcpy(settings, block->settings, block->type->settings_size);
        if (settings && block->type->quieten)
            block->type->quieten(settings);
        block->settings = settings;
        copied &= settings != NULL;
    }
    return copied;
}

static void quieten_plan(struct ds_quiet *quiet, const struct ds_pose *about, bool ideal)
{
    struct ds_plan *plan = &quiet->plan;

    plan->trip_count = 0;
    for (size_t i = 0; i < ds_plan_count(plan, DS_STAGE_EXCITATION); i++)
        plan->waves[i].wave.start = INFINITY;
    for (size_t i = 0; i < ds_plan_count(plan, DS_STAGE_OUTPUTS); i++)
        plan->outputs[i].limits =
            (struct ds_limits){.min = -INFINITY, .max = INFINITY, .slew = INFINITY};

    memcpy(plan->model.q, about->model, sizeof plan->model.q);
    memset(plan->model.v, 0, sizeof plan->model.v);

    cut(quiet, &plan->feedback.law.delay, ideal);
    plan->feedback.law.max_delay = KEPT_TICKS + 1;
    for (size_t i = 0; i < ds_plan_count(plan, DS_STAGE_TRANSFER); i++) {
        cut(quiet, &plan->links[i].law.delay, ideal);
        plan->links[i].law.max_delay = KEPT_TICKS + 1;
        for (size_t j = 0; j < plan->links[i].law.compensator.tap_count; j++)
            cut(quiet, &plan->links[i].law.compensator.taps[j], ideal);
    }
}

static void quieten_rig(struct ds_quiet *quiet, const struct ds_pose *about, bool ideal)
{
    struct ds_rig_plan *rig = &quiet->rig;

    memcpy(rig->q, about->specimen, sizeof rig->q);
    memset(rig->v, 0, sizeof rig->v);

    for (size_t i = 0; i < rig->actuator_count; i++) {
        struct ds_actuator_plan *actuator = &rig->actuators[i];

        actuator->stroke = actuator->rate = actuator->initial = actuator->hydraulic.force_limit = 0;
        actuator->converter = (struct ds_converter){0};
        cut(quiet, &actuator->delay_ticks, ideal);
    }

    /* A bias and the zero that takes it out would swallow a small step between them. */
    for (size_t i = 0; i < rig->sensor_count; i++) {
        struct ds_sensor *sensor = &rig->sensors[i];

        *sensor = (struct ds_sensor){.signal = sensor->signal,
                                     .gain = sensor->gain,
                                     .bias = sensor->bias - quiet->plan.inputs[i].zero};
        quiet->plan.inputs[i].zero = 0;
    }
    for (size_t i = 0; i < quiet->gaps.count && i < DS_MAX_LINES; i++) {
        if (quiet->gaps.at[i].whole)
            rig->sensors[quiet->gaps.at[i].input] = (struct ds_sensor){.signal = -1};
    }
}

struct ds_quiet *ds_quiet_create(const struct ds_test *test, const struct ds_pose *about)
{
    struct ds_quiet *quiet = malloc(sizeof *quiet);

    if (!quiet)
        return NULL;

    quiet->plan = test->plan;
    quiet->rig = test->rig;
    quiet->request = test->request;
    quiet->request.rig = &quiet->rig;
    quiet->gaps = ds_gaps_find(test);
    quiet->cut_count = 0;
    quieten_plan(quiet, about, test->options.ideal);
    quieten_rig(quiet, about, test->options.ideal);
    if (quieten_blocks(&quiet->plan))
        return quiet;

    ds_quiet_destroy(quiet);
    return NULL;
}

void ds_quiet_destroy(struct ds_quiet *quiet)
{
    for (size_t i = 0; quiet && i < ds_plan_block_count(&quiet->plan); i++)
        free(quiet->plan.blocks[i].settings);
    free(quiet);
}

double ds_quiet_cut(const struct ds_quiet *quiet, const double *ticks)
{
    for (size_t i = 0; i < quiet->cut_count; i++) {
        if (quiet->cuts[i].ticks == ticks)
            return quiet->cuts[i].removed;
    }
    return 0;
}
