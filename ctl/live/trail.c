#include "ctl/live/trail.h"

#include <math.h>
#include <stdlib.h>

#include "ctl/call.h"
#include "rpc/member.h"

#define MAX_VALUES 16e6
#define FIRST_SIGNAL 3 /* in a row, after tick, time and flags */

struct ds_trail *ds_trail_create(const json_t *answer, double seconds)
{
    struct ds_trail *trail = ds_allocated(calloc(1, sizeof *trail));

    trail->signals = json_incref(json_object_get(answer, "signals"));
    trail->width = json_array_size(trail->signals);
    trail->rate = ds_member_number(answer, "rate");

    double most = floor(MAX_VALUES / fmax((double)trail->width, 1));

    trail->capacity = (int64_t)fmin(fmax(round(seconds * trail->rate), 1), most);
    trail->values =
        ds_allocated(calloc((size_t)trail->capacity * trail->width + 1, sizeof(double)));
    trail->lost = ds_allocated(calloc((size_t)trail->capacity, sizeof(bool)));
    return trail;
}

void ds_trail_destroy(struct ds_trail *trail)
{
    if (!trail)
        return;

    json_decref(trail->signals);
    free(trail->values);
    free(trail->lost);
    free(trail);
}

static int64_t later(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static double *ring_of(const struct ds_trail *trail, size_t signal)
{
    return trail->values + signal * (size_t)trail->capacity;
}

static void add_row(struct ds_trail *trail, const json_t *row)
{
    int64_t tick = json_integer_value(json_array_get(row, 0));

    if (tick < trail->end)
        return;
    if (trail->begin == trail->end)
        trail->begin = trail->end = tick;

    trail->begin = later(trail->begin, tick + 1 - trail->capacity);
    for (int64_t skipped = later(trail->end, trail->begin); skipped < tick; skipped++)
        trail->lost[skipped % trail->capacity] = true;
    trail->end = tick + 1;

    int64_t place = tick % trail->capacity;

    trail->lost[place] = false;
    for (size_t i = 0; i < trail->width; i++) {
        const json_t *value = json_array_get(row, FIRST_SIGNAL + i);

        ring_of(trail, i)[place] = json_is_number(value) ? json_number_value(value) : NAN;
    }
}

void ds_trail_add(struct ds_trail *trail, const json_t *params)
{
    const json_t *rows = json_object_get(params, "rows");

    trail->dropped = ds_member_whole(params, "dropped");
    for (size_t i = 0; i < json_array_size(rows); i++)
        add_row(trail, json_array_get(rows, i));
}

double ds_trail_value(const struct ds_trail *trail, size_t signal, int64_t tick)
{
    if (tick < trail->begin || tick >= trail->end || trail->lost[tick % trail->capacity])
        return NAN;
    return ring_of(trail, signal)[tick % trail->capacity];
}

struct ds_trail_column ds_trail_column(const struct ds_trail *trail, size_t signal, int64_t from,
                                       int64_t to)
{
    struct ds_trail_column column = {.min = INFINITY, .max = -INFINITY};
    const double *ring = ring_of(trail, signal);
    int64_t tick = later(from, trail->begin);

    for (int64_t place = tick % trail->capacity; tick < to && tick < trail->end; tick++) {
        double value = ring[place];

        if (trail->lost[place]) {
            column.gap = true;
        } else if (isnan(value)) {
            column.not_finite = true;
        } else {
            column.min = value < column.min ? value : column.min;
            column.max = value > column.max ? value : column.max;
        }
        place = place + 1 < trail->capacity ? place + 1 : 0;
    }
    if (column.min > column.max)
        column.min = column.max = NAN;
    return column;
}
