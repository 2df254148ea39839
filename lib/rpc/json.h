/* JSON values as dynsub writes them everywhere: on the socket, in runs and for --json. */
#ifndef DS_RPC_JSON_H
#define DS_RPC_JSON_H

#include <jansson.h>
#include <time.h>

#include "config/problems.h"

/* Null for NaN and infinity, which JSON cannot hold. */
json_t *ds_json_number(double value);

/* Null for NULL. Bytes that are not UTF-8, as a file's name may hold, become question marks. */
json_t *ds_json_text(const char *text);

/* In UTC, as "2024-05-17T09:30:00Z". */
json_t *ds_json_time(time_t time);

/* An array of {file, line, name, value, message, text}, in the order of the lines. */
json_t *ds_json_problems(struct ds_problems *problems);

/*
 * As json_dumps, but each number has the fewest digits that read back the same: 0.4, where
 * Jansson writes 0.40000000000000002. The caller frees the text. NULL when out of memory.
 */
char *ds_json_dump(const json_t *value, size_t flags);

#endif
