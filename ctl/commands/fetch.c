/* The commands on the runs that a daemon keeps: fetch and remove. */
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "ctl/client.h"
#include "ctl/options.h"
#include "ctl/output.h"
#include "record/base64.h"
#include "record/folder.h"
#include "rpc/json.h"

static const struct ds_option name = {NULL, "NAME", .kind = DS_VALUE_TEXT};
static const struct ds_option names = {NULL, "NAME", DS_VALUE_TEXT, .repeats = true};

/* Takes `more` over, an object or NULL. */
static json_t *ask(struct ds_call *call, const char *method, const char *run, json_t *more)
{
    json_t *params = ds_allocated(json_pack("{so}", "name", ds_json_text(run)));

    ds_client_pass(params, "user", call, &ds_option_user);
    json_object_update_new(params, more);
    return ds_client_ask_within(call, DS_PATIENCE_DISK, method, params);
}

static bool fail_on(struct ds_call *call, const char *path, int failure)
{
    if (failure == EEXIST)
        ds_call_fail(call, DS_EXIT_FAILED,
                     "%s exists already, and nothing is overwritten; name a new folder with --out",
                     path);
    else
        ds_call_fail(call, DS_EXIT_FAILED, "cannot write %s: %s", path, strerror(failure));
    return false;
}

/* Appends the piece at *offset, and moves on. */
static bool copy_piece(struct ds_call *call, const json_t *file, long long *offset, FILE *out)
{
    const char *run = ds_call_text(call, &name);
    json_t *piece = ask(
        call, "fetch", run,
        json_pack("{ss sI}", "file", ds_member_text(file, "name"), "offset", (json_int_t)*offset));
    size_t size = 0;
    unsigned char *bytes = ds_base64_decode(ds_member_text(piece, "data"), &size);
    bool sound =
        bytes && size > 0 && ds_member_whole(piece, "size") == ds_member_whole(file, "size");

    if (sound)
        fwrite(bytes, 1, size, out);
    else
        ds_call_fail(call, DS_EXIT_FAILED, "%s changed while it was fetched; try again", run);
    *offset += (long long)size;
    free(bytes);
    json_decref(piece);
    return sound;
}

static bool copy_file(struct ds_call *call, const json_t *file, const char *folder)
{
    struct ds_path path;
    struct ds_error error;

    if (!ds_run_name_check(ds_member_text(file, "name"), &error) ||
        !ds_run_file(folder, ds_member_text(file, "name"), &path, &error))
        return ds_call_fail_error(call, &error);

    FILE *out = fopen(path.text, "wxe");
    bool going = true;

    if (!out)
        return fail_on(call, path.text, errno);

    for (long long offset = 0; going && !ferror(out) && offset < ds_member_whole(file, "size");)
        going = copy_piece(call, file, &offset, out);

    /* The user may well remove the original next. */
    if (going && (ferror(out) || fflush(out) != 0 || fsync(fileno(out)) != 0))
        going = fail_on(call, path.text, errno);
    fclose(out);
    return going;
}

static bool make_draft(struct ds_call *call, const char *target, struct ds_folder *draft)
{
    struct ds_path copy;
    struct ds_path path;
    struct ds_error error;
    struct stat status;

    if (lstat(target, &status) == 0)
        return fail_on(call, target, EEXIST);

    ds_text_copy(copy.text, sizeof copy.text, target);

    const char *parent = dirname(copy.text);

    ds_text_format(path.text, sizeof path.text, "%s/fetch-%d.part", parent, (int)getpid());
    if (!ds_file_make_directories(parent, &error))
        return ds_call_fail_error(call, &error);
    if (mkdir(path.text, 0777) != 0)
        return fail_on(call, target, errno);
    return ds_folder_open(draft, path.text, false, &error) || ds_call_fail_error(call, &error);
}

/* The copy appears whole, or not at all. */
static bool copy_run(struct ds_call *call, const json_t *files, const char *target)
{
    struct ds_folder draft;
    struct ds_error ignored;
    bool going = true;

    if (!make_draft(call, target, &draft))
        return false;

    for (size_t i = 0; going && i < json_array_size(files); i++)
        going = copy_file(call, json_array_get(files, i), draft.path.text);
    fsync(draft.fd);

    int failure = going ? ds_run_folder_move(draft.path.text, target) : 0;

    if (failure)
        going = fail_on(call, target, failure);
    if (!going)
        ds_folder_remove(&draft, &ignored);
    close(draft.fd);
    return going;
}

static json_t *run_fetch(struct ds_call *call)
{
    const char *run = ds_call_text(call, &name);
    const char *out = ds_call_text(call, &ds_option_out_directory);
    const char *target = out ? out : run;
    json_t *listing = ask(call, "fetch", run, NULL);
    json_t *files = json_object_get(listing, "files");
    json_t *result = NULL;

    if (listing && copy_run(call, files, target)) {
        result = json_incref(json_object_get(listing, "run"));
        json_object_set_new(result, "path", ds_json_text(target));
        json_object_set(result, "files", files);
    }
    json_decref(listing);
    return result;
}

static void print_fetch(const struct ds_call *call, const json_t *result)
{
    (void)call;
    printf("fetched %s to %s (%s, %.1f MB)\n", ds_member_text(result, "name"),
           ds_member_text(result, "path"),
           ds_show_count(ds_member_whole(result, "rows"), "row").text,
           ds_member_number(result, "size") / 1e6);
    if (!ds_text_equal(ds_member_text(result, "state"), "complete"))
        ds_warn("the run is not complete: %s",
                *ds_member_text(result, "error") ? ds_member_text(result, "error") : "cut off");
}

static json_t *run_remove(struct ds_call *call)
{
    json_t *removed = ds_allocated(json_array());

    for (const struct ds_argument *at = ds_call_next(call, &names, NULL);
         at && call->status == DS_EXIT_DONE; at = ds_call_next(call, &names, at)) {
        json_t *summary = ask(call, "remove", at->text, NULL);

        if (summary && !call->json)
            printf("removed %s (%.1f MB)\n", ds_member_text(summary, "path"),
                   ds_member_number(summary, "size") / 1e6);
        json_array_append_new(removed, summary);
    }
    return json_pack("{so}", "removed", removed);
}

const struct ds_command ds_command_fetch = {
    .name = "fetch",
    .summary = "copy a run from the daemon",
    .description = "Copies a run that the daemon keeps into a new folder of your own, through the "
                   "socket. The daemon keeps its run, and nothing is overwritten. A run that is "
                   "still being recorded is refused.",
    .result = "Gives the run as 'dsctl runs' does, with the path of the copy, and files, each with "
              "name and size.",
    .uses = DS_USES(
        {&name, "The run, as 'dsctl runs' names it.", true},
        {&ds_option_user, .help = "Whose run, where each user has a folder. Default: yours."},
        {&ds_option_out_directory, .help = "The new folder. Default: NAME, here."}),
    .examples = DS_TEXTS("dsctl fetch sweep --out thesis/sweep"),
    .run = run_fetch,
    .print = print_fetch,
};

const struct ds_command ds_command_remove = {
    .name = "remove",
    .summary = "delete runs that the daemon keeps",
    .description =
        "Deletes runs that the daemon keeps, for good. You can remove your own, and root "
        "anyone's. It stops at the first that is refused.",
    .result = "Gives removed: the runs, as 'dsctl runs' does.",
    .uses = DS_USES(
        {&names, "The runs, as 'dsctl runs' names them.", true},
        {&ds_option_user, .help = "Whose runs, where each user has a folder. Default: yours."}),
    .examples = DS_TEXTS("dsctl log start --name trial && dsctl log stop && dsctl remove trial"),
    .run = run_remove,
};
