/* Which of a table's numbers are a record's samples, and which its times. */
#ifndef DS_IMPORT_LAYOUT_H
#define DS_IMPORT_LAYOUT_H

#include "import/notes.h"
#include "import/times.h"

struct ds_layout {
    struct ds_column samples;
    struct ds_column times; /* of count 0 if there are none */
    double time_unit;       /* s; NaN if the times may only count the samples */
    struct ds_excerpt unit; /* from the heading */
    bool headed;
    const char *name;
};

/* `count` is the number of samples that the file states, or 0. `choice` may be NULL. */
bool ds_layout_find(const struct ds_table *table, size_t count, const char *choice,
                    struct ds_layout *layout, struct ds_error *error);

#endif
