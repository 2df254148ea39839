/* What the readers of the rig's parts need to know of one another. */
#ifndef DS_SETUP_READ_RIG_H
#define DS_SETUP_READ_RIG_H

#include "setup/builder.h"

#define DS_MAX_SPECIMENS DS_MAX_ACTUATORS

struct ds_rig_reading {
    struct ds_builder *builder;
    struct ds_rig_plan *plan;
    bool failed; /* its signals or their units are not known */

    struct ds_structure *specimen; /* all of them, side by side, until the plan takes it over */
    int substeps;
    size_t part_count;
    struct ds_rig_part {
        const char *name; /* NULL for rig.specimen */
        char path[DS_PATH_SIZE];
        const struct ds_structure *structure;
        size_t first_coordinate, first_port; /* in the whole */
    } parts[DS_MAX_SPECIMENS];

    struct ds_unit motions[DS_MAX_ACTUATORS]; /* at each actuator */
};

/* specimens.c. Mounting hands them to the plan, once the actuators are known. */
void ds_read_specimens(struct ds_rig_reading *rig, struct ds_section *section);
void ds_mount_specimens(struct ds_rig_reading *rig, struct ds_section *section);

/* actuators.c */
void ds_read_actuators(struct ds_rig_reading *rig, struct ds_section *section);
void ds_list_actuators(const struct ds_reference *reference);

/* actuators.c. A gain that converts between units has no default. */
void ds_require_gain(const struct ds_section *section, struct ds_unit from, struct ds_unit to);

#endif
