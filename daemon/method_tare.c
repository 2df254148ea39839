/* The method tare: averages inputs at rest, and sets their zeros so that they read nothing. */
#include "daemon/methods.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define DEFAULT_SECONDS 1.0 /* whole periods of mains hum at both 50 and 60 Hz */
#define MAX_JUMP 0.01       /* of an output's span */

struct tare {
    struct ds_watcher base;
    uint64_t place, ticks, taken;
    bool chosen[DS_MAX_CHANNELS];
    double zeros[DS_MAX_CHANNELS]; /* in force while it averages */
    double sums[DS_MAX_CHANNELS];
};

static bool check_row(const struct ds_row *row, struct ds_error *error)
{
    if (row->flags & DS_ROW_ENABLED)
        return DS_FAIL(error, "the test was started while its inputs were being averaged");
    return !(row->flags & DS_ROW_SATURATED) ||
           DS_FAIL(error,
                   "an input is at the end of its range, so it may not show the true offset");
}

static bool take_rows(const struct ds_daemon *daemon, struct tare *tare, struct ds_error *error)
{
    const struct ds_plan *plan = &daemon->station.test->plan;
    size_t count = ds_plan_count(plan, DS_STAGE_INPUTS);
    uint64_t dropped = 0;
    struct ds_row row;

    for (size_t i = 0; i < count; i++) {
        if (tare->chosen[i] && plan->inputs[i].zero != tare->zeros[i])
            return DS_FAIL(error, "the zero of %s was changed meanwhile", plan->signals[i].name);
    }
    while (tare->taken < tare->ticks &&
           ds_rows_next(daemon->station.rows, &tare->place, &row, &dropped)) {
        if (!check_row(&row, error))
            return false;
        for (size_t i = 0; i < count; i++)
            tare->sums[i] += row.values[i];
        tare->taken++;
    }
    return true;
}

/* How far the new zeros would move what that source reads. */
static double shift_of(const struct tare *tare, const struct ds_source *source)
{
    double shift = 0;

    for (const struct ds_term *term = source->terms; term < source->terms + source->count; term++) {
        if (term->signal < DS_MAX_CHANNELS && tare->chosen[term->signal])
            shift += term->weight * tare->sums[term->signal] / (double)tare->taken;
    }
    return fabs(shift);
}

/* A start commands an actuator to where its sensor says that it stands. */
static bool check_sensors(const struct ds_plan *plan, const struct tare *tare,
                          struct ds_error *error)
{
    for (size_t i = 0; i < ds_plan_count(plan, DS_STAGE_OUTPUTS); i++) {
        const struct ds_output_plan *output = &plan->outputs[i];
        const struct ds_signal *signal = &plan->signals[plan->first[DS_STAGE_OUTPUTS] + i];
        double shift = shift_of(tare, &output->sensor);

        if (output->is_position && shift > MAX_JUMP * (output->limits.max - output->limits.min))
            return DS_FAIL(
                error,
                "the next start could make the actuator of %s jump by %.3g %s, since "
                "this is its sensor; if the sensor is that far off, set its zero by hand",
                signal->name, shift, signal->unit.text);
    }
    return true;
}

/* From here on it is a set, with its checks, its event and its answer. */
static void set_zeros(struct ds_daemon *daemon, const struct tare *tare)
{
    const struct ds_plan *plan = &daemon->station.test->plan;
    json_t *values = json_object();
    char name[2 * DS_PATH_SIZE];

    for (size_t i = 0; i < ds_plan_count(plan, DS_STAGE_INPUTS); i++) {
        ds_text_format(name, sizeof name, "%s.zero", plan->signals[i].name);
        if (tare->chosen[i])
            json_object_set_new(
                values, name,
                json_string(ds_number(tare->zeros[i] + tare->sums[i] / (double)tare->taken).text));
    }
    json_object_set_new(tare->base.call->params, "values", values);
    ds_method_set(daemon, tare->base.call);
}

static bool poll_tare(struct ds_daemon *daemon, struct ds_watcher *watcher, const char *reason)
{
    struct tare *tare = (struct tare *)watcher;
    struct ds_error error;

    if (reason)
        DS_REFUSE(watcher->call, "the tare was ended by a %s", reason);
    else if (!take_rows(daemon, tare, &error) ||
             (tare->taken == tare->ticks &&
              !check_sensors(&daemon->station.test->plan, tare, &error)))
        DS_REFUSE(watcher->call, "%s; nothing was zeroed", error.message);
    else if (tare->taken == tare->ticks && !ds_gate_is_busy(&daemon->gate))
        set_zeros(daemon, tare);
    else
        return false;
    return true;
}

static bool choose_inputs(const struct ds_test *test, const json_t *names, struct tare *tare,
                          struct ds_error *error)
{
    const struct ds_channels *inputs = &test->request.inputs;
    char known[DS_TEXT_SIZE] = "";

    for (size_t i = 0; i < inputs->count; i++) {
        ds_text_list(known, sizeof known, inputs->at[i].name);
        tare->zeros[i] = test->plan.inputs[i].zero;
    }

    struct ds_argument list = ds_argument_of(names);
    char *rest = NULL;
    char *name = strtok_r(list.text, ", ", &rest);

    if (!name)
        return DS_FAIL(error, "name the inputs to zero; this test has: %s",
                       *known ? known : "none");

    for (; name; name = strtok_r(NULL, ", ", &rest)) {
        size_t i = 0;

        while (i < inputs->count && !ds_text_equal(name, inputs->at[i].name) &&
               !ds_text_equal(name, test->plan.signals[i].name))
            i++;
        if (i == inputs->count)
            return DS_FAIL(error, "there is no input %s; this test has: %s", name,
                           *known ? known : "none");
        tare->chosen[i] = true;
    }
    return true;
}

void ds_method_tare(struct ds_daemon *daemon, struct ds_call *call)
{
    struct tare tare = {{.call = call, .poll = poll_tare},
                        .ticks =
                            (uint64_t)round(DEFAULT_SECONDS * daemon->station.test->loop.rate)};
    struct ds_error error;

    if (json_object_get(call->params, "duration") &&
        !ds_argument_duration(daemon, call, &tare.ticks))
        return;
    if (!choose_inputs(daemon->station.test, json_object_get(call->params, "inputs"), &tare,
                       &error) ||
        !ds_daemon_check_at_rest(daemon, &error)) {
        DS_REFUSE(call, "%s", error.message);
        return;
    }

    struct tare *kept = malloc(sizeof *kept);

    if (!kept) {
        DS_REFUSE(call, "out of memory");
        return;
    }
    *kept = tare;
    kept->ticks += kept->ticks == 0;
    kept->place = ds_daemon_next_tick(daemon);
    ds_daemon_watch(daemon, &kept->base);
}
