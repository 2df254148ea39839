#include <math.h>

#include "model/element.h"

struct cubic {
    double stiffness, k3;
};

static const struct ds_param params[] = {
    {"k3", "The cubic stiffness: above 0 it hardens, below it softens.", offsetof(struct cubic, k3),
     .unit = "U/X3", .flags = DS_PARAM_LIVE},
    {"stiffness", "A linear stiffness beside it.", offsetof(struct cubic, stiffness), .unit = "U/X",
     .fallback = "0", .flags = DS_PARAM_LIVE},
    {0},
};

static struct ds_resistance resist(const void *settings, struct ds_deformation at)
{
    const struct cubic *spring = settings;
    double secant = spring->k3 * at.d * at.d;

    return (struct ds_resistance){(spring->stiffness + secant) * at.d,
                                  .stiffness = 3 * fabs(secant)};
}

const struct ds_element_type ds_cubic_type = {
    .name = "cubic",
    .help = "A spring with the force stiffness d + k3 d^3.",
    .params = params,
    .settings_size = sizeof(struct cubic),
    .resist = resist,
};
