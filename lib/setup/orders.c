#include "setup/orders.h"

#include "rpc/json.h"
#include "setup/changes.h"
#include "setup/describe.h"

static bool find_kick(const struct ds_plan *plan, const char *name, size_t *index,
                      struct ds_error *error)
{
    char names[DS_TEXT_SIZE] = "";
    size_t count = 0;

    for (size_t i = 0; i < ds_plan_count(plan, DS_STAGE_EXCITATION); i++) {
        const struct ds_wave *wave = &plan->waves[i].wave;

        if (!wave->type->on_command)
            continue;

        *index = i;
        if (ds_text_equal(wave->name, name ? name : "kick"))
            return true;
        ds_text_list(names, sizeof names, wave->name);
        count++;
    }
    if (count == 0)
        return DS_FAIL(error, "this test has no kick; give it one under excitation, such as "
                              "'kick: {type: kick, port: PORT, amplitude: 1 N, width: 60 ms}'");
    return (!name && count == 1) || DS_FAIL(error, "name one of this test's kicks: %s", names);
}

static bool override(const struct ds_test *test, struct ds_wave *wave, const char *key,
                     const char *text, struct ds_error *error)
{
    char name[DS_PATH_SIZE];

    ds_text_format(name, sizeof name, "excitation.%s.%s", wave->name, key);

    const struct ds_setting *setting = ds_catalog_find(&test->catalog, name);

    if (!text || ds_param_parse(setting->param, setting->unit, text, wave, error))
        return true;

    ds_error_prefix(error, "%s = %s", key, text);
    return false;
}

bool ds_kick_shape(const struct ds_test *test, const char *name, const char *amplitude,
                   const char *width, struct ds_kick *kick, struct ds_error *error)
{
    size_t index = 0;

    if (!find_kick(&test->plan, name, &index, error))
        return false;

    struct ds_wave wave = test->plan.waves[index].wave;

    if (!override(test, &wave, "amplitude", amplitude, error) ||
        !override(test, &wave, "width", width, error) || !wave.type->prepare(&wave, error))
        return false;

    *kick = (struct ds_kick){index, wave.amplitude, wave.duration};
    return true;
}

json_t *ds_describe_kick(const struct ds_test *test, struct ds_kick kick)
{
    const struct ds_plan *plan = &test->plan;

    return json_pack("{ss sf ss sf}", "name", plan->waves[kick.wave].wave.name, "amplitude",
                     kick.amplitude, "unit",
                     plan->signals[plan->first[DS_STAGE_EXCITATION] + kick.wave].unit.text, "width",
                     kick.width);
}

json_t *ds_describe_changes(const struct ds_change *changes, size_t count,
                            const struct ds_test *old, const struct ds_test *test)
{
    json_t *array = json_array();

    for (size_t i = 0; i < count; i++) {
        const char *name = ds_full_name(changes[i].name);
        const struct ds_setting *before = ds_catalog_find(&old->catalog, name);
        const struct ds_setting *after = ds_catalog_find(&test->catalog, name);
        json_t *value =
            after || !*changes[i].value ? ds_describe_value(after) : ds_json_text(changes[i].value);

        json_array_append_new(array, json_pack("{ss so so ss}", "name", name, "old",
                                               ds_describe_value(before), "value", value, "unit",
                                               after ? ds_unit_text(after->unit).text : ""));
    }
    return array;
}
