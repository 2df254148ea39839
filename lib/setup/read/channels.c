/* The inputs and outputs sections. */
#include <math.h>

#include "daq/bench.h"
#include "setup/builder.h"

#define SLOWEST_APPROACH 10.0 /* s for the whole range, where no safe slew gives the pace */

static const struct ds_param unit_params[] = {
    {"unit", "Its SI unit, such as m, N or m/s2; 1 for a pure number.", 0, .kind = DS_PARAM_UNIT},
    {0},
};

struct input {
    double zero, stuck_after, stuck_band;
    int on_saturation;
};

enum {
    SATURATION_FAULTS,
    SATURATION_FLAGS
};
static const char *const saturation_choices[] = {"fault", "flag", NULL};

static const struct ds_param input_params[] = {
    {"zero", "Is subtracted from every reading.", offsetof(struct input, zero), .unit = "U",
     .fallback = "0", .flags = DS_PARAM_AT_REST},
    {"on_saturation", "Whether reaching the end of its range stops a test, or only flags the row.",
     offsetof(struct input, on_saturation), DS_PARAM_CHOICE, DS_PARAM_LIVE, .fallback = "fault",
     .choices = saturation_choices},
    {"stuck_after",
     "It is a fault if the reading stands still this long while the rig is free to move. Without "
     "it, there is no such check.",
     offsetof(struct input, stuck_after), .unit = "s",
     .flags = DS_PARAM_LIVE | DS_PARAM_OPTIONAL | DS_PARAM_POSITIVE},
    {"stuck_band",
     "A change of up to this counts as standing still, as the card's own noise should.",
     offsetof(struct input, stuck_band), .unit = "U", .fallback = "0",
     .flags = DS_PARAM_LIVE | DS_PARAM_NOT_NEGATIVE},
    {0},
};

enum {
    SOURCE,
    SENSOR
};

static const struct ds_param output_wiring_params[] = {
    [SOURCE] = {"source", "A sum of signals. A link that names this output adds its command.", 0,
                DS_PARAM_TEXT, .flags = DS_PARAM_OPTIONAL},
    [SENSOR] = {"sensor",
                "Where its actuator stands, which it matches at start; by default the position of "
                "its link. On a card a position needs one, or the word none.",
                0, DS_PARAM_TEXT, .flags = DS_PARAM_OPTIONAL},
    {0},
};

struct output {
    double centre;
    int on_stop;
};

enum {
    STOP_AUTO,
    STOP_SAFE,
    STOP_KEEP
};
static const char *const stop_choices[] = {"auto", "safe", "keep", NULL};

static const struct ds_param output_params[] = {
    {"centre", "Is added to the source. The output slews here before the test fades in.",
     offsetof(struct output, centre), .unit = "U", .fallback = "0"},
    {"on_stop",
     "After stop: take the safe action, or keep following the source. auto keeps it if "
     "a PID feeds it.",
     offsetof(struct output, on_stop), DS_PARAM_CHOICE, .fallback = "auto",
     .choices = stop_choices},
    {0},
};

void ds_list_channels(const struct ds_reference *reference)
{
    ds_list(reference, "inputs.NAME", NULL, "The signal inputs.NAME. U is its unit.", unit_params);
    ds_list(reference, "inputs.NAME", NULL, NULL, input_params);
    ds_list(reference, "outputs.NAME", NULL,
            "The signal outputs.NAME, as it is written. U is its unit. It needs a range and a safe "
            "action, unless the bench gives them.",
            unit_params);
    ds_list(reference, "outputs.NAME", NULL, NULL, output_wiring_params);
    ds_list(reference, "outputs.NAME", NULL, NULL, output_params);
    ds_list(reference, "outputs.NAME", NULL, NULL, ds_limits_params);
    ds_list(reference, "outputs.NAME.safe", NULL,
            "What the output does after a stop or a fault. 'safe: hold' is short for its action.",
            ds_safe_params);
}

/* Adds the entry to the request. Gives its index on the bench, or -1. */
static int read_channel(struct ds_section *entry, struct ds_channels *channels,
                        const struct ds_channels *on_bench, const char *noun)
{
    struct ds_channel *channel = &channels->at[channels->count++];
    struct ds_error error;

    ds_text_copy(channel->name, sizeof channel->name, entry->node->key);
    entry->units_unknown = !ds_section_read(entry, unit_params, &channel->unit);
    entry->units.U = channel->unit;
    if (!on_bench)
        return -1;

    int index = ds_find_channel(on_bench, channel->name, noun, &error);

    if (index < 0)
        ds_section_problem(entry, NULL, "%s", error.message);
    else if (!entry->units_unknown && !ds_unit_matches(channel->unit, on_bench->at[index].unit))
        ds_section_problem(entry, "unit", "the bench has it in %s",
                           ds_unit_words(on_bench->at[index].unit).text);
    return index;
}

void ds_read_inputs(struct ds_builder *builder)
{
    struct ds_test *test = builder->test;
    struct ds_channels *channels = &test->request.inputs;
    struct ds_section inputs = ds_section_open(&builder->root, "inputs");
    struct ds_section entry = {0};
    bool is_sensed = !test->options.analysed && !test->options.coupled;

    ds_begin_stage(builder, DS_STAGE_INPUTS);
    while (ds_section_next(&inputs, "unit", &entry) &&
           ds_check_room(&entry, channels->count, DS_MAX_CHANNELS, "inputs")) {
        size_t index = channels->count;
        struct input input = {0};

        read_channel(&entry, channels, test->bench ? ds_bench_inputs(test->bench) : NULL,
                     "bench's inputs");
        ds_section_read(&entry, input_params, &input);
        ds_section_close(&entry);

        builder->plan->inputs[index] = (struct ds_input_plan){
            input.zero, ceil(ds_delay_ticks(input.stuck_after, builder->plan->period)),
            input.stuck_band};
        builder->plan->must_not_stick |=
            (uint64_t)(builder->plan->inputs[index].stuck_ticks > 0 && is_sensed) << index;
        builder->plan->must_not_saturate |= (uint64_t)(input.on_saturation == SATURATION_FAULTS)
                                            << index;
        ds_declare_signal(builder, &entry, entry.node->key,
                          (struct ds_traits){entry.units.U, .unit_unknown = entry.units_unknown,
                                             .unfaded = true});
    }
}

static void add_link_commands(struct ds_builder *builder, const struct ds_section *entry,
                              struct ds_output_plan *output, struct ds_traits *sum)
{
    for (size_t i = 0; i < ds_plan_count(builder->plan, DS_STAGE_TRANSFER); i++) {
        const char *command = builder->links[i].command;
        size_t signal = builder->plan->first[DS_STAGE_TRANSFER] + i;
        const struct ds_traits *traits = &builder->traits[signal];
        struct ds_error error;

        if (!command || !ds_text_equal(command, entry->node->key))
            continue;

        if (!traits->unit_unknown && !entry->units_unknown &&
            !ds_unit_matches(traits->unit, sum->unit))
            ds_section_problem(entry, "unit", "link %s commands it in %s", builder->links[i].name,
                               ds_unit_words(traits->unit).text);
        for (size_t term = 0; term < output->source.count; term++) {
            if (output->source.terms[term].signal == signal)
                ds_section_problem(entry, "source", "link %s adds its command here already",
                                   builder->links[i].name);
        }
        if (!ds_add_term(builder, &output->source, sum, (struct ds_term){signal, 1}, &error))
            ds_section_problem(entry, "source", "%s", error.message);
    }
}

static bool is_unsensed(const struct ds_section *entry)
{
    return ds_section_has(entry, "sensor") &&
           ds_text_equal(ds_node_child(entry->node, "sensor")->text, "none");
}

static void read_sensor(struct ds_builder *builder, struct ds_section *entry,
                        struct ds_output_plan *output)
{
    if (is_unsensed(entry)) {
        ds_read_text(entry, &output_wiring_params[SENSOR]);
        return;
    }

    struct ds_traits sensor = ds_read_source(builder, entry, &output_wiring_params[SENSOR],
                                             &entry->units.U, &output->sensor);

    if (sensor.stage > DS_STAGE_PRE)
        ds_section_problem(entry, "sensor", "must be measured: an input, or a pre block");
}

static void read_behaviour(struct ds_section *entry, const struct ds_traits *sum, bool limits_known,
                           struct ds_output_plan *output)
{
    const struct ds_limits *limits = &output->limits;
    struct output stated = {0};

    if (ds_section_read(entry, output_params, &stated) && limits_known &&
        (stated.centre < limits->min || stated.centre > limits->max))
        ds_section_problem(entry, "centre", "%g lies outside the output's range, %g to %g",
                           stated.centre, limits->min, limits->max);

    output->centre = stated.centre;
    output->keeps =
        stated.on_stop == STOP_AUTO ? sum->controllers != 0 : stated.on_stop == STOP_KEEP;
    output->needs_fading = sum->unfaded;
    output->steered = sum->controllers != 0;
    output->approach = fmin(limits->safe_slew, limits->slew);
    if (limits->safe_action == DS_SAFE_HOLD || (output->sensor.count && isinf(output->approach)))
        output->approach = fmin(output->approach, (limits->max - limits->min) / SLOWEST_APPROACH);
}

static void read_output(struct ds_builder *builder, struct ds_section *entry)
{
    static const struct ds_limits unknown = {-1e300, 1e300, INFINITY, DS_SAFE_HOLD, 0, INFINITY};
    struct ds_test *test = builder->test;
    struct ds_output_plan *output = &builder->plan->outputs[test->request.outputs.count];
    int on_bench =
        read_channel(entry, &test->request.outputs,
                     test->bench ? ds_bench_outputs(test->bench) : NULL, "bench's outputs");
    struct ds_traits sum = ds_read_source(builder, entry, &output_wiring_params[SOURCE],
                                          &entry->units.U, &output->source);
    const struct ds_limits *hard =
        on_bench < 0 ? NULL : ds_bench_limits(test->bench, (size_t)on_bench);

    /* Where the bench should have given limits but could not, their lack is no second problem. */
    if (!hard && (test->bench || builder->bench_failed) && !ds_section_has(entry, "safe"))
        hard = &unknown;

    add_link_commands(builder, entry, output, &sum);
    read_sensor(builder, entry, output);
    read_behaviour(entry, &sum, ds_limits_read(entry, hard, &output->limits), output);
    ds_section_accept(entry, "following");
    ds_section_close(entry);
    builder->outputs[test->request.outputs.count - 1] = *entry;
    ds_declare_signal(builder, entry, entry->node->key, sum);
}

/* A controller that holds one output is at work already when another joins in, so that fades. */
static void find_holders(struct ds_builder *builder)
{
    struct ds_plan *plan = builder->plan;
    const struct ds_traits *traits = builder->traits + plan->first[DS_STAGE_OUTPUTS];
    size_t count = ds_plan_count(plan, DS_STAGE_OUTPUTS);

    for (size_t i = 0; i < count; i++)
        plan->holders |= plan->outputs[i].keeps ? traits[i].controllers : 0;
    for (size_t i = 0; i < count; i++)
        plan->outputs[i].needs_fading |=
            !plan->outputs[i].keeps && (traits[i].controllers & plan->holders);
}

void ds_read_outputs(struct ds_builder *builder)
{
    struct ds_section outputs = ds_section_open(&builder->root, "outputs");
    struct ds_section entry = {0};

    ds_begin_stage(builder, DS_STAGE_OUTPUTS);
    while (ds_section_next(&outputs, NULL, &entry) &&
           ds_check_room(&entry, builder->test->request.outputs.count, DS_MAX_CHANNELS, "outputs"))
        read_output(builder, &entry);
    find_holders(builder);
}

void ds_finish_outputs(struct ds_builder *builder)
{
    const struct ds_channels *channels = &builder->test->request.outputs;

    for (size_t i = 0; i < channels->count && i < ds_plan_count(builder->plan, DS_STAGE_OUTPUTS);
         i++) {
        struct ds_output_plan *output = &builder->plan->outputs[i];
        struct ds_unit unit = channels->at[i].unit;
        struct ds_section entry = builder->outputs[i];
        bool is_load = ds_unit_matches(unit, ds_unit_of("N", NULL)) ||
                       ds_unit_matches(unit, ds_unit_of("N m", NULL));

        output->is_position = ds_unit_is_position(unit) || (output->sensor.count && !is_load);
        if (builder->test->backend->hardware && ds_unit_is_position(unit) &&
            !output->sensor.count && !is_unsensed(&entry))
            ds_section_problem(
                &entry, "sensor",
                "missing; without it an actuator that stands off centre is slammed at "
                "start. Name its position input, or write none to take that risk");
        ds_read_following(builder, &entry, i);
    }
}
