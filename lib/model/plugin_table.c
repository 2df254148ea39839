/* The checks on what a plug-in declares. */
#include <dlfcn.h>

#include "model/plugin.h"

#define MAX_NAMES (DS_PLUGIN_MAX_PARAMETERS + 3 * DS_PLUGIN_MAX_COORDINATES + DS_PLUGIN_MAX_SIGNALS)

/* The keys that every structure's section has. */
static const char *const reserved[] = {"type", "plugin", "substeps", "method", "initial"};

struct names {
    size_t count;
    const char *at[MAX_NAMES];
};

/* A count that is too large leads to whatever follows its table, which is seldom a pointer. */
static bool is_static(const void *pointer)
{
    Dl_info info;

    return pointer && dladdr(pointer, &info);
}

static bool check_text(const char *text, const char *what, struct ds_error *error)
{
    return !text || is_static(text) || DS_FAIL(error, "its %s is no static text", what);
}

static bool add_name(struct names *names, const char *name, struct ds_error *error)
{
    if (!is_static(name))
        return DS_FAIL(error, "a name is missing; is the table shorter than its count?");
    if (!ds_text_is_name(name))
        return DS_FAIL(error, "a name has 1 to %d letters, digits and underscores, no digit first",
                       DS_NAME_SIZE - 1);

    for (size_t i = 0; i < DS_COUNT(reserved); i++) {
        if (ds_text_equal(name, reserved[i]))
            return DS_FAIL(error, "the name %s is a key of every structure; choose another", name);
    }
    for (size_t i = 0; i < names->count; i++) {
        if (ds_text_equal(name, names->at[i]))
            return DS_FAIL(error, "the name %s is used twice", name);
    }
    names->at[names->count++] = name;
    return true;
}

static bool check_unit(const char *text, struct ds_error *error)
{
    const struct ds_param param = {.kind = DS_PARAM_UNIT};
    struct ds_unit unit;

    return check_text(text, "unit", error) &&
           (!text || !*text || ds_param_parse(&param, (struct ds_unit){0}, text, &unit, error));
}

static bool check_table(const void *table, size_t row_size, size_t count, size_t least, size_t most,
                        const char *noun, struct ds_error *error)
{
    if (count < least || count > most)
        return DS_FAIL(error, "its %s_count is %zu; allowed: %zu to %zu", noun, count, least, most);
    if (count && !(is_static(table) && is_static((const char *)table + count * row_size - 1)))
        return DS_FAIL(error, "its %s_count is %zu, but it has no such static table", noun, count);
    return true;
}

static bool check_outline(const struct ds_plugin *plugin, struct ds_error *error)
{
    if (plugin->version != DS_PLUGIN_VERSION)
        return DS_FAIL(error,
                       "it is of plug-in version %u, and this dynsub takes version %d; set "
                       ".version = DS_PLUGIN_VERSION, and build it against this dynsub's header",
                       plugin->version, DS_PLUGIN_VERSION);
    if (plugin->size != sizeof *plugin)
        return DS_FAIL(error,
                       "it gives its size as %u, not %zu; set .size = sizeof(struct ds_plugin), "
                       "and build it against this dynsub's header",
                       plugin->size, sizeof *plugin);
    if (plugin->flags & ~DS_PLUGIN_VARYING_MASS)
        return DS_FAIL(error, "it has flags that this dynsub does not know: %#x", plugin->flags);
    if (!plugin->mass || !plugin->dynamics || (plugin->signal_count && !plugin->signals))
        return DS_FAIL(error, "it lacks the function .%s",
                       !plugin->mass       ? "mass"
                       : !plugin->dynamics ? "dynamics"
                                           : "signals");
    if (plugin->internal_count > DS_PLUGIN_MAX_INTERNAL)
        return DS_FAIL(error, "its internal_count is %zu; allowed: 0 to %d", plugin->internal_count,
                       DS_PLUGIN_MAX_INTERNAL);
    if (plugin->memory_count > plugin->internal_count || (plugin->commit && !plugin->memory_count))
        return DS_FAIL(error,
                       "its memory_count is %zu; it is a part of internal_count, and a plug-in "
                       "with .commit needs at least 1",
                       plugin->memory_count);

    return check_table(plugin->parameters, sizeof *plugin->parameters, plugin->parameter_count, 0,
                       DS_PLUGIN_MAX_PARAMETERS, "parameter", error) &&
           check_table(plugin->coordinates, sizeof *plugin->coordinates, plugin->coordinate_count,
                       1, DS_PLUGIN_MAX_COORDINATES, "coordinate", error) &&
           check_table(plugin->signal_table, sizeof *plugin->signal_table, plugin->signal_count, 0,
                       DS_PLUGIN_MAX_SIGNALS, "signal", error);
}

static bool read_parameter(const struct ds_plugin_parameter *row, size_t index, struct names *names,
                           struct ds_param *param, struct ds_error *error)
{
    static const unsigned ranges[] = {
        [DS_PLUGIN_POSITIVE] = DS_PARAM_POSITIVE, [DS_PLUGIN_NOT_NEGATIVE] = DS_PARAM_NOT_NEGATIVE};
    double values[DS_PLUGIN_MAX_PARAMETERS];

    if (!add_name(names, row->name, error) || !check_unit(row->unit, error) ||
        !check_text(row->fallback, "default", error) || !check_text(row->help, "help", error))
        return false;
    if (row->range >= DS_COUNT(ranges))
        return DS_FAIL(error, "its range is none of 0, DS_PLUGIN_POSITIVE and "
                              "DS_PLUGIN_NOT_NEGATIVE");

    *param = (struct ds_param){.name = row->name,
                               .help = row->help ? row->help : "A parameter of the plug-in.",
                               .offset = index * sizeof *values,
                               .flags = DS_PARAM_LIVE | ranges[row->range],
                               .unit = row->unit,
                               .fallback = row->fallback};
    if (!row->fallback ||
        ds_param_parse(param, ds_unit_of(row->unit, NULL), row->fallback, values, error))
        return true;

    ds_error_prefix(error, "its default");
    return false;
}

static bool check_coordinate(const struct ds_plugin_coordinate *row, struct names *names,
                             struct ds_error *error)
{
    if (!add_name(names, row->position, error) || !add_name(names, row->velocity, error) ||
        !add_name(names, row->acceleration, error))
        return false;

    return (is_static(row->unit) &&
            (ds_text_equal(row->unit, "m") || ds_text_equal(row->unit, "rad"))) ||
           DS_FAIL(error, "its unit must be m or rad");
}

static bool blame(const char *table, size_t row, struct ds_error *error)
{
    ds_error_prefix(error, "%s[%zu]", table, row);
    return false;
}

bool ds_plugin_read_tables(struct ds_plugin_module *module, struct ds_error *error)
{
    const struct ds_plugin *plugin = module->plugin;
    struct names names = {0};

    if (!check_outline(plugin, error))
        return false;

    for (size_t i = 0; i < plugin->parameter_count; i++) {
        if (!read_parameter(&plugin->parameters[i], i, &names, &module->params[i], error))
            return blame("parameters", i, error);
    }
    for (size_t i = 0; i < plugin->coordinate_count; i++) {
        if (!check_coordinate(&plugin->coordinates[i], &names, error))
            return blame("coordinates", i, error);
    }
    for (size_t i = 0; i < plugin->signal_count; i++) {
        const struct ds_plugin_signal *row = &plugin->signal_table[i];

        if (!add_name(&names, row->name, error) || !check_unit(row->unit, error))
            return blame("signal_table", i, error);
    }
    return true;
}
