/* The rig section: what the sim back end runs, and the nominal model of real hardware. */
#include <math.h>

#include "setup/builder.h"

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

enum {
    COMMAND,
    PORT,
    MODE
};
enum {
    MODE_AUTO,
    MODE_POSITION,
    MODE_FORCE
};
static const char *const modes[] = {"auto", "position", "force", NULL};

static const struct ds_param wiring_params[] = {
    [COMMAND] = {"command", "The output that drives it.", 0, .kind = DS_PARAM_TEXT},
    [PORT] = {"port", "The specimen's port on which it acts; by default the first.", 0,
              DS_PARAM_TEXT, .flags = DS_PARAM_OPTIONAL},
    [MODE] = {"mode", "Whether it makes a position or a force. auto goes by the command's unit.", 0,
              DS_PARAM_CHOICE, .fallback = "auto", .choices = modes},
    {0},
};

static const struct ds_param signal_params[] = {
    {"signal",
     "What it measures: actuator.position, .velocity, .acceleration or .force; "
     "lines.enable, .brake_off or .heartbeat; or specimen.NAME. Without it, nothing but its "
     "errors.",
     0, DS_PARAM_TEXT, .flags = DS_PARAM_OPTIONAL},
    {0},
};

void ds_list_rig(const struct ds_reference *reference)
{
    ds_list(reference, "rig", NULL, "The simulated rig. With a card it is only a description.",
            rig_params);
    ds_list(reference, "rig.actuator", NULL,
            "U is the command's unit, and X that of the position or force that it makes.",
            wiring_params);
    ds_list(reference, "rig.actuator", NULL, NULL, ds_actuator_params);
    ds_list(reference, "rig.actuator", NULL, NULL, ds_converter_params);
    ds_list(reference, "rig.sensors.NAME", NULL,
            "Feeds the input NAME, in whose unit U it reads; X is the signal's. 'NAME: SIGNAL' is "
            "short for an ideal one.",
            signal_params);
    ds_list(reference, "rig.sensors.NAME", NULL, NULL, ds_sensor_params);
    ds_list(reference, "rig.sensors.NAME", NULL, NULL, ds_converter_params);
}

/* What the parts of the rig need to know of one another. */
struct rig {
    struct ds_rig_plan *plan;
    const struct ds_daq_request *request;
    struct ds_structure *specimen; /* until the plan takes it over */
    struct ds_unit motion;         /* at the actuator */
    bool sampled;
    bool failed; /* its signals or their units are not known */
    size_t signal_count;
    char names[DS_RIG_MAX_SIGNALS][DS_NAME_SIZE];
    struct ds_unit units[DS_RIG_MAX_SIGNALS];
};

/* A gain that converts between units has no default. */
static void require_gain(const struct ds_section *section, struct ds_unit from, struct ds_unit to)
{
    if (!section->units_unknown && !ds_unit_matches(from, to) && !ds_section_has(section, "gain"))
        ds_section_problem(section, NULL, "it takes %s and gives %s, so it needs a gain",
                           ds_unit_words(from).text, ds_unit_words(to).text);
}

static void read_wiring(struct rig *rig, struct ds_section *section)
{
    struct ds_rig_plan *plan = rig->plan;
    const char *command = ds_read_text(section, &wiring_params[COMMAND]);
    int port = ds_read_port(section, &wiring_params[PORT], rig->specimen);
    int mode = MODE_AUTO;
    struct ds_error error;

    ds_section_read(section, &wiring_params[MODE], &mode);
    if (command) {
        plan->command = ds_find_channel(&rig->request->outputs, ds_output_name(command),
                                        "test's outputs", &error);
        if (plan->command < 0)
            ds_section_problem(section, "command", "%s", error.message);
    }
    rig->failed |=
        plan->command < 0 || (rig->specimen && port < 0 && ds_section_has(section, "port"));
    if (plan->command >= 0)
        section->units.U = rig->request->outputs.at[plan->command].unit;

    plan->port = port < 0 ? 0 : (size_t)port;
    if (rig->specimen)
        rig->motion = ds_unit_of(rig->specimen->ports[plan->port].unit, NULL);
    else if (section->units.U.rad)
        rig->motion = section->units.U;

    plan->actuator.makes_force = mode == MODE_AUTO
                                     ? ds_unit_matches(section->units.U, ds_unit_load(rig->motion))
                                     : mode == MODE_FORCE;
    section->units.X = plan->actuator.makes_force ? ds_unit_load(rig->motion) : rig->motion;
    section->units_unknown = rig->failed;
}

static void read_actuator(struct rig *rig, struct ds_section *section)
{
    struct ds_actuator_plan *actuator = &rig->plan->actuator;
    struct ds_error error;

    read_wiring(rig, section);
    require_gain(section, section->units.U, section->units.X);

    bool read = ds_section_read(section, ds_actuator_params, actuator);

    read &= ds_section_read(section, ds_converter_params, &actuator->converter);
    if (read && !rig->failed &&
        (!ds_actuator_prepare(actuator, rig->plan->period, &error) ||
         (rig->sampled && !ds_actuator_check_sampling(actuator, &error))))
        ds_section_problem(section, NULL, "%s", error.message);
    ds_section_close(section);
}

static void list_signals(struct rig *rig)
{
    static const char *const own[DS_RIG_SPECIMEN] = {
        "actuator.position", "actuator.velocity", "actuator.acceleration", "actuator.force",
        "lines.enable",      "lines.brake_off",   "lines.heartbeat"};
    struct ds_structure_signal signals[DS_MAX_STRUCTURE_SIGNALS];
    size_t count = rig->specimen ? ds_structure_list_signals(rig->specimen, signals) : 0;

    rig->signal_count = DS_RIG_SPECIMEN + count;
    for (int i = 0; i < DS_RIG_SPECIMEN; i++)
        ds_text_copy(rig->names[i], DS_NAME_SIZE, own[i]);
    for (int i = 0; i < DS_RIG_FORCE; i++)
        rig->units[i] = ds_unit_rate(rig->motion, i);
    rig->units[DS_RIG_FORCE] = ds_unit_load(rig->motion);
    for (size_t i = 0; i < count; i++) {
        ds_text_format(rig->names[DS_RIG_SPECIMEN + i], DS_NAME_SIZE, "specimen.%s",
                       signals[i].name);
        rig->units[DS_RIG_SPECIMEN + i] = signals[i].unit;
    }
}

static void read_sensor(const struct rig *rig, struct ds_section *entry, struct ds_sensor *sensor)
{
    const char *names[DS_RIG_MAX_SIGNALS + 1] = {0};
    struct ds_error error;

    for (size_t i = 0; i < rig->signal_count; i++)
        names[i] = rig->names[i];

    if (rig->failed)
        ds_read_text(entry, signal_params);
    else
        sensor->signal = ds_read_choice(entry, signal_params, names);

    entry->units.X = sensor->signal < 0 ? entry->units.U : rig->units[sensor->signal];
    entry->units_unknown |= sensor->signal < 0 && ds_section_has(entry, "signal");
    require_gain(entry, entry->units.X, entry->units.U);

    ds_section_read(entry, ds_sensor_params, sensor);
    if (ds_section_read(entry, ds_converter_params, &sensor->converter) &&
        !ds_converter_check(&sensor->converter, &error))
        ds_section_problem(entry, NULL, "%s", error.message);
    ds_section_close(entry);
}

static void read_sensors(const struct ds_builder *builder, const struct rig *rig,
                         struct ds_section *section)
{
    const struct ds_channels *inputs = &rig->request->inputs;
    struct ds_section sensors = ds_section_open(section, "sensors");
    struct ds_section entry = {0};
    bool simulated = !builder->test->backend->hardware && !builder->bench_failed &&
                     !builder->test->options.analysed;
    struct ds_error error;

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
        read_sensor(rig, &entry, &rig->plan->sensors[input]);
    }
}

static void mount_specimen(struct rig *rig, const struct ds_section *section, int substeps)
{
    struct ds_rig_plan *plan = rig->plan;
    bool imposed = plan->command >= 0 && !plan->actuator.makes_force;
    struct ds_error error;

    if (rig->failed) {
        ds_structure_destroy(rig->specimen);
        return;
    }

    plan->specimen = ds_body_create(rig->specimen, (struct ds_port_list){imposed, {plan->port}},
                                    plan->period, substeps, &error);
    if (!plan->specimen) {
        ds_section_problem(section, NULL, "%s", error.message);
        return;
    }

    int moved = imposed ? (int)plan->specimen->solver.imposed[0] : -1;

    if (moved >= 0 && (plan->q[moved] != 0 || plan->v[moved] != 0))
        ds_section_problem(section, "initial",
                           "the actuator moves port %s; give rig.actuator.initial",
                           plan->specimen->structure->ports[plan->port].name);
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
    plan->stop_button = plan->card_lost = plan->actuator.jammed = false;
    plan->brake_delay = plan->heartbeat_period = plan->watchdog = plan->actuator.drift = 0;
    for (size_t i = 0; i < plan->sensor_count; i++)
        plan->sensors[i].failure = DS_SENSOR_SOUND;
}

void ds_read_rig(struct ds_builder *builder)
{
    struct ds_rig_plan *plan = &builder->test->rig;
    struct ds_section section = ds_section_open(&builder->root, "rig");
    struct ds_section specimen = ds_section_open(&section, "specimen");
    struct ds_section actuator = ds_section_open(&section, "actuator");
    struct rig rig = {plan, &builder->test->request, .motion = {.m = 1},
                      .sampled = !builder->test->options.ideal};
    int substeps = 1;

    plan->period = builder->plan->period;
    plan->command = -1;
    if (section.node)
        read_lines(&section, plan);

    if (specimen.node) {
        rig.specimen = ds_read_structure(builder, &specimen, plan->q, plan->v, &substeps);
        rig.failed = !rig.specimen;
    }
    if (rig.specimen)
        rig.motion = ds_unit_of(rig.specimen->ports[0].unit, NULL);
    if (actuator.node)
        read_actuator(&rig, &actuator);

    list_signals(&rig);
    read_sensors(builder, &rig, &section);
    ds_read_responses(builder, &section);
    if (rig.specimen)
        mount_specimen(&rig, &specimen, substeps);
    ds_section_close(&section);
    if (builder->test->options.analysed)
        leave_out_failures(plan);
}
