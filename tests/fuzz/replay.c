/* The events of a run, as a replay carries them out. Any of them gives a verdict. */
#include "procedure/replay.h"
#include "record/folder.h"
#include "setup/simulate.h"
#include "tests/fuzz/sound.h"

static struct ds_replay replay(void)
{
    struct ds_error error;
    struct ds_replay result;
    struct ds_run_reader *reader = ds_run_reader_open("run", &error);

    require(reader);
    ds_replay_run(reader, "run", &result);
    require(result.rows <= ds_run_reader_info(reader)->rows);
    ds_run_reader_close(reader);
    return result;
}

static void record(void)
{
    struct ds_test *test = fuzz_shipped_test("tests/system/everything.yaml");
    struct ds_simulation simulation = {.duration = 0.03, .folder = "run"};
    struct ds_simulation_result result;
    struct ds_error error;

    require(ds_simulate(test, &simulation, &result, &error));
    require(replay().verdict == DS_REPLAY_IDENTICAL);
    ds_test_destroy(test);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static bool recorded;

    if (!recorded)
        record();
    recorded = true;
    fuzz_write("run/" DS_RUN_EVENTS, data, size);

    struct ds_replay result = replay();

    require(result.verdict != DS_REPLAY_IMPOSSIBLE || *result.reason.message);
    require(result.verdict != DS_REPLAY_DIFFERS || result.signal);
    return 0;
}
