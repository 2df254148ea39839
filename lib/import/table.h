/* The rows of numbers in a file, and the text above them. */
#ifndef DS_IMPORT_TABLE_H
#define DS_IMPORT_TABLE_H

#include "import/dialect.h"
#include "import/lines.h"

struct ds_table_row {
    size_t line;         /* from 1; in an array, the row's number */
    size_t first, count; /* among the values */
};

struct ds_table {
    double *values;
    size_t count;
    struct ds_table_row *rows; /* none is empty, and there is at least one */
    size_t row_count;
    struct ds_lines head; /* borrowed */
    struct ds_dialect dialect;
    size_t interruption; /* the line of the first comment between two rows, or 0 */
    const char *array;   /* the name of a binary format; NULL for text */
};

/* Reads the lines from index `first` on. Both of these leave a table that must be freed. */
bool ds_table_parse(struct ds_lines lines, size_t first, struct ds_table *table,
                    struct ds_error *error);

/* Takes over the values, which are by rows. */
bool ds_table_of_array(double *values, size_t rows, size_t columns, const char *format,
                       struct ds_table *table, struct ds_error *error);

void ds_table_free(struct ds_table *table);

/* A view without the first rows, of which at least one must stay. It is not freed. */
struct ds_table ds_table_from(const struct ds_table *table, size_t row);

static inline const double *ds_table_row(const struct ds_table *table, size_t row)
{
    return table->values + table->rows[row].first;
}

/* The number of values in all rows. */
size_t ds_table_count(const struct ds_table *table);

/* The length that most rows have, or else the first row's. */
size_t ds_table_width(const struct ds_table *table);

/* Whether every row has that length. The last may be allowed to fall short. */
bool ds_table_check_width(const struct ds_table *table, size_t width, bool short_last,
                          struct ds_error *error);

/* "line 7", or in an array "row 7". */
struct ds_excerpt ds_table_place(const struct ds_table *table, size_t row);

#endif
