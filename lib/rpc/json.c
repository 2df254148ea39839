#include "rpc/json.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

json_t *ds_json_number(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

json_t *ds_json_text(const char *text)
{
    json_t *value = text ? json_string(text) : json_null();
    char *plain = value ? NULL : strdup(text ? text : "");

    if (!plain)
        return value;

    for (char *at = plain; *at; at++) {
        if ((unsigned char)*at >= 0x80)
            *at = '?';
    }
    value = json_string(plain);
    free(plain);
    return value;
}

static json_t *text_or_null(const char *text)
{
    return ds_json_text(*text ? text : NULL);
}

json_t *ds_json_time(time_t time)
{
    char text[DS_NAME_SIZE];
    struct tm parts;

    return gmtime_r(&time, &parts) && strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%SZ", &parts)
               ? json_string(text)
               : json_null();
}

json_t *ds_json_problems(struct ds_problems *problems)
{
    json_t *array = json_array();

    ds_problems_sort(problems);
    for (size_t i = 0; i < problems->count; i++) {
        const struct ds_problem *problem = &problems->items[i];

        json_array_append_new(
            array, json_pack("{so so so so so so}", "file", text_or_null(problem->file), "line",
                             problem->line ? json_integer(problem->line) : json_null(), "name",
                             text_or_null(problem->name), "value", text_or_null(problem->value),
                             "message", ds_json_text(problem->error.message), "text",
                             ds_json_text(ds_problem_text(problem).text)));
    }
    return array;
}

static size_t string_length(const char *quoted)
{
    size_t length = 1;

    while (quoted[length] != '"')
        length += quoted[length] == '\\' ? 2 : 1;
    return length + 1;
}

char *ds_json_dump(const json_t *value, size_t flags)
{
    char *text = json_dumps(value, flags | JSON_ENCODE_ANY);
    char *out = text;

    if (!text)
        return NULL;

    for (const char *at = text; *at;) {
        size_t digits = strchr("-0123456789", *at) ? strspn(at, "-+.0123456789e") : 0;
        size_t length = *at == '"' ? string_length(at) : digits ? digits : 1;
        struct ds_number shortest = {""};

        if (digits > 15 && memchr(at, '.', digits))
            shortest = ds_number(strtod(at, NULL));

        bool shorter = strpbrk(shortest.text, ".e") && strlen(shortest.text) < length;

        memmove(out, shorter ? shortest.text : at, shorter ? strlen(shortest.text) : length);
        out += shorter ? strlen(shortest.text) : length;
        at += length;
    }
    *out = '\0';
    return text;
}
