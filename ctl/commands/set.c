#include "ctl/client.h"
#include "ctl/options.h"
#include "ctl/output.h"

static const struct ds_option setting = {NULL, "NAME VALUE", DS_VALUE_SETTING, .repeats = true};

static const char *repeated_name(const struct ds_call *call)
{
    for (const struct ds_argument *one = NULL; (one = ds_call_next(call, &setting, one));) {
        for (const struct ds_argument *other = one; (other = ds_call_next(call, &setting, other));)
            if (ds_text_equal(one->name, other->name))
                return one->name;
    }
    return NULL;
}

static json_t *run(struct ds_call *call)
{
    const char *repeated = repeated_name(call);

    if (repeated)
        return ds_call_fail(call, DS_EXIT_USAGE, "%s is given twice", repeated);

    json_t *params = json_pack("{so}", "values", ds_call_settings(call));

    ds_client_pass(params, "force", call, &ds_option_force);
    ds_client_pass(params, "dry_run", call, &ds_option_dry_run);
    return ds_client_ask_within(call, DS_PATIENCE_DISK, "set", params);
}

static void print_answer(const json_t *guard)
{
    const char *message = json_string_value(json_object_get(guard, "message"));

    puts(message ? ds_show_exact(json_object_get(guard, "message")).text : "stable");
    printf("nothing has changed%s\n",
           ds_member_flag(guard, "refused") ? "; the guard would refuse this without --force" : "");
}

static void print(const struct ds_call *call, const json_t *result)
{
    const json_t *changes = json_object_get(result, "changes");
    bool asked = ds_call_has(call, &ds_option_dry_run);

    for (size_t i = 0; i < json_array_size(changes); i++) {
        const json_t *change = json_array_get(changes, i);
        const char *unit = ds_member_text(change, "unit");

        printf("%s = %s (%s %s)\n", ds_member_text(change, "name"),
               ds_show(json_object_get(change, "value"), unit).text, asked ? "is" : "was",
               ds_show(json_object_get(change, "old"), unit).text);
    }
    if (json_array_size(changes) == 0)
        puts("no change");
    if (asked)
        print_answer(json_object_get(result, "guard"));
    else
        ds_print_warnings(result);
}

const struct ds_command ds_command_set = {
    .name = "set",
    .summary = "change parameters",
    .description = "Changes parameters. All of them take effect on the same tick, or none does. A "
                   "live parameter may change while the test runs, and gains and delays then ramp "
                   "to their new values. The others need an idle daemon, and most of them that no "
                   "run is open.\n"
                   "The guard first checks the stability of the new values, and of the ramp to "
                   "them. It warns, or with 'guard: refuse' refuses.\n"
                   "A change lasts until the next load or the daemon's end; save keeps it.",
    .result = "Gives tick, warnings, guard, and changes, each with name, old, value and unit.",
    .uses = DS_USES({&setting,
                     "Also as NAME=VALUE. A unit may follow the number. The value null removes "
                     "the key, so that its default applies.",
                     true},
                    {&ds_option_dry_run, .help = "Only ask the guard, and change nothing."},
                    {&ds_option_force, .help = "Go ahead even if the guard refuses."}),
    .examples = DS_TEXTS("dsctl set kappa1 -0.4", "dsctl set kappa1 0.2 delay 8 ms",
                         "dsctl set --dry-run kappa1 0.5"),
    .run = run,
    .print = print,
};

static const struct ds_option inputs = {NULL, "INPUT", DS_VALUE_SIGNALS, .repeats = true};

static json_t *tare(struct ds_call *call)
{
    json_t *params = json_pack("{so*}", "inputs", ds_call_signals(call));

    ds_client_pass(params, "duration", call, &ds_option_duration);
    return ds_client_ask_within(call, DS_PATIENCE_ENDLESS, "tare", params);
}

const struct ds_command ds_command_tare = {
    .name = "tare",
    .summary = "zero inputs at rest",
    .description =
        "Averages inputs while the rig is at rest, and sets inputs.NAME.zero so that each "
        "reads nothing: a load cell then no longer reads the specimen's weight. Runs "
        "record the zeros, and save keeps them.\n"
        "Tare a position sensor only while its actuator stands at the output's centre, "
        "since start makes the output match it.",
    .result = "Gives what set gives.",
    .uses = DS_USES({&inputs, .help = "Which inputs, as force or inputs.force."},
                    {&ds_option_duration, .help = "How long to average. Default: 1 s."}),
    .examples = DS_TEXTS("dsctl tare force --duration 200ms"),
    .run = tare,
    .print = print,
};
