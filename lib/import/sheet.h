/* The rows of numbers in a file, and the text above them. */
#ifndef DS_IMPORT_SHEET_H
#define DS_IMPORT_SHEET_H

#include "import/dialect.h"
#include "import/lines.h"

struct ds_sheet_row {
    size_t line;         /* from 1; in an array, the row's number */
    size_t first, count; /* among the values */
};

struct ds_sheet {
    double *values;
    size_t count;
    struct ds_sheet_row *rows; /* none is empty, and there is at least one */
    size_t row_count;
    struct ds_text_lines head; /* borrowed */
    struct ds_dialect dialect;
    size_t interruption; /* the line of the first comment between two rows, or 0 */
    const char *array;   /* the name of a binary format; NULL for text */
};

/* Reads the lines from index `first` on. Both of these leave a sheet that must be freed. */
bool ds_sheet_parse(struct ds_text_lines lines, size_t first, struct ds_sheet *sheet,
                    struct ds_error *error);

/* Takes over the values, which are by rows. */
bool ds_sheet_of_array(double *values, size_t rows, size_t columns, const char *format,
                       struct ds_sheet *sheet, struct ds_error *error);

void ds_sheet_free(struct ds_sheet *sheet);

/* A view without the first rows, of which at least one must stay. It is not freed. */
struct ds_sheet ds_sheet_from(const struct ds_sheet *sheet, size_t row);

static inline const double *ds_sheet_row(const struct ds_sheet *sheet, size_t row)
{
    return sheet->values + sheet->rows[row].first;
}

/* The number of values in all rows. */
size_t ds_sheet_count(const struct ds_sheet *sheet);

/* The length that most rows have, or else the first row's. */
size_t ds_sheet_width(const struct ds_sheet *sheet);

/* Whether every row has that length. The last may be allowed to fall short. */
bool ds_sheet_check_width(const struct ds_sheet *sheet, size_t width, bool short_last,
                          struct ds_error *error);

/* "line 7", or in an array "row 7". */
struct ds_excerpt ds_sheet_place(const struct ds_sheet *sheet, size_t row);

#endif
