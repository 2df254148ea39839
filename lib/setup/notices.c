#include "setup/notices.h"

#include <math.h>

#include "rpc/json.h"

static void add(json_t *list, const char *section, const struct ds_body *body)
{
    const char *const *notice = body ? body->structure->notices : NULL;

    for (; notice && *notice; notice++)
        json_array_append_new(list, json_sprintf("%s: %s", section, *notice));
}

json_t *ds_describe_notices(const struct ds_test *test)
{
    json_t *list = json_array();

    add(list, "model", test->plan.model.body);
    add(list, "rig.specimen", test->rig.specimen);
    return list;
}

static void add_borrowed(json_t *list, const struct ds_node *entry, const char *key)
{
    const struct ds_node *node = ds_node_child(entry, key);
    char text[DS_TEXT_SIZE];

    if (!node || !node->line || ds_node_is_empty(node))
        return;

    ds_text_format(text, sizeof text,
                   "the new record states no %s, so it is read with the test's, %s; if its own "
                   "differs, set excitation.%s.%s",
                   key, node->text, entry->key, key);
    json_array_append_new(list, ds_json_text(text));
}

json_t *ds_describe_borrowed(const struct ds_node *tree, const struct ds_stock *stock)
{
    const struct ds_node *all = ds_node_child(tree, "excitation");
    json_t *list = json_array();

    for (const struct ds_node *entry = all ? all->first : NULL; entry; entry = entry->next) {
        const struct ds_node *file = ds_node_child(entry, "file");
        const struct ds_data *data =
            file && !file->line ? ds_stock_find_data(stock, file->text) : NULL;

        if (data && isnan(data->record.step))
            add_borrowed(list, entry, "step");
        if (data && !*data->record.unit)
            add_borrowed(list, entry, "unit");
    }
    return list;
}
