#include <math.h>
#include <stdlib.h>

#include "ctl/client.h"
#include "ctl/diagnose/outlook.h"
#include "ctl/diagnose/travel.h"
#include "ctl/output.h"
#include "ctl/procedure/conduct.h"
#include "rpc/json.h"

#define USUAL_DURATION 2.0 /* s */
#define SHORTEST 0.1
#define SIGNIFICANT 4 /* standard deviations */
#define SCALE_TOLERANCE 0.05

static const struct ds_option output_operand = {.value = "OUTPUT", .kind = DS_VALUE_TEXT};
static const struct ds_option value_operand = {.value = "VALUE", .kind = DS_VALUE_QUANTITY};
static const struct ds_option sensor_option = {"--sensor", "INPUT", .kind = DS_VALUE_TEXT};

/* A procedure ends by stopping the test, and a jog must not end somebody's. */
static bool check_idle(struct ds_call *call)
{
    json_t *status =
        ds_call_has(call, &ds_operand_test) ? NULL : ds_client_ask(call, "status", NULL);
    const char *state = ds_member_text(status, "state");

    if (ds_text_equal(state, "running") || ds_text_equal(state, "stopping"))
        ds_call_fail(call, DS_EXIT_FAILED, "a test is running; stop it first");
    else if (ds_member_flag(status, "holding"))
        ds_call_fail(call, DS_EXIT_FAILED,
                     "a PID is still holding; let go with 'dsctl stop --release' first");
    else if (ds_member_flag(json_object_get(status, "log"), "active"))
        ds_call_fail(call, DS_EXIT_FAILED, "a run is open; end it with 'dsctl log stop' first");
    json_decref(status);
    return call->status == DS_EXIT_DONE;
}

static bool read_sensor(struct ds_call *call, struct ds_travel *travel)
{
    const struct ds_channels *inputs = ds_basis_inputs(&travel->basis);

    travel->sensor = ds_call_text(call, &sensor_option);
    if (!travel->sensor || ds_text_equal(travel->sensor, "none"))
        return true;

    int input = ds_basis_find(call, inputs, travel->sensor, "input");

    travel->sensor = input < 0 ? NULL : inputs->at[input].name;
    return input >= 0;
}

static bool prepare(struct ds_call *call, const struct ds_test *test, void *context)
{
    struct ds_travel *travel = context;
    const char *value = ds_call_text(call, &value_operand);
    struct ds_error error;

    if (!check_idle(call) || !ds_basis_open(&travel->basis, call, test))
        return false;

    const struct ds_channels *outputs = ds_basis_outputs(&travel->basis);
    int output = ds_basis_find(call, outputs, ds_call_text(call, &output_operand), "output");

    if (output < 0 || !read_sensor(call, travel))
        return false;

    travel->output = &outputs->at[output];
    if (!ds_quantity_parse(value, travel->output->unit, &travel->value, &error))
        return ds_call_fail(call, DS_EXIT_FAILED, "%s = %s: %s", travel->output->name, value,
                            error.message) != NULL;
    return ds_travel_plan(travel, &error) || ds_call_fail_error(call, &error);
}

static bool perform(struct ds_stand *stand, struct ds_logbook *book, void *context,
                    struct ds_error *error)
{
    (void)book;
    return ds_travel_go(context, stand, error);
}

static double mean_at(const struct ds_travel *travel, enum ds_halt halt, size_t signal)
{
    return halt < travel->halts ? travel->readings[halt].mean[signal] : NAN;
}

static double noise_of(const struct ds_travel *travel, size_t signal)
{
    return fmax(ds_reading_noise(&travel->readings[DS_HALT_BEFORE], signal),
                ds_reading_noise(&travel->readings[DS_HALT_THERE], signal));
}

static json_t *describe_input(const struct ds_travel *travel, size_t input)
{
    const struct ds_test *test = travel->test;
    const struct ds_wire *wire = ds_input_wire(test, input);
    double before = mean_at(travel, DS_HALT_BEFORE, input);
    double there = mean_at(travel, DS_HALT_THERE, input);
    double noise = noise_of(travel, input);

    return json_pack(
        "{ss ss so so so so so so ss sb}", "name", test->request.inputs.at[input].name, "unit",
        test->plan.signals[input].unit.text, "before", ds_json_number(before), "there",
        ds_json_number(there), "after", ds_json_number(mean_at(travel, DS_HALT_AFTER, input)),
        "noise", ds_json_number(noise), "gain",
        ds_json_number((there - before) / (travel->value - travel->rest)), "raw_change",
        ds_json_number(ds_input_raw(test, input, there) - ds_input_raw(test, input, before)),
        "raw_unit", wire ? ds_wire_raw_unit(wire) : "", "moved",
        fabs(there - before) > SIGNIFICANT * noise);
}

static bool has_come_back(const json_t *input)
{
    double before = ds_member_number(input, "before");

    return !(fabs(ds_member_number(input, "after") - before) >
             SCALE_TOLERANCE * fabs(ds_member_number(input, "there") - before) +
                 SIGNIFICANT * ds_member_number(input, "noise"));
}

static void warn_of_strays(json_t *warnings, const json_t *inputs)
{
    char names[DS_TEXT_SIZE] = "";

    for (size_t i = 0; i < json_array_size(inputs); i++) {
        if (!has_come_back(json_array_get(inputs, i)))
            ds_text_list(names, sizeof names, ds_member_text(json_array_get(inputs, i), "name"));
    }
    if (*names)
        json_array_append_new(warnings, json_sprintf("%s did not come back, so the gains are "
                                                     "rough; if the rig was still swinging, give a "
                                                     "longer --duration",
                                                     names));
}

static json_t *describe_warnings(const struct ds_travel *travel, const json_t *inputs)
{
    const struct ds_source *sensor = &travel->test->plan.outputs[travel->index].sensor;
    const struct ds_reading *before = &travel->readings[DS_HALT_BEFORE];
    const struct ds_reading *there = &travel->readings[DS_HALT_THERE];
    double gain = (ds_source_value(sensor, there->mean) - ds_source_value(sensor, before->mean)) /
                  (travel->value - travel->rest);
    json_t *warnings = json_array();
    bool moved = false;

    if (travel->halts <= DS_HALT_THERE || travel->value == travel->rest)
        return warnings;

    for (size_t i = 0; i < json_array_size(inputs); i++)
        moved |= ds_member_flag(json_array_get(inputs, i), "moved");
    if (!moved)
        json_array_append_new(warnings, json_string("no input moved clearly; check the drive's "
                                                    "power and the wiring, or jog further"));
    else if (sensor->count && fabs(gain - 1) > SCALE_TOLERANCE)
        json_array_append_new(
            warnings,
            json_sprintf("the sensor of %s moved %.3g times as far as it was told to; "
                         "correct %s of one of them in the bench file",
                         travel->output->name, gain, gain < 0 ? "the sign" : "the scale"));
    warn_of_strays(warnings, inputs);
    if ((before->flags | there->flags) & DS_ROW_SATURATED)
        json_array_append_new(warnings, json_string("an input was at the end of its range; "
                                                    "'dsctl read' shows which"));
    return warnings;
}

static json_t *conclude(struct ds_call *call, const struct ds_test *test, struct ds_logbook *book,
                        void *context)
{
    const struct ds_travel *travel = context;
    json_t *inputs = json_array();

    (void)call;
    (void)test;
    (void)book;
    for (size_t i = 0; i < travel->test->request.inputs.count; i++)
        json_array_append_new(inputs, describe_input(travel, i));
    return json_pack("{ss ss sf sf sf so so}", "output", travel->output->name, "unit",
                     ds_unit_text(travel->output->unit).text, "rest", travel->rest, "value",
                     travel->value, "duration", travel->time, "inputs", inputs, "warnings",
                     describe_warnings(travel, inputs));
}

static json_t *run(struct ds_call *call)
{
    double duration = ds_call_number(call, &ds_option_duration, USUAL_DURATION);

    if (duration < SHORTEST)
        return ds_call_fail(call, DS_EXIT_USAGE, "--duration: a jog is slow; give %g s or more",
                            SHORTEST);

    struct ds_travel *travel = ds_allocated(calloc(1, sizeof *travel));

    travel->duration = duration;
    travel->force = ds_call_has(call, &ds_option_force);

    json_t *result = ds_conduct(
        call, &(struct ds_procedure){prepare, perform, conclude, travel, .folderless = true});

    ds_test_destroy(travel->test);
    ds_basis_close(&travel->basis);
    free(travel);
    return result;
}

static void print_change(const json_t *input, const char *per)
{
    const char *unit = ds_member_text(input, "unit");
    double gain = ds_member_number(input, "gain");
    double raw = ds_member_number(input, "raw_change");

    if (!ds_member_flag(input, "moved")) {
        puts("no clear change");
        return;
    }
    printf("%s",
           ds_member_number(input, "there") > ds_member_number(input, "before") ? "rose" : "fell");
    if (!isnan(raw))
        printf(" (%+.4g %s)", raw, ds_member_text(input, "raw_unit"));
    if (!isnan(gain))
        printf(": %+.4g%s%s%s%s", gain, *unit ? " " : "", unit, *per ? " per " : "", per);
    putchar('\n');
}

static void print(const struct ds_call *call, const json_t *result)
{
    const json_t *inputs = json_object_get(result, "inputs");
    const char *unit = ds_member_text(result, "unit");
    int width = ds_column_width(inputs, "name", 5);
    int unit_width = ds_column_width(inputs, "unit", 0);

    (void)call;
    printf("%s went from %s to %s in %.3g s, and back\n\n", ds_member_text(result, "output"),
           ds_show(json_object_get(result, "rest"), unit).text,
           ds_show(json_object_get(result, "value"), unit).text,
           ds_member_number(result, "duration"));
    printf("%-*s %10s %10s %10s\n", width, "input", "before", "there", "after");
    for (size_t i = 0; i < json_array_size(inputs); i++) {
        const json_t *input = json_array_get(inputs, i);

        printf("%-*s %10.4g %10.4g %10.4g %-*s  ", width, ds_member_text(input, "name"),
               ds_member_number(input, "before"), ds_member_number(input, "there"),
               ds_member_number(input, "after"), unit_width, ds_member_text(input, "unit"));
        print_change(input, unit);
    }
    putchar('\n');
    ds_conduct_print(result);
}

const struct ds_command ds_command_jog = {
    .name = "jog",
    .summary = "move one output slowly, and show what each input does",
    .description =
        "Enables the drive, moves one output from its safe value to VALUE and back, and shows "
        "each input before, there and after. That checks wiring, sign and scale with no loop "
        "closed. No other output is written, but the enable line rises and the brake lifts.\n"
        "The bench's limits and stop lines hold, and so do the test's limits and its trips on "
        "inputs. It is never faster than the output's safe slew. Ctrl-C begins the safe action. "
        "The daemon must be idle, and gets its test back at the end.",
    .result = "Gives output, unit, rest, value, duration and inputs, each with name, unit, before, "
              "there, after, noise, gain, raw_change, raw_unit and moved. " DS_PROCEDURE_RESULT,
    .uses = DS_USES(
        {&output_operand, "An output of the bench, or of a simulated test.", true},
        {&value_operand, "Where it goes, such as 2mm.", true},
        {&ds_operand_test, .help = "Rehearse on this test's simulated rig, in virtual time."},
        {&ds_option_bench, .help = "Use this bench of the daemon's. Default: the test's."},
        {&sensor_option, .help = "The input that tells where a position actuator stands, or none. "
                                 "Default: the test's."},
        {&ds_option_duration, .help = "The least time for each way. Default: 2 s."},
        {&ds_option_force, .help = "Go on although another actuator stands off its command."},
        {&ds_option_bench_dir, .help = "Look for FILE's bench here."}),
    .examples = DS_TEXTS("dsctl jog drive 2mm arm-hybrid.yaml"),
    .run = run,
    .print = print,
};
