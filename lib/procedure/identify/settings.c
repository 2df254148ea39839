/* The rig section, from what was measured. */
#include "procedure/identify/settings.h"

#include <math.h>
#include <stdlib.h>

#define LIST_SIZE (DS_IDENTIFY_POINTS * 16)
#define MOST_GAP 2 /* unsound points in a row within a band, as at an antiresonance */

static void set(json_t *changes, const char *section, const char *key, json_t *value)
{
    char name[2 * DS_PATH_SIZE];

    ds_text_format(name, sizeof name, "%s.%s", section, key);
    json_object_set_new(changes, name, value);
}

void ds_identify_set_text(json_t *changes, const char *section, const char *key, const char *text)
{
    set(changes, section, key, json_string(text));
}

void ds_identify_set_number(json_t *changes, const char *section, const char *key, double value,
                            const char *unit)
{
    bool milli = ds_text_equal(unit, "ms");

    set(changes, section, key, json_sprintf("%.6g%s", milli ? 1e3 * value : value, unit));
}

struct ds_test *ds_identify_change(const struct ds_test *test, json_t *changes,
                                   struct ds_error *error)
{
    struct ds_change *list = calloc(json_object_size(changes) + 1, sizeof *list);
    struct ds_problems problems = {0};
    size_t count = 0;

    for (void *at = json_object_iter(changes); list && at;
         at = json_object_iter_next(changes, at)) {
        const char *text = json_string_value(json_object_iter_value(at));

        list[count++] = (struct ds_change){json_object_iter_key(at), text ? text : ""};
    }

    struct ds_test *changed = list ? ds_test_change(test, list, count, &problems) : NULL;

    if (!changed)
        ds_error_set(error, "%s",
                     problems.count ? ds_problem_text(problems.items).text : "out of memory");
    ds_problems_clear(&problems);
    free(list);
    return changed;
}

void ds_identify_remove(const struct ds_test *test, json_t *changes, const char *section,
                        const char *key)
{
    if (ds_node_child(ds_tree_find(test->tree, section), key))
        set(changes, section, key, json_null());
}

/* The sensor's own gain is part of what was measured. NaN if the file does not tell it. */
static double sensor_gain(const struct ds_test *test, const struct ds_identify_channel *channel)
{
    if (channel->input >= 0 && test->rig.sensors[channel->input].signal >= 0)
        return test->rig.sensors[channel->input].gain;
    return ds_unit_is_position(channel->unit) ? 1 : NAN;
}

/* The measured lags take the place of whatever the section said of them. */
static void set_lags(const struct ds_test *test, const char *section, const struct ds_lag *lag,
                     json_t *changes)
{
    static const char *const keys[DS_ACTUATOR_MAX_PAIRS][2] = {{"bandwidth", "damping"},
                                                               {"bandwidth2", "damping2"},
                                                               {"bandwidth3", "damping3"},
                                                               {"bandwidth4", "damping4"}};

    ds_identify_set_number(changes, section, "delay", lag->dead_time, "ms");
    for (size_t i = 0; i < DS_COUNT(keys); i++) {
        if (i < lag->pairs) {
            ds_identify_set_number(changes, section, keys[i][0], lag->pair[i].frequency, "Hz");
            ds_identify_set_number(changes, section, keys[i][1], lag->pair[i].damping, "");
        } else {
            ds_identify_remove(test, changes, section, keys[i][0]);
            ds_identify_remove(test, changes, section, keys[i][1]);
        }
    }
    ds_identify_remove(test, changes, section, "hydraulic");
}

void ds_identify_set_actuator(const struct ds_test *test, const struct ds_identify_design *design,
                              struct ds_identify_findings *findings)
{
    const struct ds_identify_channel *channel = &design->channels[design->follower];
    const struct ds_channel *outputs = test->request.outputs.at;
    const struct ds_actuator_plan *actuators = test->rig.actuators;
    int index = ds_rig_actuator_of(&test->rig, (int)design->output);
    const char *section = index < 0 ? "rig.actuator" : actuators[index].path;
    double gain = findings->fit.lag.gain / sensor_gain(test, channel);
    json_t *changes = findings->changes;

    if (index < 0 && test->rig.actuator_count) {
        DS_IDENTIFY_WARN(findings,
                         "%s stays as it is, since it describes outputs.%s; give outputs.%s an "
                         "entry under rig.actuators",
                         actuators->path, outputs[actuators->command].name,
                         outputs[design->output].name);
        return;
    }
    if (!isfinite(gain)) {
        DS_IDENTIFY_WARN(
            findings,
            "%s stays as it is; say under rig.sensors what %s measures, and with which gain",
            section, channel->name);
        return;
    }

    if (index < 0)
        ds_identify_set_text(changes, section, "command", outputs[design->output].name);
    ds_identify_set_number(changes, section, "gain", gain, "");
    set_lags(test, section, &findings->fit.lag, changes);
    if (channel->input >= 0 && test->rig.sensors[channel->input].signal < 0) {
        char sensor[DS_PATH_SIZE];
        char signal[DS_PATH_SIZE];

        ds_text_format(sensor, sizeof sensor, "rig.sensors.%s",
                       test->request.inputs.at[channel->input].name);
        ds_text_format(signal, sizeof signal, "%s.position", section + strlen("rig."));
        ds_identify_set_text(changes, sensor, "signal", signal);
    }
}

struct stretch {
    size_t first, last, count;
};

/* The one with the most sound points. */
static struct stretch find_stretch(const struct ds_identify_sweep *sweep, size_t channel)
{
    struct stretch best = {0};
    struct stretch now = {0};

    for (size_t i = 0; i < sweep->count; i++) {
        if (!ds_identify_is_sound(&sweep->points[i].at[channel]))
            continue;
        if (now.count == 0 || i - now.last > MOST_GAP + 1)
            now = (struct stretch){.first = i};
        now.last = i;
        if (++now.count > best.count)
            best = now;
    }
    return best;
}

static void set_lists(json_t *changes, const char *section, const struct ds_identify_sweep *sweep,
                      size_t channel, struct stretch stretch)
{
    static const char *const keys[DS_RESPONSE_LISTS] = {"frequencies", "real", "imaginary"};

    for (size_t list = 0; list < DS_RESPONSE_LISTS; list++) {
        char text[LIST_SIZE] = "";

        for (size_t i = stretch.first; i <= stretch.last; i++) {
            const struct ds_identify_point *point = &sweep->points[i];
            double complex response = point->at[channel].response;
            double values[] = {point->frequency, creal(response), cimag(response)};

            if (ds_identify_is_sound(&point->at[channel]))
                ds_text_append(text, sizeof text, "%s%.6g", *text ? "," : "", values[list]);
        }
        ds_identify_set_text(changes, section, keys[list], text);
    }
}

/* An earlier measurement of the pair gives way, whatever its name. */
static void set_response(const struct ds_test *test, const struct ds_identify_design *design,
                         const struct ds_identify_sweep *sweep, size_t channel,
                         struct ds_identify_findings *findings)
{
    int input = design->channels[channel].input;
    const struct ds_response *old = ds_responses_find(&test->responses, (int)design->output, input);
    const char *output_name = test->request.outputs.at[design->output].name;
    const char *input_name = test->request.inputs.at[input].name;
    struct stretch stretch = find_stretch(sweep, channel);
    char name[DS_NAME_SIZE];
    char section[DS_PATH_SIZE];

    if (stretch.count < DS_RESPONSE_MIN_POINTS) {
        DS_IDENTIFY_WARN(findings, "no response of inputs.%s is written: its coherence is poor",
                         input_name);
        return;
    }

    if (!ds_text_format(name, sizeof name, "%s_to_%s", output_name, input_name))
        ds_text_format(name, sizeof name, "output%zu_to_input%d", design->output + 1, input + 1);
    ds_text_format(section, sizeof section, "rig.responses.%s", old ? old->name : name);
    ds_identify_set_text(findings->changes, section, "output", output_name);
    ds_identify_set_text(findings->changes, section, "input", input_name);
    ds_identify_set_text(findings->changes, section, "rate", ds_number(test->loop.rate).text);
    set_lists(findings->changes, section, sweep, channel, stretch);
    findings->bands[channel] = (struct ds_identify_band){sweep->points[stretch.first].frequency,
                                                         sweep->points[stretch.last].frequency};
}

void ds_identify_set_responses(const struct ds_test *test, const struct ds_identify_design *design,
                               const struct ds_identify_sweep *sweep,
                               struct ds_identify_findings *findings)
{
    for (size_t i = 0; i < design->channel_count; i++) {
        if (design->channels[i].tabulated)
            set_response(test, design, sweep, i, findings);
    }
}
