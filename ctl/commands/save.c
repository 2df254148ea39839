#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "ctl/client.h"
#include "ctl/options.h"
#include "ctl/output.h"
#include "ctl/source.h"
#include "rpc/json.h"
#include "setup/copies.h"

static const struct ds_option file = {.value = "FILE", .kind = DS_VALUE_FILE};

/* Keeps a link to the file, and the file's permissions. */
static bool overwrite(const char *path, const char *text, struct ds_error *error)
{
    char target[PATH_MAX];
    struct stat status;

    if (!realpath(path, target) || stat(target, &status) != 0 || access(target, W_OK) != 0)
        return DS_FAIL(error, "cannot write %s: %s", path, strerror(errno));
    if (!ds_file_replace(target, text, error))
        return false;

    chmod(target, status.st_mode & 0777);
    return true;
}

static bool write_file(const char *path, const char *text, const struct ds_stock *stock, bool force,
                       struct ds_error *error)
{
    struct stat status;

    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return DS_FAIL(error, "%s is not a regular file; name one, or none for standard output",
                       path);

    /* Claims the name in one step, so that a file that appears meanwhile is not lost. */
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);

    if (fd < 0 && errno != EEXIST)
        return DS_FAIL(error, "cannot write %s: %s", path, strerror(errno));
    if (fd < 0)
        return force ? ds_copies_save_beside(stock, path, error) && overwrite(path, text, error)
                     : DS_FAIL(error, "%s exists; choose another name, or add --force", path);

    close(fd);
    if (ds_copies_save_beside(stock, path, error) && ds_file_replace(path, text, error))
        return true;

    unlink(path);
    return false;
}

static const char *destination(const struct ds_call *call)
{
    return ds_call_text(call, ds_call_has(call, &file) ? &file : &ds_option_out_file);
}

static json_t *run(struct ds_call *call)
{
    if (ds_call_has(call, &file) && ds_call_has(call, &ds_option_out_file))
        return ds_call_fail(call, DS_EXIT_USAGE, "save takes FILE or --out, not both");

    const char *path = destination(call);
    json_t *result = ds_client_ask(call, "save", NULL);
    struct ds_stock *stock = NULL;
    struct ds_error error;

    if (!result)
        return NULL;
    if (path && ds_text_equal(path, "-"))
        path = NULL;

    json_object_set_new(result, "path", ds_json_text(path));

    bool saved = !path || (ds_source_fetch_copies(call, result, &stock) &&
                           (write_file(path, ds_member_text(result, "text"), stock,
                                       ds_call_has(call, &ds_option_force), &error) ||
                            ds_call_fail_error(call, &error)));

    ds_stock_destroy(stock);
    if (saved)
        return result;

    json_decref(result);
    return NULL;
}

static void print(const struct ds_call *call, const json_t *result)
{
    const json_t *copies = json_object_get(result, "data");

    if (!*ds_member_text(result, "path")) {
        fputs(ds_member_text(result, "text"), stdout);
        ds_source_warn_of_copies(result, "give a FILE");
        return;
    }
    printf("saved %s\n", destination(call));
    for (size_t i = 0; i < json_array_size(copies); i++)
        printf("with %s beside it\n", ds_member_text(json_array_get(copies, i), "name"));
}

const struct ds_command ds_command_save = {
    .name = "save",
    .summary = "write the present values as a test file",
    .description = "Writes the daemon's present values as a test file that load, simulate and "
                   "dynsubd take, with copies of its matrices and records beside it. The comments "
                   "of the original file are not kept.",
    .result = "Gives text, bench, data and path.",
    .uses = DS_USES({&file, .help = "Where to write. Default: standard output."},
                    {&ds_option_out_file, .help = "The same."},
                    {&ds_option_force, .help = "Replace the file if it exists."}),
    .examples = DS_TEXTS("dsctl save tuned.yaml"),
    .run = run,
    .print = print,
};
