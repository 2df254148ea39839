/* Writes a run's rows for other programs, a block at a time, so it may be larger than memory. */
#ifndef DS_CONVERT_EXPORT_H
#define DS_CONVERT_EXPORT_H

#include <stdio.h>

#include "record/choice.h"
#include "record/reader.h"

/* A variable of MATLAB's version 5 holds less than 2 GiB. */
#define DS_MAT5_MAX_ROWS ((((uint64_t)1 << 31) - 1024) / sizeof(double))

enum ds_export_format {
    DS_EXPORT_CSV,
    DS_EXPORT_HDF5,
    DS_EXPORT_MAT5,
    DS_EXPORT_MAT73,
};

struct ds_export_event {
    uint64_t tick;
    double time;       /* s, as in the column */
    const char *event; /* its kind */
    const char *label; /* for reading */
    const char *json;  /* all of it, in ASCII */
};

/* It borrows all. Texts are UTF-8. */
struct ds_export {
    enum ds_export_format format;
    struct ds_run_reader *reader; /* at the first row to write */
    uint64_t rows;
    struct ds_choice choice;
    const char *name;    /* of the run */
    const char *command; /* that made the file */

    /* By their ticks. CSV gives their labels a last column, unless this is NULL. */
    const struct ds_export_event *events;
    size_t event_count;
};

/* The file appears whole or not at all: see convert/draft.h. */
bool ds_export_save(const struct ds_export *export, const char *path, bool replaces,
                    struct ds_error *error);

/* As CSV. It stops early if the stream fails, which is for the caller to notice. */
bool ds_export_print(const struct ds_export *export, FILE *out, struct ds_error *error);

#endif
