/* The sections about the machine: format, guard, loop, daq and log. */
#include <libgen.h>
#include <limits.h>
#include <math.h>
#include <string.h>

#include "daq/bench.h"
#include "daq/comedi/comedi.h"
#include "daq/sim.h"
#include "record/sampler.h"
#include "setup/builder.h"

#define FORMAT 1
#define RATE_AFTER_A_PROBLEM 50000 /* the rate that refuses the least else */
#define CARD_ENABLE_DELAY 0.1      /* s */

static const struct ds_daq_type *const backends[] = {&ds_sim_type, &ds_comedi_type};

static const struct ds_param format_params[] = {
    {"format", "The version of the file format.", 0, DS_PARAM_INTEGER, DS_PARAM_POSITIVE,
     .fallback = "1"},
    {0},
};

const char *const ds_guard_modes[] = {"off", "warn", "refuse", NULL};

static const struct ds_param guard_params[] = {
    {"guard", "What the daemon does with a set, load or start that it finds unstable.", 0,
     DS_PARAM_CHOICE, DS_PARAM_LIVE, .fallback = "warn", .choices = ds_guard_modes},
    {0},
};

#define LOOP(name) offsetof(struct ds_loop_settings, name)

static const struct ds_param loop_params[] = {
    {"rate", "Ticks a second.", LOOP(rate), .unit = "Hz", .fallback = "1 kHz", .min = 100,
     .max = 50000},
    {"fade_in", "The time in which the test fades in after start.", LOOP(fade_in), .unit = "s",
     .fallback = "0.5 s", .max = 3600, .flags = DS_PARAM_LIVE},
    {"fade_out", "The time in which it fades out after stop.", LOOP(fade_out), .unit = "s",
     .fallback = "0.5 s", .max = 3600, .flags = DS_PARAM_LIVE},
    {"max_late", "On a card, more late ticks than this in a row are a fault.", LOOP(max_late),
     DS_PARAM_INTEGER, DS_PARAM_NOT_NEGATIVE, .fallback = "10"},
    {"spin", "The loop wakes this early, and watches the clock until the tick is due.", LOOP(spin),
     .unit = "s", .fallback = "0", .max = 1e-3, .flags = DS_PARAM_LIVE},
    {"priority", "The loop's SCHED_FIFO priority; 0 does without, which a card does not allow.",
     LOOP(priority), DS_PARAM_INTEGER, DS_PARAM_HOST, .fallback = "80", .max = 99},
    {"cpu", "The processor that the loop is pinned to; by default the last.", LOOP(cpu),
     DS_PARAM_INTEGER, DS_PARAM_HOST | DS_PARAM_OPTIONAL, .max = 1023},
    {0},
};

enum {
    BACKEND,
    BENCH,
    ENABLE_DELAY
};

static const struct ds_param daq_params[] = {
    [BACKEND] = {"backend", "sim for the simulated rig, or comedi for a card.", 0, DS_PARAM_TEXT,
                 .fallback = "sim"},
    [BENCH] = {"bench", "The bench file: a name in the bench directory, or a path from this file.",
               0, DS_PARAM_TEXT, .flags = DS_PARAM_OPTIONAL},
    [ENABLE_DELAY] = {"enable_delay",
                      "The wait after the enable line rises; by default 0.1 s on a card, else 0.",
                      0, .unit = "s", .max = 60, .flags = DS_PARAM_OPTIONAL},
    {0},
};

#define LOG(name) offsetof(struct ds_log_settings, name)

static const struct ds_param log_params[] = {
    {"directory", "Where the daemon keeps runs.", LOG(directory), DS_PARAM_TEXT, DS_PARAM_HOST,
     .fallback = "runs"},
    {"auto", "Record every test from start to rest, unless a run is open already.", LOG(automatic),
     DS_PARAM_BOOLEAN, DS_PARAM_HOST | DS_PARAM_LIVE, .fallback = "false"},
    {"signals", "What the next run records; by default all. Patterns such as model.* work.",
     LOG(signals), DS_PARAM_LIST, .flags = DS_PARAM_LIVE | DS_PARAM_OPTIONAL},
    {"decimation", "The next run keeps one row in this many, filtered against aliasing.",
     LOG(decimation), DS_PARAM_INTEGER, DS_PARAM_LIVE, .fallback = "1", .min = 1,
     .max = DS_MAX_DECIMATION},
    {"buffer",
     "How far the disk or a client may fall behind before rows are lost; before_fault adds to it.",
     LOG(buffer), .unit = "s", .fallback = "4 s", .min = 0.01, .max = 60},
    {"before_fault", "How much of every signal before a fault is saved as a run of its own.",
     LOG(before_fault), .flags = DS_PARAM_HOST, .unit = "s", .fallback = "10 s", .max = 60},
    {"after_fault", "How much after it. With both at 0, faults are not saved.", LOG(after_fault),
     .flags = DS_PARAM_HOST, .unit = "s", .fallback = "2 s", .max = 60},
    {"per_user", "Keep runs in a folder for each user.", LOG(per_user), DS_PARAM_BOOLEAN,
     DS_PARAM_HOST, .fallback = "false"},
    {"reserve_mb", "The disk is short of room when fewer megabytes than this are free.",
     LOG(reserve_mb), DS_PARAM_INTEGER, DS_PARAM_HOST | DS_PARAM_NOT_NEGATIVE, .fallback = "200"},
    {"stop_on_failure", "Stop the test when its recording fails or loses rows.",
     LOG(stop_on_failure), DS_PARAM_BOOLEAN, DS_PARAM_HOST | DS_PARAM_LIVE, .fallback = "false"},
    {0},
};

static void name_backends(const char **names)
{
    for (size_t i = 0; i < DS_COUNT(backends); i++)
        names[i] = backends[i]->name;
}

void ds_list_loop(const struct ds_reference *reference)
{
    const char *names[DS_COUNT(backends) + 1] = {0};

    name_backends(names);
    ds_list(reference, "", NULL, NULL, format_params);
    ds_list(reference, "", NULL, NULL, guard_params);
    ds_list(reference, "loop", NULL, NULL, loop_params);
    ds_list_choice(reference, "daq", "All that changes between a rehearsal and the hardware.",
                   daq_params, names);
    ds_list(reference, "log", NULL, NULL, log_params);
}

static bool locate_bench(const struct ds_test *test, const char *name, char *path, size_t size,
                         struct ds_error *error)
{
    const char *directory = test->options.bench_directory;
    char file[DS_TEXT_SIZE];

    if (!strpbrk(name, "/."))
        ds_text_format(path, size, "%s/%s.yaml", directory ? directory : DS_BENCH_DIRECTORY, name);
    else if (test->options.untrusted)
        return DS_FAIL(error, "a running daemon takes a bench only by its bare name, from %s",
                       directory ? directory : DS_BENCH_DIRECTORY);
    else if (*name == '/')
        ds_text_copy(path, size, name);
    else if (ds_text_copy(file, sizeof file, test->file))
        ds_text_format(path, size, "%s/%s", dirname(file), name);
    return true;
}

/* A live change keeps the bench that is in force, even if its file has changed since. */
static struct ds_bench *read_bench(const struct ds_builder *builder, const struct ds_section *daq,
                                   const char *name)
{
    const struct ds_test *previous = builder->previous;
    struct ds_problems *problems = daq->reader->problems;
    char path[PATH_MAX] = "";
    struct ds_error error;

    if (previous && previous->bench &&
        ds_text_equal(name, ds_tree_find(previous->tree, "daq.bench")->text))
        return ds_bench_parse(ds_bench_text(previous->bench), name, problems);
    if (builder->test->options.bench_text)
        return ds_bench_parse(builder->test->options.bench_text, name, problems);
    if (locate_bench(builder->test, name, path, sizeof path, &error))
        return ds_bench_read(path, problems);

    ds_section_problem(daq, "bench", "%s", error.message);
    return NULL;
}

static void read_daq(struct ds_builder *builder)
{
    struct ds_test *test = builder->test;
    struct ds_section daq = ds_section_open(&builder->root, "daq");
    const char *names[DS_COUNT(backends) + 1] = {0};

    name_backends(names);

    int chosen = ds_read_choice(&daq, &daq_params[BACKEND], names);
    const char *bench = ds_read_text(&daq, &daq_params[BENCH]);

    test->backend = chosen < 0 || test->options.simulated ? &ds_sim_type : backends[chosen];
    if (bench)
        test->bench = read_bench(builder, &daq, bench);
    else if (test->backend->hardware)
        ds_section_problem(&daq, "bench", "missing; a card needs a bench file");
    builder->bench_failed = !test->bench && (bench || test->backend->hardware || chosen < 0);

    double enable_delay = test->backend->hardware ? CARD_ENABLE_DELAY : 0;

    ds_section_read(&daq, &daq_params[ENABLE_DELAY], &enable_delay);
    builder->plan->enable_ticks = round(enable_delay * test->loop.rate);
    ds_section_close(&daq);
}

void ds_read_loop(struct ds_builder *builder)
{
    struct ds_test *test = builder->test;
    struct ds_plan *plan = builder->plan;
    int format = FORMAT;

    ds_section_read(&builder->root, format_params, &format);
    if (format > FORMAT)
        ds_section_problem(&builder->root, "format",
                           "this version of dynsub reads formats up to %d; install a newer one",
                           FORMAT);
    ds_section_read(&builder->root, guard_params, &test->guard);

    struct ds_section loop = ds_section_open(&builder->root, "loop");

    test->loop = (struct ds_loop_settings){.rate = RATE_AFTER_A_PROBLEM, .cpu = -1, .fade_in = 1};
    ds_section_read(&loop, loop_params, &test->loop);
    plan->rate = test->loop.rate;
    plan->period = 1 / test->loop.rate;
    plan->fade_in_ticks = test->loop.fade_in * test->loop.rate;
    plan->fade_out_ticks = test->loop.fade_out * test->loop.rate;
    ds_section_close(&loop);

    read_daq(builder);

    struct ds_section log = ds_section_open(&builder->root, "log");

    ds_section_read(&log, log_params, &test->log);
    ds_section_close(&log);
}

void ds_check_log(struct ds_builder *builder)
{
    if (!builder->test->log.signals || builder->model_failed)
        return;

    struct ds_section log = ds_section_open(&builder->root, "log");
    struct ds_error error;
    struct ds_sampler *sampler = ds_sampler_create(builder->plan->signals, builder->signal_count,
                                                   builder->test->log.signals, 1, &error);

    if (!sampler)
        ds_section_problem(&log, "signals", "%s", error.message);
    ds_sampler_destroy(sampler);
}
