/* An export in progress, as its formats see it: columns, which are filled a block at a time. */
#ifndef DS_CONVERT_JOB_H
#define DS_CONVERT_JOB_H

#include "convert/draft.h"
#include "convert/export.h"

enum {
    DS_COLUMN_TICK,  /* uint64_t */
    DS_COLUMN_TIME,  /* double, as are the signals */
    DS_COLUMN_FLAGS, /* uint32_t */
    DS_COLUMN_SIGNALS,
    DS_MAX_COLUMNS = DS_COLUMN_SIGNALS + DS_MAX_SIGNALS
};

struct ds_column {
    const char *name, *unit;
    size_t size; /* of a value */
    void *values;
};

struct ds_export_job {
    const struct ds_export *export;
    const struct ds_run_info *info;
    const struct ds_draft *draft; /* NULL for a stream */
    struct ds_error *error;
    bool failed;

    struct ds_column columns[DS_MAX_COLUMNS];
    size_t column_count;
    size_t room;    /* rows in a full block */
    uint64_t first; /* the place of the present block's first row in the file */
    size_t count;   /* of its rows */
};

/* Reads the next block. False at the end, and once the job has failed. */
bool ds_export_next(struct ds_export_job *job);

/* Fails the job unless `done`, with errno as the cause if that is one of the disk's. */
bool ds_export_check(struct ds_export_job *job, bool done);

/* For every format that rests on that library, before its first call. */
void ds_export_quieten_hdf5(void);

void ds_export_csv(struct ds_export_job *job, FILE *out);
void ds_export_hdf5(struct ds_export_job *job);
void ds_export_matlab(struct ds_export_job *job);

#endif
