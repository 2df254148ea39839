#include "setup/simulate.h"

#include <string.h>

#include "ctl/configuration.h"
#include "ctl/output.h"
#include "rpc/json.h"

static const struct ds_option fade = {.name = "--fade"};
static const struct ds_option reference = {.name = "--reference"};

static json_t *describe_signals(const struct ds_plan *plan, const struct ds_statistics *statistics)
{
    json_t *signals = json_object();

    for (size_t i = 0; i < ds_plan_signal_count(plan); i++)
        json_object_set_new(signals, plan->signals[i].name,
                            json_pack("{so so so so ss}", "min", ds_json_number(statistics[i].min),
                                      "max", ds_json_number(statistics[i].max), "rms",
                                      ds_json_number(statistics[i].rms), "final",
                                      ds_json_number(statistics[i].final), "unit",
                                      plan->signals[i].unit.text));
    return signals;
}

static json_t *describe(const struct ds_test *test, const struct ds_simulation *simulation,
                        const struct ds_simulation_result *result)
{
    json_int_t ticks = (json_int_t)result->ticks;
    json_t *fault =
        *result->fault.message
            ? json_pack("{so sI}", "reason", ds_json_text(result->fault.message), "tick", ticks)
            : json_null();

    return json_pack("{ss sI sf so sI sI so so so}", "state", ds_state_name(result->state), "ticks",
                     ticks, "time", (double)ticks / test->plan.rate, "fault", fault,
                     "limited_ticks", (json_int_t)result->limited_ticks, "saturated_ticks",
                     (json_int_t)result->saturated_ticks, "path", ds_json_text(simulation->folder),
                     "signals", describe_signals(&test->plan, result->signals), "warnings",
                     ds_configuration_warnings(test));
}

static json_t *run(struct ds_call *call)
{
    struct ds_simulation simulation = {
        .duration = ds_call_number(call, &ds_option_duration, 0),
        .from = ds_call_number(call, &ds_option_from, 0),
        .folder = ds_call_text(call, &ds_option_out_directory),
        .fade = ds_call_has(call, &fade),
    };

    if (simulation.from > simulation.duration)
        return ds_call_fail(call, DS_EXIT_USAGE, "--from %g s is after the end, at %g s",
                            simulation.from, simulation.duration);

    struct ds_test *test = ds_configuration_read(
        call,
        (struct ds_test_options){.simulated = true, .coupled = ds_call_has(call, &reference)});
    struct ds_simulation_result outcome;
    struct ds_error error;

    if (!test)
        return NULL;

    json_t *result = ds_simulate(test, &simulation, &outcome, &error)
                         ? describe(test, &simulation, &outcome)
                         : ds_call_fail_error(call, &error);

    ds_test_destroy(test);
    return result;
}

static void print_signal(const char *name, int width, const json_t *signal)
{
    static const char *const columns[] = {"min", "max", "rms", "final"};
    const char *unit = ds_member_text(signal, "unit");

    printf("%-*s", width, name);
    for (size_t i = 0; i < DS_COUNT(columns); i++) {
        const json_t *value = json_object_get(signal, columns[i]);

        if (json_is_number(value))
            printf(" %11.5g", json_number_value(value));
        else
            printf(" %11s", signal ? "-" : columns[i]);
    }
    printf("%s%s\n", *unit ? "  " : "", unit);
}

static void print_signals(json_t *signals)
{
    size_t width = strlen("signal");

    for (void *at = json_object_iter(signals); at; at = json_object_iter_next(signals, at)) {
        size_t length = strlen(json_object_iter_key(at));

        width = length > width ? length : width;
    }
    print_signal("signal", (int)width, NULL);
    for (void *at = json_object_iter(signals); at; at = json_object_iter_next(signals, at))
        print_signal(json_object_iter_key(at), (int)width, json_object_iter_value(at));
}

static void print(const struct ds_call *call, const json_t *result)
{
    const json_t *fault = json_object_get(result, "fault");
    long long limited = ds_member_whole(result, "limited_ticks");
    long long saturated = ds_member_whole(result, "saturated_ticks");

    print_signals(json_object_get(result, "signals"));
    printf("\nsimulated %.10g s (%s)", ds_member_number(result, "time"),
           ds_show_count(ds_member_whole(result, "ticks"), "tick").text);
    if (ds_call_has(call, &ds_option_from))
        printf("; the table is from %.10g s on", ds_call_number(call, &ds_option_from, 0));
    putchar('\n');

    if (json_is_object(fault))
        printf("ended by a fault: %s\n", ds_member_text(fault, "reason"));
    if (limited > 0)
        printf("an output was limited on %s\n", ds_show_count(limited, "tick").text);
    if (saturated > 0)
        printf("an input was saturated on %s\n", ds_show_count(saturated, "tick").text);
    if (*ds_member_text(result, "path"))
        printf("recorded in %s\n", ds_member_text(result, "path"));
    ds_print_warnings(result);
}

const struct ds_command ds_command_simulate = {
    .name = "simulate",
    .summary = "run a test in virtual time",
    .description = "Runs a test on the simulated rig, whatever its back end, with the daemon's "
                   "engine but as fast as it goes. It prints each signal's range, RMS and final "
                   "value. The test begins at full strength, with the rig at rest at the first "
                   "command.\n"
                   "A trip ends the simulation. That is a result, so the exit status is 0.",
    .result = "Gives state, ticks, time, fault, limited_ticks, saturated_ticks, path, warnings, "
              "and signals: for each name its min, max, rms, final and unit.",
    .uses = DS_USES(
        DS_CONFIGURATION_USES, {&ds_option_duration, "How much of the rig's time to run.", true},
        {&ds_option_from, .help = "Take the statistics from this time to the end, both included."},
        {&ds_option_out_directory, .help = "Record a run in this folder, which must be new or "
                                           "empty. log.signals and log.decimation apply."},
        {&fade, .help = "Begin as the daemon does at start: centre the outputs and fade in."},
        {&reference,
         .help = "Run a hybrid test as the coupled system that it stands for: model and specimen "
                 "joined, with no rig, delay or sensor error between them."}),
    .examples = DS_TEXTS("dsctl simulate arm.yaml --duration 300 --set model.initial.x1=0.7",
                         "dsctl simulate --duration 2s --set kappa1=0.4 --out runs/rehearsal"),
    .run = run,
    .print = print,
};
