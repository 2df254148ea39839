/* What the guard has to say of a plan before it begins. */
#ifndef DS_CTL_PROCEDURE_CAUTIONS_H
#define DS_CTL_PROCEDURE_CAUTIONS_H

#include <jansson.h>

#include "procedure/schedule.h"

/* A new array of texts, for the steps from `first` on. One that repeats the last is left out. */
json_t *ds_cautions_of(const struct ds_schedule *schedule, size_t first);

#endif
