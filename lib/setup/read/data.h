/*
 * How a section's reader gets a matrix or a record, and shares what it works out from one. All
 * that it gets lives as long as the test.
 *
 * A file is read once. Its key then holds the name of its copy (setup/data.h), by which every test
 * that is built from this one, or with its options, finds the same numbers.
 */
#ifndef DS_SETUP_READ_DATA_H
#define DS_SETUP_READ_DATA_H

#include "setup/builder.h"

/*
 * Reads a row of DS_PARAM_TEXT, with offset 0 and the unit of a typed entry. It holds a list of
 * rows, a list for the diagonal, one number, a file, or FILE.mat:VARIABLE. NULL if it is absent, or
 * after a problem; ds_section_has tells which.
 */
const struct ds_data *ds_read_matrix(const struct ds_builder *builder, struct ds_section *section,
                                     const struct ds_param *param);

/* Reads a row of DS_PARAM_TEXT that holds a file. NULL after a problem. */
const struct ds_data *ds_read_record(const struct ds_builder *builder, struct ds_section *section,
                                     const struct ds_param *param, struct ds_import_hints hints);

/* record.c. Reads the port and ds_record_params, into a blank wave. False after a problem. */
bool ds_read_record_wave(struct ds_builder *builder, struct ds_section *entry,
                         struct ds_wave_plan *plan);
extern const struct ds_param ds_record_params[];

/* What this test or the one before it keeps under the key, a ds_digest of all that went into it. */
const void *ds_find_shared(const struct ds_builder *builder, uint64_t key);

/* Takes the object over even if it fails, which is for want of memory. */
bool ds_keep_shared(const struct ds_builder *builder, uint64_t key, void *object,
                    void (*destroy)(void *));

/* For ds_build, at its end: puts the copies' names in place of the files'. */
void ds_name_copies(struct ds_test *test, struct ds_problems *problems);

#endif
