#include "ctl/panel/reduce.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/spectrum.h"
#include "ctl/call.h"
#include "ctl/plot/envelope.h"
#include "rpc/json.h"

#define SHORTEST_SEGMENT 32
#define SPECTRUM_COLUMNS 240

/* A value that is missing is a break. */
static void append_point(json_t *line, int64_t tick, const char *key, double value)
{
    json_array_append_new(json_object_get(line, "ticks"),
                          isnan(value) ? json_null() : json_integer(tick));
    json_array_append_new(json_object_get(line, key), ds_json_number(value));
}

json_t *ds_reduce_trace(const struct ds_trail *trail, size_t signal, struct ds_columns columns)
{
    struct ds_envelope *envelope = ds_allocated(calloc(1, sizeof *envelope));
    json_t *line = json_pack("{s[] s[]}", "ticks", "values");

    for (int64_t tick = columns.from; tick < columns.to; tick++)
        ds_envelope_add(envelope, (size_t)((tick - columns.from) / columns.step), (double)tick,
                        ds_trail_value(trail, signal, tick));
    ds_envelope_finish(envelope);

    /* The page joins this piece to the one before. */
    if (columns.from < columns.to && isnan(ds_trail_value(trail, signal, columns.from)))
        append_point(line, 0, "values", NAN);
    for (size_t i = 0; i < envelope->count; i++)
        append_point(line, isnan(envelope->x[i]) ? 0 : (int64_t)envelope->x[i], "values",
                     envelope->y[i]);
    free(envelope);
    return line;
}

static void append_pair(json_t *line, int64_t tick, double x, double y)
{
    append_point(line, tick, "x", x);
    json_array_append_new(json_object_get(line, "y"), ds_json_number(y));
}

static bool has_pair(const struct ds_trail *trail, const size_t signals[2], int64_t tick)
{
    return !isnan(ds_trail_value(trail, signals[0], tick)) &&
           !isnan(ds_trail_value(trail, signals[1], tick));
}

/* Of ticks of which none is missing. */
static void append_extremes(json_t *line, const struct ds_trail *trail, const size_t signals[2],
                            int64_t from, int64_t to)
{
    int64_t least[2] = {from, from};
    int64_t greatest[2] = {from, from};

    for (int64_t tick = from; tick < to; tick++) {
        for (int k = 0; k < 2; k++) {
            double value = ds_trail_value(trail, signals[k], tick);

            if (value < ds_trail_value(trail, signals[k], least[k]))
                least[k] = tick;
            if (value > ds_trail_value(trail, signals[k], greatest[k]))
                greatest[k] = tick;
        }
    }
    for (int64_t tick = from; tick < to; tick++) {
        if (tick == least[0] || tick == least[1] || tick == greatest[0] || tick == greatest[1])
            append_pair(line, tick, ds_trail_value(trail, signals[0], tick),
                        ds_trail_value(trail, signals[1], tick));
    }
}

json_t *ds_reduce_path(const struct ds_trail *trail, const size_t signals[2],
                       struct ds_columns columns)
{
    json_t *line = json_pack("{s[] s[] s[]}", "ticks", "x", "y");

    for (int64_t from = columns.from, to = from; from < columns.to; from = to) {
        bool present = has_pair(trail, signals, from);

        while (to < columns.to && has_pair(trail, signals, to) == present &&
               (!present || to - from < columns.step))
            to++;
        if (present)
            append_extremes(line, trail, signals, from, to);
        else
            append_pair(line, 0, NAN, NAN);
    }
    return line;
}

static json_t *describe_spectrum(const struct ds_welch *welch)
{
    size_t bins = ds_welch_bins(welch);
    double per_column = log((double)bins) / SPECTRUM_COLUMNS;
    json_t *frequencies = json_array();
    json_t *densities = json_array();

    for (size_t bin = 1; bin < bins;) {
        double end = (double)bin * exp(per_column);
        size_t highest = bin;

        for (bin++; bin < bins && (double)bin < end; bin++) {
            if (ds_welch_power(welch, 0, bin) > ds_welch_power(welch, 0, highest))
                highest = bin;
        }
        json_array_append_new(frequencies, json_real(ds_welch_frequency(welch, highest)));
        json_array_append_new(densities, ds_json_number(sqrt(ds_welch_power(welch, 0, highest))));
    }
    return json_pack("{so so sf}", "frequencies", frequencies, "densities", densities, "resolution",
                     ds_welch_frequency(welch, 1));
}

json_t *ds_reduce_spectrum(const struct ds_trail *trail, size_t signal, int64_t ticks)
{
    int64_t rows = ticks < trail->end - trail->begin ? ticks : trail->end - trail->begin;
    int64_t length = SHORTEST_SEGMENT;
    struct ds_error error;

    /* Three to six segments, of which the last ends with the newest row. */
    while (4 * length <= rows)
        length *= 2;

    struct ds_welch *welch =
        ds_welch_create((struct ds_welch_shape){1, 0, (size_t)length, trail->rate}, &error);

    for (int64_t tick = trail->end - rows + rows % (length / 2); welch && tick < trail->end; tick++)
        ds_welch_push(welch, &(double){ds_trail_value(trail, signal, tick)});

    json_t *spectrum = welch && ds_welch_segments(welch) ? describe_spectrum(welch) : json_null();

    ds_welch_destroy(welch);
    return spectrum;
}
