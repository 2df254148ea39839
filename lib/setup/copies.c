#include "setup/copies.h"

#include <libgen.h>
#include <unistd.h>

#include "record/folder.h"

json_t *ds_copies_describe(const struct ds_stock *stock)
{
    json_t *array = json_array();
    const struct ds_data *data = NULL;

    for (size_t i = 0; (data = ds_stock_data(stock, i)); i++)
        json_array_append_new(array, ds_data_describe(data));
    return array;
}

static bool is_there(const struct ds_data *data, const char *folder)
{
    struct ds_path path;
    struct ds_error ignored;
    struct ds_data *found = ds_run_file(folder, data->name, &path, &ignored)
                                ? ds_data_read(path.text, false, &ignored)
                                : NULL;
    bool there = found != NULL;

    ds_data_destroy(found);
    return there;
}

bool ds_copies_save(const struct ds_stock *stock, const char *folder, struct ds_error *error)
{
    const struct ds_data *data = NULL;
    struct ds_folder opened;
    bool saved = true;

    if (!ds_stock_data(stock, 0))
        return true;
    if (!ds_folder_open(&opened, folder, true, error))
        return false;

    for (size_t i = 0; saved && (data = ds_stock_data(stock, i)); i++)
        saved = is_there(data, folder) ||
                ds_folder_put(&opened, data->name, data->bytes, data->size, error);
    close(opened.fd);
    return saved;
}

bool ds_copies_save_beside(const struct ds_stock *stock, const char *file, struct ds_error *error)
{
    struct ds_path copy;

    return (ds_text_copy(copy.text, sizeof copy.text, file) ||
            DS_FAIL(error, "the path is too long")) &&
           ds_copies_save(stock, dirname(copy.text), error);
}
