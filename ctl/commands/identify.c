#include <stdlib.h>

#include "ctl/client.h"
#include "ctl/identify/files.h"
#include "ctl/output.h"
#include "ctl/plot/figure.h"
#include "ctl/plot/stamp.h"
#include "ctl/procedure/conduct.h"
#include "rpc/json.h"

static const struct ds_option output = {"--output", "NAME", .kind = DS_VALUE_TEXT};
static const struct ds_option tune = {"--tune", "A:B", .kind = DS_VALUE_TEXT};
static const struct ds_option amplitude = {"--amplitude", "SIZE", .kind = DS_VALUE_QUANTITY};
static const struct ds_option acceleration = {"--acceleration", "SIZE", .kind = DS_VALUE_QUANTITY};
static const struct ds_option apply = {.name = "--apply"};

struct job {
    struct ds_identified identified;
    struct ds_identify_band tune;
};

/* In 1:20Hz the second end's unit serves for both. */
static bool parse_band(const char *text, struct ds_identify_band *parsed, struct ds_error *error)
{
    struct ds_unit hertz = ds_unit_of("Hz", NULL);
    const char *colon = strchr(text, ':');
    char first[2 * DS_PATH_SIZE];
    char *unit = NULL;
    char *end = NULL;

    if (!colon)
        return DS_FAIL(error, "give two frequencies with a colon between them, as in 1:40Hz");

    strtod(text, &end);
    strtod(colon + 1, &unit);
    ds_text_format(first, sizeof first, "%.*s%s", (int)(colon - text), text,
                   end == colon ? unit : "");
    return ds_quantity_parse(first, hertz, &parsed->from, error) &&
           ds_quantity_parse(colon + 1, hertz, &parsed->to, error) &&
           ((parsed->from > 0 && parsed->from < parsed->to) ||
            DS_FAIL(error, "give two frequencies above zero, the lower first"));
}

static bool read_band(struct ds_call *call, const struct ds_option *option,
                      struct ds_identify_band *parsed)
{
    const char *text = ds_call_text(call, option);
    struct ds_error error;

    return !text || parse_band(text, parsed, &error) ||
           ds_call_fail(call, DS_EXIT_USAGE, "%s %s: %s", option->name, text, error.message);
}

static bool design(struct ds_call *call, const struct ds_test *test, struct ds_identify_band range,
                   struct ds_identify_design *made)
{
    const char *listed = ds_call_text(call, &ds_option_input);
    char *names = ds_allocated(strdup(listed ? listed : ""));
    char *rest = NULL;
    char *name = strtok_r(names, ", ", &rest);
    struct ds_identify_request request = {ds_call_text(call, &output),
                                          .amplitude = ds_call_text(call, &amplitude),
                                          .acceleration = ds_call_text(call, &acceleration),
                                          .from = range.from,
                                          .to = range.to,
                                          .count =
                                              (size_t)ds_call_number(call, &ds_option_count, 0)};
    struct ds_error error;

    for (; name && request.input_count < DS_IDENTIFY_CHANNELS; name = strtok_r(NULL, ", ", &rest))
        request.inputs[request.input_count++] = name;
    if (name)
        ds_call_fail(call, DS_EXIT_USAGE, "--input takes at most %d inputs", DS_IDENTIFY_CHANNELS);
    else if (!ds_identify_design(test, &request, made, &error))
        ds_call_fail_error(call, &error);
    free(names);
    return call->status == DS_EXIT_DONE;
}

/* It would end a test that someone is running, or drop what a PID holds. */
static bool check_idle(struct ds_call *call)
{
    json_t *status = ds_client_ask(call, "status", NULL);

    if (ds_text_equal(ds_member_text(status, "state"), "running"))
        ds_call_fail(call, DS_EXIT_FAILED, "a test is running; stop it first");
    else if (ds_member_flag(status, "holding"))
        ds_call_fail(call, DS_EXIT_FAILED,
                     "a PID still holds an output; lead it to rest, and let "
                     "go with 'dsctl stop --release' first");
    json_decref(status);
    return call->status == DS_EXIT_DONE;
}

static bool prepare(struct ds_call *call, const struct ds_test *test, void *context)
{
    struct job *job = context;
    const char *plot = ds_call_text(call, &ds_option_plot);
    bool rehearsal = ds_call_has(call, &ds_operand_test);
    struct ds_identify_band range = {0};
    struct ds_error error;

    if (rehearsal && ds_call_has(call, &apply))
        return ds_call_fail(call, DS_EXIT_USAGE,
                            "--apply is for what was measured on the daemon's "
                            "rig; with a FILE this is a rehearsal");
    if (plot && !ds_figure_check_path(plot, &error))
        return ds_call_fail(call, DS_EXIT_USAGE, "%s", error.message);

    job->identified.test = test;
    return read_band(call, &ds_option_band, &range) && read_band(call, &tune, &job->tune) &&
           design(call, test, range, &job->identified.design) && (rehearsal || check_idle(call));
}

static bool perform(struct ds_stand *stand, struct ds_logbook *book, void *context,
                    struct ds_error *error)
{
    struct ds_identified *identified = &((struct job *)context)->identified;

    return ds_identify_measure(stand, book, &identified->design, &identified->sweep, error);
}

static bool write_settings(const struct ds_identified *identified, const struct ds_logbook *book,
                           struct ds_error *error)
{
    return json_object_size(identified->findings.changes) == 0 ||
           (ds_identified_changes(identified, ds_logbook_path(book, "changes.txt").text, error) &&
            ds_identified_test(identified, ds_logbook_path(book, "identified.yaml").text, error));
}

/* The numbers are worth more than the picture, so its lack is only a warning unless asked for. */
static void draw(struct ds_call *call, const struct ds_identified *identified,
                 const struct ds_logbook *book, json_t *result)
{
    const char *asked = ds_call_text(call, &ds_option_plot);
    struct ds_logbook_path folder = ds_logbook_path(book, "");
    char source[DS_TEXT_SIZE];
    struct ds_error error;

    folder.text[strlen(folder.text) - 1] = '\0';
    ds_text_format(source, sizeof source, "%s %s",
                   ds_call_has(call, &ds_operand_test) ? "rehearsal" : "measurement",
                   strrchr(folder.text, '/') + 1);
    if (!ds_identified_plot(identified, source, ds_logbook_path(book, "response.png").text, &error))
        json_array_append_new(json_object_get(result, "warnings"), ds_json_text(error.message));
    if (asked && !ds_identified_plot(identified, source, asked, &error))
        ds_call_fail_error(call, &error);
}

static bool apply_changes(struct ds_call *call, json_t *result)
{
    json_t *changes = json_object_get(result, "changes");

    if (call->status != DS_EXIT_DONE || !ds_call_has(call, &apply) || !json_object_size(changes))
        return false;

    json_t *answer = ds_client_ask_within(
        call, DS_PATIENCE_DISK, "set",
        json_pack("{sO sb}", "values", changes, "force", ds_call_has(call, &ds_option_force)));

    json_array_extend(json_object_get(result, "warnings"), json_object_get(answer, "warnings"));
    json_decref(answer);
    return answer != NULL;
}

static json_t *conclude(struct ds_call *call, const struct ds_test *test, struct ds_logbook *book,
                        void *context)
{
    struct job *job = context;
    struct ds_identified *identified = &job->identified;
    struct ds_error error;

    if (call->status == DS_EXIT_DONE &&
        !(ds_identify_conclude(test, &identified->design, &identified->sweep, job->tune,
                               &identified->findings, &error) &&
          write_settings(identified, book, &error)))
        ds_call_fail_error(call, &error);

    json_t *result = ds_identified_describe(identified);

    if (identified->sweep.count) {
        if (!ds_identified_table(identified, ds_logbook_path(book, "response.csv").text, &error))
            ds_call_fail_error(call, &error);
        draw(call, identified, book, result);
    }
    json_object_set_new(result, "applied", json_boolean(apply_changes(call, result)));
    return result;
}

static json_t *run(struct ds_call *call)
{
    struct job *job = ds_allocated(calloc(1, sizeof *job));
    json_t *result =
        ds_conduct(call, &(struct ds_procedure){prepare, perform, conclude, .context = job});

    ds_identify_findings_clear(&job->identified.findings);
    free(job);
    return result;
}

static void print(const struct ds_call *call, const json_t *result)
{
    (void)call;
    ds_identified_print(result);
    ds_conduct_print(result);
}

const struct ds_command ds_command_identify = {
    .name = "identify",
    .summary = "measure the actuator, or any output to any input",
    .description =
        "Steps a small sine through a band with the test's loop open, and measures gain, phase and "
        "coherence. Where the output has a position sensor it fits the actuator's delay, gain and "
        "lag, and finds a compensation with which the loop is stable. Other inputs are written as "
        "rig.responses, which stability and the guard use where the file has no model.\n"
        "The sine begins small, grows only as far as noise needs, and keeps clear of the trips and "
        "the output's limits. A PID goes on holding meanwhile.\n"
        "The folder gets response.png, response.csv, the settings as changes.txt, and the test "
        "with them as identified.yaml. If the measurement cannot be trusted it says why, and gives "
        "no settings.",
    .result =
        "Gives delay (the whole lag at low frequency) and gain, each with its _uncertainty; "
        "model (null, or type, dead_time, bandwidth, damping, from, to, misfit); compensation "
        "(null, or type, a0, a1, a2, order, points, from, to, error, uncompensated); "
        "responses, changes, applied, output, link, unit, and points, each with frequency, "
        "amplitude, duration and inputs. " DS_PROCEDURE_RESULT,
    .uses = DS_USES(
        DS_PROCEDURE_USES,
        {&output, .help = "The output to drive. Default: the only one, or the only link's."},
        {&ds_option_input, .help = "The input to measure, or several between commas. Default: the "
                                   "actuator's sensor, or else those "
                                   "that the loop uses."},
        {&ds_option_band, .help =
                              "The frequencies. Default: 1:90Hz for an actuator, else 0.25:90Hz or "
                              "about feedback.scale."},
        {&ds_option_count, .help = "How many to begin with. Default: 3 an octave for an actuator, "
                                   "else 6."},
        {&amplitude, .help = "Drive this hard, where that is safe. Default: as noise needs, up to "
                             "5 % of the output's limit."},
        {&acceleration, .help = "The most that a position's sine may ask for. Default: that of "
                                "the largest default amplitude at 10 Hz."},
        {&tune, .help = "The band in which to compensate. Default: about the test's modes."},
        {&apply, .help = "Give the daemon the new settings."},
        {&ds_option_plot, .help = "Also draw the response in this file."}, DS_FOOTER_USE),
    .examples = DS_TEXTS("dsctl identify pendulum-lab.yaml --out lab",
                         "dsctl identify pendulum-lab.yaml --input force --band 4:8Hz"),
    .run = run,
    .print = print,
};
