#include "ctl/procedure/table.h"

#include "convert/csv.h"
#include "rpc/member.h"

struct table {
    const json_t *rows;
    const struct ds_table_column *columns;
};

static void print_cell(struct ds_csv *csv, const json_t *row, const char *key)
{
    const json_t *value = json_object_get(row, key);

    if (json_is_boolean(value))
        ds_csv_format(csv, "%d", json_is_true(value));
    else if (json_is_string(value))
        ds_csv_text(csv, json_string_value(value));
    else
        ds_csv_rounded(csv, ds_member_number(row, key));
}

static void print_table(struct ds_csv *csv, const void *context)
{
    const struct table *table = context;

    for (const struct ds_table_column *column = table->columns; column->key; column++)
        ds_csv_text(csv, column->heading);
    ds_csv_end_row(csv);
    for (size_t i = 0; i < json_array_size(table->rows); i++) {
        for (const struct ds_table_column *column = table->columns; column->key; column++)
            print_cell(csv, json_array_get(table->rows, i), column->key);
        ds_csv_end_row(csv);
    }
}

bool ds_table_write(const json_t *rows, const struct ds_table_column *columns, const char *path,
                    struct ds_error *error)
{
    return ds_csv_save(path, print_table, &(struct table){rows, columns}, error);
}
