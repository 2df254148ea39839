/* What each output does in each phase, within its limits. */
#include <math.h>

#include "engine/engine_private.h"

/* A sensor this close to the centre, as a part of the range, shows noise rather than an offset. */
#define MATCH_TOLERANCE 1e-3

static size_t count(const struct ds_plan *plan)
{
    return ds_plan_count(plan, DS_STAGE_OUTPUTS);
}

static bool is_driven(const struct ds_engine *engine, size_t output)
{
    return engine->driven >> output & 1;
}

/* Whether it follows its source outside a test too. */
static bool is_kept(const struct ds_engine *engine, size_t output)
{
    const struct ds_output_plan *plan = &engine->plan->outputs[output];

    return plan->keeps && ds_engine_keeps(engine) && !(engine->releasing && plan->is_position);
}

static bool is_among(const struct ds_engine *engine, size_t output, enum ds_output_kinds kinds)
{
    return kinds & (engine->plan->outputs[output].is_position ? DS_POSITIONS : DS_EFFORTS);
}

/* Whether it stays as it was matched: for the drive to come up, and a position for the brake. */
static bool is_waiting(const struct ds_engine *engine, size_t output)
{
    return engine->phase == DS_PHASE_ENABLE &&
           (engine->plan->outputs[output].is_position ||
            (double)(engine->tick - engine->phase_tick) < engine->plan->enable_ticks);
}

static double match_sensor(struct ds_engine *engine, size_t output)
{
    const struct ds_output_plan *plan = &engine->plan->outputs[output];
    const struct ds_limits *limits = &plan->limits;
    double position = ds_source_value(&plan->sensor, engine->signals);

    if (position < limits->min || position > limits->max)
        ds_engine_fault(
            engine, (struct ds_fault){DS_FAULT_OUT_OF_REACH, .index = output, .value = position});
    return fabs(position - plan->centre) <= MATCH_TOLERANCE * (limits->max - limits->min)
               ? plan->centre
               : position;
}

/* Where an output begins, before the enable line rises. */
static double match(struct ds_engine *engine, size_t output)
{
    const struct ds_output_plan *plan = &engine->plan->outputs[output];
    bool known = is_driven(engine, output) || isfinite(engine->daq->found[output]);
    bool holds = plan->limits.safe_action == DS_SAFE_HOLD;

    if (plan->sensor.count)
        return match_sensor(engine, output);
    if (known && (holds || isfinite(plan->limits.safe_slew)))
        return engine->written[output];
    return holds ? plan->centre : plan->limits.safe_value;
}

static double clamp(const struct ds_limits *limits, double value)
{
    return value < limits->min ? limits->min : value > limits->max ? limits->max : value;
}

/* Marks the blocks in a sum that cannot rise, or cannot fall. */
static void pin_terms(struct ds_engine *engine, const struct ds_source *source, bool rise)
{
    const size_t *first = engine->plan->first;

    for (const struct ds_term *term = source->terms; term < source->terms + source->count; term++) {
        uint64_t *pinned = &engine->pinned[rise == (term->weight > 0)];

        if (term->signal >= first[DS_STAGE_PRE] && term->signal < first[DS_STAGE_PRE + 1])
            *pinned |= (uint64_t)1 << (term->signal - first[DS_STAGE_PRE]);
        else if (term->signal >= first[DS_STAGE_POST] && term->signal < first[DS_STAGE_POST + 1])
            *pinned |= (uint64_t)1 << (term->signal - first[DS_STAGE_POST] +
                                       ds_plan_count(engine->plan, DS_STAGE_PRE));
    }
}

/* Passes the marks back through the blocks, so that no controller before a limit winds up. */
static void pin_sources(struct ds_engine *engine)
{
    for (size_t i = ds_plan_block_count(engine->plan); i-- > 0;) {
        const struct ds_block_plan *block = &engine->plan->blocks[i];
        bool inverts = block->type->inverts && block->type->inverts(engine->blocks[i]);

        for (int rise = 0; rise < 2; rise++) {
            if (engine->pinned[rise] >> i & 1) {
                pin_terms(engine, &block->source, rise != inverts);
                pin_terms(engine, &block->reference, rise == inverts);
            }
        }
    }
}

/* A NaN passes both limits, so that the check which follows finds it. */
static double follow(struct ds_engine *engine, size_t output, double fade)
{
    const struct ds_output_plan *plan = &engine->plan->outputs[output];
    double gain = !plan->needs_fading ? 1 : plan->keeps ? engine->takeover.value : fade;
    double wanted = plan->centre + engine->off_centre[output] +
                    gain * ds_source_value(&plan->source, engine->signals);
    double allowed = ds_limits_approach(engine->written[output], clamp(&plan->limits, wanted),
                                        plan->limits.slew * engine->plan->period);

    if (allowed != wanted)
        engine->flags |= DS_ROW_LIMITED;
    if (allowed != wanted && plan->steered)
        pin_terms(engine, &plan->source, wanted > allowed);
    return isfinite(wanted) ? allowed : wanted;
}

/* Until the brake grips, a force keeps its static part: a controller's last value, or its centre.
 */
static double bear(const struct ds_output_plan *plan, double present, double period)
{
    if (plan->steered || plan->keeps || plan->limits.safe_action == DS_SAFE_HOLD)
        return present;
    return ds_limits_approach(present, plan->centre, plan->limits.safe_slew * period);
}

static double safe_step(const struct ds_engine *engine, size_t output)
{
    const struct ds_output_plan *plan = &engine->plan->outputs[output];
    double present = engine->written[output];
    bool braking = engine->brake_ticks && engine->engaged && engine->releasing;

    if (!is_driven(engine, output) || (braking && plan->is_position && !engine->lifted))
        return present;
    if (braking && !plan->is_position && !ds_engine_is_braked(engine))
        return bear(plan, present, engine->plan->period);
    return ds_limits_safe_step(&plan->limits, present, engine->plan->period);
}

static double next_value(struct ds_engine *engine, size_t output, double fade)
{
    const struct ds_output_plan *plan = &engine->plan->outputs[output];

    if (is_kept(engine, output) && !is_waiting(engine, output))
        engine->off_centre[output] = ds_limits_approach(engine->off_centre[output], 0,
                                                        plan->approach * engine->plan->period);
    if (ds_engine_is_testing(engine) || is_kept(engine, output))
        return follow(engine, output, fade);

    switch (engine->phase) {
    case DS_PHASE_MATCH:
        return match(engine, output);
    case DS_PHASE_ENABLE:
    case DS_PHASE_CENTRE:
        return ds_limits_approach(
            engine->written[output], plan->centre,
            is_waiting(engine, output) ? 0 : plan->approach * engine->plan->period);
    case DS_PHASE_SAFE:
        return safe_step(engine, output);
    default:
        return engine->written[output];
    }
}

void ds_outputs_compute(struct ds_engine *engine, double fade)
{
    double *values = ds_engine_stage(engine, DS_STAGE_OUTPUTS);

    engine->pinned[0] = engine->pinned[1] = 0;
    for (size_t i = 0; i < count(engine->plan); i++)
        values[i] = next_value(engine, i, fade);
    if (engine->flags & DS_ROW_LIMITED)
        pin_sources(engine);
    ds_ramp_next(&engine->takeover);
}

void ds_outputs_make_safe(struct ds_engine *engine)
{
    double *values = ds_engine_stage(engine, DS_STAGE_OUTPUTS);

    for (size_t i = 0; i < count(engine->plan); i++)
        values[i] = safe_step(engine, i);
}

void ds_outputs_hand_over(struct ds_engine *engine)
{
    for (size_t i = 0; i < count(engine->plan); i++) {
        const struct ds_output_plan *plan = &engine->plan->outputs[i];

        engine->off_centre[i] = plan->keeps ? engine->written[i] - plan->centre : 0;
    }
}

static void take_as_written(struct ds_engine *engine, bool drives)
{
    const double *values = ds_engine_stage(engine, DS_STAGE_OUTPUTS);

    for (size_t i = 0; i < count(engine->plan); i++) {
        engine->written[i] = values[i];
        engine->driven |= (uint64_t)drives << i;
    }
}

/* After a fault it lasts while the drive is needed to come to rest, since a relay would cut that.
 */
static bool heartbeat(const struct ds_engine *engine)
{
    bool healthy = !engine->ailing && (!engine->fault.cause || engine->engaged || engine->excused);

    return healthy && engine->tick / engine->beat_ticks % 2;
}

void ds_outputs_write(struct ds_engine *engine)
{
    struct ds_daq *daq = engine->daq;

    take_as_written(engine, engine->phase == DS_PHASE_MATCH);

    struct ds_daq_command command = {engine->written, engine->driven, .enable = engine->engaged,
                                     .brake_off = engine->lifted,
                                     .heartbeat = engine->beat_ticks && heartbeat(engine)};

    if (!daq->ops->write(daq, &command))
        ds_engine_fault(engine, (struct ds_fault){DS_FAULT_CARD, .failure = daq->failure});
}

void ds_outputs_place(struct ds_engine *engine)
{
    double *values = ds_engine_stage(engine, DS_STAGE_OUTPUTS);

    for (size_t i = 0; i < count(engine->plan); i++) {
        const struct ds_output_plan *plan = &engine->plan->outputs[i];

        values[i] =
            clamp(&plan->limits, plan->centre + ds_source_value(&plan->source, engine->signals));
    }
    take_as_written(engine, true);
    if (engine->daq->ops->place)
        engine->daq->ops->place(engine->daq, engine->written);
}

bool ds_outputs_are_centred(const struct ds_engine *engine, enum ds_output_kinds kinds)
{
    for (size_t i = 0; i < count(engine->plan); i++) {
        if (!is_among(engine, i, kinds))
            continue;
        if (is_kept(engine, i) ? engine->off_centre[i] != 0
                               : engine->written[i] != engine->plan->outputs[i].centre)
            return false;
    }
    return true;
}

bool ds_outputs_are_safe(const struct ds_engine *engine, enum ds_output_kinds kinds)
{
    for (size_t i = 0; i < count(engine->plan); i++) {
        if (is_among(engine, i, kinds) && is_driven(engine, i) && !is_kept(engine, i) &&
            !ds_limits_is_safe(&engine->plan->outputs[i].limits, engine->written[i]))
            return false;
    }
    return true;
}

bool ds_outputs_can_keep(const struct ds_plan *plan)
{
    for (size_t i = 0; i < count(plan); i++) {
        if (plan->outputs[i].keeps)
            return true;
    }
    return false;
}
