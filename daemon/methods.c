#include "daemon/methods.h"

#define MAX_PARAMETERS 8
#define MAX_LEAD 2.0 /* s, of a timed order */

enum type {
    TEXT,
    QUANTITY,
    COUNT,
    FLAG,
    NAMES,
    OBJECT
};

static const char *const type_words[] = {
    [TEXT] = "a string",
    [QUANTITY] = "a number, or a short string with a unit",
    [COUNT] = "a whole number from 0 up",
    [FLAG] = "true or false",
    [NAMES] = "an array of names",
    [OBJECT] = "an object",
};

struct parameter {
    const char *name;
    enum type type;
    bool required;
};

struct method {
    const char *name;
    void (*run)(struct ds_daemon *daemon, struct ds_call *call);
    unsigned traits;
    struct parameter parameters[MAX_PARAMETERS];
};

#define OPTIONAL(name, type)                                                                       \
    {                                                                                              \
        name, type, false                                                                          \
    }
#define REQUIRED(name, type)                                                                       \
    {                                                                                              \
        name, type, true                                                                           \
    }

static const struct method methods[] = {
    {"status",
     ds_method_status,
     DS_METHOD_ALWAYS | DS_METHOD_OVERTAKES,
     {OPTIONAL("histograms", FLAG)}},
    {"get", ds_method_get, DS_METHOD_ALWAYS, {REQUIRED("name", TEXT)}},
    {"set",
     ds_method_set,
     DS_METHOD_CHANGES | DS_METHOD_GUARDED,
     {REQUIRED("values", OBJECT), OPTIONAL("force", FLAG), OPTIONAL("dry_run", FLAG),
      OPTIONAL("at", COUNT)}},
    {"list", ds_method_list, DS_METHOD_ALWAYS, {{0}}},
    {"load",
     ds_method_load,
     DS_METHOD_CHANGES | DS_METHOD_GUARDED | DS_METHOD_DRAINS,
     {REQUIRED("text", TEXT), OPTIONAL("file", TEXT), OPTIONAL("values", OBJECT),
      OPTIONAL("force", FLAG)}},
    {"save", ds_method_save, DS_METHOD_ALWAYS, {{0}}},
    {"data.put",
     ds_method_data_put,
     DS_METHOD_CHANGES | DS_METHOD_DRAINS,
     {REQUIRED("name", TEXT), REQUIRED("size", COUNT), REQUIRED("data", TEXT),
      OPTIONAL("offset", COUNT)}},
    {"data.get",
     ds_method_data_get,
     DS_METHOD_ALWAYS,
     {REQUIRED("name", TEXT), OPTIONAL("offset", COUNT)}},
    {"start", ds_method_start, DS_METHOD_CHANGES | DS_METHOD_GUARDED, {OPTIONAL("force", FLAG)}},
    {"stop", ds_method_stop, DS_METHOD_ALWAYS | DS_METHOD_OVERTAKES, {OPTIONAL("release", FLAG)}},
    {"estop", ds_method_estop, DS_METHOD_ALWAYS | DS_METHOD_OVERTAKES, {{0}}},
    {"reset", ds_method_reset, DS_METHOD_CHANGES, {{0}}},
    {"kick",
     ds_method_kick,
     DS_METHOD_CHANGES,
     {OPTIONAL("amplitude", QUANTITY), OPTIONAL("width", QUANTITY), OPTIONAL("name", TEXT),
      OPTIONAL("at", COUNT)}},
    {"tare",
     ds_method_tare,
     DS_METHOD_CHANGES | DS_METHOD_DRAINS,
     {OPTIONAL("inputs", NAMES), OPTIONAL("duration", QUANTITY)}},
    {"mark", ds_method_mark, 0, {REQUIRED("text", TEXT), OPTIONAL("at", COUNT)}},
    {"wait",
     ds_method_wait,
     DS_METHOD_ALWAYS,
     {OPTIONAL("tick", COUNT), OPTIONAL("ticks", COUNT), OPTIONAL("duration", QUANTITY),
      OPTIONAL("state", TEXT), OPTIONAL("settled", FLAG)}},
    {"stream",
     ds_method_stream,
     0,
     {OPTIONAL("signals", NAMES), OPTIONAL("decimation", COUNT), OPTIONAL("count", COUNT),
      OPTIONAL("duration", QUANTITY)}},
    {"log.start",
     ds_method_log_start,
     DS_METHOD_CHANGES,
     {OPTIONAL("name", TEXT), OPTIONAL("signals", NAMES), OPTIONAL("decimation", COUNT),
      OPTIONAL("next", FLAG)}},
    {"log.stop", ds_method_log_stop, DS_METHOD_CHANGES, {{0}}},
    {"runs",
     ds_method_runs,
     0,
     {OPTIONAL("user", TEXT), OPTIONAL("all", FLAG), OPTIONAL("from", COUNT)}},
    {"fetch",
     ds_method_fetch,
     0,
     {REQUIRED("name", TEXT), OPTIONAL("user", TEXT), OPTIONAL("file", TEXT),
      OPTIONAL("offset", COUNT)}},
    {"remove", ds_method_remove, 0, {REQUIRED("name", TEXT), OPTIONAL("user", TEXT)}},
    {"lease",
     ds_method_lease,
     DS_METHOD_CHANGES | DS_METHOD_OVERTAKES,
     {OPTIONAL("label", TEXT), OPTIONAL("timeout", QUANTITY), OPTIONAL("restore", TEXT)}},
    {"lease.end", ds_method_lease_end, DS_METHOD_ALWAYS | DS_METHOD_OVERTAKES, {{0}}},
    {"alerts", ds_method_alerts, DS_METHOD_ALWAYS | DS_METHOD_OVERTAKES, {{0}}},
    {"events", ds_method_events, DS_METHOD_ALWAYS | DS_METHOD_OVERTAKES, {OPTIONAL("from", COUNT)}},
    {"hardware", ds_method_hardware, DS_METHOD_ALWAYS, {OPTIONAL("bench", TEXT)}},
    {"claim", ds_method_claim, 0, {OPTIONAL("note", TEXT), OPTIONAL("force", FLAG)}},
    {"release", ds_method_release, 0, {OPTIONAL("force", FLAG)}},
};

static bool has_type(const json_t *value, enum type type)
{
    switch (type) {
    case TEXT:
        return json_is_string(value);
    case QUANTITY:
        return (json_is_number(value) || json_is_string(value)) && ds_argument_of(value).valid;
    case COUNT:
        return json_is_integer(value) && json_integer_value(value) >= 0;
    case FLAG:
        return json_is_boolean(value);
    case NAMES:
        return (json_is_array(value) || json_is_string(value)) && ds_argument_of(value).valid;
    case OBJECT:
        return json_is_object(value);
    }
    return false;
}

static bool check_name(const struct method *method, const char *name, struct ds_error *error)
{
    char known[DS_TEXT_SIZE] = "";

    for (const struct parameter *parameter = method->parameters; parameter->name; parameter++) {
        if (ds_text_equal(parameter->name, name))
            return true;
        ds_text_list(known, sizeof known, parameter->name);
    }
    return DS_FAIL(error, "%s has no parameter '%s'; it takes %s", method->name, name,
                   *known ? known : "none");
}

/* A null parameter counts as absent, and is removed. */
static bool check_parameters(const struct method *method, json_t *params, struct ds_error *error)
{
    for (void *at = json_object_iter(params); at; at = json_object_iter_next(params, at)) {
        if (!check_name(method, json_object_iter_key(at), error))
            return false;
    }
    for (const struct parameter *parameter = method->parameters; parameter->name; parameter++) {
        if (json_is_null(json_object_get(params, parameter->name)))
            json_object_del(params, parameter->name);

        const json_t *value = json_object_get(params, parameter->name);

        if (value ? !has_type(value, parameter->type) : parameter->required)
            return DS_FAIL(error, "%s needs '%s' to be %s", method->name, parameter->name,
                           type_words[parameter->type]);
    }
    return true;
}

static const struct method *find_method(const char *name)
{
    for (size_t i = 0; i < DS_COUNT(methods); i++) {
        if (ds_text_equal(methods[i].name, name))
            return &methods[i];
    }
    return NULL;
}

unsigned ds_methods_traits(const struct ds_call *call)
{
    const struct method *method = find_method(call->method);

    return method ? method->traits : 0;
}

/* A timed mark counts as a change, since it would hold up the holder's orders. */
bool ds_methods_allow(const struct ds_daemon *daemon, const struct ds_call *call,
                      struct ds_error *error)
{
    unsigned traits = ds_methods_traits(call);
    bool changes = (traits & DS_METHOD_CHANGES) || ds_argument_at(call);

    if (daemon->ending && !(traits & DS_METHOD_ALWAYS))
        return DS_FAIL(error, "the daemon is shutting down");
    if (!changes || json_is_true(json_object_get(call->params, "dry_run")))
        return true;
    return ds_lease_allows(&daemon->lease, call->peer, error) &&
           ds_claim_allows(&daemon->claim, call->peer, error) &&
           ds_pulse_check(&daemon->pulse, error);
}

static bool check_lead(const struct ds_daemon *daemon, uint64_t at, struct ds_error *error)
{
    uint64_t now = ds_daemon_next_tick(daemon);

    return at <= now + (uint64_t)(MAX_LEAD * daemon->station.test->loop.rate) ||
           DS_FAIL(error, "at = %llu: that is more than %g s after the present tick, %llu",
                   (unsigned long long)at, MAX_LEAD, (unsigned long long)now);
}

static void refuse_unknown(struct ds_call *call)
{
    struct ds_nearest nearest = {.typed = call->method};

    for (size_t i = 0; i < DS_COUNT(methods); i++)
        ds_nearest_offer(&nearest, methods[i].name);
    ds_call_fail(call, DS_RPC_UNKNOWN_METHOD, NULL, "there is no method '%s'%s", call->method,
                 ds_nearest_hint(&nearest).text);
}

void ds_methods_dispatch(struct ds_daemon *daemon, struct ds_call *call)
{
    const struct method *method = find_method(call->method);
    struct ds_error error;

    if (!method)
        refuse_unknown(call);
    else if (!check_parameters(method, call->params, &error))
        ds_call_fail(call, DS_RPC_INVALID_PARAMS, NULL, "%s", error.message);
    else if (!ds_methods_allow(daemon, call, &error) ||
             !check_lead(daemon, ds_argument_at(call), &error))
        DS_REFUSE(call, "%s", error.message);
    else
        method->run(daemon, call);
}
