#include "ctl/plot/run_signals.h"

#include "rpc/member.h"

#include <math.h>
#include <string.h>

enum {
    MAX_UNITS = 3,
    MAX_OF_A_UNIT = 3,
};

const char *ds_quantity_name(const char *unit)
{
    static const char *const names[][2] = {
        {"m", "displacement"},
        {"m/s", "velocity"},
        {"m/s2", "acceleration"},
        {"rad", "angle"},
        {"rad/s", "rate"},
        {"rad/s2", "accel."},
        {"N", "force"},
        {"N m", "torque, energy"},
        {"V", "voltage"},
        {"A", "current"},
        {"s", "time"},
        {"Hz", "frequency"},
    };

    for (size_t i = 0; i < DS_COUNT(names); i++) {
        if (ds_text_equal(unit, names[i][0]))
            return names[i][1];
    }
    return "";
}

static double limit_of(const struct ds_run_info *info, const char *trip, const char *key)
{
    char name[DS_PATH_SIZE];

    ds_text_format(name, sizeof name, "trips.%s.%s", trip, key);

    const json_t *value = json_object_get(json_object_get(info->metadata, "parameters"), name);

    return json_is_number(value) ? json_number_value(value) : NAN;
}

struct ds_trip_limits ds_run_trip_limits(const struct ds_run_info *info, const char *signal)
{
    json_t *trips = json_object_get(json_object_get(info->metadata, "configuration"), "trips");
    struct ds_trip_limits limits = {-INFINITY, INFINITY};
    const char *name;
    json_t *trip;

    json_object_foreach(trips, name, trip)
    {
        const char *watched = ds_member_optional(trip, "signal");
        double max_abs = limit_of(info, name, "max_abs");

        if (!watched || !ds_text_equal(watched, signal))
            continue;
        limits.low = fmax(limits.low, fmax(-max_abs, limit_of(info, name, "min")));
        limits.high = fmin(limits.high, fmin(max_abs, limit_of(info, name, "max")));
    }
    return limits;
}

static bool varies(struct ds_extent extent)
{
    return extent.max - extent.min > 1e-9 * fabs(extent.max);
}

static void add_if_room(struct ds_choice *choice, const struct ds_signal *signals, size_t index)
{
    size_t units = 0;
    size_t alike = 0;

    for (size_t i = 0; i < choice->count; i++) {
        const char *unit = signals[choice->index[i]].unit.text;
        size_t first = 0;

        if (choice->index[i] == index)
            return;
        while (!ds_text_equal(signals[choice->index[first]].unit.text, unit))
            first++;
        units += first == i;
        alike += ds_text_equal(unit, signals[index].unit.text);
    }
    if (alike ? alike < MAX_OF_A_UNIT : units < MAX_UNITS)
        choice->index[choice->count++] = index;
}

/* Adds those that vary, and whose names begin so. `unit` is NULL for any. */
static void add_group(struct ds_choice *choice, const struct ds_run_info *info,
                      const struct ds_extent *extents, const char *prefix, const char *unit)
{
    const struct ds_signal *signals = info->signals;

    for (size_t i = 0; i < info->signal_count; i++) {
        if (ds_text_starts(signals[i].name, prefix) && varies(extents[i]) &&
            (!unit || ds_text_equal(signals[i].unit.text, unit)))
            add_if_room(choice, signals, i);
    }
}

void ds_run_main_signals(const struct ds_run_info *info, const struct ds_extent *extents,
                         struct ds_choice *choice)
{
    choice->count = 0;
    add_group(choice, info, extents, "model.", "m");
    add_group(choice, info, extents, "model.", "rad");
    if (choice->count == 0)
        add_group(choice, info, extents, "model.x", NULL);

    /* After a fault the model is still, and the question is what the rig did. */
    if (json_is_object(json_object_get(info->metadata, "flight"))) {
        add_group(choice, info, extents, "outputs.", NULL);
        add_group(choice, info, extents, "inputs.", NULL);
    } else if (choice->count == 0) {
        add_group(choice, info, extents, "inputs.", NULL);
    }

    bool has_response = choice->count > 0;

    add_group(choice, info, extents, "excitation.", NULL);
    add_group(choice, info, extents, "feedback.out", NULL);
    if (!has_response || info->signal_count <= MAX_OF_A_UNIT)
        add_group(choice, info, extents, "", NULL);

    bool all_still = choice->count == 0;

    for (size_t i = 0; all_still && i < info->signal_count; i++)
        add_if_room(choice, info->signals, i);
}
