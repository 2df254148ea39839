#include "ctl/report/grid.h"

#include <limits.h>
#include <stdlib.h>

#include "base/text.h"
#include "ctl/call.h"
#include "ctl/plot/label.h"

void ds_grid_row(struct ds_grid *grid)
{
    grid->rows = grid->rows ? grid->rows : ds_allocated(json_array());
    json_array_append_new(grid->rows, json_array());
}

void ds_grid_cell(struct ds_grid *grid, const char *format, ...)
{
    char text[PATH_MAX];
    char clean[PATH_MAX];
    va_list arguments;

    va_start(arguments, format);
    ds_text_vformat(text, sizeof text, format, arguments);
    va_end(arguments);
    ds_label_clean(clean, sizeof clean, text);
    json_array_append_new(json_array_get(grid->rows, json_array_size(grid->rows) - 1),
                          ds_allocated(json_string(clean)));
}

void ds_grid_texts(struct ds_grid *grid, const char *const *texts)
{
    ds_grid_row(grid);
    for (; *texts; texts++)
        ds_grid_cell(grid, "%s", *texts);
}

static int width_of(const json_t *cell)
{
    int width = 0;

    for (const char *at = json_string_value(cell); *at; width++)
        ds_label_next_character(&at);
    return width;
}

static void print_row(const json_t *row, const int *widths)
{
    int pending = 0;

    for (size_t i = 0; i < json_array_size(row); i++) {
        const json_t *cell = json_array_get(row, i);

        if (*json_string_value(cell)) {
            printf("%*s%s", pending, "", json_string_value(cell));
            pending = 0;
        }
        pending += widths[i] - width_of(cell) + 2;
    }
    putchar('\n');
}

void ds_grid_print(struct ds_grid *grid, const char *indent)
{
    size_t columns = 0;

    for (size_t i = 0; i < json_array_size(grid->rows); i++) {
        size_t size = json_array_size(json_array_get(grid->rows, i));

        columns = size > columns ? size : columns;
    }

    int *widths = ds_allocated(calloc(columns + 1, sizeof *widths));

    for (size_t i = 0; i < json_array_size(grid->rows); i++) {
        const json_t *row = json_array_get(grid->rows, i);

        for (size_t k = 0; k < json_array_size(row); k++) {
            int width = width_of(json_array_get(row, k));

            widths[k] = width > widths[k] ? width : widths[k];
        }
    }
    for (size_t i = 0; i < json_array_size(grid->rows); i++) {
        fputs(indent, stdout);
        print_row(json_array_get(grid->rows, i), widths);
    }
    free(widths);
    json_decref(grid->rows);
    grid->rows = NULL;
}
