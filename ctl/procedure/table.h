/* An array of objects as a CSV file. */
#ifndef DS_CTL_PROCEDURE_TABLE_H
#define DS_CTL_PROCEDURE_TABLE_H

#include <jansson.h>

#include "base/error.h"

struct ds_table_column {
    const char *key, *heading;
};

/* The columns end with one that has no key. A boolean is 1 or 0, and null an empty cell. */
bool ds_table_write(const json_t *rows, const struct ds_table_column *columns, const char *path,
                    struct ds_error *error);

#endif
