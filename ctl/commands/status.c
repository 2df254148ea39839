#include <math.h>

#include "ctl/client.h"
#include "ctl/output.h"

#define LABEL "%-10s "
#define BAR_WIDTH 40
#define OCTAVES 40

static const struct ds_option histograms = {.name = "--histograms"};

static json_t *run(struct ds_call *call)
{
    json_t *params = json_object();

    ds_client_pass(params, "histograms", call, &histograms);
    return ds_client_ask(call, "status", params);
}

static void print_state(const json_t *status)
{
    const json_t *fault = json_object_get(status, "fault");
    const char *card = ds_member_text(status, "card");

    printf(LABEL "%s%s\n", "state", ds_member_text(status, "state"),
           ds_member_flag(status, "hung") ? ", but THE LOOP HANGS" : ds_show_activity(status));
    if (json_is_object(fault))
        printf(LABEL "%s (at tick %lld; 'dsctl reset' clears it)\n", "fault",
               ds_member_text(fault, "reason"), ds_member_whole(fault, "tick"));
    if (ds_member_flag(status, "holding"))
        printf(LABEL "a PID still drives its output; 'dsctl stop --release' lets go\n", "holding");

    printf(LABEL "%s\n", "test", ds_member_text(status, "file"));
    printf(LABEL "%s%s%s\n", "back end", ds_member_text(status, "backend"), *card ? ": " : "",
           card);
    printf(LABEL "%g Hz, at tick %lld (%.1f s)\n", "loop", ds_member_number(status, "rate"),
           ds_member_whole(status, "tick"), ds_member_number(status, "time"));
}

static void print_holders(const json_t *claim, const json_t *lease)
{
    const char *note = ds_member_text(claim, "note");

    if (json_is_object(claim))
        printf(LABEL "by %s since %s%s%s\n", "claimed", ds_member_text(claim, "user"),
               ds_member_text(claim, "since"), *note ? ": " : "", note);
    if (json_is_object(lease))
        printf(LABEL "%s, by %s%s\n", "procedure", ds_member_text(lease, "label"),
               ds_member_text(lease, "holder"),
               ds_member_flag(lease, "lapsed") ? "; its lease has lapsed, so it is being stopped"
                                               : "");
}

static void print_restart(const json_t *restart)
{
    const char *time = ds_member_text(restart, "ended");

    if (json_is_object(restart))
        printf(LABEL "%s%s%s\n", "restarted", ds_member_text(restart, "reason"),
               *time ? ", at " : "", time);
}

static void print_realtime(const json_t *realtime)
{
    printf(LABEL, "real time");
    if (ds_member_flag(realtime, "fifo"))
        printf("SCHED_FIFO priority %lld", ds_member_whole(realtime, "priority"));
    else
        printf("no: ordinary priority");
    if (json_is_number(json_object_get(realtime, "cpu")))
        printf(", CPU %lld", ds_member_whole(realtime, "cpu"));
    printf(", memory %s, %s kernel\n",
           ds_member_flag(realtime, "memory_locked") ? "locked" : "not locked",
           ds_member_flag(realtime, "preempt_rt") ? "PREEMPT_RT" : "ordinary");
}

static void print_quantiles(const char *label, const json_t *times)
{
    printf(LABEL "p50 %-8s  p99 %-8s  p99.9 %-8s  max %s\n", label,
           ds_show_nanoseconds(ds_member_number(times, "p50")).text,
           ds_show_nanoseconds(ds_member_number(times, "p99")).text,
           ds_show_nanoseconds(ds_member_number(times, "p999")).text,
           ds_show_nanoseconds(ds_member_number(times, "max")).text);
}

static void print_delay(const json_t *delay)
{
    static const char *const items[] = {"actuator", "sampling", "filters", "compensation", "added"};
    double total = ds_member_number(delay, "total");

    printf(LABEL "%s ", "delay", ds_member_text(delay, "path"));
    if (isnan(total))
        printf("unknown, in ms:");
    else
        printf("%.4g ms:", round(total * 1e6) / 1e3);

    for (size_t i = 0; i < DS_COUNT(items); i++) {
        double item = ds_member_number(delay, items[i]);

        printf("%s %s ", i ? "," : "", items[i]);
        if (isnan(item))
            printf("not described");
        else
            printf("%.4g", round(item * 1e6) / 1e3);
    }
    putchar('\n');
}

static void print_log(const json_t *log)
{
    const json_t *flight = json_object_get(log, "flight");
    const char *path = ds_member_text(log, "path");

    if (*path)
        printf(LABEL "%s %s (%s, %lld dropped)\n", "log",
               ds_member_flag(log, "active") ? "recording" : "off; the last run is", path,
               ds_show_count(ds_member_whole(log, "rows"), "row").text,
               ds_member_whole(log, "dropped"));
    else
        printf(LABEL "off\n", "log");
    if (ds_member_flag(flight, "active") && !*ds_member_text(flight, "path"))
        printf(LABEL "being opened\n", "fault log");
    if (*ds_member_text(flight, "path"))
        printf(LABEL "%s %s (%lld so far)\n", "fault log",
               ds_member_flag(flight, "active") ? "recording" : "the last is",
               ds_member_text(flight, "path"), ds_member_whole(flight, "count"));
}

/* A line an octave. Bars grow with the logarithm, since the rare slow ticks are what matters. */
static void print_histogram(const char *title, const json_t *buckets)
{
    double counts[OCTAVES] = {0};
    double most = 1;
    int first = OCTAVES;
    int last = -1;

    for (size_t i = 0; i < json_array_size(buckets); i++) {
        const json_t *bucket = json_array_get(buckets, i);
        double edge = fmax(json_number_value(json_array_get(bucket, 0)), 1);
        int octave = (int)fmin(ceil(log2(edge)), OCTAVES - 1);

        counts[octave] += json_number_value(json_array_get(bucket, 1));
        most = fmax(most, counts[octave]);
        first = octave < first ? octave : first;
        last = octave > last ? octave : last;
    }

    printf("\n%-14s %10s  (logarithmic bars)\n", title, "ticks");
    for (int octave = first; octave <= last; octave++) {
        printf("up to %8s %10.0f%s", ds_show_nanoseconds(ldexp(1, octave)).text, counts[octave],
               counts[octave] > 0 ? "  " : "");
        for (int i = (int)ceil(log1p(counts[octave]) / log1p(most) * BAR_WIDTH); i > 0; i--)
            putchar('#');
        putchar('\n');
    }
}

static void print(const struct ds_call *call, const json_t *status)
{
    const json_t *timing = json_object_get(status, "timing");
    const json_t *wakeup = json_object_get(timing, "wakeup_ns");
    const json_t *compute = json_object_get(timing, "compute_ns");
    const json_t *warnings = json_object_get(status, "warnings");

    print_state(status);
    print_holders(json_object_get(status, "claim"), json_object_get(status, "lease"));
    print_restart(json_object_get(status, "restart"));
    for (size_t i = 0; i < json_array_size(json_object_get(status, "delays")); i++)
        print_delay(json_array_get(json_object_get(status, "delays"), i));
    print_realtime(json_object_get(status, "realtime"));
    print_quantiles("wake-up", wakeup);
    print_quantiles("compute", compute);
    printf(LABEL "%lld late, %lld with an output limited, %lld with an input saturated\n", "ticks",
           ds_member_whole(timing, "late_ticks"), ds_member_whole(status, "limited_ticks"),
           ds_member_whole(status, "saturated_ticks"));
    print_log(json_object_get(status, "log"));
    for (size_t i = 0; i < json_array_size(warnings); i++)
        printf(LABEL "%s\n", "warning", ds_show_exact(json_array_get(warnings, i)).text);

    if (ds_call_has(call, &histograms)) {
        print_histogram("wake-up", json_object_get(wakeup, "histogram"));
        print_histogram("compute", json_object_get(compute, "histogram"));
    }
}

const struct ds_command ds_command_status = {
    .name = "status",
    .summary = "show the state, timing and recording",
    .description =
        "Shows the daemon's state and any fault, who holds the rig, why the daemon restarted, "
        "the loop's delays item by item, "
        "whether the loop has real-time rights, "
        "how late it wakes and how long a tick takes, how many ticks were late, limited "
        "or saturated, and the recording. The exit status is 0 in every state.",
    .result = "Gives state, tick, fault, claim, lease, restart, realtime, timing, log, warnings "
              "and more.",
    .uses = DS_USES({&histograms, .help = "Add histograms of the wake-up and compute times."}),
    .examples = DS_TEXTS("dsctl status", "dsctl status --json | jq .timing.wakeup_ns.p99"),
    .run = run,
    .print = print,
};
