/*
 * The runs in a folder or the daemon's, and the way from a name in that list back to its folder.
 * These give NULL or false after noting the failure in the call.
 */
#ifndef DS_CTL_REPORT_LISTING_H
#define DS_CTL_REPORT_LISTING_H

#include "ctl/call.h"
#include "record/folder.h"

/* Where simulations and a user's own daemon usually leave their runs. */
#define DS_USUAL_RUNS "runs"

/*
 * Both give `directory`, `free` and `runs`: summaries as in record/summary.h, each with `run`, the
 * word that names it on a command line. A folder's list takes in those of the folders in it.
 */
json_t *ds_listing_of_folder(struct ds_call *call, const char *folder);
json_t *ds_listing_of_daemon(struct ds_call *call, bool all_users);

/* The path itself if it exists; or else the daemon's run of that name, or the usual folder's. */
bool ds_run_locate(struct ds_call *call, const char *run, struct ds_path *folder);

#endif
