#include "procedure/identify/estimate.h"

#include <math.h>

static struct ds_lockin_ratio surer(struct ds_lockin_ratio a, struct ds_lockin_ratio b)
{
    return b.uncertainty < a.uncertainty ? b : a;
}

typedef struct ds_lockin_ratio estimator(const struct ds_lockin *lockin, size_t channel,
                                         size_t reference, size_t blocks, double noise);

/* From as many of the latest blocks, down to a part of them, as give the least uncertainty. */
static struct ds_lockin_ratio surest(struct ds_estimate_source source, estimator *method,
                                     double part)
{
    const struct ds_lockin *lockin = source.lockin;
    double noise = ds_floor_noise(source.floor);
    double fewest = fmax(DS_LEAST_BLOCKS, part * (double)lockin->blocks);
    struct ds_lockin_ratio best =
        method(lockin, source.channel, source.reference, lockin->blocks, noise);

    for (size_t blocks = lockin->blocks * 4 / 5; (double)blocks >= fewest; blocks = blocks * 4 / 5)
        best = surer(best, method(lockin, source.channel, source.reference, blocks, noise));
    return best;
}

/* The end of a slow transient hides in the noise of a few blocks, but the forecast shows it. */
struct ds_lockin_ratio ds_estimate(struct ds_estimate_source source)
{
    struct ds_lockin_ratio mean = surest(source, ds_lockin_ratio, 0.2);

    if (!source.may_ring)
        return mean;

    struct ds_lockin_ratio forecast = surest(source, ds_lockin_forecast, 0.5);

    mean.uncertainty =
        fmax(mean.uncertainty, cabs(mean.value - forecast.value) - forecast.uncertainty / 2);
    return surer(mean, forecast);
}

struct ds_identify_reading ds_estimate_reading(struct ds_estimate_source source)
{
    struct ds_lockin_ratio ratio = ds_estimate(source);
    double noise = 1.5 * ds_floor_unrest(source.floor); /* room for its own error */
    double rest = sqrt(fmax(ratio.residual * ratio.residual - noise * noise, 0));
    double bias = cabs(ratio.value) * ds_floor_bias(source.floor, ratio.amplitude);

    return (struct ds_identify_reading){ratio.value, fmax(ratio.uncertainty, bias), ratio.coherence,
                                        rest > 0 ? M_SQRT2 * rest / ratio.amplitude : 0};
}
