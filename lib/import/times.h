/* A column of a record, and whether it tells the time. */
#ifndef DS_IMPORT_TIMES_H
#define DS_IMPORT_TIMES_H

#include <stdbool.h>
#include <stddef.h>

struct ds_column {
    const double *first;
    size_t count, stride;
};

static inline double ds_column_at(struct ds_column column, size_t index)
{
    return column.first[index * column.stride];
}

/* Whether nearly every value exceeds the one before, as times do even with a slip among them. */
bool ds_column_rises(struct ds_column column);

bool ds_column_is_whole(struct ds_column column);

struct ds_spacing {
    double step;  /* the simplest that fits; of an uneven column, the usual one */
    double doubt; /* of the step, from the rounding of the times */
    size_t odd;   /* the index of the first time that is out of step, or 0 */
};

/* For two times or more. */
struct ds_spacing ds_column_spacing(struct ds_column times);

#endif
