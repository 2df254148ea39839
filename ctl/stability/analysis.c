#include "ctl/stability/analysis.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "ctl/client.h"
#include "ctl/output.h"
#include "setup/present.h"
#include "stability/gaps.h"

#define QUIET_SECONDS 0.3 /* work that is done sooner shows no progress */
#define REDRAW_SECONDS 0.1

const struct ds_option ds_option_ideal = {.name = "--ideal"};
const struct ds_option ds_option_about = {"--about", "NAME=VALUE", DS_VALUE_SETTING,
                                          .repeats = true, .own_meaning = true};
const struct ds_option ds_option_over = {"--over", "NAME", .kind = DS_VALUE_NAME};
const struct ds_option ds_option_range = {"--range", "A:B", .kind = DS_VALUE_TEXT};

static void show_progress(void *context, size_t done, size_t total)
{
    struct ds_analysis *analysis = context;
    double now = ds_clock_seconds();

    if (done == total && analysis->shown > 0) {
        fputs("\r\033[K", stderr);
    } else if (now - analysis->began > QUIET_SECONDS && now - analysis->shown > REDRAW_SECONDS &&
               done < total) {
        fprintf(stderr, "\r\033[Kworking: %zu of %zu, %.0f s", done, total, now - analysis->began);
        analysis->shown = now;
    }
}

/* Fills the weights of one link's compensator in a row, but not those that --set has changed. */
static bool ask_weights(struct ds_call *call, const struct ds_test *test, size_t link, double *row)
{
    const struct ds_link_plan *plan = &test->plan.links[link];
    json_t *settings = ds_call_settings(call);

    for (size_t i = 0; i < DS_WEIGHTS && call->status == DS_EXIT_DONE; i++) {
        const char *signal = test->plan.signals[plan->report + i].name;
        const char *tail = strchr(signal, '.') + 1;
        json_t *answer = ds_client_ask(call, "get", json_pack("{ss}", "name", signal));
        char name[2 * DS_PATH_SIZE];

        ds_text_format(name, sizeof name, "transfer.links.%.*s.compensator.a%zu",
                       (int)strcspn(tail, "."), tail, i);
        row[plan->report + i] = ds_member_number(answer, "value");
        if (row[plan->report] > 0 && json_object_get(settings, name))
            row[plan->report + i] = plan->law.compensator.weights[i];
        json_decref(answer);
    }
    json_decref(settings);
    return call->status == DS_EXIT_DONE;
}

/* Takes the daemon's test over, and gives it at the weights that it has adapted to. */
static struct ds_test *bring_up_to_date(struct ds_call *call, struct ds_test *test)
{
    struct ds_problems problems = {0};
    double row[DS_MAX_SIGNALS] = {0};
    bool asked = true;

    for (size_t i = 0; asked && i < ds_plan_count(&test->plan, DS_STAGE_TRANSFER); i++)
        asked = test->plan.links[i].law.compensator.type != DS_COMPENSATOR_ADAPTIVE ||
                ask_weights(call, test, i, row);

    struct ds_test *present = asked ? ds_test_present(test, test, row, &problems) : NULL;

    ds_test_destroy(test);
    return present || !asked ? present : ds_call_fail_problems(call, &problems);
}

bool ds_analysis_open(struct ds_call *call, struct ds_analysis *analysis)
{
    struct ds_test_options options = {.analysed = true,
                                      .ideal = ds_call_has(call, &ds_option_ideal)};
    struct ds_error error;

    *analysis = (struct ds_analysis){.test = ds_configuration_read(call, options),
                                     .began = ds_clock_seconds()};
    if (analysis->test && !ds_call_has(call, &ds_operand_test) && ds_test_adapts(analysis->test))
        analysis->test = bring_up_to_date(call, analysis->test);
    analysis->subject.test = analysis->test;
    analysis->workers = (struct ds_workers){ds_workers_available(),
                                            isatty(STDERR_FILENO) ? show_progress : NULL, analysis};

    if (analysis->test && !ds_gaps_check(analysis->test, &error)) {
        ds_call_fail(call, DS_EXIT_FAILED, "cannot tell: %s", error.message);
        ds_analysis_close(analysis);
    }
    for (const struct ds_argument *about = ds_call_next(call, &ds_option_about, NULL);
         about && analysis->test; about = ds_call_next(call, &ds_option_about, about)) {
        if (!ds_subject_pose(&analysis->subject, about->name, about->text, &error)) {
            ds_call_fail_error(call, &error);
            ds_analysis_close(analysis);
        }
    }
    return analysis->test != NULL;
}

void ds_analysis_close(struct ds_analysis *analysis)
{
    ds_test_destroy(analysis->test);
    analysis->test = NULL;
}

static const char *unit_in(const char *quantity)
{
    char *end = NULL;

    strtod(quantity, &end);
    return end + strspn(end, " ");
}

/* In 90:100ms both are milliseconds. */
static bool parse_end(const char *own, const char *other, struct ds_unit unit, double *value,
                      struct ds_error *error)
{
    char text[2 * DS_PATH_SIZE];

    ds_text_format(text, sizeof text, "%s %s", own, *unit_in(own) ? "" : unit_in(other));
    return ds_quantity_parse(text, unit, value, error);
}

static bool parse_range(const char *text, struct ds_interval *interval, struct ds_error *error)
{
    const char *colon = strchr(text, ':');
    char first[DS_PATH_SIZE];

    if (!colon)
        return DS_FAIL(error, "give two values with a colon between them, as in -1:1 or 0:300ms");

    ds_text_format(first, sizeof first, "%.*s", (int)(colon - text), text);
    return parse_end(first, colon + 1, interval->setting->unit, &interval->from, error) &&
           parse_end(colon + 1, first, interval->setting->unit, &interval->to, error) &&
           (interval->from < interval->to || DS_FAIL(error, "give the lower value first"));
}

bool ds_analysis_interval(struct ds_call *call, const struct ds_analysis *analysis,
                          const struct ds_option *over, const struct ds_option *range,
                          struct ds_interval *interval)
{
    const char *name = ds_call_text(call, over);
    const char *text = ds_call_text(call, range);
    struct ds_error error;

    *interval = (struct ds_interval){
        name ? ds_subject_parameter(&analysis->subject, name, &error) : NULL, NAN, NAN};
    if (!name)
        ds_call_fail(call, DS_EXIT_USAGE, "%s needs %s NAME", range->name, over->name);
    else if (!interval->setting)
        ds_call_fail_error(call, &error);
    else if (text && !parse_range(text, interval, &error))
        ds_call_fail(call, DS_EXIT_USAGE, "%s %s: %s", range->name, text, error.message);
    return call->status == DS_EXIT_DONE;
}

json_t *ds_analysis_describe_band(const struct ds_measured_band *band)
{
    if (band->to == 0)
        return json_null();
    return json_pack("{sf sf sf}", "from", band->from, "to", band->to, "edge_gain",
                     band->edge_gain);
}

void ds_analysis_print_band(const json_t *result)
{
    const json_t *band = json_object_get(result, "measured");

    if (json_is_object(band))
        printf(
            "by the response measured from %.4g to %.4g Hz; this takes the rig to be stable with "
            "the loop\nopen, and to have no strong resonance outside that band\n",
            ds_member_number(band, "from"), ds_member_number(band, "to"));
}
