/* Members of a JSON object. One that is missing or null reads as "", 0, NaN or false. */
#ifndef DS_RPC_MEMBER_H
#define DS_RPC_MEMBER_H

#include <jansson.h>
#include <stdbool.h>

const char *ds_member_text(const json_t *object, const char *key);
long long ds_member_whole(const json_t *object, const char *key);
double ds_member_number(const json_t *object, const char *key);
bool ds_member_flag(const json_t *object, const char *key);

/* For a text whose absence differs from an empty one: NULL if there is none. */
const char *ds_member_optional(const json_t *object, const char *key);

#endif
