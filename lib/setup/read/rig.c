/* The rig section: what the sim back end runs, and the nominal model of real hardware. */
#include <math.h>

#include "setup/read/rig.h"

#define FIELD(name) offsetof(struct ds_rig_plan, name)

static const struct ds_param rig_params[] = {
    {"seed", "The same seed gives the same noise.", FIELD(seed), DS_PARAM_INTEGER,
     DS_PARAM_NOT_NEGATIVE, .fallback = "1"},
    {"brake_delay",
     "Gives it a brake that takes this long to grip or lift. It holds only a position actuator.",
     FIELD(brake_delay), .unit = "s", .max = 1, .flags = DS_PARAM_OPTIONAL | DS_PARAM_POSITIVE},
    {"heartbeat_period", "Gives it a heartbeat line, with cycles of this length.",
     FIELD(heartbeat_period), .unit = "s", .max = 60,
     .flags = DS_PARAM_OPTIONAL | DS_PARAM_POSITIVE},
    {"watchdog", "Gives it a relay that opens a stop line when the heartbeat pauses this long.",
     FIELD(watchdog), .unit = "s", .flags = DS_PARAM_OPTIONAL | DS_PARAM_POSITIVE},
    {"stop_button", "Stages a stop: while this is true, a stop line is open.", FIELD(stop_button),
     DS_PARAM_BOOLEAN, DS_PARAM_LIVE, .fallback = "false"},
    {"card_lost", "Stages a failure: while this is true, every read and write fails.",
     FIELD(card_lost), DS_PARAM_BOOLEAN, DS_PARAM_LIVE, .fallback = "false"},
    {0},
};

static const struct ds_param signal_params[] = {
    {"signal",
     "What it measures: actuator.position, .velocity, .acceleration or .force; "
     "lines.enable, .brake_off or .heartbeat; or specimen.NAME. With several, actuators.NAME.force "
     "or "
     "specimens.NAME.x and their like. Without it, nothing but its errors.",
     0, DS_PARAM_TEXT, .flags = DS_PARAM_OPTIONAL},
    {0},
};

void ds_list_rig(const struct ds_reference *reference)
{
    ds_list(reference, "rig", NULL, "The simulated rig. With a card it is only a description.",
            rig_params);
    ds_list_actuators(reference);
    ds_list(reference, "rig.sensors.NAME", NULL,
            "Feeds the input NAME, in whose unit U it reads; X is the signal's. 'NAME: SIGNAL' is "
            "short for an ideal one.",
            signal_params);
    ds_list(reference, "rig.sensors.NAME", NULL, NULL, ds_sensor_params);
    ds_list(reference, "rig.sensors.NAME", NULL, NULL, ds_converter_params);
}

/* What the sensors can choose from. */
struct offer {
    size_t count;
    const char *names[DS_RIG_MAX_SIGNALS + 1];
    struct {
        char name[DS_PATH_SIZE];
        struct ds_unit unit;
        size_t signal;
    } at[DS_RIG_MAX_SIGNALS];
};

/* `path` is that of the section which owns the signal, of which "rig." is left out. */
static void add_offer(struct offer *offer, const char *path, const char *name, struct ds_unit unit,
                      size_t signal)
{
    ds_text_format(offer->at[offer->count].name, DS_PATH_SIZE, "%s.%s", path + strlen("rig."),
                   name);
    offer->at[offer->count].unit = unit;
    offer->at[offer->count].signal = signal;
    offer->names[offer->count] = offer->at[offer->count].name;
    offer->count++;
}

static void offer_actuator(struct offer *offer, const char *path, size_t index,
                           struct ds_unit motion)
{
    static const char *const names[DS_RIG_EACH] = {"position", "velocity", "acceleration", "force"};

    for (int i = 0; i < DS_RIG_EACH; i++)
        add_offer(offer, path, names[i],
                  i == DS_RIG_FORCE ? ds_unit_load(motion) : ds_unit_rate(motion, i),
                  DS_RIG_EACH * index + (size_t)i);
}

/* The whole has each part's coordinates in turn, and then the extra signals of the first alone. */
static void offer_specimens(struct offer *offer, const struct ds_rig_reading *rig)
{
    size_t signal = DS_RIG_SPECIMEN;

    for (size_t i = 0; i < rig->part_count; i++) {
        const struct ds_rig_part *part = &rig->parts[i];
        struct ds_structure_signal signals[DS_MAX_STRUCTURE_SIGNALS];
        size_t count = ds_structure_list_signals(part->structure, signals);

        count -= rig->part_count > 1 ? part->structure->extra_count : 0;
        for (size_t j = 0; j < count; j++)
            add_offer(offer, part->path, signals[j].name, signals[j].unit, signal++);
    }
}

static void fill_offer(struct offer *offer, const struct ds_rig_reading *rig)
{
    static const char *const lines[] = {"enable", "brake_off", "heartbeat"};

    if (rig->plan->actuator_count == 0)
        offer_actuator(offer, "rig.actuator", 0, rig->motions[0]);
    for (size_t i = 0; i < rig->plan->actuator_count; i++)
        offer_actuator(offer, rig->plan->actuators[i].path, i, rig->motions[i]);
    for (size_t i = 0; i < DS_COUNT(lines); i++)
        add_offer(offer, "rig.lines", lines[i], (struct ds_unit){0}, DS_RIG_ENABLE + i);
    offer_specimens(offer, rig);
}

/* `offer` is NULL if the rig's signals are not known. */
static void read_sensor(const struct offer *offer, struct ds_section *entry,
                        struct ds_sensor *sensor)
{
    int chosen = offer ? ds_read_choice(entry, signal_params, offer->names) : -1;
    struct ds_error error;

    if (!offer)
        ds_read_text(entry, signal_params);
    sensor->signal = chosen < 0 ? -1 : (int)offer->at[chosen].signal;
    entry->units.X = chosen < 0 ? entry->units.U : offer->at[chosen].unit;
    entry->units_unknown |= chosen < 0 && ds_section_has(entry, "signal");
    ds_require_gain(entry, entry->units.X, entry->units.U);

    ds_section_read(entry, ds_sensor_params, sensor);
    if (ds_section_read(entry, ds_converter_params, &sensor->converter) &&
        !ds_converter_check(&sensor->converter, &error))
        ds_section_problem(entry, NULL, "%s", error.message);
    ds_section_close(entry);
}

static void read_sensors(const struct ds_rig_reading *rig, struct ds_section *section)
{
    const struct ds_builder *builder = rig->builder;
    const struct ds_channels *inputs = &builder->test->request.inputs;
    struct offer offer = {0};
    struct ds_section sensors = ds_section_open(section, "sensors");
    struct ds_section entry = {0};
    bool simulated = !builder->test->backend->hardware && !builder->bench_failed &&
                     !builder->test->options.analysed;
    struct ds_error error;

    fill_offer(&offer, rig);
    rig->plan->sensor_count = inputs->count;
    for (size_t i = 0; i < inputs->count; i++) {
        rig->plan->sensors[i].signal = -1;
        ds_text_copy(rig->plan->sensors[i].name, DS_NAME_SIZE, inputs->at[i].name);
        if (simulated && !sensors.malformed && !ds_node_child(sensors.node, inputs->at[i].name))
            ds_section_problem(&sensors, inputs->at[i].name,
                               "missing; the simulated rig needs a sensor for every input, such as "
                               "actuator.force or specimen.NAME");
    }

    while (ds_section_next(&sensors, "signal", &entry)) {
        int input = ds_find_channel(inputs, entry.node->key, "test's inputs", &error);

        if (input < 0) {
            ds_section_problem(&entry, NULL, "%s", error.message);
            continue;
        }
        entry.units.U = inputs->at[input].unit;
        entry.units_unknown = builder->traits[input].unit_unknown;
        read_sensor(rig->failed ? NULL : &offer, &entry, &rig->plan->sensors[input]);
    }
}

static void read_lines(struct ds_section *section, struct ds_rig_plan *plan)
{
    plan->described = true;
    if (ds_section_read(section, rig_params, plan) && plan->watchdog > 0 &&
        (plan->heartbeat_period == 0 ||
         plan->watchdog < fmax(plan->heartbeat_period, 2 * plan->period)))
        ds_section_problem(
            section, "watchdog",
            "needs a heartbeat_period, and must be at least as long as that and as two ticks");
}

/* The analysis speaks of the rig as it is meant to be. */
static void leave_out_failures(struct ds_rig_plan *plan)
{
    plan->stop_button = plan->card_lost = false;
    plan->brake_delay = plan->heartbeat_period = plan->watchdog = 0;
    for (size_t i = 0; i < plan->actuator_count; i++) {
        plan->actuators[i].jammed = false;
        plan->actuators[i].drift = 0;
    }
    for (size_t i = 0; i < plan->sensor_count; i++)
        plan->sensors[i].failure = DS_SENSOR_SOUND;
}

void ds_read_rig(struct ds_builder *builder)
{
    struct ds_rig_plan *plan = &builder->test->rig;
    struct ds_section section = ds_section_open(&builder->root, "rig");
    struct ds_rig_reading rig = {builder, plan, .substeps = 1};

    plan->period = builder->plan->period;
    if (section.node)
        read_lines(&section, plan);

    ds_read_specimens(&rig, &section);
    ds_read_actuators(&rig, &section);
    read_sensors(&rig, &section);
    ds_read_responses(builder, &section);
    ds_mount_specimens(&rig, &section);
    ds_section_close(&section);
    if (builder->test->options.analysed)
        leave_out_failures(plan);
}
