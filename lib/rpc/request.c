#include "rpc/request.h"

#include "base/text.h"
#include "rpc/message.h"

#define MAX_VALUES 4096
#define MAX_DEPTH 16
#define MAX_ID_BYTES 256
#define BYTES_A_VALUE 256

/* Gives NULL and the bytes, or the limit that the line passes. */
static const char *weigh(const char *line, size_t *bytes)
{
    size_t values = 0;
    int depth = 0;
    bool quoted = false;

    *bytes = 0;
    for (const char *at = line; *at; at++) {
        if (quoted) {
            quoted = *at != '"';
            at += *at == '\\' && at[1];
            ++*bytes;
            continue;
        }

        bool opens = *at == '[' || *at == '{';

        quoted = *at == '"';
        values += opens || *at == ',';
        depth += opens - (*at == ']' || *at == '}');
        if (depth > MAX_DEPTH)
            return "a request may be nested at most 16 deep";
        if (values > MAX_VALUES)
            return "a request may hold at most 4096 values";
    }
    *bytes += values * BYTES_A_VALUE;
    return NULL;
}

static bool is_id(const json_t *id)
{
    return json_is_number(id) || (json_is_string(id) && json_string_length(id) <= MAX_ID_BYTES);
}

/* NULL for a sound request. */
static const char *fault_of(const json_t *request)
{
    const json_t *id = json_object_get(request, "id");
    const json_t *params = json_object_get(request, "params");
    const char *version = json_string_value(json_object_get(request, "jsonrpc"));

    if (json_is_array(request))
        return "batches are not taken; send one request a line";
    if (!version || !ds_text_equal(version, "2.0") ||
        !json_is_string(json_object_get(request, "method")))
        return "a request is an object like {\"jsonrpc\": \"2.0\", \"id\": 1, \"method\": "
               "\"status\"}";
    if (id && !is_id(id) && !json_is_null(id))
        return "an id is a number, or a string of at most 256 bytes";
    if (params && !json_is_object(params) && !json_is_null(params) &&
        !(json_is_array(params) && json_array_size(params) == 0))
        return "parameters go by name, in an object";
    return NULL;
}

static struct ds_request refuse(json_t *id, enum ds_rpc_code code, const char *message)
{
    return (struct ds_request){.refusal = ds_rpc_error(is_id(id) ? id : NULL, code, message, NULL)};
}

struct ds_request ds_rpc_parse(const char *line)
{
    size_t bytes = 0;
    const char *excess = weigh(line, &bytes);
    json_error_t error;
    json_t *json =
        excess ? NULL : json_loads(line, JSON_DECODE_ANY | JSON_REJECT_DUPLICATES, &error);

    if (!json)
        return refuse(NULL, DS_RPC_PARSE_ERROR, excess ? excess : error.text);

    const char *fault = fault_of(json);

    if (fault) {
        struct ds_request refused =
            refuse(json_object_get(json, "id"), DS_RPC_INVALID_REQUEST, fault);

        json_decref(json);
        return refused;
    }
    if (!json_is_object(json_object_get(json, "params")))
        json_object_set_new(json, "params", json_object());
    return (struct ds_request){json, NULL, bytes};
}
