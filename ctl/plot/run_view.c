#include "ctl/plot/run_view.h"

#include <math.h>
#include <stdlib.h>

/* A time that is a whole number of ticks, but for rounding, includes that tick. */
#define TICK_SLACK 1e-6

struct column {
    bool seen;
    uint32_t flags;
    double from;
};

static bool set_times(struct ds_run_view *view, struct ds_run_reader *reader, double from,
                      double to, struct ds_error *error)
{
    uint64_t last;

    if (view->info->rows == 0)
        return DS_FAIL(error, "the run has no rows%s", view->info->complete ? "" : " yet");
    if (!ds_run_reader_tick(reader, 0, &view->origin, error) ||
        !ds_run_reader_tick(reader, view->info->rows - 1, &last, error))
        return false;
    if (last < view->origin)
        return DS_FAIL(error, "the run is damaged: its last row comes before its first");

    double end = (double)(last - view->origin) / view->info->rate;

    if (from >= to)
        return DS_FAIL(error, "the plot would begin at %g s and end at %g s; it must begin first",
                       from, to);
    if (from > end || to < 0)
        return DS_FAIL(error, "the run lasts from 0 to %g s, and has nothing %s %g s", end,
                       to < 0 ? "before" : "after", to < 0 ? to : from);

    view->from = fmax(from, 0);
    view->to = fmin(to, end);
    view->reaches_end = view->to == end;
    return true;
}

static void add_row(struct ds_run_view *view, const struct ds_choice *choice,
                    const struct ds_row *row, struct column *columns)
{
    double time = (double)(row->tick - view->origin) / view->info->rate;
    double place = (time - view->from) / (view->to - view->from) * DS_ENVELOPE_COLUMNS;
    size_t column = (size_t)fmin(fmax(place, 0), DS_ENVELOPE_COLUMNS - 1);

    for (size_t i = 0; i < choice->count; i++) {
        struct ds_envelope *envelope = view->envelopes[choice->index[i]];

        if (row->flags & DS_ROW_GAP)
            ds_envelope_add(envelope, column, time, NAN);
        ds_envelope_add(envelope, column, time, row->values[choice->index[i]]);
    }
    if (!columns[column].seen)
        columns[column] = (struct column){.seen = true, .from = time};
    columns[column].flags |= row->flags;
    view->rows++;
}

static void find_bands(struct ds_run_view *view, const struct column *columns)
{
    struct ds_band *open = NULL;

    for (size_t i = 0; i < DS_ENVELOPE_COLUMNS; i++) {
        bool fault = columns[i].flags & DS_ROW_FAULT;
        bool shaded = fault || !(columns[i].flags & DS_ROW_RUNNING);
        enum ds_tone tone = fault ? DS_TONE_ALARM : DS_TONE_PLAIN;

        if (!columns[i].seen)
            continue;
        if (open && (!shaded || open->tone != tone)) {
            open->to = columns[i].from;
            open = NULL;
        }
        if (shaded && !open) {
            open = &view->bands[view->band_count++];
            *open =
                (struct ds_band){columns[i].from, view->to, fault ? "fault" : "not running", tone};
        }
    }
}

static bool read_rows(struct ds_run_view *view, struct ds_run_reader *reader,
                      const struct ds_choice *choice, struct ds_error *error)
{
    double rate = view->info->rate;
    uint64_t first = view->origin + (uint64_t)fmax(ceil(view->from * rate - TICK_SLACK), 0);
    uint64_t last = view->origin + (uint64_t)(view->to * rate + TICK_SLACK);
    struct column columns[DS_ENVELOPE_COLUMNS] = {{0}};
    struct ds_row row;
    enum ds_read outcome;

    if (!ds_run_reader_seek_tick(reader, first, error))
        return false;
    while ((outcome = ds_run_reader_row(reader, &row, error)) == DS_READ_ONE && row.tick <= last)
        add_row(view, choice, &row, columns);
    if (outcome == DS_READ_FAILED)
        return false;
    if (view->rows == 0)
        return DS_FAIL(error, "the run has no row from %g to %g s; choose a longer time",
                       view->from, view->to);

    for (size_t i = 0; i < choice->count; i++)
        ds_envelope_finish(view->envelopes[choice->index[i]]);
    find_bands(view, columns);
    return true;
}

struct ds_run_view *ds_run_view_read(struct ds_run_reader *reader, const struct ds_choice *choice,
                                     double from, double to, struct ds_error *error)
{
    struct ds_run_view *view = calloc(1, sizeof *view);
    bool allocated = view;

    for (size_t i = 0; allocated && i < choice->count; i++) {
        view->envelopes[choice->index[i]] = calloc(1, sizeof(struct ds_envelope));
        allocated = view->envelopes[choice->index[i]];
    }
    if (allocated) {
        view->info = ds_run_reader_info(reader);
        if (set_times(view, reader, from, to, error) && read_rows(view, reader, choice, error))
            return view;
    } else {
        ds_error_set(error, "out of memory");
    }
    ds_run_view_destroy(view);
    return NULL;
}

void ds_run_view_destroy(struct ds_run_view *view)
{
    for (size_t i = 0; view && i < DS_MAX_SIGNALS; i++)
        free(view->envelopes[i]);
    free(view);
}
