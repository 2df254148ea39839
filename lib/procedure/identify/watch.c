#include "procedure/identify/watch.h"

#include <math.h>

#define MOST_COLOUR 2 /* by which noise may exceed the white noise that changes as much */
#define BLUR 0.4      /* the noise, in steps, that makes a converter linear on average */
#define BIAS 0.4      /* of a sine of one step; it falls with the amplitude to the power 3/2 */

void ds_margins_list(struct ds_margins *margins, const struct ds_plan *plan)
{
    margins->count = 0;
    for (size_t i = 0; i < plan->trip_count; i++) {
        const struct ds_trip_plan *trip = &plan->trips[i];
        struct ds_margin *margin = &margins->at[margins->count++];

        *margin = (struct ds_margin){"",        trip->source,    trip->min,
                                     trip->max, .low = INFINITY, .high = -INFINITY};
        ds_text_format(margin->name, sizeof margin->name, "trips.%s", trip->name);
    }
    for (size_t i = 0; i < ds_plan_count(plan, DS_STAGE_OUTPUTS); i++) {
        const struct ds_limits *limits = &plan->outputs[i].limits;
        size_t signal = plan->first[DS_STAGE_OUTPUTS] + i;
        struct ds_margin *margin = &margins->at[margins->count++];

        *margin = (struct ds_margin){"",          {1, {{signal, 1}}}, limits->min,
                                     limits->max, .low = INFINITY,    .high = -INFINITY};
        ds_text_format(margin->name, sizeof margin->name, "the limit of %s",
                       plan->signals[signal].name);
    }
}

void ds_margins_rest(struct ds_margins *margins, const double *row)
{
    for (size_t i = 0; i < margins->count; i++) {
        struct ds_margin *margin = &margins->at[i];
        double value = ds_source_value(&margin->source, row);

        margin->low = fmin(margin->low, value);
        margin->high = fmax(margin->high, value);
    }
}

void ds_margins_see(struct ds_margins *margins, const double *row)
{
    for (size_t i = 0; i < margins->count; i++) {
        struct ds_margin *margin = &margins->at[i];
        double value = ds_source_value(&margin->source, row);
        double used = value > margin->high  ? (value - margin->high) / (margin->max - margin->high)
                      : value < margin->low ? (margin->low - value) / (margin->low - margin->min)
                                            : 0;

        margin->moved |= used > 0;
        if (used > margins->used) {
            margins->used = used;
            margins->tightest = i;
        }
    }
}

void ds_floor_see(struct ds_floor *floor, double value, bool at_rest)
{
    double change = floor->begun ? fabs(value - floor->last) : 0;

    if (change > 0 && (floor->step == 0 || change < floor->step))
        floor->step = change;
    floor->last = value;
    floor->begun = true;
    if (!at_rest)
        return;

    double miss = value - floor->mean;

    floor->count++;
    floor->changes += change * change;
    floor->mean += miss / floor->count;
    floor->squares += miss * (value - floor->mean);
}

static double at_rest(const struct ds_floor *floor)
{
    return sqrt(floor->squares / fmax(floor->count - 1, 1));
}

double ds_floor_unrest(const struct ds_floor *floor)
{
    return fmax(at_rest(floor), floor->step / sqrt(12));
}

double ds_floor_noise(const struct ds_floor *floor)
{
    double white = sqrt(floor->changes / (2 * fmax(floor->count, 1)));

    return fmax(fmin(at_rest(floor), MOST_COLOUR * white), floor->step / sqrt(12));
}

static double bare_step(const struct ds_floor *floor)
{
    return at_rest(floor) < BLUR * floor->step ? floor->step : 0;
}

double ds_floor_bias(const struct ds_floor *floor, double amplitude)
{
    return amplitude > 0 ? BIAS * pow(bare_step(floor) / amplitude, 1.5) : 0;
}

double ds_floor_least(const struct ds_floor *floor, double bias)
{
    return bare_step(floor) * pow(BIAS / bias, 2.0 / 3);
}
