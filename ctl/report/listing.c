#include "ctl/report/listing.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "ctl/client.h"
#include "ctl/output.h"
#include "record/summary.h"
#include "rpc/json.h"

static void add_run(json_t *runs, const char *folder)
{
    json_t *summary = ds_allocated(ds_run_summary(folder));

    json_object_set_new(summary, "run",
                        ds_json_text(ds_text_starts(folder, "./") ? folder + 2 : folder));
    json_array_append_new(runs, summary);
}

/* A folder within it that cannot be read is passed over. */
static bool add_folder(json_t *runs, const char *folder, bool nested, struct ds_error *error)
{
    json_t *names = ds_run_names(folder, false, error);
    json_t *others = names && nested ? ds_run_names(folder, true, error) : NULL;
    bool listed = names;
    struct ds_path path;

    for (size_t i = 0; i < json_array_size(names); i++) {
        if (ds_run_file(folder, json_string_value(json_array_get(names, i)), &path, error))
            add_run(runs, path.text);
    }
    for (size_t i = 0; i < json_array_size(others); i++) {
        if (ds_run_file(folder, json_string_value(json_array_get(others, i)), &path, error))
            add_folder(runs, path.text, false, error);
    }
    json_decref(names);
    json_decref(others);
    return listed;
}

json_t *ds_listing_of_folder(struct ds_call *call, const char *folder)
{
    struct ds_path typed;
    struct ds_path whole;
    struct statvfs disk;
    struct ds_error error;

    if (!realpath(folder, whole.text) || statvfs(folder, &disk) != 0)
        return ds_call_fail(call, DS_EXIT_FAILED, "cannot list %s: %s", folder, strerror(errno));

    ds_text_copy(typed.text, sizeof typed.text, folder);
    for (size_t end = strlen(typed.text); end > 1 && typed.text[end - 1] == '/'; end--)
        typed.text[end - 1] = '\0';

    json_t *runs = json_array();

    if (ds_run_exists(folder)) {
        add_run(runs, typed.text);
    } else if (!add_folder(runs, typed.text, true, &error)) {
        json_decref(runs);
        return ds_call_fail_error(call, &error);
    }
    return json_pack("{so sI so}", "directory", ds_json_text(whole.text), "free",
                     (json_int_t)disk.f_bavail * (json_int_t)disk.f_frsize, "runs", runs);
}

/* Among all users' runs, a name follows that of its user's folder. */
static void name_runs(json_t *listing, bool all_users)
{
    const char *directory = ds_member_text(listing, "directory");
    const json_t *runs = json_object_get(listing, "runs");
    size_t length = strlen(directory);

    for (size_t i = 0; i < json_array_size(runs); i++) {
        json_t *summary = json_array_get(runs, i);
        const char *path = ds_member_text(summary, "path");
        bool within = ds_text_starts(path, directory) && path[length] == '/';

        json_object_set_new(summary, "run",
                            json_string(!all_users ? ds_member_text(summary, "name")
                                        : within   ? path + length + 1
                                                   : path));
    }
}

json_t *ds_listing_of_daemon(struct ds_call *call, bool all_users)
{
    json_t *listing = NULL;

    for (json_int_t from = 0, before = -1; from > before;) {
        json_t *page = ds_client_ask_within(call, DS_PATIENCE_DISK, "runs",
                                            json_pack("{sb sI}", "all", all_users, "from", from));

        if (!page) {
            json_decref(listing);
            return NULL;
        }
        before = from;
        from = json_integer_value(json_object_get(page, "next"));
        if (listing)
            json_array_extend(json_object_get(listing, "runs"), json_object_get(page, "runs"));
        else
            listing = json_incref(page);
        json_decref(page);
    }
    json_object_del(listing, "next");
    name_runs(listing, all_users);
    return listing;
}

/* On a call of its own, since it is no failure if there is no daemon. */
static bool ask_daemon(const struct ds_call *call, const char *run, struct ds_path *folder)
{
    struct ds_call quiet = ds_call_empty();
    bool found = false;

    quiet.arguments = call->arguments;
    quiet.count = call->count;

    json_t *listing = ds_listing_of_daemon(&quiet, strchr(run, '/'));
    const json_t *runs = json_object_get(listing, "runs");

    for (size_t i = 0; !found && i < json_array_size(runs); i++) {
        const json_t *summary = json_array_get(runs, i);

        found = ds_text_equal(ds_member_text(summary, "run"), run) &&
                ds_text_copy(folder->text, sizeof folder->text, ds_member_text(summary, "path"));
    }
    json_decref(listing);
    quiet.arguments = NULL;
    quiet.count = 0;
    ds_call_clear(&quiet);
    return found;
}

bool ds_run_locate(struct ds_call *call, const char *run, struct ds_path *folder)
{
    bool is_path = *run == '/' || *run == '.';
    struct ds_error error;

    if (!is_path && !ds_run_exists(run)) {
        if (ask_daemon(call, run, folder))
            return access(folder->text, R_OK | X_OK) == 0 ||
                   ds_call_fail(call, DS_EXIT_FAILED,
                                "cannot read the daemon's %s: %s; copy it here with dsctl fetch",
                                folder->text, strerror(errno));
        if (ds_run_file(DS_USUAL_RUNS, run, folder, &error) && ds_run_exists(folder->text))
            return true;
    }
    if (access(run, F_OK) != 0)
        return ds_call_fail(call, DS_EXIT_FAILED,
                            "cannot open the run %s: %s; 'dsctl runs' lists them", run,
                            strerror(errno));
    return ds_text_copy(folder->text, sizeof folder->text, run);
}
