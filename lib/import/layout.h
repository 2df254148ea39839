/* Which of a sheet's numbers are a record's samples, and which its times. */
#ifndef DS_IMPORT_LAYOUT_H
#define DS_IMPORT_LAYOUT_H

#include "import/notes.h"
#include "import/times.h"

struct ds_samples {
    struct ds_strip samples;
    struct ds_strip times;  /* of count 0 if there are none */
    double time_unit;       /* s; NaN if the times may only count the samples */
    struct ds_excerpt unit; /* from the heading */
    bool headed;
    const char *name;
};

/* `count` is the number of samples that the file states, or 0. `choice` may be NULL. */
bool ds_samples_find(const struct ds_sheet *sheet, size_t count, const char *choice,
                     struct ds_samples *layout, struct ds_error *error);

#endif
