/*
 * An engine's snapshot, from a run that someone has tampered with. The first byte picks a test, and
 * each further three replace a byte of its snapshot. The sums are then mended, so that the checks
 * behind them are tried. An engine that takes the result can tick, and can word its fault.
 */
#include "engine/snapshot.h"
#include "tests/fuzz/sound.h"

#define TICKS_BEFORE 100
#define TICKS_AFTER 10
#define WORD sizeof(uint64_t)

struct machine {
    struct ds_daq *daq;
    struct ds_engine *engine;
};

struct original {
    struct ds_test *test;
    unsigned char *bytes;
    size_t size;
};

static struct machine open_machine(const struct ds_test *test)
{
    struct ds_error error;
    struct machine machine = {test->backend->open(&test->request, &error), NULL};

    require(machine.daq);
    machine.engine = ds_engine_create(&test->plan, machine.daq, 0);
    require(machine.engine);
    return machine;
}

static void close_machine(struct machine machine)
{
    ds_engine_destroy(machine.engine);
    machine.daq->ops->close(machine.daq);
}

/* With short delay lines, so that most bytes are state rather than samples. */
static struct original take(const char *file)
{
    static const struct ds_change changes[] = {{"feedback.delay", "5 ms"},
                                               {"feedback.max_delay", "10 ms"}};
    char *text = fuzz_source(file);
    struct original original = {.test = fuzz_parse_test(text, changes, DS_COUNT(changes))};

    require(original.test);
    original.size = ds_snapshot_size(&original.test->plan);
    original.bytes = malloc(original.size);
    require(original.bytes);

    struct machine machine = open_machine(original.test);

    ds_engine_start_placed(machine.engine);
    for (int i = 0; i < TICKS_BEFORE; i++)
        ds_engine_tick(machine.engine);
    ds_snapshot_take(machine.engine, original.bytes);
    close_machine(machine);
    free(text);
    return original;
}

/* The first two words are Fletcher's sums of the others. */
static void mend_sums(unsigned char *bytes, size_t size)
{
    uint64_t sums[2] = {0, 0};

    for (size_t at = sizeof sums; at < size; at += WORD) {
        uint64_t word = 0;

        memcpy(&word, bytes + at, WORD);
        sums[0] += word;
        sums[1] += sums[0];
    }
    memcpy(bytes, sums, sizeof sums);
}

static void check_restored(const struct ds_test *test, struct ds_engine *engine)
{
    for (int i = 0; i < TICKS_AFTER; i++)
        ds_engine_tick(engine);

    struct ds_engine_status status = ds_engine_status(engine);

    require(ds_state_name(status.state) && ds_phase_name(status.phase));
    require(status.state != DS_FAULT || *ds_fault_reason(&status.fault, &test->plan).message);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const files[] = {"tests/system/everything.yaml", "conf/arm-hybrid.yaml"};
    static struct original originals[DS_COUNT(files)];
    size_t choice = size ? data[0] % DS_COUNT(files) : 0;
    struct original *original = &originals[choice];
    struct ds_error error = {""};

    if (!original->test)
        *original = take(files[choice]);

    struct machine machine = open_machine(original->test);
    unsigned char *bytes = malloc(original->size);

    require(bytes);
    memcpy(bytes, original->bytes, original->size);
    for (size_t at = 1; at + 2 < size; at += 3)
        bytes[(data[at] * (size_t)256 + data[at + 1]) % original->size] = data[at + 2];
    mend_sums(bytes, original->size);

    if (ds_snapshot_restore(machine.engine, bytes, original->size, &error))
        check_restored(original->test, machine.engine);
    else
        require(*error.message && memcmp(bytes, original->bytes, original->size) != 0);
    close_machine(machine);
    free(bytes);
    return 0;
}
