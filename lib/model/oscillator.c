#include "model/oscillator.h"

#include "model/types.h"

#define FIELD(name) offsetof(struct ds_oscillator, name)

static const struct ds_param params[] = {
    {"M", "The mass. A specimen whose motion is imposed may have none.", FIELD(M), .unit = "kg",
     .flags = DS_PARAM_LIVE | DS_PARAM_NOT_NEGATIVE},
    {"C", "The viscous damping.", FIELD(C), .unit = "N s/m", .fallback = "0",
     .flags = DS_PARAM_LIVE},
    {"K", "The stiffness.", FIELD(K), .unit = "N/m", .flags = DS_PARAM_LIVE},
    {0},
};

struct ds_structure *ds_oscillator_create(struct ds_oscillator values, struct ds_error *error)
{
    static const struct ds_structure_ops ops = {.dynamics = ds_springs_dynamics};
    struct ds_structure *oscillator = ds_structure_allocate(sizeof *oscillator, &ops, error);

    if (!oscillator)
        return NULL;

    ds_structure_add_coordinate(oscillator, (struct ds_coordinate){{"y", "v", "a"}, "m"}, "y");
    oscillator->mass[0][0] = values.M;
    oscillator->springs = (struct ds_springs){1, .c = {values.C}, .k = {values.K}, .shape = {{1}}};
    return oscillator;
}

static struct ds_structure *create(const void *settings, struct ds_error *error)
{
    return ds_oscillator_create(*(const struct ds_oscillator *)settings, error);
}

const struct ds_structure_type ds_oscillator_type = {
    .name = "oscillator",
    .help = "A mass on a spring and a damper. Port y; signals y, v and a.",
    .params = params,
    .settings_size = sizeof(struct ds_oscillator),
    .create = create,
};
