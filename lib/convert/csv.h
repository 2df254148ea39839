/* Every CSV file that dsctl writes, a cell at a time. Start with {.out = stream}. */
#ifndef DS_CONVERT_CSV_H
#define DS_CONVERT_CSV_H

#include <stdio.h>

#include "base/error.h"

struct ds_csv {
    FILE *out;
    bool in_row;
};

/* A text that a spreadsheet would take for a formula gets a leading quote. */
void ds_csv_text(struct ds_csv *csv, const char *text);

/* "name (unit)", or the name alone if the unit is empty. */
void ds_csv_heading(struct ds_csv *csv, const char *name, const char *unit);

/* One of `count` texts that share a cell. Give them in turn. */
void ds_csv_item(struct ds_csv *csv, const char *text, size_t index, size_t count);

/* As it comes, so only for numbers and the program's own words. Commas part several cells. */
void ds_csv_format(struct ds_csv *csv, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* A sample, with every digit. It may be nan or inf. */
void ds_csv_number(struct ds_csv *csv, double value);

/* A result, with 12 digits. The cell is empty unless it is finite. */
void ds_csv_rounded(struct ds_csv *csv, double value);

void ds_csv_end_row(struct ds_csv *csv);

typedef void ds_csv_printer(struct ds_csv *csv, const void *context);

/* Replaces the file with what `print` prints, whole or not at all: see convert/draft.h. */
bool ds_csv_save(const char *path, ds_csv_printer *print, const void *context,
                 struct ds_error *error);

#endif
