/*
 * A procedure's folder: the test as it was found, each point as it finishes, the progress, and the
 * result. Other processes read it while it is being written.
 */
#ifndef DS_PROCEDURE_LOGBOOK_H
#define DS_PROCEDURE_LOGBOOK_H

#include <jansson.h>

#include "base/error.h"
#include "base/text.h"

struct ds_logbook;

struct ds_logbook_path {
    char text[4096];
};

/* Of a file in the folder. */
struct ds_logbook_path ds_logbook_path(const struct ds_logbook *book, const char *name);

/* Appends an object to points.jsonl, and syncs it. Takes it over. */
bool ds_logbook_add(struct ds_logbook *book, json_t *point, struct ds_error *error);

/* An array of the points so far, those before a resumption too. The logbook's. */
const json_t *ds_logbook_points(const struct ds_logbook *book);

/* Says what is being done. `fraction` is from 0 to 1, or NaN. Cheap enough for every row. */
void ds_logbook_progress(struct ds_logbook *book, double fraction, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

#endif
