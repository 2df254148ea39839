#include "setup/recording.h"

#include <stdlib.h>

#include "engine/snapshot.h"
#include "record/sampler.h"
#include "record/writer.h"
#include "setup/copies.h"
#include "setup/describe.h"

#define SYNC_TICKS 1000000 /* so that an interrupted run still opens */

struct ds_recording {
    const struct ds_engine *engine;
    size_t width;
    uint32_t flags; /* of the last row */
    struct ds_sampler *sampler;
    struct ds_run_writer *writer;
};

/* A reference's engine is driven from outside, so that would not replay. */
static bool keep_snapshot(struct ds_recording *recording, const struct ds_test *test,
                          struct ds_error *error)
{
    if (test->log.decimation != 1 || test->options.coupled)
        return true;

    size_t size = ds_snapshot_size(&test->plan);
    void *bytes = malloc(size);

    if (!bytes)
        return DS_FAIL(error, "out of memory");

    ds_snapshot_take(recording->engine, bytes);

    bool kept = ds_run_writer_snapshot(recording->writer, bytes, size, error);

    free(bytes);
    return kept;
}

static bool open_parts(struct ds_recording *recording, const char *folder,
                       const struct ds_test *test, const char *card, struct ds_error *error)
{
    recording->sampler = ds_sampler_create(test->plan.signals, recording->width, test->log.signals,
                                           test->log.decimation, error);
    if (!recording->sampler)
        return false;

    json_t *about = ds_describe_run(test, card);
    struct ds_run_description description = {.rate = test->plan.rate,
                                             .decimation = test->log.decimation,
                                             .signals = ds_sampler_signals(recording->sampler),
                                             .signal_count = ds_sampler_width(recording->sampler),
                                             .about = about};

    recording->writer = ds_run_writer_create(folder, &description, error);
    json_decref(about);
    return recording->writer && keep_snapshot(recording, test, error) &&
           ds_copies_save(test->stock, folder, error);
}

struct ds_recording *ds_recording_open(const char *folder, const struct ds_test *test,
                                       const struct ds_engine *engine, const char *card,
                                       struct ds_error *error)
{
    struct ds_recording *recording = calloc(1, sizeof *recording);

    if (!recording) {
        ds_error_set(error, "out of memory");
        return NULL;
    }
    recording->engine = engine;
    recording->width = ds_plan_signal_count(&test->plan);
    if (open_parts(recording, folder, test, card, error))
        return recording;

    if (recording->writer)
        ds_run_writer_discard(recording->writer);
    ds_sampler_destroy(recording->sampler);
    free(recording);
    return NULL;
}

static bool drain(struct ds_recording *recording, struct ds_error *error)
{
    struct ds_row row;

    while (ds_sampler_pull(recording->sampler, &row)) {
        if (!ds_run_writer_append(recording->writer, &row, error))
            return false;
    }
    return true;
}

bool ds_recording_tick(struct ds_recording *recording, uint32_t flags, struct ds_error *error)
{
    struct ds_row row;

    if (!recording)
        return true;

    row.tick = ds_engine_next_tick(recording->engine) - 1;
    row.flags = flags;
    memcpy(row.values, ds_engine_row(recording->engine), recording->width * sizeof row.values[0]);
    ds_sampler_push(recording->sampler, &row);

    bool begins = (flags & ~recording->flags & DS_ROW_RUNNING) &&
                  ds_engine_status(recording->engine).test_tick == row.tick;

    recording->flags = flags;
    return drain(recording, error) &&
           (!begins || ds_recording_event(recording, row.tick, "begin", NULL, NULL, error)) &&
           ((row.tick + 1) % SYNC_TICKS != 0 || ds_run_writer_sync(recording->writer, error));
}

bool ds_recording_event(struct ds_recording *recording, uint64_t tick, const char *event,
                        const char *by, json_t *details, struct ds_error *error)
{
    json_t *line = ds_describe_event(tick, event, by);

    json_object_update_new(line, details);

    bool written = !recording || ds_run_writer_event(recording->writer, line, error);

    json_decref(line);
    return written;
}

bool ds_recording_close(struct ds_recording *recording, struct ds_error *error)
{
    struct ds_error later;

    if (!recording)
        return true;

    ds_sampler_finish(recording->sampler);

    bool drained = drain(recording, error);
    bool closed = ds_run_writer_close(recording->writer, 0, drained ? error : &later);

    ds_sampler_destroy(recording->sampler);
    free(recording);
    return drained && closed;
}
