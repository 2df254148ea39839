#include <math.h>

#include "model/elements/yielding.h"

struct bouc_wen {
    struct ds_yielding spring;
    double n, beta;
};

static const struct ds_param params[] = {
    DS_YIELDING_PARAMS,
    {"n", "The exponent: the higher, the more sharply it yields.", offsetof(struct bouc_wen, n),
     .fallback = "1", .flags = DS_PARAM_LIVE, .min = 1, .max = 50},
    {"beta",
     "The shape of the loop, with gamma = 1 - beta. At 0.5 it unloads with its initial stiffness.",
     offsetof(struct bouc_wen, beta), .fallback = "0.5", .flags = DS_PARAM_LIVE, .min = 0.01,
     .max = 10},
    {0},
};

/* With s = (d - z) / d_yield:  d_yield ds/dt = v (1 - |s|^n (beta sign(v s) + gamma)) */
static struct ds_resistance resist(const void *settings, struct ds_deformation at)
{
    const struct bouc_wen *element = settings;
    struct ds_resistance resistance = ds_yielding_resist(&element->spring, at.d, at.z);
    double yield = ds_yield_deformation(&element->spring);
    double s = (at.d - at.z) / yield;
    double unloading = 1 - 2 * element->beta;

    /* Only `initial` or a live change takes |s| far beyond 1, where the power would explode. */
    double yielded = fmin(pow(fabs(s), element->n), 2);

    resistance.z_rate = at.v * yielded * (at.v * s > 0 ? 1 : unloading);
    resistance.stiffness += element->spring.stiffness * fmax(-unloading, 0);
    resistance.settling = fabs(at.v) * element->n * fmax(-unloading, 1) / yield;
    return resistance;
}

const struct ds_element_type ds_bouc_wen_type = {
    .name = "bouc_wen",
    .help = "A spring that yields smoothly, after Bouc and Wen.",
    .params = params,
    .settings_size = sizeof(struct bouc_wen),
    .hysteretic = true,
    .resist = resist,
};
