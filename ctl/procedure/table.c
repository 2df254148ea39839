#include "ctl/procedure/table.h"

#include <stdlib.h>

#include "base/file.h"
#include "ctl/output.h"
#include "ctl/stability/plane.h"

static void print_cell(FILE *file, const json_t *row, const char *key)
{
    if (json_is_boolean(json_object_get(row, key)))
        fprintf(file, "%d", ds_member_flag(row, key));
    else
        fprintf(file, "%s%s", ds_member_text(row, key),
                ds_plane_cell(ds_member_number(row, key)).text);
}

bool ds_table_write(const json_t *rows, const struct ds_table_column *columns, const char *path,
                    struct ds_error *error)
{
    char *text = NULL;
    size_t size = 0;
    FILE *file = ds_allocated(open_memstream(&text, &size));

    for (const struct ds_table_column *column = columns; column->key; column++)
        fprintf(file, "%s%c", column->heading, column[1].key ? ',' : '\n');
    for (size_t i = 0; i < json_array_size(rows); i++) {
        for (const struct ds_table_column *column = columns; column->key; column++) {
            print_cell(file, json_array_get(rows, i), column->key);
            fputc(column[1].key ? ',' : '\n', file);
        }
    }

    bool written =
        fclose(file) == 0 ? ds_file_replace(path, text, error) : DS_FAIL(error, "out of memory");

    free(text);
    return written;
}
