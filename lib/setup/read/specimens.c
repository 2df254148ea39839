/* rig.specimen, or rig.specimens: several that stand side by side, as one structure. */
#include "model/join.h"
#include "setup/read/rig.h"

/* Takes the structure over. */
static void add_part(struct ds_rig_reading *rig, const struct ds_section *entry,
                     struct ds_structure *structure, const double *q, const double *v)
{
    struct ds_rig_part *part = &rig->parts[rig->part_count++];
    struct ds_port_list none = {0};
    struct ds_error error;

    part->structure = structure;
    ds_text_copy(part->path, sizeof part->path, entry->path);
    if (rig->specimen) {
        part->first_coordinate = rig->specimen->size;
        part->first_port = rig->specimen->port_count;
        structure = ds_join_ports(rig->specimen, none, structure, none, &error);
    }
    rig->specimen = structure;
    if (!structure) {
        ds_section_problem(entry, NULL, "%s", error.message);
        rig->failed = true;
        rig->part_count = 0;
        return;
    }
    memcpy(rig->plan->q + part->first_coordinate, q, part->structure->size * sizeof *q);
    memcpy(rig->plan->v + part->first_coordinate, v, part->structure->size * sizeof *v);
}

static void read_part(struct ds_rig_reading *rig, struct ds_section *entry, const char *name)
{
    const struct ds_test *previous = rig->builder->previous;
    double q[DS_MAX_COORDINATES] = {0};
    double v[DS_MAX_COORDINATES] = {0};
    int substeps = 1;

    /* What the previous test holds is the whole, which cannot stand in for a part. */
    rig->builder->previous = name ? NULL : previous;

    struct ds_structure *structure = ds_read_structure(rig->builder, entry, q, v, &substeps);

    rig->builder->previous = previous;
    rig->substeps = substeps > rig->substeps ? substeps : rig->substeps;
    rig->failed |= !structure;
    if (rig->failed) {
        ds_structure_destroy(structure);
        return;
    }
    rig->parts[rig->part_count].name = name;
    add_part(rig, entry, structure, q, v);
}

void ds_read_specimens(struct ds_rig_reading *rig, struct ds_section *section)
{
    struct ds_section one = ds_section_open(section, "specimen");
    struct ds_section several = ds_section_open(section, "specimens");
    struct ds_section entry = {0};

    if (one.node && several.node)
        ds_section_problem(&several, NULL, "give rig.specimen or rig.specimens, not both");
    if (one.node)
        read_part(rig, &one, NULL);
    while (!one.node && ds_section_next(&several, NULL, &entry) &&
           ds_check_room(&entry, rig->part_count, DS_MAX_SPECIMENS, "specimens"))
        read_part(rig, &entry, entry.node->key);
}

static void check_initial(const struct ds_rig_reading *rig, const struct ds_section *section,
                          const struct ds_actuator_plan *actuator)
{
    const struct ds_structure *specimen = rig->plan->specimen->structure;
    int moved = ds_port_coordinate(specimen, actuator->port);

    if (!actuator->makes_force && moved >= 0 &&
        (rig->plan->q[moved] != 0 || rig->plan->v[moved] != 0))
        ds_section_problem(section, "initial", "the actuator moves port %s; give %s.initial",
                           specimen->ports[actuator->port].name, actuator->path);
}

void ds_mount_specimens(struct ds_rig_reading *rig, struct ds_section *section)
{
    struct ds_rig_plan *plan = rig->plan;
    struct ds_port_list imposed = {0};
    struct ds_error error;

    if (rig->failed || !rig->specimen) {
        ds_structure_destroy(rig->specimen);
        return;
    }

    struct ds_section own = ds_section_open(section, rig->parts[0].name ? "specimens" : "specimen");

    for (size_t i = 0; i < plan->actuator_count; i++) {
        if (ds_actuator_imposes(&plan->actuators[i]))
            imposed.at[imposed.count++] = plan->actuators[i].port;
    }
    plan->specimen = ds_body_create(rig->specimen, imposed, plan->period, rig->substeps, &error);
    if (!plan->specimen)
        ds_section_problem(&own, NULL, "%s", error.message);
    for (size_t i = 0; plan->specimen && i < plan->actuator_count; i++)
        check_initial(rig, &own, &plan->actuators[i]);
}
