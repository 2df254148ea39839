/* A column of a record, and whether it tells the time. */
#ifndef DS_IMPORT_TIMES_H
#define DS_IMPORT_TIMES_H

#include <stdbool.h>
#include <stddef.h>

struct ds_strip {
    const double *first;
    size_t count, stride;
};

static inline double ds_strip_at(struct ds_strip column, size_t index)
{
    return column.first[index * column.stride];
}

/* Whether nearly every value exceeds the one before, as times do even with a slip among them. */
bool ds_strip_rises(struct ds_strip column);

bool ds_strip_is_whole(struct ds_strip column);

struct ds_time_spacing {
    double step;  /* the simplest that fits; of an uneven column, the usual one */
    double doubt; /* of the step, from the rounding of the times */
    size_t odd;   /* the index of the first time that is out of step, or 0 */
};

/* For two times or more. */
struct ds_time_spacing ds_strip_spacing(struct ds_strip times);

#endif
