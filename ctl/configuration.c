#include "ctl/configuration.h"

#include <stdlib.h>
#include <string.h>

#include "config/yaml.h"
#include "convert/matlab_read.h"
#include "ctl/client.h"
#include "ctl/output.h"
#include "ctl/source.h"
#include "setup/notices.h"

static char *text_from_daemon(struct ds_call *call, json_t **bench, struct ds_stock **stock)
{
    json_t *saved = ds_client_ask(call, "save", NULL);
    char *text = saved && ds_source_fetch_copies(call, saved, stock)
                     ? ds_allocated(strdup(ds_member_text(saved, "text")))
                     : NULL;

    if (call->status == DS_EXIT_UNREACHABLE)
        ds_error_prefix(&call->error, "without a FILE this needs the daemon's test");
    *bench = json_incref(json_object_get(saved, "bench"));
    json_decref(saved);
    return text;
}

/* The changes borrow from `settings`, whose null reads as the empty text that removes a key. */
static struct ds_change *list_changes(json_t *settings)
{
    struct ds_change *changes =
        ds_allocated(calloc(json_object_size(settings) + 1, sizeof *changes));
    size_t count = 0;

    for (void *at = json_object_iter(settings); at; at = json_object_iter_next(settings, at)) {
        const char *name = json_object_iter_key(at);

        changes[count++] = (struct ds_change){name, ds_member_text(settings, name)};
    }
    return changes;
}

/* `path` is NULL for the daemon's text. */
static struct ds_test *parse(struct ds_call *call, const char *path, const char *text,
                             const json_t *bench, struct ds_test_options options)
{
    json_t *settings = ds_call_settings(call);
    struct ds_change *changes = list_changes(settings);

    options.changes = changes;
    options.change_count = json_object_size(settings);
    options.matlab = ds_matlab_read_array;
    options.second_hand = !path;
    options.bench_directory = ds_call_text(call, &ds_option_bench_dir);
    if (!options.bench_directory && !json_object_get(settings, "daq.bench"))
        options.bench_text = json_string_value(bench);

    struct ds_problems problems = {0};
    struct ds_test *test =
        ds_test_parse(text, path ? ds_source_name(path) : "(daemon)", &options, &problems);

    free(changes);
    json_decref(settings);
    return test ? test : ds_call_fail_problems(call, &problems);
}

struct ds_test *ds_configuration_parse(struct ds_call *call, const char *path, const char *text)
{
    return parse(call, path, text, NULL, (struct ds_test_options){0});
}

struct ds_test *ds_configuration_read(struct ds_call *call, struct ds_test_options options)
{
    return ds_configuration_read_from(call, ds_call_text(call, &ds_operand_test), options);
}

struct ds_test *ds_configuration_read_from(struct ds_call *call, const char *path,
                                           struct ds_test_options options)
{
    struct ds_stock *stock = NULL;
    json_t *bench = NULL;
    char *text = path ? ds_source_read(call, path) : text_from_daemon(call, &bench, &stock);

    options.stock = stock;

    struct ds_test *test = text ? parse(call, path, text, bench, options) : NULL;

    ds_stock_destroy(stock);
    json_decref(bench);
    free(text);
    return test;
}

json_t *ds_configuration_warnings(const struct ds_test *test)
{
    json_t *warnings = ds_describe_notices(test);
    json_t *borrowed = ds_describe_borrowed(test->tree, test->stock);

    json_array_extend(warnings, borrowed);
    json_decref(borrowed);
    return warnings;
}

/* The daemon cannot say this, since to it every file is put in another's place. */
static void warn_of_borrowed(const char *text, json_t *settings, const json_t *copies,
                             const struct ds_stock *stock)
{
    struct ds_problems problems = {0};
    struct ds_node *tree = ds_yaml_parse(text, "", &problems);
    struct ds_error ignored;

    ds_node_key_by_name(ds_node_child(tree, "excitation"));
    for (void *at = json_object_iter(settings); tree && at;
         at = json_object_iter_next(settings, at)) {
        const char *name = json_object_iter_key(at);

        ds_tree_set(tree, name, ds_member_text(copies, name), &ignored);
    }

    json_t *result = json_pack("{so}", "warnings", ds_describe_borrowed(tree, stock));

    ds_print_warnings(result);
    json_decref(result);
    ds_node_destroy(tree);
    ds_problems_clear(&problems);
}

json_t *ds_configuration_send_files(struct ds_call *call, const char *text)
{
    json_t *settings = ds_call_settings(call);
    struct ds_change *changes = list_changes(settings);
    struct ds_test_options options = {.changes = changes,
                                      .change_count = json_object_size(settings),
                                      .matlab = ds_matlab_read_array};
    struct ds_stock *stock = NULL;
    const char *path = ds_call_text(call, &ds_operand_test);
    json_t *copies = ds_test_gather(text, ds_source_name(path), &options, &stock);

    free(changes);
    if (!copies) {
        ds_test_destroy(ds_configuration_parse(call, path, text));
        ds_call_fail(call, DS_EXIT_FAILED, "its files changed while they were read; try again");
    }

    bool sent = copies && ds_source_send_copies(call, stock);

    if (sent)
        warn_of_borrowed(text, settings, copies, stock);
    ds_stock_destroy(stock);
    json_object_update_new(settings, copies);
    if (sent)
        return settings;

    json_decref(settings);
    return NULL;
}
