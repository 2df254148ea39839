#include "daq/limits.h"

#include <math.h>

/* A test's safe action may take this many times as long as the bench's, and this many s more. */
#define SLOWEST_FACTOR 2
#define SLOWEST_EXTRA 1.0

struct stated {
    double limit;
    struct ds_limits limits;
};

#define FIELD(name) offsetof(struct stated, name)

const struct ds_param ds_limits_params[] = {
    {"limit", "The output stays within plus and minus this.", FIELD(limit), .unit = "U",
     .flags = DS_PARAM_OPTIONAL | DS_PARAM_POSITIVE},
    {"min", "The lowest value, where the range is not symmetric.", FIELD(limits.min), .unit = "U",
     .flags = DS_PARAM_OPTIONAL},
    {"max", "The highest value, where the range is not symmetric.", FIELD(limits.max), .unit = "U",
     .flags = DS_PARAM_OPTIONAL},
    {"slew", "The fastest that the output may change.", FIELD(limits.slew), .unit = "U/s",
     .flags = DS_PARAM_OPTIONAL | DS_PARAM_POSITIVE},
    {0},
};

static const char *const actions[] = {"value", "hold", NULL};

const struct ds_param ds_safe_params[] = {
    {"action", "Whether the output goes to a value or stays where it is.",
     FIELD(limits.safe_action), DS_PARAM_CHOICE, .fallback = "value", .choices = actions},
    {"value", "Where the output goes; 0 unless stated.", FIELD(limits.safe_value), .unit = "U",
     .flags = DS_PARAM_OPTIONAL},
    {"slew", "How fast it goes there. A position needs this; any other output steps without it.",
     FIELD(limits.safe_slew), .unit = "U/s", .flags = DS_PARAM_OPTIONAL | DS_PARAM_POSITIVE},
    {0},
};

static void check_range(const struct ds_section *output, const struct ds_limits *bench,
                        const struct ds_limits *limits)
{
    struct ds_unit_text unit = ds_unit_text(output->units.U);
    const char *key = ds_section_has(output, "limit") ? "limit" : NULL;

    if (!isfinite(limits->min) || !isfinite(limits->max))
        ds_section_problem(output, NULL, "every output needs a range: give limit, or min and max");
    else if (limits->min >= limits->max)
        ds_section_problem(output, "min", "must be below the highest value, %g %s", limits->max,
                           unit.text);
    else if (bench && (limits->min < bench->min || limits->max > bench->max))
        ds_section_problem(output, key, "a test may only tighten the bench's range, %g to %g %s",
                           bench->min, bench->max, unit.text);

    if (bench && limits->slew > bench->slew)
        ds_section_problem(output, "slew", "a test may only tighten the bench's slew, %g %s/s",
                           bench->slew, unit.text);
}

static void check_safe(const struct ds_section *safe, const struct ds_limits *bench,
                       const struct ds_limits *limits)
{
    struct ds_unit_text unit = ds_unit_text(safe->units.U);
    bool moves = limits->safe_action == DS_SAFE_VALUE;

    if (bench && bench->safe_action == DS_SAFE_HOLD && moves)
        ds_section_problem(safe, NULL, "must be the bench's safe action, which is to hold");
    else if (bench && bench->safe_action == DS_SAFE_VALUE &&
             (!moves || limits->safe_value != bench->safe_value ||
              limits->safe_slew > bench->safe_slew))
        ds_section_problem(safe, NULL,
                           "must be the bench's safe action: to %g %s, at up to %g %s/s",
                           bench->safe_value, unit.text, bench->safe_slew, unit.text);
    else if (!moves && ds_section_has(safe, "value"))
        ds_section_problem(safe, "value", "an output that holds has no safe value");
    else if (moves && limits->min < limits->max &&
             (limits->safe_value < limits->min || limits->safe_value > limits->max))
        ds_section_problem(safe, "value", "must lie in the output's range, %g to %g %s",
                           limits->min, limits->max, unit.text);
    else if (moves && isinf(limits->safe_slew) && ds_unit_is_position(safe->units.U))
        ds_section_problem(safe, "slew", "missing; a step would slam the actuator, so give %s/s",
                           unit.text);
}

static double longest_way(const struct ds_limits *limits)
{
    return fmax(limits->max - limits->safe_value, limits->safe_value - limits->min);
}

/* The drive stays on until the safe action is over, so a crawl would undo the bench's. */
static void keep_safe_pace(const struct ds_section *safe, const struct ds_limits *bench,
                           double stated, struct ds_limits *limits)
{
    double allowed = SLOWEST_FACTOR * longest_way(bench) / bench->safe_slew + SLOWEST_EXTRA;
    double least = fmin(longest_way(limits) / allowed, bench->safe_slew);

    if (stated < least)
        ds_section_problem(safe, "slew",
                           "would keep the drive on for %g s after a fault, and the bench allows "
                           "%g s; give at least %g %s/s, or tighten the range",
                           longest_way(limits) / stated, allowed, least * 1.00001,
                           ds_unit_text(safe->units.U).text);
    limits->safe_slew = fmax(limits->safe_slew, least);
}

static void read_safe(struct ds_section *output, const struct ds_limits *bench,
                      struct stated *stated)
{
    struct ds_section safe = ds_section_open_short(output, "safe", "action");
    struct ds_limits *limits = &stated->limits;

    if (!safe.node && !bench)
        ds_section_problem(&safe, NULL, "missing; give hold, or {value: ..., slew: ...}");

    bool read = safe.node && ds_section_read(&safe, ds_safe_params, stated);
    double stated_slew = limits->safe_slew;

    limits->safe_slew = fmin(stated_slew, limits->slew);
    if (read || (bench && !safe.node))
        check_safe(&safe, bench, limits);
    if (bench && bench->safe_action == DS_SAFE_VALUE && limits->safe_value == bench->safe_value)
        keep_safe_pace(&safe, bench, stated_slew, limits);
    ds_section_close(&safe);
}

bool ds_limits_read(struct ds_section *output, const struct ds_limits *bench,
                    struct ds_limits *limits)
{
    static const struct ds_limits none = {-INFINITY,     INFINITY, INFINITY,
                                          DS_SAFE_VALUE, 0,        INFINITY};
    size_t problems_before = output->reader->problems->found;
    struct stated stated = {INFINITY, bench ? *bench : none};

    if (ds_section_read(output, ds_limits_params, &stated)) {
        if (isfinite(stated.limit)) {
            stated.limits.min = ds_section_has(output, "min")
                                    ? fmax(stated.limits.min, -stated.limit)
                                    : -stated.limit;
            stated.limits.max = ds_section_has(output, "max")
                                    ? fmin(stated.limits.max, stated.limit)
                                    : stated.limit;
        }
        check_range(output, bench, &stated.limits);
    }
    read_safe(output, bench, &stated);

    *limits = stated.limits;
    return output->reader->problems->found == problems_before;
}

double ds_limits_approach(double from, double to, double step)
{
    return to > from + step ? from + step : to < from - step ? from - step : to;
}

double ds_limits_safe_step(const struct ds_limits *limits, double present, double period)
{
    if (limits->safe_action == DS_SAFE_HOLD)
        return present;
    return ds_limits_approach(present, limits->safe_value, limits->safe_slew * period);
}

bool ds_limits_is_safe(const struct ds_limits *limits, double present)
{
    return limits->safe_action == DS_SAFE_HOLD || present == limits->safe_value;
}
