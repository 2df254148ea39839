/* run.json: what the writer puts there, and what the reader needs of it. */
#ifndef DS_RECORD_METADATA_H
#define DS_RECORD_METADATA_H

#include <jansson.h>

#include "record/folder.h"
#include "record/reader.h"
#include "record/writer.h"

/* Of a run that starts now. NULL when out of memory. */
json_t *ds_metadata_create(const struct ds_run_description *description);

/* `failure` is NULL if the run is complete. */
void ds_metadata_end(json_t *metadata, uint64_t rows, uint64_t dropped, const char *failure);

/* The same for a run whose writer died. */
void ds_metadata_cut_off(json_t *metadata, uint64_t rows);

/* Replaces the file in one step, and syncs the folder. */
bool ds_metadata_save(const json_t *metadata, const struct ds_folder *folder,
                      struct ds_error *error);

/* For a full disk: puts what ds_metadata_end has changed into the room that the file has. */
void ds_metadata_squeeze(const json_t *metadata, const struct ds_folder *folder);

/* Fills in the rest from `info->metadata`, but for the count of rows and the state. */
bool ds_metadata_parse(struct ds_run_info *info, struct ds_error *error);

#endif
