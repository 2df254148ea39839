#include "ctl/live/history.h"

#include <math.h>
#include <stdlib.h>

#include "ctl/call.h"
#include "rpc/member.h"

#define MAX_VALUES 16e6
#define FIRST_SIGNAL 3 /* in a row, after tick, time and flags */

struct ds_history *ds_history_create(const json_t *answer, double seconds)
{
    struct ds_history *history = ds_allocated(calloc(1, sizeof *history));

    history->signals = json_incref(json_object_get(answer, "signals"));
    history->width = json_array_size(history->signals);
    history->rate = ds_member_number(answer, "rate");

    double most = floor(MAX_VALUES / fmax((double)history->width, 1));

    history->capacity = (int64_t)fmin(fmax(round(seconds * history->rate), 1), most);
    history->values =
        ds_allocated(calloc((size_t)history->capacity * history->width + 1, sizeof(double)));
    history->lost = ds_allocated(calloc((size_t)history->capacity, sizeof(bool)));
    return history;
}

void ds_history_destroy(struct ds_history *history)
{
    if (!history)
        return;

    json_decref(history->signals);
    free(history->values);
    free(history->lost);
    free(history);
}

static int64_t later(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static double *ring_of(const struct ds_history *history, size_t signal)
{
    return history->values + signal * (size_t)history->capacity;
}

static void add_row(struct ds_history *history, const json_t *row)
{
    int64_t tick = json_integer_value(json_array_get(row, 0));

    if (tick < history->end)
        return;
    if (history->begin == history->end)
        history->begin = history->end = tick;

    history->begin = later(history->begin, tick + 1 - history->capacity);
    for (int64_t skipped = later(history->end, history->begin); skipped < tick; skipped++)
        history->lost[skipped % history->capacity] = true;
    history->end = tick + 1;

    int64_t place = tick % history->capacity;

    history->lost[place] = false;
    for (size_t i = 0; i < history->width; i++) {
        const json_t *value = json_array_get(row, FIRST_SIGNAL + i);

        ring_of(history, i)[place] = json_is_number(value) ? json_number_value(value) : NAN;
    }
}

void ds_history_add(struct ds_history *history, const json_t *params)
{
    const json_t *rows = json_object_get(params, "rows");

    history->dropped = ds_member_whole(params, "dropped");
    for (size_t i = 0; i < json_array_size(rows); i++)
        add_row(history, json_array_get(rows, i));
}

double ds_history_value(const struct ds_history *history, size_t signal, int64_t tick)
{
    if (tick < history->begin || tick >= history->end || history->lost[tick % history->capacity])
        return NAN;
    return ring_of(history, signal)[tick % history->capacity];
}

struct ds_history_column ds_history_column(const struct ds_history *history, size_t signal,
                                           int64_t from, int64_t to)
{
    struct ds_history_column column = {.min = INFINITY, .max = -INFINITY};
    const double *ring = ring_of(history, signal);
    int64_t tick = later(from, history->begin);

    for (int64_t place = tick % history->capacity; tick < to && tick < history->end; tick++) {
        double value = ring[place];

        if (history->lost[place]) {
            column.gap = true;
        } else if (isnan(value)) {
            column.not_finite = true;
        } else {
            column.min = value < column.min ? value : column.min;
            column.max = value > column.max ? value : column.max;
        }
        place = place + 1 < history->capacity ? place + 1 : 0;
    }
    if (column.min > column.max)
        column.min = column.max = NAN;
    return column;
}
