#include "model/joint.h"

#include "model/types.h"

#define FIELD(name) offsetof(struct ds_joint, name)

static const struct ds_param params[] = {
    {"m", "The mass.", FIELD(m), .unit = "kg", .flags = DS_PARAM_LIVE | DS_PARAM_POSITIVE},
    {"c", "The joint's viscous damping.", FIELD(c), .unit = "N s/m", .fallback = "0",
     .flags = DS_PARAM_LIVE},
    {"k", "The joint's stiffness.", FIELD(k), .unit = "N/m", .flags = DS_PARAM_LIVE},
    {"k3", "The joint's cubic stiffness: above 0 it hardens, below it softens.", FIELD(k3),
     .unit = "N/m3", .fallback = "0", .flags = DS_PARAM_LIVE},
    {0},
};

struct ds_structure *ds_joint_create(struct ds_joint values, struct ds_error *error)
{
    static const struct ds_structure_ops ops = {.dynamics = ds_springs_dynamics};
    struct ds_structure *joint = ds_structure_allocate(sizeof *joint, &ops, error);

    if (!joint)
        return NULL;

    ds_structure_add_coordinate(joint, (struct ds_coordinate){{"x1", "v1", "a1"}, "m"}, "x1");
    ds_structure_add_coordinate(joint, (struct ds_coordinate){{"x2", "v2", "a2"}, "m"}, "x2");
    joint->mass[1][1] = values.m;
    joint->springs = (struct ds_springs){1, {values.c}, {values.k}, {values.k3}, {{1}, {-1}}};
    return joint;
}

static struct ds_structure *create(const void *settings, struct ds_error *error)
{
    return ds_joint_create(*(const struct ds_joint *)settings, error);
}

const struct ds_structure_type ds_joint_type = {
    .name = "joint",
    .help = "A mass at x2 on a nonlinear joint, whose massless base x1 an actuator moves. "
            "Ports x1 and x2; signals x1, v1, a1, x2, v2 and a2.",
    .params = params,
    .settings_size = sizeof(struct ds_joint),
    .create = create,
};
