#include "ctl/diagnose/timing.h"

#include <fcntl.h>
#include <math.h>
#include <sched.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

#include "base/denormals.h"
#include "ctl/client.h"
#include "ctl/output.h"
#include "engine/engine.h"

#define NS 1000000000
#define SLICE 0.25 /* s between looks for Ctrl-C */
#define TRIAL_TICKS 1000

static int64_t clock_ns(clockid_t clock)
{
    struct timespec now;

    clock_gettime(clock, &now);
    return (int64_t)now.tv_sec * NS + now.tv_nsec;
}

/* From the first call on, Ctrl-C only ends the measurement. */
static bool is_interrupted(void)
{
    sigset_t interrupt;

    sigemptyset(&interrupt);
    sigaddset(&interrupt, SIGINT);
    sigprocmask(SIG_BLOCK, &interrupt, NULL);
    return sigtimedwait(&interrupt, NULL, &(struct timespec){0}) > 0;
}

static long long count_at(const json_t *times, uint64_t edge)
{
    const json_t *buckets = json_object_get(times, "histogram");

    for (size_t i = 0; i < json_array_size(buckets); i++) {
        const json_t *bucket = json_array_get(buckets, i);

        if ((uint64_t)json_integer_value(json_array_get(bucket, 0)) == edge)
            return json_integer_value(json_array_get(bucket, 1));
    }
    return 0;
}

/* Gives the number of ticks, or 0 if the daemon has begun to count afresh. */
static uint64_t subtract(const json_t *after, const json_t *before, const char *key,
                         struct ds_histogram *histogram)
{
    const json_t *later = json_object_get(after, key);
    uint64_t ever = (uint64_t)ds_member_whole(later, "max");
    uint64_t total = 0;

    for (size_t i = 0; i < DS_HISTOGRAM_BUCKETS; i++) {
        uint64_t edge = ds_histogram_edge(i);
        long long count = count_at(later, edge) - count_at(json_object_get(before, key), edge);

        if (count < 0)
            return 0;
        if (count > 0)
            histogram->max = edge < ever ? edge : ever;
        histogram->counts[i] = (uint64_t)count;
        total += (uint64_t)count;
    }
    return total;
}

static json_t *ask_status(struct ds_call *call)
{
    return ds_client_ask(call, "status", json_pack("{sb}", "histograms", true));
}

static bool wait_for_daemon(struct ds_call *call, double duration, struct ds_timing *timing)
{
    int slices = (int)ceil(duration / SLICE);

    for (int i = 0; i < slices && (!is_interrupted() || i == 0); i++) {
        json_t *result =
            ds_client_ask(call, "wait", json_pack("{sf}", "duration", duration / slices));

        if (!result)
            return false;
        timing->running &= ds_text_equal(ds_member_text(result, "state"), "running");
        json_decref(result);
    }
    return true;
}

static bool compare(const json_t *first, const json_t *last, struct ds_timing *timing)
{
    const json_t *before = json_object_get(first, "timing");
    const json_t *after = json_object_get(last, "timing");

    timing->rate = ds_member_number(last, "rate");
    timing->fifo = ds_member_flag(json_object_get(last, "realtime"), "fifo");
    ds_text_copy(timing->card, sizeof timing->card, ds_member_text(last, "card"));
    timing->late_ticks =
        (uint64_t)(ds_member_whole(after, "late_ticks") - ds_member_whole(before, "late_ticks"));
    timing->ticks = subtract(after, before, "wakeup_ns", &timing->wakeup);
    return timing->ticks && subtract(after, before, "compute_ns", &timing->compute);
}

bool ds_timing_of_daemon(struct ds_call *call, double duration, struct ds_timing *timing)
{
    json_t *first = ask_status(call);

    timing->running = ds_text_equal(ds_member_text(first, "phase"), "steady");

    json_t *last = first && wait_for_daemon(call, duration, timing) ? ask_status(call) : NULL;

    if (last && !compare(first, last, timing))
        ds_call_fail(call, DS_EXIT_FAILED, "the daemon's test was replaced meanwhile; try again");
    json_decref(first);
    json_decref(last);
    return call->status == DS_EXIT_DONE;
}

/* As the daemon does, as far as the rights go. Gives a descriptor to hold, or -1. */
static int take_rights(const struct ds_loop_settings *loop, struct ds_timing *timing)
{
    const int32_t none = 0;
    size_t cpu = CPU_SETSIZE - 1;
    cpu_set_t cpus;

    CPU_ZERO(&cpus);
    sched_getaffinity(0, sizeof cpus, &cpus);
    while (cpu > 0 && !CPU_ISSET(cpu, &cpus))
        cpu--;
    CPU_ZERO(&cpus);
    CPU_SET(loop->cpu < 0 ? cpu : (size_t)loop->cpu, &cpus);
    sched_setaffinity(0, sizeof cpus, &cpus);

    prctl(PR_SET_TIMERSLACK, 1UL);
    mlockall(MCL_CURRENT | MCL_ONFAULT);
    timing->fifo = sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){loop->priority}) == 0;

    int awake = open("/dev/cpu_dma_latency", O_WRONLY | O_CLOEXEC);

    if (awake < 0 || write(awake, &none, sizeof none) == sizeof none)
        return awake;
    close(awake);
    return -1;
}

static void drop_rights(int awake)
{
    sched_setscheduler(0, SCHED_OTHER, &(struct sched_param){0});
    munlockall();
    if (awake >= 0)
        close(awake);
}

/* `daq` may be NULL. A late tick is not caught up, so a slow card never takes the whole CPU. */
static bool run_loop(struct ds_daq *daq, double duration, struct ds_timing *timing)
{
    int64_t period = llround(NS / timing->rate);
    int64_t deadline = clock_ns(CLOCK_MONOTONIC) + period;
    int64_t end = deadline + llround(duration * NS);
    double values[DS_MAX_CHANNELS];
    uint64_t saturated = 0;

    while (deadline < end) {
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME,
                        &(struct timespec){deadline / NS, deadline % NS}, NULL);

        int64_t woke = clock_ns(CLOCK_MONOTONIC);

        if (daq && !daq->ops->read(daq, values, &saturated))
            return false;

        int64_t done = clock_ns(CLOCK_MONOTONIC);

        ds_histogram_add(&timing->wakeup, woke > deadline ? (uint64_t)(woke - deadline) : 0);
        ds_histogram_add(&timing->compute, (uint64_t)(done - woke));
        timing->late_ticks += done > deadline + period;
        deadline = (done > deadline + period ? done : deadline) + period;
        if (timing->ticks++ % (uint64_t)(SLICE * timing->rate) == 0 && is_interrupted())
            break;
    }
    return true;
}

bool ds_timing_here(struct ds_call *call, const struct ds_test *test, double duration,
                    struct ds_timing *timing)
{
    static const struct ds_loop_settings usual = {.rate = 1000, .priority = 80, .cpu = -1};
    const struct ds_loop_settings *loop = test ? &test->loop : &usual;
    struct ds_daq *daq = NULL;
    struct ds_error error;

    if (test && test->backend->hardware) {
        daq = test->backend->open(&test->request, &error);
        if (!daq)
            return ds_call_fail_error(call, &error) != NULL;
        ds_text_copy(timing->card, sizeof timing->card, daq->card);
    }
    timing->rate = loop->rate;

    int awake = take_rights(loop, timing);
    bool measured = run_loop(daq, duration, timing);

    drop_rights(awake);
    if (daq && !measured)
        ds_call_fail(call, DS_EXIT_FAILED, "%s: %s", daq->failure.what,
                     strerror(daq->failure.error_number));
    if (daq)
        daq->ops->close(daq);
    return measured;
}

static bool read_nothing(struct ds_daq *daq, double *values, uint64_t *saturated)
{
    (void)daq;
    memset(values, 0, DS_MAX_CHANNELS * sizeof *values);
    *saturated = 0;
    return true;
}

static bool write_nothing(struct ds_daq *daq, const struct ds_daq_command *command)
{
    (void)daq;
    (void)command;
    return true;
}

/* A trip ends the trial: what follows it is no longer the test's work. */
static double run_trial(struct ds_engine *engine)
{
    int ticks = 1;

    ds_denormals_flush();
    ds_engine_start_placed(engine);

    int64_t began = clock_ns(CLOCK_THREAD_CPUTIME_ID);

    while (!(ds_engine_tick(engine) & DS_ROW_FAULT) && ticks < TRIAL_TICKS)
        ticks++;
    return (double)(clock_ns(CLOCK_THREAD_CPUTIME_ID) - began) / ticks;
}

double ds_timing_of_test(const struct ds_test *test)
{
    static const struct ds_daq_ops nothing = {.read = read_nothing, .write = write_nothing};
    struct ds_daq unwired = {.ops = &nothing};
    struct ds_error error;
    struct ds_daq *daq =
        test->backend->hardware ? &unwired : test->backend->open(&test->request, &error);
    struct ds_engine *engine = daq ? ds_engine_create(&test->plan, daq, 0) : NULL;
    double cost = engine ? run_trial(engine) : NAN;

    ds_engine_destroy(engine);
    if (daq && daq->ops->close)
        daq->ops->close(daq);
    return cost;
}
