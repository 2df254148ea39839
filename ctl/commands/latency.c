#include <math.h>
#include <stdlib.h>

#include "ctl/configuration.h"
#include "ctl/diagnose/outlook.h"
#include "ctl/diagnose/timing.h"
#include "ctl/output.h"
#include "rpc/json.h"

#define USUAL_DURATION 10.0 /* s */
#define SHORTEST 0.05
#define LONGEST (7 * 86400.0)
#define TRUSTED_DURATION 600.0
#define MARGIN 2 /* a period holds the worst tick this many times */
#define LABEL "%-10s "

struct latency {
    struct ds_timing timing;
    struct ds_test *test; /* or NULL */
    bool of_daemon;
};

/* The card's writes are taken to cost as much for each channel as its reads. */
static double unmeasured_ns(const struct latency *latency)
{
    const struct ds_test *test = latency->test;

    if (!test || latency->timing.running)
        return 0;

    double work = fmax(ds_timing_of_test(test), 0);

    if (!test->backend->hardware)
        return work;

    double writes = (double)test->request.outputs.count;

    for (enum ds_line_role role = 0; !latency->of_daemon && role < DS_LINE_ROLES; role++)
        writes += ds_bench_line(test->bench, role) != NULL;
    return work + (double)ds_histogram_quantile(&latency->timing.compute, 0.5) * writes /
                      fmax((double)test->request.inputs.count, 1);
}

/* NaN if not even the lowest that a test may have is safe. */
static double safe_rate(double worst_ns)
{
    static const double rates[] = {50000, 20000, 10000, 5000, 2000, 1000, 500, 200, 100};

    for (size_t i = 0; i < DS_COUNT(rates); i++) {
        if (MARGIN * worst_ns * rates[i] <= 1e9)
            return rates[i];
    }
    return NAN;
}

static json_t *describe_times(const struct ds_histogram *times)
{
    return json_pack("{sI sI sI sI}", "p50", (json_int_t)ds_histogram_quantile(times, 0.5), "p99",
                     (json_int_t)ds_histogram_quantile(times, 0.99), "p999",
                     (json_int_t)ds_histogram_quantile(times, 0.999), "max",
                     (json_int_t)times->max);
}

static json_t *describe_warnings(const struct latency *latency, double worst_ns)
{
    const struct ds_timing *timing = &latency->timing;
    double duration = (double)timing->ticks / timing->rate;
    json_t *warnings = json_array();

    if (duration < 0.99 * TRUSTED_DURATION)
        json_array_append_new(warnings,
                              json_sprintf("%.3g s is too short to meet a rare delay; before you "
                                           "rely on this, give --duration 10min or more, and keep "
                                           "the disk, network and screen busy meanwhile",
                                           duration));
    if (!timing->fifo)
        json_array_append_new(warnings, json_string("the loop had no real-time priority, so this "
                                                    "understates the machine; see 'dsctl doctor'"));
    if (!latency->test || !latency->test->backend->hardware)
        json_array_append_new(warnings,
                              json_string("no card was measured, and a card's calls are "
                                          "often most of a tick; use a test that has one"));
    if (latency->test && MARGIN * worst_ns * timing->rate > 1e9)
        json_array_append_new(warnings,
                              json_sprintf("the test's %g Hz is not safe here; lower loop.rate, or "
                                           "follow 'dsctl doctor'",
                                           timing->rate));
    return warnings;
}

static json_t *describe(const struct latency *latency)
{
    const struct ds_timing *timing = &latency->timing;
    double unmeasured = ceil(unmeasured_ns(latency));
    double worst = (double)(timing->wakeup.max + timing->compute.max) + unmeasured;
    double rate = safe_rate(worst);

    return json_pack(
        "{ss so sb sb sf sf sI sI so so sI sI so so so}", "source",
        latency->of_daemon ? "daemon" : "dsctl", "card",
        ds_json_text(*timing->card ? timing->card : NULL), "running", timing->running, "fifo",
        timing->fifo, "rate", timing->rate, "duration", (double)timing->ticks / timing->rate,
        "ticks", (json_int_t)timing->ticks, "late_ticks", (json_int_t)timing->late_ticks,
        "wakeup_ns", describe_times(&timing->wakeup), "compute_ns",
        describe_times(&timing->compute), "estimated_ns", (json_int_t)unmeasured, "worst_ns",
        (json_int_t)worst, "safe_rate", ds_json_number(rate), "margin",
        ds_json_number(1e9 / (rate * worst)), "warnings", describe_warnings(latency, worst));
}

/* A second loop at the same priority would delay the daemon's. */
static bool choose_source(struct ds_call *call, struct latency *latency)
{
    bool has_file = ds_call_has(call, &ds_operand_test);
    struct ds_error absence;
    json_t *status = ds_outlook_status(call, &absence);
    bool on_card = status && !ds_text_equal(ds_member_text(status, "backend"), "sim");

    latency->of_daemon = status && !has_file;
    json_decref(status);
    if (has_file && on_card)
        ds_call_fail(call, DS_EXIT_FAILED,
                     "a second loop would delay the daemon's, which has a card; load FILE into the "
                     "daemon, and leave it out here");
    else if (!has_file && ds_call_has(call, &ds_option_set))
        ds_call_fail(call, DS_EXIT_USAGE, "--set needs a FILE; change the daemon with 'dsctl set'");
    else if (call->status == DS_EXIT_DONE && (has_file || latency->of_daemon))
        latency->test = ds_configuration_read(call, (struct ds_test_options){0});
    return call->status == DS_EXIT_DONE;
}

static json_t *run(struct ds_call *call)
{
    double duration = ds_call_number(call, &ds_option_duration, USUAL_DURATION);

    if (duration < SHORTEST || duration > LONGEST)
        return ds_call_fail(call, DS_EXIT_USAGE, "--duration: give 50 ms to 168 h");

    struct latency *latency = ds_allocated(calloc(1, sizeof *latency));
    bool measured =
        choose_source(call, latency) &&
        (latency->of_daemon ? ds_timing_of_daemon(call, duration, &latency->timing)
                            : ds_timing_here(call, latency->test, duration, &latency->timing));
    json_t *result = measured ? describe(latency) : NULL;

    ds_test_destroy(latency->test);
    free(latency);
    return result;
}

static void print_times(const char *label, const json_t *times)
{
    printf(LABEL "p50 %.1f us, p99 %.1f us, p99.9 %.1f us, max %.1f us\n", label,
           ds_member_number(times, "p50") / 1e3, ds_member_number(times, "p99") / 1e3,
           ds_member_number(times, "p999") / 1e3, ds_member_number(times, "max") / 1e3);
}

static void print(const struct ds_call *call, const json_t *result)
{
    const char *card = ds_member_text(result, "card");
    double rate = ds_member_number(result, "safe_rate");

    (void)call;
    printf(LABEL "%s%s%s\n", "measured",
           !ds_text_equal(ds_member_text(result, "source"), "daemon") ? "a loop in dsctl"
           : ds_member_flag(result, "running")                        ? "the daemon's running test"
                                                                      : "the daemon at rest",
           *card ? ", on " : "", card);
    printf(LABEL "%lld at %g Hz (%.1f s), %lld late\n", "ticks", ds_member_whole(result, "ticks"),
           ds_member_number(result, "rate"), ds_member_number(result, "duration"),
           ds_member_whole(result, "late_ticks"));
    print_times("wake-up", json_object_get(result, "wakeup_ns"));
    print_times("compute", json_object_get(result, "compute_ns"));
    if (ds_member_whole(result, "estimated_ns"))
        printf(LABEL "%.1f us more while the test runs\n", "estimated",
               ds_member_number(result, "estimated_ns") / 1e3);
    printf(LABEL "%.1f us\n", "worst case", ds_member_number(result, "worst_ns") / 1e3);

    if (isnan(rate))
        printf(LABEL "none: even a tick of 100 Hz is too short\n", "safe rate");
    else
        printf(LABEL "up to %g Hz, where a tick holds the worst case %.1f times\n", "safe rate",
               rate, ds_member_number(result, "margin"));
    ds_print_warnings(result);
}

const struct ds_command ds_command_latency = {
    .name = "latency",
    .summary = "measure the machine and card, and name the highest safe rate",
    .description =
        "Measures how late the loop wakes and how long a tick takes, and names the highest rate "
        "whose period is twice the worst case: the latest wake-up plus the longest tick. It moves "
        "no output. Ctrl-C ends it early, with the result so far.\n"
        "With a daemon running, it only watches that loop, with its test, card and rights. At "
        "rest a tick lacks the test's arithmetic and the writing of outputs, so an estimate of "
        "those is added; during a test all is measured.\n"
        "With a FILE, or without a daemon, dsctl runs a loop of its own, with your rights.",
    .result = "Gives source, card, running, fifo, rate, duration, ticks, late_ticks, wakeup_ns, "
              "compute_ns, estimated_ns, worst_ns, safe_rate (or null), margin and warnings.",
    .uses = DS_USES({&ds_operand_test, .help = "Open this test's card, and read its inputs."},
                    {&ds_option_duration, .help = "Measure for this long. Default: 10 s."},
                    {&ds_option_set, .help = "Use this value in place of the file's."},
                    {&ds_option_bench_dir,
                     .help = "Look for bench files here. Default: " DS_BENCH_DIRECTORY "."}),
    .examples = DS_TEXTS("dsctl latency --duration 200ms"),
    .run = run,
    .print = print,
};
