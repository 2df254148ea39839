#include "daemon/record/recorder.h"

#include <poll.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

#include "tests/support/check.h"
#include "tests/unit/record/scratch.h"

enum {
    WIDTH = 4
};

struct bench {
    struct ds_rows *ring;
    struct ds_recorder *recorder;
};

static struct bench set_up(size_t capacity)
{
    struct ds_error error;
    struct bench bench = {ds_rows_create(capacity, WIDTH, 0), ds_recorder_create(&error)};

    require(bench.ring && bench.recorder);
    return bench;
}

static void tear_down(struct bench bench)
{
    ds_recorder_destroy(bench.recorder, 60);
    ds_rows_destroy(bench.ring);
}

static void publish_to(struct bench bench, uint64_t end)
{
    for (uint64_t tick = ds_rows_end(bench.ring); tick < end; tick++) {
        struct ds_row row = test_row(tick);

        ds_rows_publish(bench.ring, row.flags, row.values);
    }
}

static uint64_t begin(struct bench bench, const char *name, uint64_t first_tick, int decimation)
{
    struct ds_error error;
    struct ds_recorder_task task = {
        .place = {.directory = "runs", .name = name},
        .rate = TEST_RATE,
        .rows = bench.ring,
        .first_tick = first_tick,
        .sampler = ds_sampler_create(test_signals(), WIDTH, NULL, decimation, &error),
        .about = json_pack("{ss}", "backend", "sim"),
    };

    return ds_recorder_begin(bench.recorder, &task);
}

static void mark(struct bench bench, const char *text)
{
    ds_recorder_event(bench.recorder,
                      json_pack("{si ss ss}", "tick", 0, "event", "mark", "text", text));
}

static struct ds_recorder_status expect(struct bench bench, enum ds_recorder_outcome outcome,
                                        uint64_t run)
{
    struct pollfd waiting = {.fd = ds_recorder_fd(bench.recorder), .events = POLLIN};
    struct ds_recorder_report report;

    require(poll(&waiting, 1, 60000) == 1);
    require(ds_recorder_take_report(bench.recorder, &report));
    assert_int_equal(report.outcome, outcome);
    assert_int_equal(report.status.run, run);
    return report.status;
}

static void await_rows(struct bench bench, uint64_t rows)
{
    struct ds_recorder_status status;

    for (ds_recorder_status(bench.recorder, &status); status.rows < rows;) {
        require(status.active);
        usleep(1000);
        ds_recorder_status(bench.recorder, &status);
    }
}

SCENARIO(a_run_holds_exactly_its_ticks_and_events)
{
    struct bench bench = set_up(10000);
    struct pollfd waiting = {.fd = ds_recorder_fd(bench.recorder), .events = POLLIN};

    mark(bench, "before");
    publish_to(bench, 100);
    begin(bench, "one", 40, 1);
    mark(bench, "during");
    assert_contains(expect(bench, DS_RECORDER_OPENED, 1).path, "/runs/one");

    publish_to(bench, 5000);
    await_rows(bench, 4960);
    ds_recorder_end(bench.recorder, 4000);
    ds_recorder_end(bench.recorder, 5000);
    mark(bench, "after");

    struct ds_recorder_status status = expect(bench, DS_RECORDER_CLOSED, 1);

    assert_true(!status.active && status.rows == 3960 && !*status.error.message);
    assert_int_equal(poll(&waiting, 1, 0), 0);
    assert_numpy("runs/one", VALUES_ARE_RIGHT, "s['tick'] == np.arange(40, 4000)",
                 "[e['text'] for e in events] == ['during']",
                 "run['complete'] and run['backend'] == 'sim'");
    tear_down(bench);
}

SCENARIO(the_next_run_begins_where_the_last_ends)
{
    struct bench bench = set_up(10000);

    begin(bench, "one", 0, 10);
    expect(bench, DS_RECORDER_OPENED, 1);
    publish_to(bench, 3000);
    await_rows(bench, 250);

    begin(bench, "one", 1000, 1);
    assert_contains(expect(bench, DS_RECORDER_REFUSED, 2).error.message, "exists already");
    begin(bench, "two", 2000, 1);
    assert_int_equal(expect(bench, DS_RECORDER_CLOSED, 1).rows, 200);
    expect(bench, DS_RECORDER_OPENED, 3);
    publish_to(bench, 3500);
    tear_down(bench);

    assert_numpy("runs/one", "s['tick'] == np.arange(0, 2000, 10)", "run['decimation'] == 10",
                 "abs(s['model.x0'] - s['tick'])[14:-14] < 1e-9");
    assert_numpy("runs/two", VALUES_ARE_RIGHT, "s['tick'] == np.arange(2000, 3500)",
                 "run['complete']");
}

SCENARIO(lost_rows_are_counted_flagged_and_noted)
{
    struct bench bench = set_up(100);

    publish_to(bench, 1000);
    begin(bench, "one", 0, 1);
    expect(bench, DS_RECORDER_OPENED, 1);
    await_rows(bench, 1);
    publish_to(bench, 300000);
    ds_recorder_end(bench.recorder, 300000);

    struct ds_recorder_status status = expect(bench, DS_RECORDER_CLOSED, 1);

    assert_true(status.dropped >= 900);
    assert_int_equal(status.rows + status.dropped, 300000);
    assert_numpy("runs/one", VALUES_ARE_RIGHT, "len(s) + run['dropped'] == 300000",
                 "(s['flags'] & 128 > 0) == (np.diff(s['tick'].astype(int), prepend=-1) > 1)",
                 "[e['tick'] + e['dropped'] for e in events] == s['tick'][s['flags'] & 128 > 0]",
                 "sum(e['dropped'] for e in events if e['event'] == 'gap') == run['dropped']");
    tear_down(bench);
}

/* The linker puts this before every append. The first one takes as long as 950 ticks. */
static struct ds_rows *overtaking;
bool append(struct ds_run_writer *writer, const struct ds_row *row,
            struct ds_error *error) __asm__("__real_ds_run_writer_append");
bool append_slowly(struct ds_run_writer *writer, const struct ds_row *row,
                   struct ds_error *error) __asm__("__wrap_ds_run_writer_append");

bool append_slowly(struct ds_run_writer *writer, const struct ds_row *row, struct ds_error *error)
{
    if (overtaking)
        publish_to((struct bench){.ring = overtaking}, 1000);
    return append(writer, row, error);
}

SCENARIO(a_disk_that_hangs_between_two_rows_leaves_no_lost_row_uncounted)
{
    struct bench bench = set_up(100);

    publish_to(bench, 50);
    overtaking = bench.ring;
    begin(bench, "one", 0, 1);
    expect(bench, DS_RECORDER_OPENED, 1);
    await_rows(bench, 2);
    ds_recorder_end(bench.recorder, 1000);
    expect(bench, DS_RECORDER_CLOSED, 1);
    tear_down(bench);
    overtaking = NULL;

    assert_numpy("runs/one", VALUES_ARE_RIGHT, "len(s) + run['dropped'] == 1000",
                 "[(e['tick'], e['dropped']) for e in events] == [(1, s['tick'][1] - 1)]");
}

SCENARIO(a_failing_disk_closes_the_run_and_the_next_one_works)
{
    struct bench bench = set_up(100000);
    struct rlimit before;

    require(getrlimit(RLIMIT_FSIZE, &before) == 0);
    signal(SIGXFSZ, SIG_IGN);
    begin(bench, "one", 0, 1);
    expect(bench, DS_RECORDER_OPENED, 1);
    require(setrlimit(RLIMIT_FSIZE, &(struct rlimit){200000, before.rlim_max}) == 0);
    publish_to(bench, 50000);

    struct ds_recorder_status status = expect(bench, DS_RECORDER_CLOSED, 1);

    require(setrlimit(RLIMIT_FSIZE, &before) == 0);
    assert_contains(status.error.message, "samples.npy: File too large");
    assert_in_range(status.rows, 199000 / 52, 200000 / 52);
    assert_numpy("runs/one", VALUES_ARE_RIGHT, "len(s) == run['rows']", "not run['complete']");

    ds_recorder_end(bench.recorder, 50000);
    begin(bench, NULL, 49000, 1);
    ds_recorder_end(bench.recorder, 50000);
    expect(bench, DS_RECORDER_OPENED, 2);
    assert_int_equal(expect(bench, DS_RECORDER_CLOSED, 2).rows, 1000);
    tear_down(bench);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(a_run_holds_exactly_its_ticks_and_events),
        IN_SCRATCH(the_next_run_begins_where_the_last_ends),
        IN_SCRATCH(lost_rows_are_counted_flagged_and_noted),
        IN_SCRATCH(a_disk_that_hangs_between_two_rows_leaves_no_lost_row_uncounted),
        IN_SCRATCH(a_failing_disk_closes_the_run_and_the_next_one_works),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
