#include "setup/notices.h"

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
