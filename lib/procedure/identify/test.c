#include "procedure/identify/test.h"

#include <ctype.h>

#include "setup/builder.h"

#define SOURCE_SIZE (DS_MAX_TERMS * 2 * DS_PATH_SIZE)

struct derivation {
    const struct ds_test *test;
    const struct ds_identify_design *design;
    struct ds_node *root;
    struct ds_error *error;
};

static bool set(const struct derivation *derivation, const char *section, const char *key,
                const char *text)
{
    char path[2 * DS_PATH_SIZE];

    ds_text_format(path, sizeof path, "%s.%s", section, key);
    return ds_tree_set(derivation->root, path, text, derivation->error);
}

static bool is_gone(const struct ds_plan *plan, size_t signal)
{
    return signal >= plan->first[DS_STAGE_EXCITATION] && signal < plan->first[DS_STAGE_POST];
}

static bool add_silence(const struct derivation *derivation, const char *name, const char *type,
                        const char *unit)
{
    return set(derivation, name, "type", type) &&
           set(derivation, name, "unit", *unit ? unit : "1") &&
           set(derivation, name, "amplitude", "0");
}

/* A signal that is gone becomes the sine, or a zero in its own unit. */
static bool replace_name(const struct derivation *derivation, char name[DS_PATH_SIZE])
{
    const struct ds_plan *plan = &derivation->test->plan;
    int link = derivation->design->link;
    int signal = ds_plan_find_signal(plan, name);

    if (signal < 0 || !is_gone(plan, (size_t)signal))
        return true;
    if (link >= 0 && (size_t)signal == plan->first[DS_STAGE_TRANSFER] + (size_t)link)
        return ds_text_copy(name, DS_PATH_SIZE, DS_IDENTIFY_SINE);

    ds_text_format(name, DS_PATH_SIZE, "excitation.zero%d", signal);
    return add_silence(derivation, name, "step", plan->signals[signal].unit.text);
}

static bool rewrite_sum(const struct derivation *derivation, struct ds_node *sum)
{
    char text[SOURCE_SIZE] = "";

    if (!sum)
        return true;

    for (const char *at = sum->text; *at;) {
        char word[DS_PATH_SIZE];
        size_t length = 0;

        while (isalnum((unsigned char)at[length]) || at[length] == '_' || at[length] == '.')
            length++;
        length += !length;
        ds_text_copy_part(word, sizeof word, at, length);
        if (!replace_name(derivation, word))
            return false;
        ds_text_add(text, sizeof text, word);
        at += length;
    }
    return ds_node_assign(sum, text) || DS_FAIL(derivation->error, "out of memory");
}

static bool rewrite_section(const struct derivation *derivation, const char *name)
{
    const struct ds_node *section = ds_node_child(derivation->root, name);

    for (struct ds_node *entry = section ? section->first : NULL; entry; entry = entry->next) {
        if (!rewrite_sum(derivation, ds_node_child(entry, "source")) ||
            !rewrite_sum(derivation, ds_node_child(entry, "reference")))
            return false;
    }
    return true;
}

/* The link that named it is gone, and the output must still match it at start. */
static bool keep_sensor(const struct derivation *derivation, size_t index, const char *output)
{
    const struct ds_plan *plan = &derivation->test->plan;
    const struct ds_source *sensor = &plan->outputs[index].sensor;
    char text[SOURCE_SIZE] = "";

    for (size_t i = 0; i < sensor->count; i++)
        ds_text_append(text, sizeof text, "%s%s * %s", i ? " + " : "",
                       ds_number(sensor->terms[i].weight).text,
                       plan->signals[sensor->terms[i].signal].name);
    return !sensor->count || set(derivation, output, "sensor", text);
}

/* The first test can come back only once nothing holds, so no output is kept after the stop. */
static bool keep_outputs(const struct derivation *derivation)
{
    const struct ds_plan *plan = &derivation->test->plan;

    for (size_t i = 0; i < ds_plan_count(plan, DS_STAGE_OUTPUTS); i++) {
        const char *name = plan->signals[plan->first[DS_STAGE_OUTPUTS] + i].name;

        if (!keep_sensor(derivation, i, name) || !set(derivation, name, "on_stop", "safe"))
            return false;
    }
    return true;
}

static bool names_output(const struct derivation *derivation)
{
    const struct ds_node *links = ds_tree_find(derivation->test->tree, "transfer.links");
    const struct ds_node *link = ds_node_child(links, derivation->design->link_name);
    const struct ds_node *command = ds_node_child(link, "command");
    const char *name = derivation->test->request.outputs.at[derivation->design->output].name;

    return command && ds_text_equal(ds_output_name(command->text), name);
}

static bool add_sine(const struct derivation *derivation)
{
    const struct ds_identify_design *design = derivation->design;
    const struct ds_plan *plan = &derivation->test->plan;
    const char *output = plan->signals[plan->first[DS_STAGE_OUTPUTS] + design->output].name;
    const struct ds_node *source = ds_node_child(ds_tree_find(derivation->root, output), "source");
    char text[SOURCE_SIZE];

    ds_text_format(text, sizeof text, "%s%s%s", source ? source->text : "",
                   source && *source->text ? " + " : "", DS_IDENTIFY_SINE);
    return add_silence(derivation, DS_IDENTIFY_SINE, "sine", ds_unit_text(design->unit).text) &&
           set(derivation, DS_IDENTIFY_SINE, "frequency", ds_number(design->from).text) &&
           ((design->link >= 0 && !names_output(derivation)) ||
            set(derivation, output, "source", text));
}

static void drop_sections(const struct derivation *derivation)
{
    static const char *const gone[] = {"model",      "transfer",    "feedback",
                                       "excitation", "log.signals", "rig.responses"};
    const struct ds_plan *plan = &derivation->test->plan;

    for (size_t i = 0; i < DS_COUNT(gone); i++)
        ds_tree_remove(derivation->root, gone[i]);
    for (size_t i = 0; i < plan->trip_count; i++) {
        const struct ds_trip_plan *trip = &plan->trips[i];
        char path[DS_PATH_SIZE];

        ds_text_format(path, sizeof path, "trips.%s", trip->name);
        for (size_t term = 0; term < trip->source.count; term++) {
            if (is_gone(plan, trip->source.terms[term].signal))
                ds_tree_remove(derivation->root, path);
        }
    }
}

struct ds_node *ds_identify_test(const struct ds_test *test,
                                 const struct ds_identify_design *design, struct ds_error *error)
{
    struct derivation derivation = {test, design, ds_node_copy(test->tree), error};

    if (!derivation.root) {
        ds_error_set(error, "out of memory");
        return NULL;
    }

    drop_sections(&derivation);
    if (rewrite_section(&derivation, "post") && rewrite_section(&derivation, "outputs") &&
        keep_outputs(&derivation) && add_sine(&derivation))
        return derivation.root;

    ds_node_destroy(derivation.root);
    return NULL;
}
