#include <math.h>

#include "model/element.h"

struct viscous {
    double damping, exponent, linear_below;
};

static const struct ds_param params[] = {
    {"damping", "The force at a speed of 1 in SI, over that speed.",
     offsetof(struct viscous, damping), .unit = "U s/X",
     .flags = DS_PARAM_LIVE | DS_PARAM_NOT_NEGATIVE},
    {"exponent", "The power of the speed.", offsetof(struct viscous, exponent), .fallback = "1",
     .flags = DS_PARAM_LIVE, .min = 0.05, .max = 3},
    {"linear_below", "The speed below which it turns linear, since a root has no slope at rest.",
     offsetof(struct viscous, linear_below), .unit = "X/s", .fallback = "0.001",
     .flags = DS_PARAM_LIVE | DS_PARAM_POSITIVE},
    {0},
};

static struct ds_resistance resist(const void *settings, struct ds_deformation at)
{
    const struct viscous *damper = settings;
    double power = damper->exponent - 1;
    double square = at.v * at.v + (power < 0 ? damper->linear_below * damper->linear_below : 0);
    double secant = damper->damping * pow(square, power / 2);

    return (struct ds_resistance){secant * at.v,
                                  .damping = power > 0 ? damper->exponent * secant : 0};
}

const struct ds_element_type ds_viscous_type = {
    .name = "viscous",
    .help = "A damper with the force damping sign(v) |v|^exponent.",
    .params = params,
    .settings_size = sizeof(struct viscous),
    .resist = resist,
};
