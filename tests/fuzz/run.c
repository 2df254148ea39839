/*
 * A run's folder. The input is run.json, events.jsonl and samples.npy, with a NUL between them.
 * Rows come in order, no more of them than it states, and each is found again by its tick.
 */
#include "record/folder.h"
#include "record/reader.h"
#include "record/summary.h"
#include "tests/fuzz/fuzz.h"

static void lay_out(const uint8_t *data, size_t size)
{
    static const char *const texts[] = {DS_RUN_METADATA, DS_RUN_EVENTS};

    for (size_t i = 0; i < DS_COUNT(texts); i++) {
        size_t length = strnlen((const char *)data, size);

        fuzz_write(texts[i], data, length);
        length += length < size;
        data += length;
        size -= length;
    }
    fuzz_write(DS_RUN_SAMPLES, data, size);
}

static void check_rows(struct ds_run_reader *reader)
{
    const struct ds_run_info *info = ds_run_reader_info(reader);
    struct ds_error error = {""};
    struct ds_row row;
    uint64_t count = 0, last = 0;
    enum ds_read read;

    require(info->rate > 0 && info->decimation > 0 && info->signal_count <= DS_MAX_SIGNALS);
    while ((read = ds_run_reader_row(reader, &row, &error)) == DS_READ_ONE) {
        require(count++ == 0 || row.tick > last);
        last = row.tick;
    }
    require(read == DS_READ_END ? count == info->rows : count < info->rows && *error.message);

    if (read == DS_READ_END && count > 0) {
        require(ds_run_reader_seek_tick(reader, last, &error));
        require(ds_run_reader_row(reader, &row, &error) == DS_READ_ONE && row.tick == last);
    }
}

static void check_events(struct ds_run_reader *reader)
{
    struct ds_error error = {""};
    json_t *event = NULL;
    enum ds_read read;

    while ((read = ds_run_reader_event(reader, &event, &error)) == DS_READ_ONE) {
        require(json_is_integer(json_object_get(event, "tick")));
        json_decref(event);
    }
    require(read == DS_READ_END || *error.message);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct ds_error error = {""};

    lay_out(data, size);

    struct ds_run_reader *reader = ds_run_reader_open(".", &error);

    require(reader || *error.message);
    if (reader) {
        check_rows(reader);
        check_events(reader);
    }
    ds_run_reader_close(reader);

    json_t *summary = ds_run_summary(".");

    require(json_is_string(json_object_get(summary, "state")));
    json_decref(summary);
    return 0;
}
