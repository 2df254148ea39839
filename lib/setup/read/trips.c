/* The trips section. */
#include <math.h>

#include "setup/builder.h"

struct bounds {
    double max_abs, min, max;
};

static const struct ds_param signal_params[] = {
    {"signal", "What it watches: any signal, or a sum of them.", 0, .kind = DS_PARAM_TEXT},
    {0},
};

#define FIELD(name) offsetof(struct bounds, name)

static const struct ds_param bound_params[] = {
    {"max_abs", "It trips beyond plus or minus this.", FIELD(max_abs), .unit = "U",
     .flags = DS_PARAM_LIVE | DS_PARAM_OPTIONAL | DS_PARAM_POSITIVE},
    {"min", "It trips below this.", FIELD(min), .unit = "U",
     .flags = DS_PARAM_LIVE | DS_PARAM_OPTIONAL},
    {"max", "It trips above this.", FIELD(max), .unit = "U",
     .flags = DS_PARAM_LIVE | DS_PARAM_OPTIONAL},
    {0},
};

void ds_list_trips(const struct ds_reference *reference)
{
    ds_list(reference, "trips.NAME", NULL,
            "A limit whose passing is a fault on that tick. Inputs and pre blocks are watched at "
            "all times, other signals while they are in use. U is the signal's unit.",
            signal_params);
    ds_list(reference, "trips.NAME", NULL, NULL, bound_params);
}

static void read_trip(struct ds_builder *builder, struct ds_section *entry,
                      struct ds_trip_plan *trip)
{
    struct ds_traits traits = ds_read_source(builder, entry, signal_params, NULL, &trip->source);
    struct bounds bounds = {INFINITY, -INFINITY, INFINITY};

    entry->units.U = traits.unit;
    entry->units_unknown = traits.unit_unknown;

    bool read = ds_section_read(entry, bound_params, &bounds);

    trip->min = fmax(bounds.min, -bounds.max_abs);
    trip->max = fmin(bounds.max, bounds.max_abs);
    if (read && isinf(trip->min) && isinf(trip->max) && !entry->malformed)
        ds_section_problem(entry, NULL, "give a bound: max_abs, min or max");
    else if (trip->min >= trip->max)
        ds_section_problem(entry, NULL, "no value lies between its bounds, %g and %g", trip->min,
                           trip->max);
    ds_section_close(entry);

    /* The analysis and the reference leave the indicators at zero. */
    for (size_t i = 0; i < trip->source.count; i++) {
        if (builder->traits[trip->source.terms[i].signal].stage == DS_STAGE_INDICATORS &&
            (builder->test->options.analysed || builder->test->options.coupled)) {
            trip->min = -INFINITY;
            trip->max = INFINITY;
        }
    }

    ds_text_copy(trip->name, sizeof trip->name, entry->node->key);
    if (trip->source.count)
        ds_text_copy(trip->signal, sizeof trip->signal, ds_node_child(entry->node, "signal")->text);
    trip->unit = ds_unit_text(traits.unit);
    trip->stage = traits.stage;
}

void ds_read_trips(struct ds_builder *builder)
{
    struct ds_plan *plan = builder->plan;
    struct ds_section trips = ds_section_open(&builder->root, "trips");
    struct ds_section entry = {0};

    while (ds_section_next(&trips, NULL, &entry) &&
           ds_check_room(&entry, plan->trip_count, DS_MAX_TRIPS, "trips"))
        read_trip(builder, &entry, &plan->trips[plan->trip_count++]);
}
