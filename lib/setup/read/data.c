#include "setup/read/data.h"

#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <strings.h>

#include "config/typed.h"

#define TYPED_SEED 1

const void *ds_find_shared(const struct ds_builder *builder, uint64_t key)
{
    return ds_stock_take(&builder->test->stock, builder->test->options.stock, key);
}

bool ds_keep_shared(const struct ds_builder *builder, uint64_t key, void *object,
                    void (*destroy)(void *))
{
    return ds_stock_add(&builder->test->stock, key, object, destroy);
}

static const char *last_part(const char *path)
{
    const char *slash = strrchr(path, '/');

    return slash ? slash + 1 : path;
}

/* A path that a command gave counts from the present folder. */
static bool locate(const struct ds_test *test, const struct ds_node *node, char path[PATH_MAX],
                   struct ds_error *error)
{
    char file[DS_TEXT_SIZE];

    ds_text_copy(file, sizeof file, test->file);
    ds_text_copy(path, PATH_MAX, node->text);
    return *node->text == '/' || !node->line || !strchr(file, '/') ||
           ds_text_format(path, PATH_MAX, "%s/%s", dirname(file), node->text) ||
           DS_FAIL(error, "the path is too long");
}

/* Cuts FILE.mat:VARIABLE in two. */
static const char *split_variable(char *path)
{
    char *colon = strrchr(path, ':');

    if (!colon || colon - path < 4 || strncasecmp(colon - 4, ".mat", 4) != 0)
        return NULL;

    *colon = '\0';
    return colon + 1;
}

/* A step that the file does not give stays out of the copy, so that it can still be changed. */
static struct ds_data *import_record(const char *path, const char *source,
                                     struct ds_import_hints hints, ds_array_reader *matlab,
                                     struct ds_error *error)
{
    struct ds_import_hints stepless = {.variable = hints.variable, .column = hints.column};
    struct ds_record record = {0};

    if (!ds_import_record(path, stepless, matlab, &record, error) &&
        !(hints.step > 0 && ds_import_record(path, hints, matlab, &record, error)))
        return NULL;

    struct ds_data *data = ds_data_of_record(&record, source, error);

    free(record.values);
    return data;
}

static struct ds_data *import_matrix(const char *path, const char *source,
                                     struct ds_import_hints hints, ds_array_reader *matlab,
                                     struct ds_error *error)
{
    struct ds_matrix matrix = {0};

    if (!ds_import_matrix(path, hints, matlab, &matrix, error))
        return NULL;

    struct ds_data *data = ds_data_of_matrix(&matrix, source, error);

    free(matrix.values);
    return data;
}

static struct ds_data *read_untrusted(const struct ds_test *test, const char *name,
                                      struct ds_error *error)
{
    const char *folder = test->options.run_folder;
    char path[PATH_MAX];

    if (folder && ds_data_is_name(name) && ds_text_format(path, sizeof path, "%s/%s", folder, name))
        return ds_data_read(path, false, error);

    ds_error_set(error, "%s",
                 folder ? "a run may name only the copies in its own folder" : DS_NO_FILE_OPENED);
    return NULL;
}

/* `hints` is NULL for a matrix. */
static struct ds_data *read_file(const struct ds_test *test, const struct ds_node *node,
                                 const struct ds_import_hints *hints, struct ds_error *error)
{
    struct ds_import_hints all = hints ? *hints : (struct ds_import_hints){0};
    char path[PATH_MAX];

    if (test->options.untrusted)
        return read_untrusted(test, node->text, error);
    if (!locate(test, node, path, error))
        return NULL;
    if (ds_data_is_name(last_part(path)))
        return ds_data_read(path, true, error);

    const char *variable = split_variable(path);

    if (variable)
        all.variable = variable;
    return (hints ? import_record : import_matrix)(path, node->text, all, test->options.matlab,
                                                   error);
}

static const struct ds_data *find_or_read(struct ds_test *test, const struct ds_node *node,
                                          const struct ds_import_hints *hints,
                                          struct ds_error *error)
{
    const struct ds_data *known = ds_stock_take_data(&test->stock, test->options.stock, node->text);
    struct ds_data *data = known ? NULL : read_file(test, node, hints, error);
    char name[DS_NAME_SIZE];

    if (!data)
        return known;

    ds_text_copy(name, sizeof name, data->name);
    ds_error_set(error, "out of memory");
    return ds_stock_add_data(&test->stock, data) ? ds_stock_find_data(test->stock, name) : NULL;
}

/* For the row that was read last. */
static const struct ds_data *take_file(const struct ds_builder *builder, struct ds_section *section,
                                       const char *key, const struct ds_import_hints *hints)
{
    struct ds_test *test = builder->test;
    struct ds_error error;
    const struct ds_data *data =
        find_or_read(test, ds_node_child(section->node, key), hints, &error);

    if (data && !(hints ? data->record.values : data->matrix.values)) {
        ds_error_set(&error, "that is the copy of a %s", hints ? "matrix" : "record");
        data = NULL;
    }
    if (!data) {
        ds_section_problem(section, key, "%s", error.message);
        test->unread_files++;
        return NULL;
    }

    struct ds_setting *setting = &test->catalog.settings[test->catalog.count - 1];

    setting->copy = data->name;
    setting->source = data->source;
    return data;
}

const struct ds_data *ds_read_record(const struct ds_builder *builder, struct ds_section *section,
                                     const struct ds_param *param, struct ds_import_hints hints)
{
    const char *text = NULL;

    return ds_section_read_text(section, param, &text) && text
               ? take_file(builder, section, param->name, &hints)
               : NULL;
}

static void destroy_typed(void *data)
{
    ds_data_destroy(data);
}

static const struct ds_data *take_typed(const struct ds_builder *builder,
                                        struct ds_section *section, const struct ds_param *param)
{
    const struct ds_node *node = ds_node_child(section->node, param->name);
    struct ds_unit unit = ds_unit_of(param->unit, &section->units);
    uint64_t key =
        ds_digest(ds_digest(TYPED_SEED, &unit, sizeof unit), node->text, strlen(node->text));
    const struct ds_data *known = ds_find_shared(builder, key);
    struct ds_matrix matrix = {.format = "typed"};
    struct ds_error error;

    if (known)
        return known;

    matrix.values = ds_typed_read(node, unit, &matrix.size, &error);

    struct ds_data *data = matrix.values ? ds_data_of_matrix(&matrix, "", &error) : NULL;

    free(matrix.values);
    if (data && ds_keep_shared(builder, key, data, destroy_typed))
        return data;

    ds_section_problem(section, param->name, "%s", data ? "out of memory" : error.message);
    return NULL;
}

/* "2 kg" and "5e3" are numbers, whereas "2.csv" and "3storey/M.txt" are files. */
static bool is_number(const char *text)
{
    struct ds_unit unit;
    struct ds_error ignored;
    double scale = 0;
    char *end = NULL;

    strtod(text, &end);
    return end != text && (!*end || ds_unit_parse(end + strspn(end, " "), &unit, &scale, &ignored));
}

const struct ds_data *ds_read_matrix(const struct ds_builder *builder, struct ds_section *section,
                                     const struct ds_param *param)
{
    struct ds_node *node = ds_node_child(section->node, param->name);
    const char *text = NULL;
    struct ds_error error;

    if (node && !ds_typed_prepare(node, &error)) {
        ds_section_accept(section, param->name);
        ds_section_problem(section, param->name, "%s", error.message);
        return NULL;
    }
    if (!ds_section_read_text(section, param, &text) || !text || !node)
        return NULL;

    const struct ds_data *data = node->kind == DS_NODE_LIST || is_number(text)
                                     ? take_typed(builder, section, param)
                                     : take_file(builder, section, param->name, NULL);

    return builder->test->options.gathering ? NULL : data;
}

void ds_name_copies(struct ds_test *test, struct ds_problems *problems)
{
    for (size_t i = 0; i < test->catalog.count; i++) {
        struct ds_setting *setting = &test->catalog.settings[i];
        struct ds_node *node = setting->copy ? ds_tree_find(test->tree, setting->name) : NULL;

        if (node && !ds_node_assign(node, setting->copy))
            ds_problems_add(problems, NULL, 0, setting->name, NULL, "out of memory");
        if (node)
            setting->text = node->text;
    }
}
