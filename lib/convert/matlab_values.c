#include "convert/matlab_values.h"

#include <ctype.h>
#include <stdlib.h>

#include "rpc/json.h"

struct ds_matlab_name ds_matlab_name(const char *name, json_t *taken)
{
    struct ds_matlab_name plain;

    ds_text_format(plain.text, sizeof plain.text, "%s%s", isalpha((unsigned char)*name) ? "" : "x",
                   name);
    for (char *at = plain.text; *at; at++) {
        if (!isalnum((unsigned char)*at))
            *at = '_';
    }

    struct ds_matlab_name unique = plain;

    for (int i = 2; json_object_get(taken, unique.text); i++)
        ds_text_format(unique.text, sizeof unique.text, "%.57s_%d", plain.text, i);
    json_object_set_new(taken, unique.text, json_true());
    return unique;
}

/* A character has 16 bits. One that needs more becomes U+FFFD, since SciPy fails on the pair. */
static matvar_t *text_of(const char *name, const char *text)
{
    uint16_t *units = calloc(strlen(text) + 1, sizeof *units);
    size_t count = 0;

    if (!units)
        return NULL;

    for (const unsigned char *at = (const unsigned char *)text; *at;) {
        unsigned code = *at < 0x80 ? *at : *at < 0xe0 ? *at & 0x1fU : *at & 0x0fU;
        bool wide = *at++ >= 0xf0;

        for (; (*at & 0xc0) == 0x80; at++)
            code = code << 6 | (*at & 0x3fU);
        units[count++] = wide ? 0xfffd : (uint16_t)code;
    }

    matvar_t *variable =
        Mat_VarCreate(name, MAT_C_CHAR, MAT_T_UTF16, 2, (size_t[]){count > 0, count}, units, 0);

    free(units);
    return variable;
}

static matvar_t *number_of(const char *name, double value, size_t count)
{
    return Mat_VarCreate(name, MAT_C_DOUBLE, MAT_T_DOUBLE, 2, (size_t[]){count, count}, &value, 0);
}

matvar_t *ds_matlab_value(const char *name, const json_t *value)
{
    if (json_is_number(value) || json_is_null(value))
        return number_of(name, json_number_value(value), json_is_number(value));
    if (json_is_string(value))
        return text_of(name, json_string_value(value));
    if (json_is_boolean(value))
        return Mat_VarCreate(name, MAT_C_UINT8, MAT_T_UINT8, 2, (size_t[]){1, 1},
                             &(uint8_t){json_is_true(value)}, MAT_F_LOGICAL);

    char *json = ds_json_dump(value, JSON_ENSURE_ASCII);
    matvar_t *variable = json ? text_of(name, json) : NULL;

    free(json);
    return variable;
}

/* Takes the value over. Frees the structure, and gives NULL, if either is missing. */
static matvar_t *with_field(matvar_t *structure, size_t field, size_t index, matvar_t *value)
{
    if (structure && value) {
        Mat_VarSetStructFieldByIndex(structure, field, index, value);
        return structure;
    }
    Mat_VarFree(value);
    Mat_VarFree(structure);
    return NULL;
}

matvar_t *ds_matlab_structure(const char *name, json_t *object)
{
    matvar_t *structure = Mat_VarCreateStruct(name, 2, (size_t[]){1, 1}, NULL, 0);
    json_t *taken = json_object();
    size_t field = 0;
    const char *key;
    json_t *value;

    json_object_foreach(object, key, value)
    {
        bool added =
            structure && !Mat_VarAddStructField(structure, ds_matlab_name(key, taken).text);

        structure = with_field(structure, field++, 0, added ? ds_matlab_value(NULL, value) : NULL);
    }
    json_decref(taken);
    return structure;
}

matvar_t *ds_matlab_events(const char *name, const struct ds_export_event *events, size_t count)
{
    const char *fields[] = {"tick", "time", "event", "label", "json"};
    matvar_t *column = Mat_VarCreateStruct(name, 2, (size_t[]){count, 1}, fields, DS_COUNT(fields));

    for (size_t i = 0; i < count; i++) {
        matvar_t *values[] = {number_of(NULL, (double)events[i].tick, 1),
                              number_of(NULL, events[i].time, 1), text_of(NULL, events[i].event),
                              text_of(NULL, events[i].label), text_of(NULL, events[i].json)};

        for (size_t k = 0; k < DS_COUNT(fields); k++)
            column = with_field(column, k, i, values[k]);
    }
    return column;
}
