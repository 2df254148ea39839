/* What is checked on every tick, before anything is written. */
#include <math.h>

#include "engine/engine_private.h"

#define STANDSTILL 0.05 /* of the tolerance: an actuator that moves less stands still */
#define FORGIVEN 0.25   /* of a tick astray, for each that is not; so rare spikes do not add up */

static bool is_finite(struct ds_engine *engine, enum ds_fault_place place, size_t index,
                      double value)
{
    if (isfinite(value))
        return true;

    engine->poisoned = true;
    ds_engine_fault(engine, (struct ds_fault){DS_FAULT_NOT_FINITE, .place = place, .index = index,
                                              .value = value});
    return false;
}

static size_t model_state_size(const struct ds_engine *engine)
{
    const struct ds_body *body = engine->plan->model.body;

    return body && ds_engine_is_testing(engine) ? body->state_size : 0;
}

/* A signal names the trouble best, so those come first. */
__attribute__((noinline)) static void find_not_finite(struct ds_engine *engine)
{
    const struct ds_plan *plan = engine->plan;
    bool sound = true;

    for (size_t i = 0; sound && i < ds_plan_signal_count(plan); i++)
        sound = is_finite(engine, DS_IN_SIGNAL, i, engine->signals[i]);
    for (size_t i = 0; sound && i < model_state_size(engine); i++)
        sound = is_finite(engine, DS_IN_MODEL, 0, engine->model.y[i]);
    for (size_t i = 0; sound && i < DS_SENSORS; i++)
        sound =
            is_finite(engine, DS_IN_FEEDBACK, i, ds_delay_sample(&engine->feedback.lines[i], 0));
    for (size_t i = 0; sound && i < ds_plan_count(plan, DS_STAGE_TRANSFER); i++)
        sound = is_finite(engine, DS_IN_LINK, i,
                          ds_delay_sample(&engine->links[i].lines[DS_LINK_COMMAND], 0));
}

/* In four chains, since one would wait for each addition. */
static inline double add_up(const double *values, size_t count)
{
    const double *end = values + count;
    double sums[4] = {0};

    for (; end - values >= 4; values += 4) {
        for (size_t k = 0; k < 4; k++)
            sums[k] += values[k];
    }

    double sum = (sums[0] + sums[2]) + (sums[1] + sums[3]);

    while (values < end)
        sum += *values++;
    return sum;
}

/* A sum is finite only if all its terms are. */
static void check_finite(struct ds_engine *engine)
{
    double sum = engine->stored + add_up(engine->signals, ds_plan_signal_count(engine->plan)) +
                 add_up(engine->model.y, model_state_size(engine));

    engine->stored = 0;
    if (!isfinite(sum))
        find_not_finite(engine);
}

/* Measurements are always watched; the other signals only while they mean something. */
static bool is_armed(const struct ds_engine *engine, enum ds_stage stage)
{
    return stage <= DS_STAGE_PRE || ds_engine_is_testing(engine) ||
           (stage >= DS_STAGE_POST && engine->plan->holders && ds_engine_keeps(engine));
}

__attribute__((noinline)) static void judge_trip(struct ds_engine *engine, size_t index,
                                                 double value)
{
    const struct ds_trip_plan *trip = &engine->plan->trips[index];

    if (is_armed(engine, trip->stage) && is_finite(engine, DS_IN_TRIP, index, value) &&
        (value < trip->min || value > trip->max))
        ds_engine_fault(engine,
                        (struct ds_fault){DS_FAULT_TRIP, .index = index, .value = value,
                                          .bound = value < trip->min ? trip->min : trip->max});
}

static void check_trips(struct ds_engine *engine)
{
    const struct ds_plan *plan = engine->plan;

    for (size_t i = 0; i < plan->trip_count; i++) {
        const struct ds_trip_plan *trip = &plan->trips[i];
        double value = ds_source_value(&trip->source, engine->signals);

        /* An infinite value fails this test even where its bound is infinite too. */
        if (!(value > trip->min && value < trip->max))
            judge_trip(engine, i, value);
    }
}

static void check_stuck(struct ds_engine *engine, size_t input)
{
    const struct ds_input_plan *plan = &engine->plan->inputs[input];
    struct ds_stillness *still = &engine->stillness[input];
    double value = engine->signals[input];

    if (still->checked + 1 != engine->tick || fabs(value - still->value) > plan->stuck_band)
        *still = (struct ds_stillness){.value = value, .since = engine->tick};
    still->checked = engine->tick;
    if ((double)(engine->tick - still->since) >= plan->stuck_ticks)
        ds_engine_fault(engine, (struct ds_fault){DS_FAULT_STUCK, .index = input, .value = value,
                                                  .bound = plan->stuck_ticks});
}

/* The newest span fills while the others cover at least the lag. */
static void note_command(struct ds_reach *reach, uint64_t tick, double command, double lag_ticks)
{
    if (reach->filled * (DS_REACH_SPANS - 1) >= lag_ticks) {
        reach->newest = (reach->newest + 1) % DS_REACH_SPANS;
        reach->spans[reach->newest] = (struct ds_reach_span){command, command, tick};
        reach->filled = 0;
    }

    struct ds_reach_span *span = &reach->spans[reach->newest];

    span->min = command < span->min ? command : span->min;
    span->max = command > span->max ? command : span->max;
    span->end = reach->checked = tick;
    reach->filled++;
}

/* Of all that lies between the recent commands, what is nearest to `position`. */
static double nearest_command(const struct ds_reach *reach, double lag_ticks, double position)
{
    double min = INFINITY;
    double max = -INFINITY;

    for (const struct ds_reach_span *span = reach->spans; span < reach->spans + DS_REACH_SPANS;
         span++) {
        if ((double)(reach->checked - span->end) <= lag_ticks) {
            min = fmin(min, span->min);
            max = fmax(max, span->max);
        }
    }
    return fmin(fmax(position, min), max);
}

/* A fast command passes a jammed actuator within every lag, so that it seems to follow. */
static bool is_jammed(struct ds_reach *reach, const struct ds_output_plan *plan, double position,
                      bool astray)
{
    if (!(fabs(position - reach->stand) <= STANDSTILL * plan->tolerance)) {
        reach->stand = position;
        reach->astray = 0;
    }
    reach->astray = astray ? reach->astray + 1 : fmax(reach->astray - FORGIVEN, 0);
    return reach->astray > 2 * plan->lag_ticks + 1;
}

/* Whatever its lag within the allowance, a sound actuator stands among its recent commands. */
static void check_following(struct ds_engine *engine, size_t output)
{
    const struct ds_output_plan *plan = &engine->plan->outputs[output];
    struct ds_reach *reach = &engine->reach[output];
    double command = engine->written[output];
    double position = ds_source_value(&plan->sensor, engine->signals);
    bool astray = !(fabs(position - command) <= plan->tolerance);

    if (reach->checked + 1 != engine->tick) {
        for (size_t i = 0; i < DS_REACH_SPANS; i++)
            reach->spans[i] = (struct ds_reach_span){command, command, engine->tick};
        reach->astray = 0;
    }
    note_command(reach, engine->tick, command, plan->lag_ticks);

    bool jammed = is_jammed(reach, plan, position, astray);

    if (!astray || !is_finite(engine, DS_IN_OUTPUT_SENSOR, output, position))
        return;

    double nearest = jammed ? command : nearest_command(reach, plan->lag_ticks, position);

    if (fabs(position - nearest) > plan->tolerance)
        ds_engine_fault(engine, (struct ds_fault){DS_FAULT_FOLLOWING, .index = output,
                                                  .value = position, .bound = nearest});
}

/* A sensor may rest, and an actuator lag behind, until the drive is up and the brake is off. */
__attribute__((noinline)) static void check_rig(struct ds_engine *engine)
{
    if (!engine->engaged || engine->phase == DS_PHASE_ENABLE ||
        (engine->brake_ticks && !engine->lifted))
        return;

    for (uint64_t left = engine->plan->must_not_stick; left; left &= left - 1)
        check_stuck(engine, (size_t)__builtin_ctzll(left));
    for (uint64_t left = engine->plan->must_follow; left; left &= left - 1)
        check_following(engine, (size_t)__builtin_ctzll(left));
}

void ds_engine_watch(struct ds_engine *engine)
{
    check_finite(engine);
    check_trips(engine);
    if (engine->plan->must_not_stick | engine->plan->must_follow)
        check_rig(engine);
}
