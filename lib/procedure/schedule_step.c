#include "procedure/schedule_step.h"

#include <math.h>

#include "procedure/change.h"
#include "procedure/gauge.h"
#include "procedure/schedule_keys.h"
#include "record/folder.h"
#include "setup/orders.h"
#include "stability/subject.h"

#define MIN_WINDOW_TICKS 8
#define STEADY_WINDOWS 3
#define USUAL_WINDOWS 100 /* before it gives up */
#define WARNED_POINTS 16  /* of a sweep, for a guard that only warns */
#define MAX_MARK_BYTES 1000
#define MAX_RUN_NAME_BYTES 100

/* `test` is the one after a change of the last step. */
static void take_caution(struct ds_schedule_reading *reading, const struct ds_test *test)
{
    struct ds_step *step = &reading->schedule->steps[reading->schedule->count - 1];

    if (reading->force || reading->cautioned || test->guard != DS_GUARD_WARN)
        return;

    struct ds_guard_report report = ds_change_ask_guard(reading->test, test, reading->testing);

    reading->cautioned = report.verdict > DS_GUARD_STABLE;
    if (*report.warning)
        ds_text_copy(step->caution, sizeof step->caution, report.warning);
}

static bool try_changes(struct ds_schedule_reading *reading, const struct ds_section *section,
                        const struct ds_change *changes, size_t count, bool warns)
{
    struct ds_error error;
    struct ds_test *test = ds_change_live(reading->test, changes, count, &error);

    if (!test || !(reading->force ||
                   ds_change_passes_guard(reading->test, test, reading->testing, &error))) {
        ds_section_problem(section, NULL, "%s", error.message);
        ds_test_destroy(test);
        return false;
    }
    if (warns)
        take_caution(reading, test);
    ds_test_destroy(reading->test);
    reading->test = test;
    return true;
}

static bool try_value(struct ds_schedule_reading *reading, const struct ds_section *section,
                      const char *name, double value, bool warns)
{
    struct ds_number number = ds_number(value);

    return try_changes(reading, section, &(struct ds_change){name, number.text}, 1, warns);
}

static void spend(struct ds_schedule_reading *reading, double shortest, double longest)
{
    reading->schedule->shortest += shortest;
    reading->schedule->longest += longest;
}

static void read_set(struct ds_schedule_reading *reading, struct ds_section *section,
                     struct ds_step *step)
{
    const struct ds_node *first =
        section->node && !section->malformed ? section->node->first : NULL;

    if (!first && !section->malformed)
        ds_section_problem(section, NULL, "give names and values, as in {kappa1: 0.4}");
    for (const struct ds_node *node = first; node; node = node->next) {
        if (node->kind != DS_NODE_SCALAR || ds_node_is_empty(node))
            ds_section_problem(section, node->key, "give one value; write a path with dots");
        else if (ds_node_child(section->node, node->key) != node)
            ds_section_problem(section, node->key, "repeated key");
        else if (step->change_count == DS_STEP_MAX_CHANGES)
            ds_section_problem(section, node->key, "a step sets at most %d", DS_STEP_MAX_CHANGES);
        else
            step->changes[step->change_count++] = (struct ds_change){node->key, node->text};
    }
    if (step->change_count)
        try_changes(reading, section, step->changes, step->change_count, true);
}

/* Makes U the parameter's unit. */
static bool read_over(struct ds_schedule_reading *reading, struct ds_section *section,
                      struct ds_step *step)
{
    struct ds_subject subject = {.test = reading->test};
    const struct ds_setting *setting = NULL;
    struct ds_error error;

    if (ds_section_read(section, ds_step_over_keys, step) &&
        !(setting = ds_subject_parameter(&subject, step->over, &error)))
        ds_section_problem(section, "over", "%s", error.message);
    if (setting)
        section->units.U = setting->unit;
    section->units_unknown |= !setting;
    return setting != NULL;
}

static void read_ramp(struct ds_schedule_reading *reading, struct ds_section *section,
                      struct ds_step *step)
{
    bool known = read_over(reading, section, step);

    if (ds_section_read(section, ds_step_ramp_keys, step) && known)
        try_value(reading, section, step->over, step->to, true);
    spend(reading, step->duration, step->duration);
}

static void read_steady(struct ds_schedule_reading *reading, struct ds_section *section,
                        struct ds_step *step)
{
    struct ds_error error;
    double scale = 1;

    ds_section_read(section, ds_step_signal_keys, step);

    const struct ds_signal *signal = ds_gauge_signal(reading->test, step->signal, &error);

    if (!signal)
        ds_section_problem(section, "signal", "%s", error.message);
    else
        ds_text_copy(step->measured, sizeof step->measured, signal->name);
    section->units_unknown |=
        !signal || !ds_unit_parse(signal->unit.text, &section->units.X, &scale, &error);

    step->timeout = NAN;
    if (!ds_section_read(section, ds_step_steady_keys, step))
        return;
    if (isnan(step->timeout))
        step->timeout = USUAL_WINDOWS * step->window;
    if (step->window * reading->test->loop.rate < MIN_WINDOW_TICKS)
        ds_section_problem(section, "window", "must be at least %d ticks", MIN_WINDOW_TICKS);
    else if (step->timeout < STEADY_WINDOWS * step->window)
        ds_section_problem(section, "timeout", "must be at least %d windows, %g s", STEADY_WINDOWS,
                           STEADY_WINDOWS * step->window);
}

static const char *text_at(struct ds_section *section, const char *key)
{
    const struct ds_node *node = ds_node_child(section->node, key);

    ds_section_accept(section, key);
    if (node && node->kind != DS_NODE_SCALAR)
        ds_section_problem(section, key, "give one value");
    return node && *node->text ? node->text : NULL;
}

static void read_kick(struct ds_schedule_reading *reading, struct ds_section *section,
                      struct ds_step *step)
{
    const char *amplitude = text_at(section, "amplitude");
    const char *width = text_at(section, "width");
    struct ds_kick kick;
    struct ds_error error;

    step->text = text_at(section, "name");
    if (!ds_kick_shape(reading->test, step->text, amplitude, width, &kick, &error)) {
        ds_section_problem(section, NULL, "%s", error.message);
        return;
    }
    if (reading->schedule->shortest < reading->kick_ends)
        ds_section_problem(section, NULL, "the kick before it has not ended; wait %g s more",
                           reading->kick_ends - reading->schedule->shortest);
    step->amplitude = kick.amplitude;
    step->width = kick.width;
    reading->kick_ends = reading->schedule->shortest + kick.width + reading->test->plan.period;
}

static void try_points(struct ds_schedule_reading *reading, const struct ds_section *section,
                       const struct ds_step *step)
{
    size_t turn = (size_t)step->points - 1;
    size_t stride = (turn + WARNED_POINTS - 1) / WARNED_POINTS;
    bool sound = true;

    for (size_t i = 0; sound && i < ds_sweep_length(step); i++) {
        sound = try_value(reading, section, step->over, ds_sweep_value(step, i),
                          i == turn || (i < turn && i % stride == 0));
        reading->testing = true;
    }
}

static void read_sweep(struct ds_schedule_reading *reading, struct ds_section *section,
                       struct ds_step *step)
{
    bool sound = read_over(reading, section, step);

    sound = ds_section_read(section, ds_step_sweep_keys, step) && sound;
    read_steady(reading, section, step);
    if (ds_node_child(section->node, "kick")) {
        struct ds_section kick = ds_section_open_short(section, "kick", "amplitude");

        read_kick(reading, &kick, step);
        ds_section_close(&kick);
        reading->kick_ends = 0;
    }
    ds_section_accept(section, "kick");
    if (!sound)
        return;

    if (step->from == step->to)
        ds_section_problem(section, "to", "must differ from 'from'");
    else if (step->spacing == DS_SPACING_LOG && !(step->from * step->to > 0))
        ds_section_problem(section, "spacing", "needs both ends on one side of zero");
    else
        try_points(reading, section, step);

    double length = (double)ds_sweep_length(step);

    spend(reading, length * step->window, length * step->timeout);
}

static void read_record(struct ds_schedule_reading *reading, struct ds_section *section,
                        struct ds_step *step)
{
    struct ds_error error;

    if (!ds_section_read(section, ds_step_name_keys, step))
        return;
    if (ds_text_equal(step->text, "off"))
        step->text = NULL;
    else if (!ds_run_name_check(step->text, &error))
        ds_section_problem(section, NULL, "%s", error.message);
    else if (strlen(step->text) > MAX_RUN_NAME_BYTES || strchr(step->text, '.'))
        ds_section_problem(section, NULL, "a name here has at most %d bytes, and no dot",
                           MAX_RUN_NAME_BYTES);

    for (const struct ds_step *other = reading->schedule->steps; step->text && other < step;
         other++) {
        if (other->kind == DS_STEP_RECORD && other->text && ds_text_equal(other->text, step->text))
            ds_section_problem(section, NULL, "line %d records that name too", other->line);
    }
}

void ds_step_read(struct ds_schedule_reading *reading, struct ds_section *section,
                  struct ds_step *step)
{
    switch (step->kind) {
    case DS_STEP_SET:
        read_set(reading, section, step);
        return;
    case DS_STEP_RAMP:
        read_ramp(reading, section, step);
        break;
    case DS_STEP_WAIT:
        ds_section_read(section, ds_step_wait_keys, step);
        spend(reading, step->duration, step->duration);
        break;
    case DS_STEP_STEADY:
        read_steady(reading, section, step);
        spend(reading, step->window, step->timeout);
        break;
    case DS_STEP_KICK:
        read_kick(reading, section, step);
        break;
    case DS_STEP_MARK:
        if (ds_section_read(section, ds_step_text_keys, step) &&
            strlen(step->text) > MAX_MARK_BYTES)
            ds_section_problem(section, NULL, "a mark has at most %d bytes", MAX_MARK_BYTES);
        break;
    case DS_STEP_RECORD:
        read_record(reading, section, step);
        break;
    case DS_STEP_SWEEP:
        read_sweep(reading, section, step);
        break;
    default:
        reading->kick_ends = 0;
        reading->testing = false;
    }
    ds_section_close(section);
}
