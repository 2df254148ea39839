/* What dsctl branch says of a branch: as JSON, and from that as text and as CSV. */
#ifndef DS_CTL_STABILITY_BRANCH_REPORT_H
#define DS_CTL_STABILITY_BRANCH_REPORT_H

#include "ctl/stability/branches.h"

/* The command's result: the first branch, its names and units, and the others as `compared`. */
json_t *ds_branch_describe(const struct ds_branches *branches);

/* These take that result. */
void ds_branch_print(const json_t *result);
bool ds_branch_save_csv(const json_t *result, const char *path, struct ds_error *error);

#endif
