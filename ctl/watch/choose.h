/* Which signals to watch. */
#ifndef DS_CTL_WATCH_CHOOSE_H
#define DS_CTL_WATCH_CHOOSE_H

#include <jansson.h>

#include "base/error.h"

/*
 * Takes the answer to `list`, and names or patterns as in record/choice.h, or NULL for the main
 * signals. Gives a new array of names, or NULL if one matches nothing.
 */
json_t *ds_watch_choose(const json_t *list, const char *patterns, struct ds_error *error);

#endif
