/* Reading the parameters of a call. */
#include "daemon/methods.h"

#include <limits.h>
#include <math.h>

#define MAX_DURATION 1e9 /* s */

static bool append_value(struct ds_argument *argument, const json_t *value)
{
    const char *text = json_is_string(value)  ? json_string_value(value)
                       : json_is_true(value)  ? "true"
                       : json_is_false(value) ? "false"
                                              : NULL;

    if (json_is_number(value))
        return ds_text_append(argument->text, sizeof argument->text, "%s",
                              ds_number(json_number_value(value)).text);
    return text && ds_text_append(argument->text, sizeof argument->text, "%s", text);
}

struct ds_argument ds_argument_of(const json_t *value)
{
    struct ds_argument argument = {"", true};

    if (value && !json_is_null(value) && !json_is_array(value))
        argument.valid = append_value(&argument, value);
    for (size_t i = 0; argument.valid && i < json_array_size(value); i++)
        argument.valid = ds_text_append(argument.text, sizeof argument.text, "%s", i ? "," : "") &&
                         append_value(&argument, json_array_get(value, i));
    return argument;
}

struct ds_argument ds_argument(const struct ds_call *call, const char *name)
{
    return ds_argument_of(json_object_get(call->params, name));
}

int ds_argument_decimation(const struct ds_call *call, int fallback)
{
    const json_t *value = json_object_get(call->params, "decimation");

    return value ? (int)fmin(json_number_value(value), INT_MAX) : fallback;
}

bool ds_argument_duration(const struct ds_daemon *daemon, struct ds_call *call, uint64_t *ticks)
{
    static const struct ds_param param = {.name = "duration", .unit = "s", .max = MAX_DURATION};
    struct ds_argument argument = ds_argument(call, param.name);
    struct ds_error error;
    double seconds = 0;

    if (!ds_param_parse(&param, ds_unit_of(param.unit, NULL), argument.text, &seconds, &error)) {
        DS_REFUSE(call, "duration = %s: %s", argument.text, error.message);
        return false;
    }
    *ticks = (uint64_t)round(seconds * daemon->station.test->loop.rate);
    return true;
}

uint64_t ds_argument_at(const struct ds_call *call)
{
    return (uint64_t)json_integer_value(json_object_get(call->params, "at"));
}
