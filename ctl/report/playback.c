#include "ctl/report/playback.h"

#include <math.h>
#include <stdlib.h>

#include "ctl/output.h"
#include "ctl/report/listing.h"

/* A time that is a whole number of ticks, but for rounding, includes that tick. */
#define TICK_SLACK 1e-6
#define MAX_TICKS 0x1p62

uint64_t ds_event_tick(const json_t *event)
{
    json_int_t tick = json_integer_value(json_object_get(event, "tick"));

    return tick > 0 ? (uint64_t)tick : 0;
}

bool ds_event_is(const json_t *event, const char *kind)
{
    return ds_text_equal(ds_member_text(event, "event"), kind);
}

/* They come almost in order. Those of one tick keep theirs. */
static bool read_events(struct ds_playback *recording)
{
    json_t *events = recording->events;
    enum ds_read outcome;
    json_t *event;

    while ((outcome = ds_run_reader_event(recording->reader, &event, &recording->error)) ==
           DS_READ_ONE) {
        size_t place = json_array_size(events);

        while (place > 0 && ds_event_tick(json_array_get(events, place - 1)) > ds_event_tick(event))
            place--;
        if (json_array_insert_new(events, place, event) != 0)
            return DS_FAIL(&recording->error, "out of memory");
    }
    return outcome == DS_READ_END;
}

static uint64_t tick_of_row(struct ds_playback *recording, uint64_t index)
{
    uint64_t tick = 0;

    recording->failed |= !ds_run_reader_tick(recording->reader, index, &tick, &recording->error);
    return tick;
}

static bool find_ends(struct ds_playback *recording)
{
    uint64_t rows = recording->info->rows;

    recording->origin =
        rows ? tick_of_row(recording, 0) : ds_event_tick(json_array_get(recording->events, 0));
    recording->last = rows ? tick_of_row(recording, rows - 1) : recording->origin;
    recording->from = recording->origin;
    recording->to = recording->last;
    recording->rows = rows;
    return !recording->failed &&
           (recording->origin <= recording->last ||
            DS_FAIL(&recording->error, "the run is damaged: its last row comes before its first"));
}

bool ds_playback_open(struct ds_call *call, const char *run, struct ds_playback *recording)
{
    char path[PATH_MAX];

    *recording = (struct ds_playback){.events = ds_allocated(json_array())};
    if (!ds_run_locate(call, run, &recording->folder))
        return false;

    const char *folder = recording->folder.text;

    ds_text_copy(recording->name, sizeof recording->name,
                 basename(realpath(folder, path) ? path : folder));
    recording->reader = ds_run_reader_open(folder, &recording->error);
    recording->info = recording->reader ? ds_run_reader_info(recording->reader) : NULL;
    if (recording->reader && read_events(recording) && find_ends(recording))
        return true;

    ds_call_fail_error(call, &recording->error);
    return false;
}

void ds_playback_close(struct ds_playback *recording)
{
    ds_run_reader_close(recording->reader);
    json_decref(recording->events);
}

double ds_playback_time(const struct ds_playback *recording, uint64_t tick)
{
    return (double)(int64_t)(tick - recording->origin) / recording->info->rate;
}

uint64_t ds_playback_tick(const struct ds_playback *recording, double time)
{
    return recording->origin + (uint64_t)fmin(time * recording->info->rate + TICK_SLACK, MAX_TICKS);
}

static uint64_t rows_before(struct ds_playback *recording, uint64_t tick)
{
    uint64_t low = 0;

    for (uint64_t high = recording->info->rows; low < high && !recording->failed;) {
        uint64_t middle = low + (high - low) / 2;

        if (tick_of_row(recording, middle) < tick)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool ds_playback_narrow(struct ds_call *call, struct ds_playback *recording)
{
    double end = ds_playback_time(recording, recording->last);
    double from = ds_call_number(call, &ds_option_from, 0);
    double to = ds_call_number(call, &ds_option_to, INFINITY);

    if (!ds_call_has(call, &ds_option_from) && !ds_call_has(call, &ds_option_to))
        return true;
    if (from > to)
        return ds_call_fail(call, DS_EXIT_USAGE, "--from, %g s, is after --to, %g s", from, to);
    if (from > end)
        return ds_call_fail(call, DS_EXIT_FAILED,
                            "the run lasts from 0 to %g s, and has nothing after %g s", end, from);

    uint64_t first = rows_before(
        recording,
        recording->origin + (uint64_t)fmax(ceil(from * recording->info->rate - TICK_SLACK), 0));
    uint64_t beyond = rows_before(recording, ds_playback_tick(recording, to) + 1);

    if (!recording->failed && beyond <= first)
        return ds_call_fail(call, DS_EXIT_FAILED,
                            "the run has no row from %g to %g s; choose a longer time", from,
                            fmin(to, end));

    recording->first_row = first;
    recording->rows = beyond - first;
    recording->from = tick_of_row(recording, first);
    recording->to = tick_of_row(recording, beyond - 1);
    return !recording->failed || ds_call_fail_error(call, &recording->error);
}

void ds_playback_rewind(struct ds_playback *recording)
{
    ds_run_reader_seek(recording->reader, recording->first_row);
    recording->left = recording->rows;
}

bool ds_playback_next(struct ds_playback *recording, struct ds_row *row)
{
    if (recording->failed || recording->left == 0)
        return false;

    recording->left--;
    recording->failed = ds_run_reader_row(recording->reader, row, &recording->error) != DS_READ_ONE;
    return !recording->failed;
}

int ds_playback_find(const struct ds_playback *recording, const char *signal)
{
    for (size_t i = 0; i < recording->info->signal_count; i++) {
        if (ds_text_equal(recording->info->signals[i].name, signal))
            return (int)i;
    }
    return -1;
}

bool ds_playback_lacks_events(const struct ds_playback *recording, uint64_t tick)
{
    for (size_t i = 0; i < json_array_size(recording->events); i++) {
        const json_t *event = json_array_get(recording->events, i);

        if (ds_event_is(event, "overflow") && ds_event_tick(event) <= tick)
            return true;
    }
    return false;
}
