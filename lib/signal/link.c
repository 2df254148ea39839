#include "signal/link.h"

#include <math.h>

static struct ds_compensation compensation(struct ds_link *link, const struct ds_link_law *law)
{
    return (struct ds_compensation){&law->compensator, &link->compensator,
                                    link->lines + DS_LINK_TAPS};
}

double ds_link_reach(const struct ds_link_law *law, size_t line)
{
    double longest_lead = DS_MAX_LEAD / law->compensator.period;

    if (line == DS_LINK_COMMAND)
        return law->max_delay;
    if (line >= DS_LINK_TAPS)
        return (double)(line - DS_LINK_TAPS + 1) * longest_lead;
    if (!law->indicators.enabled)
        return 0;
    return line == DS_LINK_WANTED ? law->max_delay + 1 : longest_lead;
}

bool ds_link_is_sound(const struct ds_link *link)
{
    return ds_ramps_are_sound(&link->gain, 1) && ds_ramps_are_sound(&link->delay, 1) &&
           ds_compensator_is_sound(&link->compensator);
}

bool ds_link_create(struct ds_link *link, const struct ds_link_law *law)
{
    for (size_t i = 0; i < DS_LINK_LINES; i++) {
        if (!ds_delay_create(&link->lines[i], ds_link_reach(law, i)))
            return false;
    }
    ds_link_retune(link, law, false);
    return true;
}

void ds_link_destroy(struct ds_link *link)
{
    for (size_t i = 0; i < DS_LINK_LINES; i++)
        ds_delay_destroy(&link->lines[i]);
}

double ds_link_retune(struct ds_link *link, const struct ds_link_law *law, bool smoothly)
{
    struct ds_pace at_once = {0, 0};
    struct ds_pace pace = smoothly ? law->gain_pace : at_once;
    double ticks = ds_ramp_aim(&link->delay, law->delay, smoothly ? law->delay_pace : at_once);

    ticks = fmax(ticks, ds_compensation_retune(compensation(link, law), pace));
    return fmax(ticks, ds_ramp_aim(&link->gain, law->gain, pace));
}

double ds_link_rest(struct ds_link *link, const struct ds_link_law *law, double x)
{
    ds_compensation_rest(compensation(link, law), x);
    link->indicators.primed = false;
    link->x = x;
    ds_delay_fill(&link->lines[DS_LINK_WANTED], x);
    ds_delay_fill(&link->lines[DS_LINK_COMMAND], law->compensator.weights[0] * x);
    return link->lines[DS_LINK_COMMAND].before;
}

double ds_link_load(struct ds_link *link, double force)
{
    link->force = ds_ramp_next(&link->gain) * force;
    return -link->force;
}

double ds_link_command(struct ds_link *link, const struct ds_link_law *law,
                       const struct ds_compensator_input *input)
{
    struct ds_delay *line = &link->lines[DS_LINK_COMMAND];

    link->x_step = input->port.x - link->x;
    link->x = input->port.x;
    link->back = ds_ramp_next(&link->delay);
    ds_delay_push(line, ds_compensation_step(compensation(link, law), input, link->weights));
    return ds_delay_read(line, link->back);
}

/*
 * The loop has no delay when the force belongs to the middle of the model's step. So that is where
 * the position is wanted, and the measured one is delayed to the moment of its force.
 */
void ds_link_indicate(struct ds_link *link, const struct ds_link_law *law, double position,
                      double fade, double supplied, double values[DS_INDICATORS])
{
    struct ds_delay *wanted = &link->lines[DS_LINK_WANTED];
    struct ds_delay *measured = &link->lines[DS_LINK_MEASURED];
    double period = law->compensator.period;

    if (!link->indicators.primed)
        ds_delay_fill(measured, position);
    ds_delay_push(wanted, link->x);
    ds_delay_push(measured, position);

    struct ds_indicator_input input = {.wanted = fade * ds_delay_read(wanted, link->back + 0.5),
                                       .measured = ds_delay_read(measured, law->force_lag),
                                       .added_delay = link->back * period,
                                       .force = link->force,
                                       .model_step = fade * link->x_step,
                                       .supplied = supplied};

    ds_indicators_step(&law->indicators, &link->indicators, &input, period, values);
}

void ds_link_expose(struct ds_link *link, const struct ds_link_law *law,
                    struct ds_exposure *exposure)
{
    ds_expose_line(exposure, &link->lines[DS_LINK_COMMAND], &law->delay);
    ds_compensation_expose(compensation(link, law), exposure);
}
