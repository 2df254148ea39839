/*
 * The directory in which a daemon keeps runs, perhaps in a folder for each user. Runs and users are
 * reached by plain names, and no symbolic link inside it is followed.
 */
#ifndef DS_RECORD_STORE_H
#define DS_RECORD_STORE_H

#include "record/folder.h"
#include "record/writer.h"

struct ds_store_place {
    const char *directory;
    const char *user;   /* whose folder; NULL for the directory itself */
    const char *name;   /* NULL for one by the time, */
    const char *prefix; /* which follows this */
};

/* The folder that holds the place's runs. It need not exist. */
bool ds_store_shelf(struct ds_store_place place, struct ds_path *shelf, struct ds_error *error);

/*
 * Begins a run, and gives its absolute path. A name that is taken is refused. The folder appears in
 * one step, so a kill at any moment leaves a run that opens, or none.
 */
struct ds_run_writer *ds_store_create(struct ds_store_place place,
                                      const struct ds_run_description *description,
                                      struct ds_path *folder, struct ds_error *error);

/* Opens the folder of a run that is not being written. */
bool ds_store_open(struct ds_store_place place, struct ds_folder *folder, struct ds_error *error);

/* The bytes that are free there, or where the directory would be made. NaN if that is unknown. */
double ds_store_room(const char *directory);

/*
 * Marks each run in a folder whose writer has died as cut off, and appends its path to the array.
 * Clears away the drafts of runs that never began.
 */
void ds_store_recover(const char *shelf, json_t *marked);

#endif
