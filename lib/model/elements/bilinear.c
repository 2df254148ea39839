#include "model/elements/yielding.h"

static const struct ds_param params[] = {DS_YIELDING_PARAMS, {0}};

/* The nearest z that leaves the elastic part within the yield deformation. */
static double slip(const void *settings, struct ds_deformation at)
{
    double most = ds_yield_deformation(settings);

    if (at.d - at.z > most)
        return at.d - most;
    return at.d - at.z < -most ? at.d + most : at.z;
}

static struct ds_resistance resist(const void *settings, struct ds_deformation at)
{
    return ds_yielding_resist(settings, at.d, slip(settings, at));
}

const struct ds_element_type ds_bilinear_type = {
    .name = "bilinear",
    .help = "A spring that yields sharply, with kinematic hardening.",
    .params = params,
    .settings_size = sizeof(struct ds_yielding),
    .hysteretic = true,
    .resist = resist,
    .commit = slip,
};
