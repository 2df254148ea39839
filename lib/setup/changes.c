#include "setup/changes.h"

#include <string.h>

#include "setup/builder.h"

static const char *const with_short_names[] = {
    "feedback.kappa1", "feedback.kappa2", "feedback.kappa_nl1",   "feedback.kappa_nl2",
    "feedback.delay",  "feedback.tau",    "transfer.added_delay", "transfer.total_delay",
};

/* The sections that have rows with an alternative. */
static const struct {
    const char *prefix;
    const struct ds_param *table;
} with_alternatives[] = {{"feedback.", ds_feedback_params}, {"transfer.", ds_transfer_params}};

static const char *last_word(const char *name)
{
    return strrchr(name, '.') + 1;
}

const char *ds_full_name(const char *name)
{
    for (size_t i = 0; i < DS_COUNT(with_short_names); i++) {
        if (ds_text_equal(name, last_word(with_short_names[i])))
            return with_short_names[i];
    }
    return name;
}

const char *ds_short_name(const char *full_name)
{
    for (size_t i = 0; i < DS_COUNT(with_short_names); i++) {
        if (ds_text_equal(full_name, with_short_names[i]))
            return last_word(with_short_names[i]);
    }
    return NULL;
}

void ds_offer_parameters(const struct ds_catalog *catalog, struct ds_nearest *nearest)
{
    for (size_t i = 0; i < DS_COUNT(with_short_names); i++) {
        if (ds_catalog_find(catalog, with_short_names[i]))
            ds_nearest_offer(nearest, last_word(with_short_names[i]));
    }
    for (size_t i = 0; i < catalog->count; i++)
        ds_nearest_offer(nearest, catalog->settings[i].name);
}

bool ds_change_parse(char *text, struct ds_change *change, struct ds_error *error)
{
    char *equals = strchr(text, '=');

    if (!equals || equals == text)
        return DS_FAIL(error, "'%s' is not of the form NAME=VALUE", text);

    /* Most often a shell variable that was never set, which must not pass for a default. */
    if (!equals[1])
        return DS_FAIL(error, "'%s' has no value; write null to remove the key", text);

    *equals = '\0';
    *change = (struct ds_change){text, ds_text_equal(equals + 1, "null") ? "" : equals + 1};
    return true;
}

static struct ds_node *first_in(const struct ds_node *root, const char *path)
{
    const struct ds_node *map = ds_tree_find(root, path);

    return map && map->kind == DS_NODE_MAP ? map->first : NULL;
}

void ds_changes_prepare(struct ds_node *root)
{
    ds_node_key_by_name(ds_node_child(root, "pre"));
    ds_node_key_by_name(ds_node_child(root, "post"));

    for (struct ds_node *input = first_in(root, "inputs"); input; input = input->next)
        ds_node_expand(input, "unit");
    for (struct ds_node *sensor = first_in(root, "rig.sensors"); sensor; sensor = sensor->next)
        ds_node_expand(sensor, "signal");
    for (struct ds_node *output = first_in(root, "outputs"); output; output = output->next) {
        ds_node_expand(ds_node_child(output, "safe"), "action");
        ds_node_expand(ds_node_child(output, "following"), "check");
    }
    for (struct ds_node *link = first_in(root, "transfer.links"); link; link = link->next) {
        ds_node_expand(ds_node_child(link, "compensator"), "type");
        ds_node_expand(ds_node_child(link, "indicators"), "enabled");
    }
}

static void drop_alternative(struct ds_node *root, const char *name)
{
    for (size_t i = 0; i < DS_COUNT(with_alternatives); i++) {
        const char *prefix = with_alternatives[i].prefix;
        char other[DS_PATH_SIZE];

        for (const struct ds_param *row = with_alternatives[i].table; row->name; row++) {
            if (row->alternative && ds_text_starts(name, prefix) &&
                ds_text_equal(name + strlen(prefix), row->name)) {
                ds_text_format(other, sizeof other, "%s%s", prefix, row->alternative);
                ds_tree_remove(root, other);
            }
        }
    }
}

bool ds_change_apply(struct ds_node *root, const struct ds_change *change, struct ds_error *error)
{
    const char *name = ds_full_name(change->name);

    if (!*change->value) {
        ds_tree_remove(root, name);
        return true;
    }
    drop_alternative(root, name);
    return ds_tree_set(root, name, change->value, error);
}

bool ds_change_is_known(const struct ds_change *change, const struct ds_catalog *catalog)
{
    const char *name = ds_full_name(change->name);
    size_t length = strlen(name);

    for (size_t i = 0; i < catalog->count; i++) {
        const char *known = catalog->settings[i].name;

        if (ds_text_starts(known, name) && (!known[length] || known[length] == '.'))
            return true;
    }
    return false;
}
