/*
 * A point mass on a rigid rod, whose pivot moves vertically. x points up from static equilibrium,
 * so the load on the pivot leaves out the weight; theta is measured from hanging.
 *
 *     m x'' + m l (theta'' sin theta + theta'^2 cos theta) + C2 x' = load
 *     m l^2 theta'' + c_theta theta' + m l (g + x'') sin theta     = torque
 */
#include <math.h>

#include "model/types.h"

struct settings {
    double m, l, g, c_theta, C2;
};

struct pendulum {
    struct ds_structure base;
    struct settings values;
};

enum {
    X,
    THETA
};

#define FIELD(name) offsetof(struct settings, name)

static const struct ds_param params[] = {
    {"m", "The mass of the bob; 0 leaves only C2, and a swing that nothing drives.", FIELD(m),
     .unit = "kg", .flags = DS_PARAM_LIVE | DS_PARAM_NOT_NEGATIVE},
    {"l", "The length of the rod.", FIELD(l), .unit = "m",
     .flags = DS_PARAM_LIVE | DS_PARAM_POSITIVE},
    {"g", "Gravity.", FIELD(g), .unit = "m/s2", .fallback = "9.81 m/s2", .flags = DS_PARAM_LIVE},
    {"c_theta", "The viscous damping of the swing, in the pivot.", FIELD(c_theta),
     .unit = "N m s/rad", .fallback = "0", .flags = DS_PARAM_LIVE | DS_PARAM_NOT_NEGATIVE},
    {"C2", "The viscous damping of the pivot's vertical motion.", FIELD(C2), .unit = "N s/m",
     .fallback = "0", .flags = DS_PARAM_LIVE | DS_PARAM_NOT_NEGATIVE},
    {0},
};

/* Without a bob the swing has no equation. It gets that of 1 kg on a pivot at rest. */
static double swinging_mass(const struct settings *values)
{
    return values->m > 0 ? values->m : 1;
}

static void dynamics(const struct ds_structure *structure, const struct ds_motion *motion,
                     struct ds_terms *terms)
{
    const struct settings *values = &((const struct pendulum *)structure)->values;
    double moment = values->m * values->l;
    double sine = sin(motion->q[THETA]);
    double cosine = cos(motion->q[THETA]);
    double omega = motion->v[THETA];

    terms->f[X] = moment * omega * omega * cosine + values->C2 * motion->v[X];
    terms->f[THETA] =
        values->c_theta * omega + swinging_mass(values) * values->l * values->g * sine;
    terms->mass[X][X] = terms->mass[THETA][THETA] = 0;
    terms->mass[X][THETA] = terms->mass[THETA][X] = moment * sine;
}

static struct ds_structure *create(const void *settings, struct ds_error *error)
{
    static const struct ds_structure_ops ops = {.dynamics = dynamics};
    struct pendulum *pendulum = ds_structure_allocate(sizeof *pendulum, &ops, error);
    const struct settings *values = settings;

    if (!pendulum)
        return NULL;

    struct ds_structure *base = &pendulum->base;

    ds_structure_add_coordinate(base, (struct ds_coordinate){{"x", "v", "a"}, "m"}, "pivot");
    ds_structure_add_coordinate(base, (struct ds_coordinate){{"theta", "omega", "alpha"}, "rad"},
                                "swing");
    base->varying = 2;
    base->mass[X][X] = values->m;
    base->mass[THETA][THETA] = swinging_mass(values) * values->l * values->l;
    pendulum->values = *values;
    return base;
}

const struct ds_structure_type ds_pendulum_type = {
    .name = "pendulum",
    .help = "A pendulum whose pivot moves vertically. Ports pivot and swing; signals x, v and a of "
            "the pivot, and theta, omega and alpha of the swing.",
    .params = params,
    .settings_size = sizeof(struct settings),
    .create = create,
};
