#include "config/section.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MAX_LIST_BYTES 8192

struct path {
    char text[DS_PATH_SIZE];
};

static struct path path_of(const struct ds_section *section, const char *key)
{
    struct path path;

    ds_text_copy(path.text, sizeof path.text, section->path);
    ds_text_add(path.text, sizeof path.text, *section->path && key ? "." : "");
    ds_text_add(path.text, sizeof path.text, key ? key : "");
    return path;
}

static void report(const struct ds_section *section, const char *key, const struct ds_node *node,
                   const char *message)
{
    int line = node ? node->line : section->line;

    ds_problems_add(section->reader->problems, line ? section->reader->file : NULL, line,
                    path_of(section, key).text, node ? node->text : NULL, "%s", message);
}

void ds_section_problem(const struct ds_section *section, const char *key, const char *format, ...)
{
    struct ds_error error;
    va_list arguments;

    va_start(arguments, format);
    ds_text_vformat(error.message, sizeof error.message, format, arguments);
    va_end(arguments);
    report(section, key, key ? ds_node_child(section->node, key) : NULL, error.message);
}

struct ds_section ds_section_root(const struct ds_reader *reader, struct ds_node *root)
{
    return (struct ds_section){.reader = reader, .node = root, .line = root->line};
}

static bool is_known(const struct ds_section *section, const char *key)
{
    for (size_t i = 0; i < section->known_count; i++) {
        if (ds_text_equal(section->known[i], key))
            return true;
    }
    return false;
}

void ds_section_accept(struct ds_section *section, const char *key)
{
    if (is_known(section, key))
        return;

    assert(section->known_count < DS_SECTION_MAX_KEYS);
    section->known[section->known_count++] = key;
}

static struct ds_section enter(const struct ds_section *parent, const char *key,
                               struct ds_node *node)
{
    struct ds_section section = {.reader = parent->reader,
                                 .node = node,
                                 .line = node ? node->line : parent->line,
                                 .units = parent->units,
                                 .units_unknown = parent->units_unknown,
                                 .malformed = parent->malformed};

    ds_text_copy(section.path, sizeof section.path, path_of(parent, key).text);
    if (node && node->kind != DS_NODE_MAP && !ds_node_is_empty(node)) {
        report(parent, key, node,
               node->kind == DS_NODE_LIST ? "expected keys with values here, not this list"
                                          : "expected keys with values here, as in {key: value}");
        section.malformed = true;
    }
    return section;
}

struct ds_section ds_section_open(struct ds_section *parent, const char *key)
{
    struct ds_node *node = ds_node_child(parent->node, key);

    ds_section_accept(parent, key);
    return enter(parent, key, node && !ds_node_is_empty(node) ? node : NULL);
}

static bool report_repeat(const struct ds_section *section, const struct ds_node *node)
{
    const struct ds_node *first = ds_node_child(section->node, node->key);
    struct ds_error error;

    if (!first || first == node)
        return false;

    ds_error_set(&error, "repeated key; line %d has it too", first->line);
    report(section, node->key, node, error.message);
    return true;
}

struct ds_section ds_section_open_short(struct ds_section *parent, const char *key,
                                        const char *shorthand)
{
    ds_node_expand(ds_node_child(parent->node, key), shorthand);
    return ds_section_open(parent, key);
}

bool ds_section_next(struct ds_section *map, const char *shorthand, struct ds_section *entry)
{
    if (!map->node || map->node->kind != DS_NODE_MAP)
        return false;

    for (struct ds_node *node = entry->node ? entry->node->next : map->node->first; node;
         node = node->next) {
        if (!ds_text_is_name(node->key)) {
            report(map, node->key, node,
                   "a name has at most 47 letters, digits and underscores, and no digit first");
        } else if (!report_repeat(map, node)) {
            ds_node_expand(node, shorthand);
            *entry = enter(map, node->key, node);
            return true;
        }
    }
    return false;
}

bool ds_section_has(const struct ds_section *section, const char *key)
{
    const struct ds_node *node = ds_node_child(section->node, key);

    return node && !ds_node_is_empty(node);
}

static void flatten_list(struct ds_node *list)
{
    char text[MAX_LIST_BYTES] = "";

    for (const struct ds_node *item = list->first; item; item = item->next) {
        if (item->kind != DS_NODE_SCALAR ||
            !ds_text_append(text, sizeof text, "%s%s", *text ? "," : "", item->text))
            return;
    }
    ds_node_assign(list, text);
}

/* "0,5" inside braces reads as a value 0 and then a key 5 without a value. */
static bool is_decimal_tail(const struct ds_node *node)
{
    return node && ds_node_is_empty(node) && node->key[0] >= '0' && node->key[0] <= '9';
}

static bool parse_setting(const struct ds_section *section, struct ds_setting *setting,
                          void *object, struct ds_error *error)
{
    const struct ds_param *param = setting->param;
    char bare[DS_NAME_SIZE];

    if (section->units_unknown && param->unit && strpbrk(param->unit, "UX")) {
        ds_text_copy(bare, sizeof bare, ds_number(strtod(setting->text, NULL)).text);
        return ds_param_parse(param, setting->unit, bare, object, error);
    }
    return ds_param_parse(param, setting->unit, setting->text, object, error);
}

static bool read_setting(const struct ds_section *section, const char *key,
                         struct ds_setting *setting, void *object)
{
    const struct ds_param *param = setting->param;
    struct ds_node *node = ds_node_child(section->node, key);
    char allowed[DS_TEXT_SIZE];
    struct ds_error error;

    if (node && node->kind == DS_NODE_LIST && param->kind == DS_PARAM_LIST)
        flatten_list(node);

    bool single = !node || node->kind == DS_NODE_SCALAR;

    setting->text = node && *node->text ? node->text : node ? NULL : param->fallback;
    if (!setting->text && single && (param->flags & DS_PARAM_OPTIONAL))
        return true;
    if (!setting->text) {
        ds_param_describe(param, ds_unit_text(setting->unit).text, allowed, sizeof allowed);
        if (!section->malformed)
            ds_section_problem(section, key, "%s; give %s. %s",
                               single ? "missing" : "not a single value", allowed, param->help);
        return false;
    }
    if (!parse_setting(section, setting, object, &error)) {
        ds_section_problem(section, key, "%s", error.message);
        return false;
    }
    if (param->alternative && node && ds_section_has(section, param->alternative) &&
        strcmp(key, param->alternative) > 0) {
        ds_section_problem(section, key, "give either this or %s", param->alternative);
        return false;
    }
    setting->number = ds_param_number(param, object);
    return true;
}

bool ds_section_read_as(struct ds_section *section, const char *key, const struct ds_param *param,
                        void *object)
{
    struct ds_setting setting = {
        .param = param, .unit = ds_unit_of(param->unit, &section->units), .number = NAN};
    struct ds_catalog *catalog = section->reader->catalog;

    ds_section_accept(section, key);
    ds_text_copy(setting.name, sizeof setting.name, path_of(section, key).text);

    bool read = read_setting(section, key, &setting, object);

    if (catalog && !ds_catalog_add(catalog, &setting)) {
        ds_section_problem(section, key, "out of memory");
        return false;
    }
    return read;
}

bool ds_section_read_text(struct ds_section *section, const struct ds_param *param,
                          const char **text)
{
    const struct ds_node *node = ds_node_child(section->node, param->name);
    struct ds_catalog *catalog = section->reader->catalog;

    *text = NULL;
    if (!node || node->kind != DS_NODE_LIST || !*node->text)
        return ds_section_read_as(section, param->name, param, (void *)text);

    struct ds_setting setting = {.param = param,
                                 .unit = ds_unit_of(param->unit, &section->units),
                                 .text = node->text,
                                 .number = NAN,
                                 .rows = node};

    ds_section_accept(section, param->name);
    ds_text_copy(setting.name, sizeof setting.name, path_of(section, param->name).text);
    *text = node->text;
    if (!catalog || ds_catalog_add(catalog, &setting))
        return true;

    ds_section_problem(section, param->name, "out of memory");
    return false;
}

bool ds_section_read(struct ds_section *section, const struct ds_param *table, void *object)
{
    bool read = true;

    for (const struct ds_param *param = table; param->name; param++)
        read &= ds_section_read_as(section, param->name, param, object);
    return read;
}

static struct ds_setting *find_setting(const struct ds_section *section, const char *key)
{
    const struct ds_catalog *catalog = section->reader->catalog;

    return catalog ? ds_catalog_find(catalog, path_of(section, key).text) : NULL;
}

void ds_section_derive(struct ds_section *section, const char *key, double number)
{
    struct ds_setting *setting = find_setting(section, key);

    if (setting) {
        setting->number = number;
        setting->text = NULL;
    }
}

void ds_section_pin(struct ds_section *section, const char *key, double number)
{
    struct ds_setting *setting = find_setting(section, key);
    char text[DS_PATH_SIZE];
    struct ds_error error;

    if (!setting || !section->node || section->malformed)
        return;

    struct ds_unit_text unit = ds_unit_text(setting->unit);

    ds_text_format(text, sizeof text, "%s%s%s", ds_number(number).text, *unit.text ? " " : "",
                   unit.text);
    if (!ds_tree_set(section->node, key, text, &error)) {
        ds_section_problem(section, key, "%s", error.message);
        return;
    }
    setting->number = number;
    setting->text = ds_node_child(section->node, key)->text;
}

void ds_section_offer(struct ds_section *section, const char *key, const char *const *names)
{
    struct ds_setting *setting = find_setting(section, key);
    char text[MAX_LIST_BYTES] = "";

    if (!setting)
        return;

    for (; *names; names++)
        ds_text_list(text, sizeof text, *names);
    free(setting->choices);
    setting->choices = strdup(text);
}

static void report_unknown(const struct ds_section *section, const struct ds_node *node)
{
    struct ds_nearest nearest = {.typed = node->key};
    char known[DS_TEXT_SIZE] = "";
    struct ds_error error;

    for (size_t i = 0; i < section->known_count; i++) {
        ds_nearest_offer(&nearest, section->known[i]);
        ds_text_list(known, sizeof known, section->known[i]);
    }

    if (is_decimal_tail(node))
        ds_error_set(&error, "a comma splits the number before this; write a decimal point");
    else if (strchr(node->key, ':'))
        ds_error_set(&error, "unknown key; put a space after the colon");
    else if (nearest.best)
        ds_error_set(&error, "unknown key%s", ds_nearest_hint(&nearest).text);
    else
        ds_error_set(&error, "unknown key; allowed here: %s", known);
    report(section, node->key, node, error.message);
}

void ds_section_close(struct ds_section *section)
{
    if (!section->node || section->node->kind != DS_NODE_MAP)
        return;

    for (const struct ds_node *node = section->node->first; node; node = node->next) {
        if (!is_known(section, node->key))
            report_unknown(section, node);
        else
            report_repeat(section, node);
    }
}
