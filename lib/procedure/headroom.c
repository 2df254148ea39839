#include "procedure/headroom.h"

#include <math.h>

static size_t place_of(struct ds_headroom *headroom, const char *name)
{
    size_t place = 0;

    while (place < headroom->name_count && !ds_text_equal(headroom->names[place], name))
        place++;
    if (place == headroom->name_count)
        ds_text_copy(headroom->names[headroom->name_count++], DS_PATH_SIZE, name);
    return place;
}

static void add(struct ds_headroom *headroom, const struct ds_plan *plan, struct ds_bound bound)
{
    for (size_t i = 0; i < bound.source.count; i++) {
        size_t *signal = &bound.source.terms[i].signal;

        *signal = place_of(headroom, plan->signals[*signal].name);
    }
    headroom->bounds[headroom->bound_count++] = bound;
}

void ds_headroom_init(struct ds_headroom *headroom, const struct ds_plan *plan, const char *own)
{
    headroom->name_count = headroom->bound_count = 0;
    place_of(headroom, own);
    for (size_t i = 0; i < ds_plan_count(plan, DS_STAGE_INPUTS); i++)
        place_of(headroom, plan->signals[i].name);
    headroom->measurement_count = headroom->name_count;

    for (const struct ds_trip_plan *trip = plan->trips; trip < plan->trips + plan->trip_count;
         trip++)
        add(headroom, plan, (struct ds_bound){trip->source, trip->min, .max = trip->max});
    for (size_t i = 0; i < ds_plan_count(plan, DS_STAGE_OUTPUTS); i++) {
        struct ds_source output = {1, {{plan->first[DS_STAGE_OUTPUTS] + i, 1}}};

        add(headroom, plan,
            (struct ds_bound){output, plan->outputs[i].limits.min,
                              .max = plan->outputs[i].limits.max});
    }
}

void ds_headroom_rest(struct ds_headroom *headroom, const struct ds_row *row)
{
    memcpy(headroom->rest, row->values, headroom->name_count * sizeof *headroom->rest);
}

void ds_headroom_track(const struct ds_headroom *headroom, const struct ds_row *row,
                       struct ds_excursion *excursion)
{
    for (size_t i = 0; i < headroom->measurement_count; i++)
        excursion->peaks[i] = fmax(excursion->peaks[i], fabs(row->values[i] - headroom->rest[i]));

    for (size_t i = 0; i < headroom->bound_count; i++) {
        const struct ds_bound *bound = &headroom->bounds[i];
        double rest = ds_source_value(&bound->source, headroom->rest);
        double way = ds_source_value(&bound->source, row->values) - rest;

        excursion->used = fmax(excursion->used, way / ((way > 0 ? bound->max : bound->min) - rest));
    }
}
