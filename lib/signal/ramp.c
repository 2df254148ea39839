#include "signal/ramp.h"

#include <math.h>
#include <string.h>

#define STEEPEST_SLOPE 1.875 /* of ds_smooth_step */

double ds_smooth_step(double s)
{
    return s * s * s * (10 + s * (6 * s - 15));
}

static double blend(double beneath, const struct ds_ramp_layer *layer)
{
    return beneath + (layer->target - beneath) * ds_smooth_step(layer->done / layer->ticks);
}

static void drop_layers(struct ds_ramp *ramp, size_t count, double base)
{
    ramp->base = base;
    ramp->layer_count -= count;
    memmove(ramp->layers, ramp->layers + count, ramp->layer_count * sizeof ramp->layers[0]);
}

void ds_ramp_jump(struct ds_ramp *ramp, double value)
{
    ramp->value = value;
    ramp->base = value;
    ramp->layer_count = 0;
}

double ds_ramp_aim(struct ds_ramp *ramp, double target, struct ds_pace pace)
{
    const struct ds_ramp_layer *top =
        ramp->layer_count ? &ramp->layers[ramp->layer_count - 1] : NULL;

    if (target == (top ? top->target : ramp->value) &&
        (!top || pace.ticks > 0 || pace.max_step > 0))
        return top ? top->ticks - top->done : 0;

    double span = fabs(target - ramp->value);

    for (size_t i = 0; i < ramp->layer_count; i++)
        span = fmax(span, fabs(target - ramp->layers[i].target));

    double ticks = fmax(round(pace.ticks),
                        pace.max_step > 0 ? ceil(STEEPEST_SLOPE * span / pace.max_step) : 0);

    if (ticks < 1) {
        ds_ramp_jump(ramp, target);
        return 0;
    }

    /* Out of layers, the oldest stops where it is. The newer ones above it mask the kink. */
    if (ramp->layer_count == DS_RAMP_LAYERS)
        drop_layers(ramp, 1, blend(ramp->base, &ramp->layers[0]));
    ramp->layers[ramp->layer_count++] = (struct ds_ramp_layer){target, 0, ticks};
    return ticks;
}

bool ds_ramps_are_sound(const struct ds_ramp *ramps, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (ramps[i].layer_count > DS_RAMP_LAYERS)
            return false;
    }
    return true;
}

void ds_ramp_move(struct ds_ramp *ramp)
{
    size_t hidden = 0;

    for (size_t i = 0; i < ramp->layer_count; i++) {
        if (++ramp->layers[i].done >= ramp->layers[i].ticks)
            hidden = i + 1;
    }
    if (hidden)
        drop_layers(ramp, hidden, ramp->layers[hidden - 1].target);

    ramp->value = ramp->base;
    for (size_t i = 0; i < ramp->layer_count; i++)
        ramp->value = blend(ramp->value, &ramp->layers[i]);
}
