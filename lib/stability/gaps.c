#include "stability/gaps.h"

#define OR_MEASURE ", or measure the response with 'dsctl identify'"

static void mark(const struct ds_source *source, bool *used)
{
    for (size_t i = 0; i < source->count; i++)
        used[source->terms[i].signal] = true;
}

/* Blocks read only earlier signals. */
void ds_gaps_mark_used(const struct ds_plan *plan, bool *used)
{
    size_t pre = ds_plan_count(plan, DS_STAGE_PRE);

    for (size_t i = 0; i < DS_SENSORS; i++)
        mark(&plan->feedback.sensors[i], used);
    for (size_t i = 0; i < ds_plan_count(plan, DS_STAGE_TRANSFER); i++)
        mark(&plan->links[i].force, used);
    for (size_t i = 0; i < ds_plan_count(plan, DS_STAGE_OUTPUTS); i++)
        mark(&plan->outputs[i].source, used);

    for (size_t i = ds_plan_block_count(plan); i-- > 0;) {
        if (used[i < pre ? plan->first[DS_STAGE_PRE] + i : plan->first[DS_STAGE_POST] + i - pre]) {
            mark(&plan->blocks[i].source, used);
            mark(&plan->blocks[i].reference, used);
        }
    }
}

static bool is_modelled(const struct ds_rig_plan *rig, size_t input)
{
    int signal = rig->sensors[input].signal;
    int owner = ds_rig_signal_owner(rig, signal);
    bool is_force = signal < DS_RIG_ENABLE && signal % DS_RIG_EACH == DS_RIG_FORCE;

    return signal >= 0 &&
           (rig->specimen || is_force == (owner >= 0 && rig->actuators[owner].makes_force));
}

/* On the simulated rig an output that is wired to nothing is lost; on a card it may do anything. */
static bool is_accounted_for(const struct ds_rig_plan *rig, size_t output, bool hardware)
{
    return ds_rig_actuator_of(rig, (int)output) >= 0 || (rig->actuator_count && !hardware);
}

/* The analysis runs every test on the simulated rig, so its back end does not tell. */
static bool names_hardware(const struct ds_test *test)
{
    const struct ds_setting *backend = ds_catalog_find(&test->catalog, "daq.backend");

    return backend && backend->text && !ds_text_equal(backend->text, "sim");
}

struct ds_gaps ds_gaps_find(const struct ds_test *test)
{
    struct ds_gaps gaps = {0};

    if (!test->responses.count)
        return gaps;

    bool used[DS_MAX_SIGNALS] = {false};
    bool hardware = names_hardware(test);

    ds_gaps_mark_used(&test->plan, used);
    for (size_t input = 0; input < test->rig.sensor_count; input++) {
        bool whole = !is_modelled(&test->rig, input);

        for (size_t output = 0; used[input] && output < test->request.outputs.count; output++) {
            if (!whole && is_accounted_for(&test->rig, output, hardware))
                continue;
            if (gaps.count < DS_MAX_LINES)
                gaps.at[gaps.count] = (struct ds_gap){(int)output, (int)input, whole};
            gaps.count++;
        }
    }
    return gaps;
}

bool ds_is_measured(const struct ds_test *test)
{
    return ds_gaps_find(test).count > 0;
}

bool ds_gaps_check(const struct ds_test *test, struct ds_error *error)
{
    const struct ds_rig_plan *rig = &test->rig;
    bool used[DS_MAX_SIGNALS] = {false};
    bool closed = false;

    if (test->responses.count)
        return true;

    ds_gaps_mark_used(&test->plan, used);
    for (size_t i = 0; i < rig->sensor_count && test->request.outputs.count; i++) {
        const char *name = test->request.inputs.at[i].name;

        closed |= used[i];
        if (used[i] && rig->sensors[i].signal < 0)
            return DS_FAIL(error,
                           DS_NO_MODEL "say under rig.sensors what inputs.%s measures" OR_MEASURE,
                           name);
        if (used[i] && !is_modelled(rig, i))
            return DS_FAIL(
                error, DS_NO_MODEL "describe rig.specimen, on which inputs.%s depends" OR_MEASURE,
                name);
    }
    for (size_t i = 0; closed && i < test->request.outputs.count; i++) {
        if (!is_accounted_for(rig, i, test->backend->hardware))
            return DS_FAIL(error, DS_NO_MODEL "rig.actuator does not say what outputs.%s drives",
                           test->request.outputs.at[i].name);
    }
    return true;
}
