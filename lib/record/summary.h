/* What a listing tells of a run. The daemon and dsctl give the same. */
#ifndef DS_RECORD_SUMMARY_H
#define DS_RECORD_SUMMARY_H

#include <jansson.h>

#include "base/error.h"

/* Whether the folder has the files by which a run is known. They may be damaged. */
bool ds_run_exists(const char *folder);

/*
 * A new array of the names of the runs in a directory, sorted. Symbolic links and hidden folders
 * are passed over, and a directory that does not exist has none. With `others`, it has the names of
 * the folders that are no runs instead, such as those of users.
 */
json_t *ds_run_names(const char *directory, bool others, struct ds_error *error);

/*
 * A new object with these members, each null if it is unknown:
 *
 *   name, path, user
 *   state       as ds_run_state_name has it, or "damaged"
 *   error       why it is not complete
 *   start       UTC
 *   duration    s, from the first row to the last
 *   rows, dropped, rate, decimation, bytes
 *   signals     how many
 *   file, backend
 *   fault       the reason of its first fault
 *   flight      whether the flight recorder saved it
 */
json_t *ds_run_summary(const char *folder);

#endif
