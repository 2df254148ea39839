/* Names, texts and structures as MATLAB has them. NULL when out of memory. */
#ifndef DS_CONVERT_MATLAB_VALUES_H
#define DS_CONVERT_MATLAB_VALUES_H

#include <matio.h>

#include "convert/export.h"

struct ds_matlab_name {
    char text[64];
};

/* model_y for model.y, with _2 and so on if that is a key of `taken`, which it then becomes. */
struct ds_matlab_name ds_matlab_name(const char *name, json_t *taken);

/* A number, a logical, a text, or [] for null. Anything else is its JSON as a text. */
matvar_t *ds_matlab_value(const char *name, const json_t *value);

/* A structure of an object's values. */
matvar_t *ds_matlab_structure(const char *name, json_t *object);

/* A column of structures. */
matvar_t *ds_matlab_events(const char *name, const struct ds_export_event *events, size_t count);

#endif
