/* From a sheet to a record. */
#ifndef DS_IMPORT_RECORD_H
#define DS_IMPORT_RECORD_H

#include "import/import.h"
#include "import/notes.h"

#define DS_IMPORT_STEP_TOLERANCE 1e-4 /* two steps that differ by less are the same */

/* Finds the samples and the step. `notes` gains what a first row of numbers says. */
bool ds_record_of_sheet(const struct ds_sheet *sheet, struct ds_notes *notes,
                        struct ds_import_hints hints, struct ds_record *record,
                        struct ds_error *error);

/* The index of the line that begins a USGS SMC file, or the number of lines if it is none. */
size_t ds_smc_find(struct ds_text_lines lines);

bool ds_smc_read(struct ds_text_lines lines, struct ds_import_hints hints, struct ds_record *record,
                 struct ds_error *error);

#endif
