#include "rpc/member.h"

#include <math.h>

const char *ds_member_optional(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

const char *ds_member_text(const json_t *object, const char *key)
{
    const char *text = ds_member_optional(object, key);

    return text ? text : "";
}

long long ds_member_whole(const json_t *object, const char *key)
{
    return (long long)json_number_value(json_object_get(object, key));
}

double ds_member_number(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);

    return json_is_number(value) ? json_number_value(value) : NAN;
}

bool ds_member_flag(const json_t *object, const char *key)
{
    return json_is_true(json_object_get(object, key));
}
