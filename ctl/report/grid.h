/* A table for the terminal, whose columns are as wide as their cells. Start with one all zero. */
#ifndef DS_CTL_REPORT_GRID_H
#define DS_CTL_REPORT_GRID_H

#include <jansson.h>

struct ds_grid {
    json_t *rows;
};

void ds_grid_row(struct ds_grid *grid);

/* Adds a cell to the last row. Whatever it holds, it takes one line and moves no cursor. */
void ds_grid_cell(struct ds_grid *grid, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* A row of these cells, which end with NULL. */
void ds_grid_texts(struct ds_grid *grid, const char *const *texts);

/* Prints each line after the indent, and clears the table. */
void ds_grid_print(struct ds_grid *grid, const char *indent);

#endif
