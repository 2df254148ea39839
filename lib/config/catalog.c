#include "config/catalog.h"

#include <math.h>
#include <stdlib.h>

bool ds_catalog_add(struct ds_catalog *catalog, const struct ds_setting *setting)
{
    if (catalog->count == catalog->capacity) {
        size_t capacity = 2 * catalog->capacity + 64;
        struct ds_setting *settings = reallocarray(catalog->settings, capacity, sizeof *settings);

        if (!settings)
            return false;
        catalog->settings = settings;
        catalog->capacity = capacity;
    }
    catalog->settings[catalog->count++] = *setting;
    return true;
}

void ds_catalog_clear(struct ds_catalog *catalog)
{
    for (size_t i = 0; i < catalog->count; i++)
        free(catalog->settings[i].choices);
    free(catalog->settings);
    *catalog = (struct ds_catalog){0};
}

struct ds_setting *ds_catalog_find(const struct ds_catalog *catalog, const char *name)
{
    for (size_t i = 0; i < catalog->count; i++) {
        if (ds_text_equal(catalog->settings[i].name, name))
            return &catalog->settings[i];
    }
    return NULL;
}

bool ds_setting_same_value(const struct ds_setting *a, const struct ds_setting *b)
{
    if (!isnan(a->number) || !isnan(b->number))
        return a->number == b->number;
    return ds_text_equal(a->text ? a->text : "", b->text ? b->text : "");
}

static bool state(struct ds_node *root, const struct ds_setting *setting)
{
    struct ds_error error;

    if (!ds_tree_set(root, setting->name, setting->rows ? "" : setting->text, &error))
        return false;
    if (!setting->rows)
        return true;

    struct ds_node *node = ds_tree_find(root, setting->name);
    struct ds_node *copy = ds_node_copy(setting->rows);

    if (!copy)
        return false;

    node->kind = DS_NODE_LIST;
    node->first = copy->first;
    copy->first = NULL;
    ds_node_destroy(copy);
    return true;
}

struct ds_node *ds_catalog_tree(const struct ds_catalog *catalog)
{
    struct ds_node *root = ds_node_create(DS_NODE_MAP, "", "", 0);

    for (size_t i = 0; root && i < catalog->count; i++) {
        const struct ds_setting *setting = &catalog->settings[i];

        if (setting->text && !state(root, setting)) {
            ds_node_destroy(root);
            return NULL;
        }
    }
    return root;
}
