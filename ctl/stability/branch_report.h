/* What dsctl branch says of a branch: as JSON, and from that as text and as CSV. */
#ifndef DS_CTL_STABILITY_BRANCH_REPORT_H
#define DS_CTL_STABILITY_BRANCH_REPORT_H

#include <jansson.h>

#include "stability/bistable.h"

/* `change` is what sets it apart from the test as given, or NULL. */
json_t *ds_branch_describe(const struct ds_branch *branch, const struct ds_stretches *stable,
                           const char *change);

/* These take the command's result: the first branch, its names and units, and `compared`. */
void ds_branch_print(const json_t *result);
bool ds_branch_save_csv(const json_t *result, const char *path, struct ds_error *error);

#endif
