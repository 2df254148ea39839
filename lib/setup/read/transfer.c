/* The transfer section. The links are declared in their turn; the delay needs the rig too. */
#include <math.h>

#include "setup/builder.h"

struct transfer {
    double added_delay, total_delay, max_delay;
    double ramp, delay_rate;
};

#define FIELD(name) offsetof(struct transfer, name)

const struct ds_param ds_transfer_params[] = {
    {"added_delay", "A deliberate delay of every command; 0 unless stated.", FIELD(added_delay),
     .unit = "s", .alternative = "total_delay",
     .flags = DS_PARAM_LIVE | DS_PARAM_OPTIONAL | DS_PARAM_NOT_NEGATIVE},
    {"total_delay", "The whole delay of the first link's loop. Setting it sets added_delay.",
     FIELD(total_delay), .unit = "s", .alternative = "added_delay",
     .flags = DS_PARAM_LIVE | DS_PARAM_OPTIONAL},
    {"max_delay", "The longest added delay that can be set; by default 1 s or twice the first.",
     FIELD(max_delay), .unit = "s", .flags = DS_PARAM_OPTIONAL | DS_PARAM_POSITIVE},
    {"ramp", "The time in which a link's values move to new ones, and the least for the delay.",
     FIELD(ramp), .unit = "s", .fallback = "0.5 s", .max = 3600, .flags = DS_PARAM_LIVE},
    {"delay_rate", "The fastest change of the delay, in seconds a second.", FIELD(delay_rate),
     .fallback = "0.1", .min = 1e-6, .max = 0.5, .flags = DS_PARAM_LIVE},
    {0},
};

enum {
    PORT,
    COMMAND,
    FORCE,
    POSITION,
    GAIN
};

static const struct ds_param link_params[] = {
    [PORT] = {"port",
              "The port of the model whose motion the actuator makes; or a weighted sum of ports, "
              "which then share its force by the same weights.",
              0, .kind = DS_PARAM_TEXT},
    [COMMAND] = {"command",
                 "The output that takes the command. Leave it out to pass the signal "
                 "through post blocks instead.",
                 0, DS_PARAM_TEXT, .flags = DS_PARAM_OPTIONAL},
    [FORCE] = {"force", "The force that the actuator applies to the specimen: a sum of signals.", 0,
               .kind = DS_PARAM_TEXT},
    [POSITION] = {"position",
                  "The actuator's measured position, which the output matches at start.", 0,
                  DS_PARAM_TEXT, .flags = DS_PARAM_OPTIONAL},
    [GAIN] = {"gain", "Multiplies the returned force; 0 opens the loop.", 0, .fallback = "1",
              .flags = DS_PARAM_LIVE},
    {0},
};

void ds_list_transfer(const struct ds_reference *reference)
{
    ds_list(reference, "transfer", NULL, NULL, ds_transfer_params);
    ds_list(reference, "transfer.links.NAME", NULL,
            "Ties a port of the model to an actuator, and gives the signal transfer.NAME.command.",
            link_params);
}

static void read_link(struct ds_builder *builder, struct ds_section *entry, size_t index)
{
    const struct ds_body *body = builder->plan->model.body;
    struct ds_link_plan *link = &builder->plan->links[index];
    struct ds_link_wiring *wiring = &builder->links[index];
    struct ds_unit unit = {0};
    bool known = ds_read_stroke(entry, &link_params[PORT], body ? body->structure : NULL,
                                &link->ports, &unit);
    const char *command = ds_read_text(entry, &link_params[COMMAND]);
    struct ds_traits traits = {unit, .unit_unknown = !known};
    char name[DS_PATH_SIZE];

    if (!body && !builder->model_failed)
        ds_section_problem(entry, NULL, "a link needs a model");
    *wiring = (struct ds_link_wiring){.name = entry->node->key,
                                      .command = command ? ds_output_name(command) : NULL};
    entry->units.U = traits.unit;
    entry->units_unknown = traits.unit_unknown;

    struct ds_unit load = ds_unit_load(traits.unit);

    if (ds_read_source(builder, entry, &link_params[FORCE], &load, &link->force).stage >
        DS_STAGE_PRE)
        ds_section_problem(entry, "force", "must be measured: an input, or a pre block");
    if (ds_read_source(builder, entry, &link_params[POSITION], &traits.unit, &link->position)
            .stage > DS_STAGE_PRE)
        ds_section_problem(entry, "position", "must be measured: an input, or a pre block");
    ds_section_read(entry, &link_params[GAIN], &link->law.gain);
    ds_read_compensation(builder, entry, index);
    ds_section_close(entry);

    ds_text_format(name, sizeof name, "%s.command", wiring->name);
    ds_declare_signal(builder, entry, name, traits);
}

void ds_begin_transfer(struct ds_builder *builder)
{
    builder->transfer = ds_section_open(&builder->root, "transfer");

    struct ds_section links = ds_section_open(&builder->transfer, "links");
    struct ds_section entry = {0};

    ds_begin_stage(builder, DS_STAGE_TRANSFER);
    for (size_t i = 0;
         ds_section_next(&links, NULL, &entry) && ds_check_room(&entry, i, DS_MAX_LINKS, "links");
         i++)
        read_link(builder, &entry, i);

    if (builder->transfer.node && !entry.node && !links.malformed)
        ds_section_problem(&links, NULL,
                           "missing; only a test with a link to an actuator has a "
                           "transfer delay");
}

/* An output that carries the command in another unit, such as V, is a position all the same. */
static void check_converted(struct ds_builder *builder, size_t index)
{
    const struct ds_link_wiring *wiring = &builder->links[index];
    const struct ds_output_plan *output = &builder->plan->outputs[wiring->output];
    struct ds_section outputs = ds_section_open(&builder->root, "outputs");
    struct ds_section entry =
        ds_section_open(&outputs, builder->test->request.outputs.at[wiring->output].name);

    if (builder->plan->links[index].position.count && !output->sensor.count)
        ds_section_problem(&entry, "sensor",
                           "missing; link %s has its position in another unit, so give it here "
                           "with a weight, or an actuator off centre is slammed at start",
                           wiring->name);
    if (output->limits.safe_action == DS_SAFE_VALUE && isinf(output->limits.safe_slew))
        ds_section_problem(&entry, "safe",
                           "link %s commands a position here, and a step would slam the "
                           "actuator; give a slew",
                           wiring->name);
}

/* A position output takes its sensor from the link, unless it has its own. */
static void connect_output(struct ds_builder *builder, size_t index)
{
    struct ds_link_wiring *wiring = &builder->links[index];
    struct ds_plan *plan = builder->plan;
    size_t signal = plan->first[DS_STAGE_TRANSFER] + index;
    struct ds_section links = ds_section_open(&builder->transfer, "links");
    struct ds_section entry = ds_section_open(&links, wiring->name);
    struct ds_error error;

    wiring->output = wiring->command ? ds_find_channel(&builder->test->request.outputs,
                                                       wiring->command, "test's outputs", &error)
                                     : ds_output_reached(builder->test, signal);
    if (wiring->output < 0) {
        ds_section_problem(&entry, "command", "%s",
                           wiring->command ? error.message
                                           : "missing; name an output here, or this link's signal "
                                             "in an output's source");
        return;
    }

    /* Without a named command, any output that it reaches may be the drive. */
    for (size_t i = 0; i < ds_plan_count(plan, DS_STAGE_OUTPUTS); i++) {
        bool drives =
            wiring->command ? (int)i == wiring->output : ds_reaches_output(plan, signal, i);

        if (drives && !plan->outputs[i].sensor.count &&
            ds_unit_matches(builder->test->request.outputs.at[i].unit,
                            builder->traits[signal].unit))
            plan->outputs[i].sensor = plan->links[index].position;
    }

    const struct ds_traits *traits =
        &builder->traits[plan->first[DS_STAGE_OUTPUTS] + (size_t)wiring->output];
    bool same_unit = ds_unit_matches(builder->test->request.outputs.at[wiring->output].unit,
                                     builder->traits[signal].unit);

    if (!same_unit && !wiring->command && !traits->controllers && !traits->unit_unknown &&
        !builder->traits[signal].unit_unknown)
        check_converted(builder, index);
}

/* Gives the key that stated it. A total becomes an added delay, which later changes then keep. */
static const char *settle_added_delay(struct ds_builder *builder, struct transfer *transfer)
{
    const struct ds_section *section = &builder->transfer;
    double fixed = builder->test->delays[0].total;
    double period = builder->plan->period;
    double least = builder->test->options.ideal ? -fixed : 0;
    if (!ds_section_has(section, "total_delay"))
        return "added_delay";

    double added = period * ds_delay_ticks(transfer->total_delay - fixed, period);

    if (isnan(fixed))
        ds_section_problem(section, "total_delay",
                           "the actuator's lag is not known, since the rig "
                           "section does not describe it; set added_delay");
    else if (added < least - 1e-12)
        ds_section_problem(section, "total_delay",
                           "the loop has %g s with nothing added, and cannot "
                           "have less",
                           fixed);
    transfer->added_delay = isnan(added) ? 0 : fmax(round(added * 1e15) / 1e15, least);
    return "total_delay";
}

void ds_finish_transfer(struct ds_builder *builder)
{
    struct ds_section *section = &builder->transfer;
    struct ds_test *test = builder->test;
    double period = builder->plan->period;
    size_t count = ds_plan_count(builder->plan, DS_STAGE_TRANSFER);
    struct transfer transfer = {0};

    if (count == 0)
        return;

    for (size_t i = 0; i < count; i++) {
        connect_output(builder, i);
        test->delays[test->delay_count++] = ds_link_delay(builder, i);
        ds_finish_compensation(builder, i);
    }
    if (test->backend->hardware && test->loop.fade_in == 0)
        ds_section_problem(section, NULL,
                           "on a card a hybrid test needs a loop.fade_in above 0, so "
                           "that the model's initial state does not slam the actuator");

    ds_section_read(section, ds_transfer_params, &transfer);

    const char *key = settle_added_delay(builder, &transfer);

    transfer.max_delay =
        ds_settle_max_delay(builder, section, key, transfer.added_delay, transfer.max_delay);
    ds_section_close(section);

    for (size_t i = 0; i < count; i++) {
        struct ds_link_law *law = &builder->plan->links[i].law;

        law->delay = ds_delay_ticks(transfer.added_delay, period);
        law->max_delay = ds_delay_ticks(transfer.max_delay, period);
        law->gain_pace = (struct ds_pace){transfer.ramp / period, 0};
        law->delay_pace = (struct ds_pace){transfer.ramp / period, transfer.delay_rate};
        test->delays[i].added = transfer.added_delay;
        test->delays[i].total = round((test->delays[i].total + transfer.added_delay) * 1e12) / 1e12;
    }

    /* The continuous equations may have less than the rig, and then keep the total as stated. */
    if (transfer.added_delay < 0) {
        ds_section_derive(section, "added_delay", transfer.added_delay);
        return;
    }
    ds_section_derive(section, "total_delay", test->delays[0].total);
    ds_tree_remove(section->node, "total_delay");
    ds_section_pin(section, "added_delay", transfer.added_delay);
}
