/* How a file separates its numbers and marks their decimals, judged from all its rows. */
#ifndef DS_IMPORT_DIALECT_H
#define DS_IMPORT_DIALECT_H

#include <stddef.h>

#include "base/error.h"

struct ds_dialect {
    char separator; /* a comma, a semicolon, or a space for any run of blanks */
    char mark;      /* a point or a comma */
    bool doubtful;  /* every row is like 3,5: two whole numbers, or one with a decimal comma */
};

/* A line, and its number from 1. */
struct ds_numbered_line {
    const char *text;
    size_t line;
};

/* What the rows have shown so far. Start with one that is all zero. */
struct ds_clues {
    size_t rows;
    bool points, commas, semicolons, quoted_comma;
    bool separating_comma; /* one that can be no decimal mark */
    bool decimal_comma;    /* one that can be no separator */
    bool lone_number;      /* a row without commas */
    bool comma_exponent;   /* 2,42E-07 */
    bool ungrouped;        /* a mark that cannot group thousands */
    struct ds_numbered_line grouped, zero_led;
};

void ds_clues_add(struct ds_clues *clues, struct ds_numbered_line row);

/* Fails where the numbers could be read in two ways. */
bool ds_clues_judge(const struct ds_clues *clues, struct ds_dialect *dialect,
                    struct ds_error *error);

struct ds_cell {
    const char *text; /* without its quotes and the blanks around it */
    size_t length;
};

/* Takes the next field, which may be empty, and advances. False at the end of the line. */
bool ds_cell_next(const char **at, char separator, struct ds_cell *field);

/* For messages: the field's beginning. */
struct ds_excerpt {
    char text[40];
};
struct ds_excerpt ds_cell_excerpt(struct ds_cell field);

#endif
