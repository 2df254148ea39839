#include "daemon/record/jobs.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "record/base64.h"
#include "record/store.h"
#include "record/summary.h"
#include "rpc/json.h"
#include "rpc/member.h"

#define RUNS_A_PAGE 200
#define MAX_FILES 1000
#define PIECE_BYTES ((size_t)96 * 1024)

static bool find_shelf(const struct ds_shelves *shelves, struct ds_archive_job *job,
                       struct ds_store_place *place)
{
    const char *user = ds_member_optional(job->params, "user");

    *place = (struct ds_store_place){.directory = shelves->directory.text,
                                     .name = ds_member_optional(job->params, "name")};
    if (shelves->per_user)
        place->user = user ? user : job->user;
    return shelves->per_user || !user ||
           DS_FAIL(&job->error, "this daemon keeps all runs in one folder, so name no user");
}

/* Appends a pair of user and name for each run. */
static bool gather(struct ds_store_place place, json_t *found, struct ds_error *error)
{
    struct ds_path shelf;
    json_t *names =
        ds_store_shelf(place, &shelf, error) ? ds_run_names(shelf.text, false, error) : NULL;
    bool listed = names != NULL;

    for (size_t i = 0; i < json_array_size(names); i++)
        json_array_append_new(found, json_pack("[s? O]", place.user, json_array_get(names, i)));
    json_decref(names);
    return listed;
}

/* Runs that lie in the directory itself are from before it had folders for users. */
static bool gather_all(struct ds_store_place place, json_t *found, struct ds_error *error)
{
    json_t *users = ds_run_names(place.directory, true, error);
    struct ds_error ignored;

    for (size_t i = 0; i < json_array_size(users); i++) {
        place.user = json_string_value(json_array_get(users, i));
        gather(place, found, &ignored);
    }
    json_decref(users);
    place.user = NULL;
    return gather(place, found, error);
}

static json_t *summarise(struct ds_store_place place, struct ds_error *error)
{
    struct ds_path shelf;
    struct ds_path folder;

    if (!ds_store_shelf(place, &shelf, error) ||
        !ds_run_file(shelf.text, place.name, &folder, error))
        return NULL;

    json_t *summary = ds_run_summary(folder.text);

    if (place.user)
        json_object_set_new(summary, "user", ds_json_text(place.user));
    return summary;
}

static json_t *describe_page(struct ds_store_place place, const json_t *found, size_t from)
{
    json_t *runs = json_array();
    struct ds_path directory;
    struct ds_error ignored;
    size_t at = from;

    for (; at < json_array_size(found) && at - from < RUNS_A_PAGE; at++) {
        place.user = json_string_value(json_array_get(json_array_get(found, at), 0));
        place.name = json_string_value(json_array_get(json_array_get(found, at), 1));
        json_array_append_new(runs, summarise(place, &ignored));
    }
    return json_pack(
        "{so so so so}", "directory",
        ds_json_text(realpath(place.directory, directory.text) ? directory.text : place.directory),
        "free", ds_json_number(ds_store_room(place.directory)), "runs", runs, "next",
        at < json_array_size(found) ? json_integer((json_int_t)at) : json_null());
}

json_t *ds_job_list(const struct ds_shelves *shelves, struct ds_archive_job *job)
{
    bool all = shelves->per_user && json_is_true(json_object_get(job->params, "all"));
    size_t from = (size_t)json_integer_value(json_object_get(job->params, "from"));
    struct ds_store_place place;
    json_t *found = json_array();
    json_t *page = NULL;

    if (find_shelf(shelves, job, &place) && (all ? gather_all : gather)(place, found, &job->error))
        page = describe_page(place, found, from);
    json_decref(found);
    return page;
}

static bool open_run(const struct ds_shelves *shelves, struct ds_archive_job *job,
                     struct ds_store_place *place, struct ds_folder *folder)
{
    struct ds_error ignored;

    if (!find_shelf(shelves, job, place))
        return false;
    if (ds_store_open(*place, folder, &job->error))
        return true;

    place->user = NULL;
    return !ds_member_optional(job->params, "user") && ds_store_open(*place, folder, &ignored);
}

static bool is_fetched(const struct ds_folder *folder, const char *name, struct stat *status)
{
    struct ds_error ignored;

    return ds_run_name_check(name, &ignored) &&
           fstatat(folder->fd, name, status, AT_SYMLINK_NOFOLLOW) == 0 && S_ISREG(status->st_mode);
}

static json_t *list_files(const struct ds_folder *folder, struct ds_error *error)
{
    struct dirent **entries = NULL;
    int count = scandirat(folder->fd, ".", &entries, NULL, alphasort);
    json_t *files = count >= 0 && count <= MAX_FILES ? json_array() : NULL;
    struct stat status;

    if (!files)
        ds_error_set(error, "cannot list %s: %s", folder->path.text,
                     count < 0 ? strerror(errno) : "it has too many files");
    for (int i = 0; i < count; i++) {
        if (files && is_fetched(folder, entries[i]->d_name, &status))
            json_array_append_new(files, json_pack("{ss sI}", "name", entries[i]->d_name, "size",
                                                   (json_int_t)status.st_size));
        free(entries[i]);
    }
    free((void *)entries);
    return files ? json_pack("{so}", "files", files) : NULL;
}

static json_t *read_piece(const struct ds_folder *folder, const char *name, off_t offset,
                          struct ds_error *error)
{
    struct stat status;

    if (!is_fetched(folder, name, &status)) {
        ds_error_set(error, "the run has no file \"%s\"", name);
        return NULL;
    }

    unsigned char *bytes = malloc(PIECE_BYTES);
    int fd = bytes ? openat(folder->fd, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC) : -1;
    ssize_t count = fd < 0                    ? -1
                    : offset < status.st_size ? pread(fd, bytes, PIECE_BYTES, offset)
                                              : 0;
    char *text = count >= 0 ? ds_base64_encode(bytes, (size_t)count) : NULL;
    json_t *piece =
        text ? json_pack("{ss sI}", "data", text, "size", (json_int_t)status.st_size) : NULL;

    if (!piece)
        ds_error_set(error, "cannot read %s/%s: %s", folder->path.text, name, strerror(errno));
    if (fd >= 0)
        close(fd);
    free(text);
    free(bytes);
    return piece;
}

json_t *ds_job_fetch(const struct ds_shelves *shelves, struct ds_archive_job *job)
{
    const char *file = ds_member_optional(job->params, "file");
    off_t offset = json_integer_value(json_object_get(job->params, "offset"));
    struct ds_store_place place;
    struct ds_folder folder;

    if (!open_run(shelves, job, &place, &folder))
        return NULL;

    json_t *result =
        file ? read_piece(&folder, file, offset, &job->error) : list_files(&folder, &job->error);

    if (result && !file)
        json_object_set_new(result, "run", summarise(place, &job->error));
    close(folder.fd);
    return result;
}

static bool check_owner(struct ds_archive_job *job, const json_t *summary)
{
    const char *name = ds_member_optional(summary, "name");
    const char *owner = ds_member_optional(summary, "user");

    if (job->privileged || (owner && ds_text_equal(owner, job->user)))
        return true;
    return owner ? DS_FAIL(&job->error, "%s is %s's run; only they or root can remove it", name,
                           owner)
                 : DS_FAIL(&job->error, "%s is nobody's run, so only root can remove it", name);
}

json_t *ds_job_remove(const struct ds_shelves *shelves, struct ds_archive_job *job)
{
    struct ds_store_place place;
    struct ds_folder folder;

    if (!open_run(shelves, job, &place, &folder))
        return NULL;

    json_t *summary = summarise(place, &job->error);
    bool removed = summary && check_owner(job, summary) && ds_folder_remove(&folder, &job->error);

    close(folder.fd);
    if (removed)
        return summary;

    json_decref(summary);
    return NULL;
}
