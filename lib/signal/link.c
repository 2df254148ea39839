#include "signal/link.h"

#include <math.h>

#define FIELD(name) offsetof(struct ds_compensator, name)

static const char *const types[] = {"none", "feedforward", NULL};

const struct ds_param ds_compensator_params[] = {
    {"type", "feedforward commands a0 x + a1 v + a2 a from the port's motion; none commands x.",
     FIELD(type), DS_PARAM_CHOICE, DS_PARAM_LIVE, .fallback = "feedforward", .choices = types},
    {"a0", "The weight of the position: one over the actuator's gain.", FIELD(a0), .fallback = "1",
     .min = 0.1, .max = 10, .flags = DS_PARAM_LIVE},
    {"a1", "The weight of the velocity: about the actuator's lag.", FIELD(a1), .unit = "s",
     .fallback = "0", .min = -1, .max = 1, .flags = DS_PARAM_LIVE},
    {"a2", "The weight of the acceleration: about half the square of the lag.", FIELD(a2),
     .unit = "s2", .fallback = "0", .min = -1, .max = 1, .flags = DS_PARAM_LIVE},
    {0},
};

static struct ds_compensator in_force(const struct ds_compensator *compensator)
{
    return compensator->type == DS_COMPENSATOR_NONE ? (struct ds_compensator){.a0 = 1}
                                                    : *compensator;
}

double ds_compensator_command(const struct ds_compensator *compensator, struct ds_kinematics port)
{
    struct ds_compensator weights = in_force(compensator);

    return weights.a0 * port.x + weights.a1 * port.v + weights.a2 * port.a;
}

double ds_compensator_lead(const struct ds_compensator *compensator)
{
    struct ds_compensator weights = in_force(compensator);

    return weights.a1 / weights.a0;
}

double ds_link_reach(const struct ds_link_law *law, size_t line)
{
    (void)line;
    return law->max_delay;
}

bool ds_link_is_sound(const struct ds_link *link)
{
    return ds_ramps_are_sound(&link->a0, 1) && ds_ramps_are_sound(&link->a1, 1) &&
           ds_ramps_are_sound(&link->a2, 1) && ds_ramps_are_sound(&link->gain, 1) &&
           ds_ramps_are_sound(&link->delay, 1);
}

bool ds_link_create(struct ds_link *link, const struct ds_link_law *law)
{
    *link = (struct ds_link){0};
    ds_link_retune(link, law, false);
    return ds_delay_create(&link->lines[DS_LINK_COMMAND], law->max_delay);
}

void ds_link_destroy(struct ds_link *link)
{
    ds_delay_destroy(&link->lines[DS_LINK_COMMAND]);
}

double ds_link_retune(struct ds_link *link, const struct ds_link_law *law, bool smoothly)
{
    struct ds_compensator weights = in_force(&law->compensator);
    struct ds_pace at_once = {0, 0};
    struct ds_pace pace = smoothly ? law->gain_pace : at_once;
    double ticks = ds_ramp_aim(&link->delay, law->delay, smoothly ? law->delay_pace : at_once);

    ticks = fmax(ticks, ds_ramp_aim(&link->a0, weights.a0, pace));
    ticks = fmax(ticks, ds_ramp_aim(&link->a1, weights.a1, pace));
    ticks = fmax(ticks, ds_ramp_aim(&link->a2, weights.a2, pace));
    return fmax(ticks, ds_ramp_aim(&link->gain, law->gain, pace));
}

double ds_link_rest(struct ds_link *link, double x)
{
    ds_delay_fill(&link->lines[DS_LINK_COMMAND], link->a0.value * x);
    return link->lines[DS_LINK_COMMAND].before;
}

double ds_link_load(struct ds_link *link, double force)
{
    return -ds_ramp_next(&link->gain) * force;
}

double ds_link_command(struct ds_link *link, struct ds_kinematics port)
{
    struct ds_compensator now = {DS_COMPENSATOR_FEEDFORWARD, ds_ramp_next(&link->a0),
                                 ds_ramp_next(&link->a1), ds_ramp_next(&link->a2)};

    ds_delay_push(&link->lines[DS_LINK_COMMAND], ds_compensator_command(&now, port));
    return ds_delay_read(&link->lines[DS_LINK_COMMAND], ds_ramp_next(&link->delay));
}
