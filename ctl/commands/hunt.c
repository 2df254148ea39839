#include <math.h>

#include "ctl/plot/stamp.h"
#include "ctl/procedure/conduct.h"
#include "ctl/procedure/hunt_report.h"
#include "ctl/stability/plane.h"
#include "procedure/change.h"
#include "procedure/gauge.h"
#include "setup/orders.h"

#define USUAL_POINTS 11
#define USUAL_ROWS 5
#define MAX_POINTS 1000
#define RANGES_A_TOLERANCE 200
#define KICKS_A_RECORD 32 /* a kick lasts about half a cycle of the mode that it is meant for */
#define MIN_RECORD_TICKS 400
#define MAX_RECORD_TICKS 4000000

static const struct ds_option steps = {"--steps", "N", .kind = DS_VALUE_COUNT};
static const struct ds_option kick = {"--kick", "AMPLITUDE", .kind = DS_VALUE_QUANTITY};
static const struct ds_option kick_name = {"--kick-name", "NAME", .kind = DS_VALUE_TEXT};
static const struct ds_option tolerance = {"--tolerance", "WIDTH", .kind = DS_VALUE_QUANTITY};

static bool read_axis(struct ds_call *call, const struct ds_test *test,
                      const struct ds_option *const options[3], size_t usual,
                      struct ds_hunt_axis *axis)
{
    struct ds_analysis analysis = {.subject.test = test};
    struct ds_interval span;
    double count = ds_call_number(call, options[2], (double)usual - 1) + 1;

    if (!ds_analysis_interval(call, &analysis, options[0], options[1], &span))
        return false;
    if (isnan(span.from))
        return ds_call_fail(call, DS_EXIT_USAGE, "%s needs %s A:B", options[0]->name,
                            options[1]->name);
    if (count > MAX_POINTS + 1)
        return ds_call_fail(call, DS_EXIT_USAGE, "%s is at most %d", options[2]->name, MAX_POINTS);
    if (isnan(span.setting->number))
        return ds_call_fail(call, DS_EXIT_FAILED, "%s has no value to come back to; set one",
                            span.setting->name);

    *axis = (struct ds_hunt_axis){span.setting->name, span.from, span.to, (size_t)count};
    return true;
}

/* The corners stand for the rest, since what a parameter allows is one stretch. */
static bool check_corners(const struct ds_hunt *hunt, const struct ds_test *test,
                          struct ds_error *error)
{
    for (int corner = 0; corner < 4; corner++) {
        struct ds_number values[] = {ds_number(corner & 1 ? hunt->along.to : hunt->along.from),
                                     ds_number(corner & 2 ? hunt->across.to : hunt->across.from)};
        struct ds_change changes[] = {{hunt->along.name, values[0].text},
                                      {hunt->across.name, values[1].text}};
        struct ds_test *changed = ds_change_live(test, changes, hunt->across.name ? 2 : 1, error);

        if (!changed)
            return false;
        ds_test_destroy(changed);
    }
    return true;
}

static bool read_trial(const struct ds_call *call, const struct ds_test *test, struct ds_hunt *hunt,
                       struct ds_error *error)
{
    const char *name = ds_call_text(call, &kick_name);
    const struct ds_signal *signal =
        ds_gauge_signal(test, ds_call_text(call, &ds_option_signal), error);
    double rate = test->loop.rate;
    double present = ds_catalog_find(&test->catalog, hunt->along.name)->number;
    struct ds_kick shape;

    if (!signal || !ds_kick_shape(test, name, ds_call_text(call, &kick), NULL, &shape, error))
        return false;
    if (shape.amplitude == 0)
        return DS_FAIL(error, "the kick has no amplitude; give one with --kick");

    hunt->trial = (struct ds_trial_settings){
        hunt->along.name,
        present == hunt->along.to ? hunt->along.from : hunt->along.to,
        signal->name,
        name,
        ds_call_has(call, &kick) ? shape.amplitude : NAN,
        ds_call_number(call, &ds_option_duration,
                       fmax(KICKS_A_RECORD * shape.width, MIN_RECORD_TICKS / rate))};

    double ticks = round(hunt->trial.duration * rate);

    return (ticks >= MIN_RECORD_TICKS && ticks <= MAX_RECORD_TICKS) ||
           DS_FAIL(error, "--duration must be from %g to %g s at this rate",
                   MIN_RECORD_TICKS / rate, MAX_RECORD_TICKS / rate);
}

static bool read_tolerance(const struct ds_call *call, const struct ds_test *test,
                           struct ds_hunt *hunt, struct ds_error *error)
{
    const char *text = ds_call_text(call, &tolerance);

    hunt->tolerance = (hunt->along.to - hunt->along.from) / RANGES_A_TOLERANCE;
    if (!text || (ds_quantity_parse(text, ds_catalog_find(&test->catalog, hunt->along.name)->unit,
                                    &hunt->tolerance, error) &&
                  (hunt->tolerance > 0 || DS_FAIL(error, "must be above zero"))))
        return true;

    ds_error_prefix(error, "--tolerance %s", text);
    return false;
}

static bool prepare(struct ds_call *call, const struct ds_test *test, void *context)
{
    static const struct ds_option *const along[] = {&ds_option_over, &ds_option_range, &steps};
    static const struct ds_option *const across[] = {&ds_plane_and, &ds_plane_and_range,
                                                     &ds_plane_and_steps};
    struct ds_hunt *hunt = context;
    bool repeats = false;
    struct ds_error error;

    for (size_t i = 0; i < DS_COUNT(across); i++)
        repeats |= ds_call_has(call, across[i]);
    if (!read_axis(call, test, along, USUAL_POINTS, &hunt->along) ||
        (repeats && !read_axis(call, test, across, USUAL_ROWS, &hunt->across)))
        return false;
    if (repeats && ds_text_equal(hunt->along.name, hunt->across.name))
        return ds_call_fail(call, DS_EXIT_USAGE, "--over and --and name the same parameter");
    if (test->guard == DS_GUARD_REFUSE && !ds_call_has(call, &ds_option_force))
        return ds_call_fail(call, DS_EXIT_FAILED,
                            "a hunt crosses boundaries, which this test's guard refuses; --force "
                            "overrides it");
    return (read_trial(call, test, hunt, &error) && read_tolerance(call, test, hunt, &error) &&
            check_corners(hunt, test, &error)) ||
           ds_call_fail_error(call, &error);
}

static bool perform(struct ds_stand *stand, struct ds_logbook *book, void *context,
                    struct ds_error *error)
{
    return ds_hunt_run(context, stand, book, error);
}

static json_t *conclude(struct ds_call *call, const struct ds_test *test, struct ds_logbook *book,
                        void *context)
{
    (void)call;
    return ds_hunt_report(context, test, book);
}

static json_t *run(struct ds_call *call)
{
    struct ds_hunt hunt = {0};

    return ds_conduct(call, &(struct ds_procedure){prepare, perform, conclude, .context = &hunt});
}

static void print(const struct ds_call *call, const json_t *result)
{
    (void)call;
    ds_hunt_print(result);
    ds_conduct_print(result);
}

const struct ds_command ds_command_hunt = {
    .name = "hunt",
    .summary = "find the stability switches by experiment",
    .description =
        "Steps a gain or the delay through a range. At each value it kicks, and measures the "
        "growth and the frequency of the least damped mode. Where the growth changes its sign, it "
        "narrows the bracket. It uses no model, and backs out of a growing motion at 30 % of the "
        "way to the nearest trip or limit.\n"
        "The other excitation is silent meanwhile. The points are then drawn over what the "
        "analysis predicts, if the test describes its rig.",
    .result =
        "Gives switches, each with value, below, above, frequency, stable_below, and, "
        "amplitude, predicted and predicted_frequency; trials; untried; plot. " DS_PROCEDURE_RESULT,
    .uses = DS_USES(
        DS_PROCEDURE_USES, {&ds_option_over, .help = "The parameter.", .required = true},
        {&ds_option_range, .help = "Its first and last value.", .required = true},
        {&steps, .help = "Into how many steps the range is cut. Default: 10."},
        {&tolerance, .help = "The widest bracket that will do. Default: a 200th of the range."},
        {&ds_option_signal, .help =
                                "What to measure. Default: the model's first signal, or the first "
                                "input."},
        {&kick, .help = "The kick's height. Default: the test's, or less where that comes near a "
                        "limit or moves a switch."},
        {&kick_name, .help = "Which kick, if the test has several."},
        {&ds_option_duration, .help = "Of each record. Default: 32 times the kick's width."},
        {&ds_plane_and, .help = "Repeat it over this second parameter."},
        {&ds_plane_and_range, .help = "That one's first and last value."},
        {&ds_plane_and_steps, .help = "Into how many steps that range is cut. Default: 4."},
        DS_FOOTER_USE),
    .examples = DS_TEXTS("dsctl hunt pendulum-lab.yaml --over added_delay --range 0:300ms"),
    .run = run,
    .print = print,
};
