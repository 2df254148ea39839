/*
 * Every parameter of one configuration, with the value in force: what get, list, save and a run's
 * metadata show. Reading sections fills it. All zeros is an empty one.
 */
#ifndef DS_CONFIG_CATALOG_H
#define DS_CONFIG_CATALOG_H

#include "base/param.h"
#include "config/tree.h"

struct ds_setting {
    char name[DS_PATH_SIZE];
    const struct ds_param *param;
    struct ds_unit unit;
    const char *text; /* as given, or the default; NULL if it is absent or follows from others */
    double number;    /* SI; NaN if it is absent or not a number */
    char *choices;    /* owned: for a text, the names that it may be, between commas; or NULL */

    const struct ds_node *rows; /* the list that `text` spells out; or NULL */
    const char *source, *copy;  /* a file of numbers as the user named it, and its copy; or NULL */
};

struct ds_catalog {
    struct ds_setting *settings;
    size_t count;
    size_t capacity;
};

/* False when out of memory. */
bool ds_catalog_add(struct ds_catalog *catalog, const struct ds_setting *setting);
void ds_catalog_clear(struct ds_catalog *catalog);

/* By full name. NULL if there is none. */
struct ds_setting *ds_catalog_find(const struct ds_catalog *catalog, const char *name);

bool ds_setting_same_value(const struct ds_setting *a, const struct ds_setting *b);

/* A tree that states every value, defaults too. The caller destroys it. NULL without memory. */
struct ds_node *ds_catalog_tree(const struct ds_catalog *catalog);

#endif
