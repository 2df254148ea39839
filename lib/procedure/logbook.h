/*
 * A procedure's folder: the test as it was found, each point as it finishes, the progress, and the
 * result. Other processes read it while it is being written.
 */
#ifndef DS_PROCEDURE_LOGBOOK_H
#define DS_PROCEDURE_LOGBOOK_H

#include <jansson.h>

#include "base/error.h"
#include "base/text.h"

#define DS_LOGBOOK_TEST "test.yaml"

struct ds_logbook;

/* Hears of the progress, a few times a second. */
struct ds_audience {
    void (*show)(void *context, double fraction, const char *text);
    void *context;
};

/* Takes a folder that exists, with the points that it holds. Only one process can at a time. */
struct ds_logbook *ds_logbook_open(const char *folder, const char *command, bool rehearsal,
                                   struct ds_audience audience, struct ds_error *error);

/* Writes result.json, unless `result` is NULL, and frees the logbook in any case. */
bool ds_logbook_close(struct ds_logbook *book, const json_t *result, struct ds_error *error);

/* What another process sees of a folder. */
struct ds_logbook_view {
    int pid; /* of the procedure; 0 if it has ended */
    char command[DS_NAME_SIZE];
    bool rehearsal;
    double fraction;
    char text[DS_TEXT_SIZE];
};

bool ds_logbook_view(const char *folder, struct ds_logbook_view *view, struct ds_error *error);

/* These give new references. The result is NULL if the procedure left none. */
json_t *ds_logbook_read_result(const char *folder);
json_t *ds_logbook_read_points(const char *folder, struct ds_error *error);

/* The text of the test as the procedure found it. The caller frees it. */
char *ds_logbook_read_test(const char *folder, struct ds_error *error);

struct ds_logbook_path {
    char text[4096];
};

/* Of a file in the folder. */
struct ds_logbook_path ds_logbook_path(const struct ds_logbook *book, const char *name);

/* For a figure's footer: "rehearsal" or "measurement", and the folder's name. */
const char *ds_logbook_source(const struct ds_logbook *book);

/* Appends an object to points.jsonl. Takes it over. */
bool ds_logbook_add(struct ds_logbook *book, json_t *point, struct ds_error *error);

/* An array of the points so far, those before a resumption too. The logbook's. */
const json_t *ds_logbook_points(const struct ds_logbook *book);

/* Says what is being done. `fraction` is from 0 to 1, or NaN. Cheap enough for every row. */
void ds_logbook_progress(struct ds_logbook *book, double fraction, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

#endif
