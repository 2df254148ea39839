#include "setup/read/plugin.h"

#include <libgen.h>
#include <stdlib.h>
#include <unistd.h>

#include "setup/read/data.h"

#define INSTALLED DS_PKGLIBEXECDIR "/plugins"
#define VARIABLE "DYNSUB_PLUGIN_DIR"
#define SUFFIX ".so"
#define KEY_SEED 0x706c7567

static bool is_path(const char *text)
{
    return strpbrk(text, "/.") != NULL;
}

/* A value without a line came from --set. */
static bool is_own(const struct ds_test *test, const struct ds_node *node)
{
    return !test->options.untrusted && (!test->options.second_hand || !node->line);
}

/* So that a saved test, and a run, say which file it was. A command's counts from its folder. */
static void make_absolute(const struct ds_test *test, struct ds_node *node)
{
    char file[DS_TEXT_SIZE];
    char path[PATH_MAX];

    ds_text_copy(file, sizeof file, node->line ? test->file : "");
    if (*node->text == '/' || !realpath(dirname(file), path))
        return;

    const char *rest = ds_text_starts(node->text, "./") ? node->text + strlen("./") : node->text;

    if (ds_text_append(path, sizeof path, "/%s", rest))
        ds_node_assign(node, path);
}

/* Only root, or whoever installed dynsub for themselves, may have put it there. */
static bool check_owner(const char *path, struct ds_error *error)
{
    struct stat status;

    return (stat(path, &status) == 0 && (status.st_uid == 0 || status.st_uid == geteuid()) &&
            !(status.st_mode & (S_IWGRP | S_IWOTH))) ||
           DS_FAIL(error, "%s must belong to root, and no one else may write to it", path);
}

static bool holds(const char *folder, const char *name, char path[PATH_MAX])
{
    return ds_text_format(path, PATH_MAX, "%s/%s" SUFFIX, folder, name) && access(path, F_OK) == 0;
}

/* A relative folder would be a stranger's run as soon as the user stood in one. */
static bool find_by_name(const char *name, char path[PATH_MAX], struct ds_error *error)
{
    const char *own = secure_getenv(VARIABLE);

    if (own && *own && *own != '/')
        return DS_FAIL(error, VARIABLE " is %s; give it an absolute path, such as $PWD", own);
    if (own && *own && holds(own, name, path))
        return true;
    if (holds(INSTALLED, name, path))
        return check_owner(INSTALLED, error) && check_owner(path, error);

    return DS_FAIL(error,
                   "there is no %s" SUFFIX " in %s%s" INSTALLED
                   "; install it there, or set " VARIABLE " to its folder if you trust it",
                   name, own ? own : "", own && *own ? " or " : "");
}

static bool find_by_last_part(const char *text, char path[PATH_MAX], struct ds_error *error)
{
    const char *slash = strrchr(text, '/');
    const char *last = slash ? slash + 1 : text;
    size_t length = strlen(last);
    char name[NAME_MAX];

    if (length > strlen(SUFFIX) && ds_text_equal(last + length - strlen(SUFFIX), SUFFIX))
        length -= strlen(SUFFIX);
    ds_text_copy_part(name, sizeof name, last, length);
    if (find_by_name(name, path, error))
        return true;

    ds_error_prefix(error, "a path from a run or a daemon is never loaded");
    return false;
}

static bool locate(const struct ds_test *test, const struct ds_node *node, char path[PATH_MAX],
                   struct ds_error *error)
{
    if (!is_path(node->text))
        return find_by_name(node->text, path, error);
    if (is_own(test, node))
        return (*node->text == '/' && ds_text_copy(path, PATH_MAX, node->text)) ||
               DS_FAIL(error, "cannot find the folder that it counts from; give the whole path");
    if (test->options.run_folder || (test->options.second_hand && !test->options.untrusted))
        return find_by_last_part(node->text, path, error);

    return DS_FAIL(error, "a test that is in force takes a plug-in only by its bare name, "
                          "from " INSTALLED " or the " VARIABLE " that it began with");
}

/* A change keeps the code that is in force. A whole new file gets what is on the disk now. */
static const struct ds_plugin_module *find_open(const struct ds_builder *builder, uint64_t key)
{
    struct ds_test *test = builder->test;
    struct ds_stock *seen = NULL;

    if (builder->previous)
        return ds_stock_take(&test->stock, builder->previous->stock, key);

    const struct ds_plugin_module *old = ds_stock_take(&seen, test->options.stock, key);
    bool stale = old && ds_plugin_file_is_stale(&old->file);

    ds_stock_destroy(seen);
    return ds_stock_take(&test->stock, stale ? NULL : test->options.stock, key);
}

static void close_module(void *module)
{
    ds_plugin_close(module);
}

static struct ds_plugin_module *find_or_open(const struct ds_builder *builder,
                                             const struct ds_node *node, struct ds_error *error)
{
    uint64_t key = ds_digest(KEY_SEED, node->text, strlen(node->text));
    struct ds_plugin_module *module = (struct ds_plugin_module *)find_open(builder, key);
    char path[PATH_MAX];

    if (module || !locate(builder->test, node, path, error))
        return module;

    module = ds_plugin_open(path, error);
    if (!module || ds_keep_shared(builder, key, module, close_module))
        return module;

    ds_error_set(error, "out of memory");
    return NULL;
}

static struct ds_plugin_module *read_module(const struct ds_builder *builder,
                                            struct ds_section *section)
{
    const struct ds_param *param = ds_plugin_type.params;
    struct ds_node *node = ds_node_child(section->node, param->name);
    struct ds_error error;

    if (node && node->kind == DS_NODE_SCALAR && is_path(node->text) && is_own(builder->test, node))
        make_absolute(builder->test, node);
    if (!ds_read_text(section, param) || !node || builder->test->options.gathering)
        return NULL;

    struct ds_plugin_module *module = find_or_open(builder, node, &error);

    if (!module)
        ds_section_problem(section, param->name, "%s", error.message);
    return module;
}

/* Without the plug-in's table, no key can be called unknown. Room is left for the common ones. */
static void accept_all(struct ds_section *section)
{
    for (const struct ds_node *node = section->node ? section->node->first : NULL;
         node && section->known_count < DS_PLUGIN_MAX_PARAMETERS + 8; node = node->next)
        ds_section_accept(section, node->key);
}

struct ds_structure *ds_read_plugin(const struct ds_builder *builder, struct ds_section *section,
                                    struct ds_structure *unchanged)
{
    struct ds_plugin_module *module = read_module(builder, section);
    double values[DS_PLUGIN_MAX_PARAMETERS] = {0};
    struct ds_error error;

    if (!module)
        accept_all(section);
    if (!module || !ds_section_read(section, module->params, values))
        return NULL;
    if (unchanged)
        return ds_structure_share(unchanged);

    struct ds_structure *structure = ds_plugin_create(module, values, &error);

    if (!structure)
        ds_section_problem(section, NULL, "%s", error.message);
    return structure;
}
