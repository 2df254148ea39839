/* The rig section: what the sim back end runs, and the nominal model of real hardware. */
#include "setup/builder.h"

static const struct ds_param rig_params[] = {
    {"seed", "The same seed gives the same noise.", 0, DS_PARAM_INTEGER, DS_PARAM_NOT_NEGATIVE,
     .fallback = "1"},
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
     "What it measures: actuator.position, .velocity, .acceleration or .force, or "
     "specimen.NAME. Without it, nothing but its errors.",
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
    static const char *const own[DS_RIG_SPECIMEN] = {"position", "velocity", "acceleration",
                                                     "force"};
    struct ds_structure_signal signals[DS_MAX_STRUCTURE_SIGNALS];
    size_t count = rig->specimen ? ds_structure_list_signals(rig->specimen, signals) : 0;

    rig->signal_count = DS_RIG_SPECIMEN + count;
    for (int i = 0; i < DS_RIG_SPECIMEN; i++) {
        ds_text_format(rig->names[i], DS_NAME_SIZE, "actuator.%s", own[i]);
        rig->units[i] =
            i == DS_RIG_FORCE ? ds_unit_load(rig->motion) : ds_unit_rate(rig->motion, i);
    }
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

    plan->specimen = ds_body_create(rig->specimen, imposed ? (int)plan->port : -1, plan->period,
                                    substeps, &error);
    if (!plan->specimen) {
        ds_section_problem(section, NULL, "%s", error.message);
        return;
    }

    int moved = plan->specimen->solver.imposed;

    if (moved >= 0 && (plan->q[moved] != 0 || plan->v[moved] != 0))
        ds_section_problem(section, "initial",
                           "the actuator moves port %s; give rig.actuator.initial",
                           plan->specimen->structure->ports[plan->port].name);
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
        ds_section_read(&section, rig_params, &plan->seed);

    if (specimen.node) {
        rig.specimen = ds_read_structure(&specimen, plan->q, plan->v, &substeps);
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
}
