#include "record/reader.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/support/check.h"
#include "tests/unit/record/scratch.h"

enum {
    WIDTH = 3,
    ROW_SIZE = 20 + 8 * WIDTH
};

static void make_run(const char *folder, size_t width, uint64_t rows)
{
    struct ds_error error;
    struct ds_run_writer *writer = create_test_run(folder, width);

    append_test_rows(writer, 100, 100 + rows);
    note_test_event(writer, "{\"tick\": 100, \"event\": \"start\"}");
    require(ds_run_writer_close(writer, 0, &error));
}

static struct ds_run_reader *open_run(const char *folder)
{
    struct ds_error error;
    struct ds_run_reader *reader = ds_run_reader_open(folder, &error);

    require(reader);
    return reader;
}

static void expect_rows(struct ds_run_reader *reader, uint64_t first, uint64_t end)
{
    struct ds_error error;
    struct ds_row row;

    for (uint64_t tick = first; tick < end; tick++) {
        struct ds_row expected = test_row(tick);

        require(ds_run_reader_row(reader, &row, &error) == DS_READ_ONE);
        assert_int_equal(row.tick, tick);
        assert_int_equal(row.flags, expected.flags);
        assert_memory_equal(row.values, expected.values, WIDTH * sizeof(double));
    }
    assert_int_equal(ds_run_reader_row(reader, &row, &error), DS_READ_END);
}

/* NULL for the end. */
static void expect_event(struct ds_run_reader *reader, const char *kind)
{
    struct ds_error error;
    json_t *event;

    assert_int_equal(ds_run_reader_event(reader, &event, &error), kind ? DS_READ_ONE : DS_READ_END);
    if (kind)
        assert_string_equal(json_string_value(json_object_get(event, "event")), kind);
    json_decref(event);
}

static void expect_refusal(const char *folder, const char *message)
{
    struct ds_error error;

    assert_null(ds_run_reader_open(folder, &error));
    assert_contains(error.message, message);
}

/* A negative offset is from the end. */
static void overwrite(const char *path, long offset, const char *bytes, size_t size)
{
    FILE *file = fopen(path, "r+");

    require(file);
    fseek(file, offset, offset < 0 ? SEEK_END : SEEK_SET);
    fwrite(bytes, 1, size, file);
    require(fclose(file) == 0);
}

SCENARIO(rows_come_back_from_any_place)
{
    struct ds_error error;

    make_run("run", WIDTH, 20000);

    struct ds_run_reader *reader = open_run("run/");
    const struct ds_run_info *info = ds_run_reader_info(reader);

    assert_true(info->complete && info->rate == TEST_RATE && info->signal_count == WIDTH);
    assert_string_equal(info->signals[2].name, "model.x2");
    expect_rows(reader, 100, 20100);

    require(ds_run_reader_seek_tick(reader, 12345, &error));
    expect_rows(reader, 12345, 20100);
    require(ds_run_reader_seek_tick(reader, 99999, &error));
    expect_rows(reader, 0, 0);
    ds_run_reader_seek(reader, 19999);
    expect_rows(reader, 20099, 20100);
    ds_run_reader_close(reader);
}

SCENARIO(a_run_opens_while_it_is_being_written)
{
    struct ds_error error;
    struct ds_run_writer *writer = create_test_run("run", WIDTH);
    struct ds_run_reader *reader = open_run("run");

    expect_rows(reader, 0, 0);
    expect_event(reader, NULL);

    append_test_rows(writer, 0, 500);
    note_test_event(writer, "{\"tick\": 3, \"event\": \"start\"}");
    require(ds_run_writer_sync(writer, &error));
    ds_run_reader_close(reader);
    reader = open_run("run");
    assert_false(ds_run_reader_info(reader)->complete);
    expect_rows(reader, 0, 500);
    expect_event(reader, "start");

    write_text("run/events.jsonl", "a", "{\"tick\": 9, \"eve");
    expect_event(reader, NULL);
    write_text("run/events.jsonl", "a", "nt\": \"stop\"}\n");
    expect_event(reader, "stop");

    append_test_rows(writer, 500, 700);
    require(ds_run_writer_close(writer, 0, &error));
    ds_run_reader_close(reader);
    reader = open_run("run");
    assert_true(ds_run_reader_info(reader)->complete);
    expect_rows(reader, 0, 700);
    ds_run_reader_close(reader);
}

SCENARIO(what_is_not_a_run_is_refused)
{
    make_run("runs/one", WIDTH, 10);
    expect_refusal("missing", "missing: No such file");
    expect_refusal("runs", "runs has no run.json; give the folder of one run");
    expect_refusal("runs/one/samples.npy", "a run is the folder");

    require(mkfifo("runs/run.json", 0666) == 0);
    expect_refusal("runs", "not a plain file");
}

SCENARIO(a_bad_run_json_is_refused)
{
    static const char *const cases[][2] = {
        {"{\"format\": 1,\n", "run/run.json: line 2 is not JSON"},
        {"{\"format\": 1, \"learning_rate\": 0.1}", "does not describe a run of dynsub"},
        {"{\"program\": \"dynsub\", \"format\": 2}", "format 2, but this dynsub reads up to 1"},
        {"{\"program\": \"dynsub\", \"format\": 1, \"rate\": 0}", "\"rate\" must be"},
        {"{\"program\": \"dynsub\", \"format\": 1, \"rate\": 1}", "\"decimation\" must be"},
        {"{\"program\": \"dynsub\", \"format\": 1, \"rate\": 1, \"decimation\": 1, "
         "\"signals\": [3]}",
         "signal 1 must have"},
    };

    make_run("run", WIDTH, 10);
    for (size_t i = 0; i < DS_COUNT(cases); i++) {
        write_text("run/run.json", "w", cases[i][0]);
        expect_refusal("run", cases[i][1]);
    }
}

SCENARIO(damaged_samples_are_refused)
{
    struct stat status;

    make_run("run", WIDTH, 10);
    require(stat("run/samples.npy", &status) == 0);
    require(truncate("run/samples.npy", status.st_size - 1) == 0);
    expect_refusal("run", "run/samples.npy: it is cut short, with 9 of its 10 rows");

    overwrite("run/samples.npy", 21, "-1", 2);
    expect_refusal("run", "count of rows in its header is damaged");

    make_run("shorter", WIDTH, 5);
    require(rename("shorter/samples.npy", "run/samples.npy") == 0);
    expect_refusal("run", "it has 5 rows but run.json says 10");

    make_run("wider", WIDTH + 1, 10);
    require(rename("wider/samples.npy", "run/samples.npy") == 0);
    expect_refusal("run", "not the one that run.json describes");

    write_text("run/samples.npy", "w", "");
    expect_refusal("run", "not a NumPy file");
}

SCENARIO(a_zeroed_row_and_a_broken_event_are_named)
{
    struct ds_error error;
    struct ds_row row;
    json_t *event;

    make_run("run", WIDTH, 10);
    overwrite("run/samples.npy", -ROW_SIZE, (char[ROW_SIZE]){0}, ROW_SIZE);
    write_text("run/events.jsonl", "a", "\n{\"tick\": 1}\n");

    struct ds_run_reader *reader = open_run("run");

    while (ds_run_reader_row(reader, &row, &error) == DS_READ_ONE)
        continue;
    assert_contains(error.message, "row 9 is damaged");

    expect_event(reader, "start");
    assert_int_equal(ds_run_reader_event(reader, &event, &error), DS_READ_FAILED);
    assert_contains(error.message, "run/events.jsonl: line 3");
    ds_run_reader_close(reader);
}

/* Every release must read all that the first one wrote, and find there what NumPy finds. */
SCENARIO(the_sample_of_format_1_opens_whole)
{
    char folder[PATH_MAX];
    char claim[DS_TEXT_SIZE];
    double sum = 0;
    uint64_t marks = 0;
    size_t events = 0;
    struct ds_error error;
    struct ds_row row;
    json_t *event;

    ds_text_format(folder, sizeof folder, "%s/tests/samples/format-1", getenv("DS_SOURCE"));

    struct ds_run_reader *reader = open_run(folder);
    const struct ds_run_info *info = ds_run_reader_info(reader);

    assert_true(info->complete && info->rate == 2000 && info->decimation == 20);
    assert_int_equal(info->signal_count, 10);
    assert_string_equal(info->signals[2].name, "inputs.acceleration");
    assert_string_equal(info->signals[2].unit.text, "m/s2");

    while (ds_run_reader_row(reader, &row, &error) == DS_READ_ONE) {
        marks += row.tick + row.flags;
        for (size_t i = 0; i < info->signal_count; i++)
            sum += row.values[i];
    }
    for (; ds_run_reader_event(reader, &event, &error) == DS_READ_ONE; events++)
        json_decref(event);
    ds_run_reader_close(reader);

    ds_text_format(claim, sizeof claim,
                   "len(events) == %zu and (s['tick'] + s['flags']).sum() == %" PRIu64
                   " and np.cumsum([row[3:] for row in s.tolist()])[-1] == %.17g",
                   events, marks, sum);
    assert_numpy(folder, claim);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(rows_come_back_from_any_place),
        IN_SCRATCH(a_run_opens_while_it_is_being_written),
        IN_SCRATCH(what_is_not_a_run_is_refused),
        IN_SCRATCH(a_bad_run_json_is_refused),
        IN_SCRATCH(damaged_samples_are_refused),
        IN_SCRATCH(a_zeroed_row_and_a_broken_event_are_named),
        IN_SCRATCH(the_sample_of_format_1_opens_whole),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
