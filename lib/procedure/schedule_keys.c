#include "procedure/schedule_keys.h"

#include "procedure/schedule.h"

#define FIELD(name) offsetof(struct ds_step, name)
#define MAX_SECONDS 1e7

const char *const ds_step_names[] = {"set",  "ramp",   "wait", "steady", "kick",
                                     "mark", "record", "stop", "sweep",  NULL};

static const char *const spacings[] = {"linear", "log", NULL};

const struct ds_param ds_step_format_keys[] = {
    {"format", "The version of the plan's format.", 0, DS_PARAM_INTEGER, .fallback = "1", .min = 1,
     .max = 1},
    {0},
};

const struct ds_param ds_step_over_keys[] = {
    {"over", "The parameter.", FIELD(over), .kind = DS_PARAM_TEXT},
    {0},
};

const struct ds_param ds_step_wait_keys[] = {
    {"duration", "How long it takes.", FIELD(duration), .unit = "s", .max = MAX_SECONDS},
    {0},
};

const struct ds_param ds_step_ramp_keys[] = {
    {"to", "The value at the end.", FIELD(to), .unit = "U"},
    {"duration", "How long it takes.", FIELD(duration), .unit = "s", .max = 3600},
    {0},
};

const struct ds_param ds_step_signal_keys[] = {
    {"signal", "What is measured. Default: the model's first signal, or the first input.",
     FIELD(signal), DS_PARAM_TEXT, .flags = DS_PARAM_OPTIONAL},
    {0},
};

const struct ds_param ds_step_steady_keys[] = {
    {"window", "The time over which it is measured.", FIELD(window), .unit = "s", .fallback = "2 s",
     .max = MAX_SECONDS},
    {"tolerance", "The rms is steady when it changes by less than this part, twice in a row.",
     FIELD(tolerance), .fallback = "0.01", .max = 1},
    {"floor", "An amplitude that counts as rest.", FIELD(floor), .unit = "X", .fallback = "0",
     .flags = DS_PARAM_NOT_NEGATIVE},
    {"timeout", "The longest that it waits. Default: 100 windows.", FIELD(timeout), .unit = "s",
     .max = MAX_SECONDS, .flags = DS_PARAM_OPTIONAL},
    {0},
};

const struct ds_param ds_step_sweep_keys[] = {
    {"from", "The first value.", FIELD(from), .unit = "U"},
    {"to", "The last value.", FIELD(to), .unit = "U"},
    {"points", "How many values, both ends included.", FIELD(points), DS_PARAM_INTEGER,
     .fallback = "11", .min = 2, .max = 1000},
    {"spacing", "Equal differences or equal ratios.", FIELD(spacing), DS_PARAM_CHOICE,
     .fallback = "linear", .choices = spacings},
    {"back", "Whether it then comes back.", FIELD(back), DS_PARAM_BOOLEAN, .fallback = "true"},
    {0},
};

const struct ds_param ds_step_text_keys[] = {
    {"text", "The mark.", FIELD(text), .kind = DS_PARAM_TEXT},
    {0},
};

const struct ds_param ds_step_name_keys[] = {
    {"name", "The run's name, or off.", FIELD(text), .kind = DS_PARAM_TEXT},
    {0},
};

void ds_schedule_reference(const struct ds_reference *reference)
{
    static const struct ds_reference_entry entries[] = {
        {"A plan",
         .help = "Its key steps is a list. Each item is one of the steps below: a word, or a word "
                 "with its keys.",
         ds_step_format_keys},
        {"steps: set", .help = "Changes live parameters on one tick, as in 'set: {kappa1: 0.4, "
                               "tau: 0.1}'. It does not wait for their ramps."},
        {"steps: ramp", .help = "Moves a parameter to a value, and waits for that. U is its unit.",
         ds_step_over_keys},
        {"steps: ramp", .table = ds_step_ramp_keys},
        {"steps: wait", .help = "Lets a whole number of ticks pass. In short: 'wait: 2 s'.",
         ds_step_wait_keys},
        {"steps: steady",
         .help = "Waits until a signal's motion is steady, and fails if it is not in time. X is "
                 "its unit. In short: 'steady: model.y'.",
         ds_step_signal_keys},
        {"steps: steady", .table = ds_step_steady_keys},
        {"steps: kick",
         .help = "Plays a kick, and takes no time. Its keys amplitude, width and name are those of "
                 "dsctl kick, and all optional. In short: 'kick: 20 N'."},
        {"steps: mark", .help = "Puts a note among the run's events. In short: 'mark: TEXT'.",
         ds_step_text_keys},
        {"steps: record",
         .help = "Ends the open run, and begins another. In short: 'record: NAME'.",
         ds_step_name_keys},
        {"steps: stop", .help = "Brings the rig to rest, until a step needs it again."},
        {"steps: sweep",
         .help = "At each value it sets the parameter, whose unit is U, waits for the ramp, kicks "
                 "if it has the key kick, and waits as steady does, whose keys it takes too.",
         ds_step_over_keys},
        {"steps: sweep", .table = ds_step_sweep_keys},
    };

    for (size_t i = 0; i < DS_COUNT(entries); i++)
        reference->visit(reference->context, entries[i]);
}
