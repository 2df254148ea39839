#include "model/types.h"

#include "model/plugin.h"

const struct ds_structure_type *const ds_structure_types[] = {
    &ds_oscillator_type,    &ds_joint_type,  &ds_arm_type, &ds_pendulum_type,
    &ds_flexible_link_type, &ds_plugin_type, NULL,
};
