#include "setup/describe.h"

#include <math.h>
#include <string.h>

#include "config/yaml.h"
#include "daq/bench.h"
#include "rpc/json.h"
#include "setup/changes.h"
#include "setup/copies.h"
#include "setup/present.h"

static json_t *split_list(const char *text)
{
    json_t *array = json_array();

    for (const char *at = text + strspn(text, ", "); *at; at += strspn(at, ", ")) {
        size_t length = strcspn(at, ", ");

        json_array_append_new(array, json_stringn(at, length));
        at += length;
    }
    return array;
}

json_t *ds_describe_value(const struct ds_setting *setting)
{
    if (!setting || (!setting->text && isnan(setting->number)))
        return json_null();

    switch (setting->param->kind) {
    case DS_PARAM_REAL:
        return ds_json_number(setting->number);
    case DS_PARAM_INTEGER:
        return json_integer((json_int_t)setting->number);
    case DS_PARAM_BOOLEAN:
        return json_boolean(setting->number != 0);
    case DS_PARAM_LIST:
        return split_list(setting->text ? setting->text : "");
    default:
        return ds_json_text(setting->text);
    }
}

json_t *ds_describe_setting(const struct ds_setting *setting)
{
    const struct ds_param *param = setting->param;
    struct ds_unit_text unit = ds_unit_text(setting->unit);
    json_t *choices = split_list(setting->choices ? setting->choices : "");
    char allowed[DS_TEXT_SIZE];
    double min = 0;
    double max = 0;

    for (const char *const *choice = param->choices; choice && *choice; choice++)
        json_array_append_new(choices, json_string(*choice));
    ds_param_range(param, &min, &max);
    ds_param_describe(param, unit.text, allowed, sizeof allowed);
    if (setting->choices && *setting->choices)
        ds_text_format(allowed, sizeof allowed, "one of %s", setting->choices);

    return json_pack("{ss ss? so ss sb so so so ss ss}", "name", setting->name, "short",
                     ds_short_name(setting->name), "value",
                     setting->source ? ds_json_text(setting->source) : ds_describe_value(setting),
                     "unit", unit.text, "live", (param->flags & DS_PARAM_LIVE) != 0, "min",
                     ds_json_number(min), "max", ds_json_number(max), "choices", choices, "allowed",
                     allowed, "help", param->help);
}

json_t *ds_describe_signals(const struct ds_signal *signals, size_t count)
{
    json_t *array = json_array();

    for (size_t i = 0; i < count; i++)
        json_array_append_new(
            array, json_pack("{ss ss}", "name", signals[i].name, "unit", signals[i].unit.text));
    return array;
}

json_t *ds_describe_delays(const struct ds_test *test)
{
    return ds_describe_present_delays(test, NULL);
}

json_t *ds_describe_present_delays(const struct ds_test *test, const double *row)
{
    json_t *array = json_array();

    for (size_t i = 0; i < test->delay_count; i++) {
        struct ds_path_delay delay = row ? ds_test_present_delay(test, i, row) : test->delays[i];

        json_array_append_new(array, json_pack("{ss so so so so so so}", "path", delay.path,
                                               "actuator", ds_json_number(delay.actuator),
                                               "sampling", ds_json_number(delay.sampling),
                                               "filters", ds_json_number(delay.filters),
                                               "compensation", ds_json_number(delay.compensation),
                                               "added", ds_json_number(delay.added), "total",
                                               ds_json_number(delay.total)));
    }
    return array;
}

static json_t *describe_node(const struct ds_node *node)
{
    if (!node || node->kind == DS_NODE_SCALAR)
        return ds_json_text(node ? node->text : NULL);

    json_t *whole = node->kind == DS_NODE_LIST ? json_array() : json_object();

    for (const struct ds_node *child = node->first; child; child = child->next) {
        if (node->kind == DS_NODE_LIST)
            json_array_append_new(whole, describe_node(child));
        else
            json_object_set_new(whole, child->key, describe_node(child));
    }
    return whole;
}

json_t *ds_describe_run(const struct ds_test *test, const char *card)
{
    struct ds_node *tree = ds_catalog_tree(&test->catalog);
    json_t *parameters = json_object();

    for (size_t i = 0; i < test->catalog.count; i++)
        json_object_set_new(parameters, test->catalog.settings[i].name,
                            ds_describe_value(&test->catalog.settings[i]));

    json_t *about =
        json_pack("{so ss so so so so so so}", "file", ds_json_text(test->file), "backend",
                  test->backend->name, "card", ds_json_text(card), "bench",
                  ds_json_text(test->bench ? ds_bench_text(test->bench) : NULL), "configuration",
                  describe_node(tree), "parameters", parameters, "delays", ds_describe_delays(test),
                  "data", ds_copies_describe(test->stock));

    ds_node_destroy(tree);
    return about;
}

char *ds_describe_file(const struct ds_test *test)
{
    struct ds_node *tree = ds_catalog_tree(&test->catalog);

    for (size_t i = 0; tree && i < test->catalog.count; i++) {
        if (test->catalog.settings[i].param->flags & DS_PARAM_HOST)
            ds_tree_remove(tree, test->catalog.settings[i].name);
    }

    char *text = tree ? ds_yaml_format(tree) : NULL;

    ds_node_destroy(tree);
    return text;
}

json_t *ds_describe_fault_details(const struct ds_fault *fault, const struct ds_plan *plan)
{
    return json_pack("{s:s, s:s, s:I}", "reason", ds_fault_reason(fault, plan).message, "cause",
                     ds_fault_cause_name(fault->cause), "index", (json_int_t)fault->index);
}

json_t *ds_describe_event(uint64_t tick, const char *event, const char *by)
{
    return json_pack("{sI ss so}", "tick", (json_int_t)tick, "event", event, "by",
                     ds_json_text(by));
}
