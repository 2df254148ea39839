/* The text of a test, read as the user, and its matrices and records on their way to and fro. */
#ifndef DS_CTL_SOURCE_H
#define DS_CTL_SOURCE_H

#include "ctl/call.h"

struct ds_stock;

/* What messages call the file at `path`. */
const char *ds_source_name(const char *path);

/* "-" is standard input. The caller frees the text. NULL after noting the failure in the call. */
char *ds_source_read(struct ds_call *call, const char *path);

/* These give false after noting the failure in the call. */
bool ds_source_send_copies(struct ds_call *call, const struct ds_stock *stock);

/* Adds those that the result of the method `save` lists. */
bool ds_source_fetch_copies(struct ds_call *call, const json_t *saved, struct ds_stock **stock);

/* Whether the call is a load that the daemon has refused, since the test names files. */
bool ds_source_lacks_files(const struct ds_call *call);

/* Makes the text the standard input, for a program that takes over from this one. */
bool ds_source_put_back(const char *text);

/* Tells that a test on standard output lacks them, if the array `data` has any. */
void ds_source_warn_of_copies(const json_t *result, const char *remedy);

#endif
