/* rig.actuator, or rig.actuators. */
#include "setup/read/rig.h"

enum {
    COMMAND,
    SPECIMEN,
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
    [SPECIMEN] = {"specimen", "The one of rig.specimens on which it acts.", 0, DS_PARAM_TEXT,
                  .flags = DS_PARAM_OPTIONAL},
    [PORT] = {"port", "The specimen's port on which it acts; by default the first.", 0,
              DS_PARAM_TEXT, .flags = DS_PARAM_OPTIONAL},
    [MODE] = {"mode", "Whether it makes a position or a force. auto goes by the command's unit.", 0,
              DS_PARAM_CHOICE, .fallback = "auto", .choices = modes},
    {0},
};

void ds_list_actuators(const struct ds_reference *reference)
{
    ds_list(reference, "rig.actuator", NULL,
            "U is the command's unit, and X that of the position or force that it makes. For "
            "several, give each these keys under rig.actuators.NAME, on ports of rig.specimen or "
            "on specimens of their own under rig.specimens.NAME.",
            wiring_params);
    ds_list(reference, "rig.actuator", NULL, NULL, ds_actuator_params);
    ds_list(reference, "rig.actuator", NULL, NULL, ds_converter_params);
    ds_list(reference, "rig.actuator.hydraulic", NULL,
            "Makes it servo-hydraulic, so that it feels the specimen Z(s): x / u = g b / ((s2 + "
            "beta1 s + beta2) ((s + a3) Z + a2 s) + b).",
            ds_hydraulic_params);
}

void ds_require_gain(const struct ds_section *section, struct ds_unit from, struct ds_unit to)
{
    if (!section->units_unknown && !ds_unit_matches(from, to) && !ds_section_has(section, "gain"))
        ds_section_problem(section, NULL, "it takes %s and gives %s, so it needs a gain",
                           ds_unit_words(from).text, ds_unit_words(to).text);
}

/* NULL if there is none, or after a problem. */
static const struct ds_rig_part *read_part(struct ds_rig_reading *rig, struct ds_section *section)
{
    const char *names[DS_MAX_SPECIMENS + 1] = {0};
    bool named = ds_section_has(section, "specimen");

    for (size_t i = 0; i < rig->part_count; i++)
        names[i] = rig->parts[i].name;
    if (rig->failed || !names[0]) {
        ds_read_text(section, &wiring_params[SPECIMEN]);
        if (named && !rig->failed)
            ds_section_problem(section, "specimen", "needs a rig.specimens section");
        return rig->part_count ? rig->parts : NULL;
    }

    int index = ds_read_choice(section, &wiring_params[SPECIMEN], names);

    if (!named && rig->part_count == 1)
        return rig->parts;
    if (!named)
        ds_section_problem(section, "specimen", "missing; name one of rig.specimens, such as %s",
                           names[0]);
    rig->failed |= index < 0;
    return index < 0 ? NULL : &rig->parts[index];
}

static void read_place(struct ds_rig_reading *rig, struct ds_section *section, size_t index)
{
    const struct ds_rig_part *part = read_part(rig, section);
    int port = ds_read_port(section, &wiring_params[PORT], part ? part->structure : NULL);

    if (!part)
        return;

    size_t own = port < 0 ? 0 : (size_t)port;

    rig->failed |= port < 0 && ds_section_has(section, "port");
    rig->motions[index] = ds_unit_of(part->structure->ports[own].unit, NULL);
    rig->plan->actuators[index].port = part->first_port + own;
    if (!rig->failed && part->first_port + own >= DS_MAX_PORTS) {
        ds_section_problem(section, "port", "only the first %d ports of the specimens can be used",
                           DS_MAX_PORTS);
        rig->failed = true;
    }
}

static void read_wiring(struct ds_rig_reading *rig, struct ds_section *section, size_t index)
{
    struct ds_actuator_plan *actuator = &rig->plan->actuators[index];
    const struct ds_channels *outputs = &rig->builder->test->request.outputs;
    const char *command = ds_read_text(section, &wiring_params[COMMAND]);
    struct ds_unit *motion = &rig->motions[index];
    int mode = MODE_AUTO;
    struct ds_error error;

    *motion = (struct ds_unit){.m = 1};
    read_place(rig, section, index);
    ds_section_read(section, &wiring_params[MODE], &mode);
    actuator->command =
        command ? ds_find_channel(outputs, ds_output_name(command), "test's outputs", &error) : -1;
    if (command && actuator->command < 0)
        ds_section_problem(section, "command", "%s", error.message);
    rig->failed |= actuator->command < 0;
    if (actuator->command >= 0)
        section->units.U = outputs->at[actuator->command].unit;
    if (!rig->specimen && section->units.U.rad)
        *motion = section->units.U;

    actuator->makes_force = mode == MODE_AUTO
                                ? ds_unit_matches(section->units.U, ds_unit_load(*motion))
                                : mode == MODE_FORCE;
    section->units.X = actuator->makes_force ? ds_unit_load(*motion) : *motion;
    section->units_unknown = rig->failed;
}

/* Two forces may act on one port, but two positions would fight. */
static void check_apart(struct ds_rig_reading *rig, const struct ds_section *section, size_t index)
{
    const struct ds_actuator_plan *actuator = &rig->plan->actuators[index];

    for (size_t i = 0; i < index && !rig->failed; i++) {
        const struct ds_actuator_plan *other = &rig->plan->actuators[i];
        bool fight = rig->specimen && other->port == actuator->port && !other->makes_force &&
                     !actuator->makes_force;

        if (other->command == actuator->command)
            ds_section_problem(section, "command", "that output already drives %s", other->path);
        else if (fight)
            ds_section_problem(section, "port", "%s already moves port %s; name another",
                               other->path, rig->specimen->ports[other->port].name);
        rig->failed |= fight || other->command == actuator->command;
    }
}

static bool mount_hydraulic(const struct ds_rig_reading *rig, size_t index, struct ds_error *error)
{
    struct ds_actuator_plan *actuator = &rig->plan->actuators[index];
    int coordinate = rig->specimen ? ds_port_coordinate(rig->specimen, actuator->port) : -1;

    if (!rig->specimen)
        return DS_FAIL(error, "a hydraulic actuator feels its load, so describe rig.specimen");
    if (coordinate < 0 || rig->motions[index].m != 1)
        return DS_FAIL(error, "a hydraulic actuator needs a port that is one coordinate, in m");
    return ds_hydraulic_mount(&actuator->hydraulic, rig->specimen, (size_t)coordinate,
                              rig->plan->period, error);
}

static void read_actuator(struct ds_rig_reading *rig, struct ds_section *section)
{
    size_t index = rig->plan->actuator_count++;
    struct ds_actuator_plan *actuator = &rig->plan->actuators[index];
    struct ds_error error;

    ds_text_copy(actuator->path, sizeof actuator->path, section->path);
    read_wiring(rig, section, index);
    check_apart(rig, section, index);
    ds_require_gain(section, section->units.U, section->units.X);

    bool read = ds_section_read(section, ds_actuator_params, actuator);
    struct ds_section hydraulic = ds_section_open(section, "hydraulic");

    read &= ds_section_read(section, ds_converter_params, &actuator->converter);
    actuator->is_hydraulic = hydraulic.node != NULL;
    if (hydraulic.node)
        read &= ds_section_read(&hydraulic, ds_hydraulic_params, &actuator->hydraulic);
    ds_section_close(&hydraulic);

    if (read && !rig->failed &&
        (!ds_actuator_prepare(actuator, rig->plan->period, &error) ||
         (hydraulic.node && !mount_hydraulic(rig, index, &error)) ||
         (!rig->builder->test->options.ideal && !ds_actuator_check_sampling(actuator, &error)))) {
        ds_section_problem(section, NULL, "%s", error.message);
        rig->failed |= actuator->is_hydraulic;
    }
    ds_section_close(section);
}

void ds_read_actuators(struct ds_rig_reading *rig, struct ds_section *section)
{
    struct ds_section one = ds_section_open(section, "actuator");
    struct ds_section several = ds_section_open(section, "actuators");
    struct ds_section entry = {0};

    rig->motions[0] = ds_unit_of(rig->specimen ? rig->specimen->ports[0].unit : "m", NULL);
    if (one.node && several.node) {
        ds_section_problem(&several, NULL, "give rig.actuator or rig.actuators, not both");
        rig->failed = true;
    }
    if (one.node)
        read_actuator(rig, &one);
    while (!one.node && ds_section_next(&several, NULL, &entry) &&
           ds_check_room(&entry, rig->plan->actuator_count, DS_MAX_ACTUATORS, "actuators"))
        read_actuator(rig, &entry);
}
