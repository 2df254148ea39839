#include "record/store.h"

#include <dirent.h>
#include <errno.h>
#include <libgen.h>
#include <math.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "record/metadata.h"
#include "record/summary.h"
#include "rpc/json.h"

#define DRAFT ".draft-"
#define STALE_DRAFT 600 /* s; a younger one may be another daemon's */

static bool is_link(const char *path)
{
    struct stat status;

    return lstat(path, &status) == 0 && S_ISLNK(status.st_mode);
}

bool ds_store_shelf(struct ds_store_place place, struct ds_path *shelf, struct ds_error *error)
{
    if (!place.user)
        return ds_text_copy(shelf->text, sizeof shelf->text, place.directory) ||
               DS_FAIL(error, "the path is too long: %s", place.directory);
    if (!ds_run_name_check(place.user, error))
        return DS_FAIL(error, "\"%s\" is not the name of a user", place.user);
    if (!ds_run_file(place.directory, place.user, shelf, error))
        return false;

    return (!is_link(shelf->text) && !ds_run_exists(shelf->text)) ||
           DS_FAIL(error,
                   "%s should be the folder of that user's runs, but is a run or a symbolic link; "
                   "move it away",
                   shelf->text);
}

static bool make_draft(const char *shelf, struct ds_path *draft, struct ds_error *error)
{
    char name[NAME_MAX + 1];
    struct timespec now;

    clock_gettime(CLOCK_REALTIME, &now);
    ds_text_format(name, sizeof name, DRAFT "%d-%lld-%ld", (int)gettid(), (long long)now.tv_sec,
                   now.tv_nsec);
    return ds_file_make_directories(shelf, error) && ds_run_file(shelf, name, draft, error) &&
           (mkdir(draft->text, 0777) == 0 ||
            DS_FAIL(error, "cannot keep runs in %s: %s", shelf, strerror(errno)));
}

static void sync_folder(const char *path)
{
    struct ds_folder folder;
    struct ds_error ignored;

    if (ds_folder_open(&folder, path, true, &ignored)) {
        fsync(folder.fd);
        close(folder.fd);
    }
}

struct ds_run_writer *ds_store_create(struct ds_store_place place,
                                      const struct ds_run_description *description,
                                      struct ds_path *folder, struct ds_error *error)
{
    struct ds_path shelf;
    struct ds_path draft;

    if ((place.name && !ds_run_name_check(place.name, error)) ||
        !ds_store_shelf(place, &shelf, error) || !make_draft(shelf.text, &draft, error))
        return NULL;

    struct ds_run_writer *writer = ds_run_writer_create(draft.text, description, error);

    if (writer && ds_run_folder_publish(draft.text, shelf.text, place.name,
                                        place.prefix ? place.prefix : "", folder, error)) {
        ds_run_writer_moved(writer, folder->text);
        sync_folder(shelf.text);
        return writer;
    }
    if (writer)
        ds_run_writer_discard(writer);
    rmdir(draft.text);
    return NULL;
}

bool ds_store_open(struct ds_store_place place, struct ds_folder *folder, struct ds_error *error)
{
    struct ds_path shelf;
    struct ds_path path;

    if (!ds_run_name_check(place.name, error) || !ds_store_shelf(place, &shelf, error) ||
        !ds_run_file(shelf.text, place.name, &path, error))
        return false;
    if (is_link(path.text) || !ds_run_exists(path.text))
        return DS_FAIL(error, "there is no run %s in %s; 'dsctl runs' lists them%s", place.name,
                       shelf.text, place.user ? ", and --user names another's" : "");
    if (ds_run_is_locked(path.text))
        return DS_FAIL(error,
                       "%s is still being recorded; wait for its end, or end it with "
                       "'dsctl log stop'",
                       place.name);
    return ds_folder_open(folder, path.text, false, error);
}

double ds_store_room(const char *directory)
{
    struct ds_path path;
    struct statvfs status;

    ds_text_copy(path.text, sizeof path.text, directory);
    for (const char *at = path.text; statvfs(at, &status) != 0; at = dirname(path.text)) {
        if (errno != ENOENT || ds_text_equal(at, ".") || ds_text_equal(at, "/"))
            return NAN;
    }

    /* A file system that keeps no count says that it has no blocks at all. */
    return status.f_blocks ? (double)status.f_bavail * (double)status.f_frsize : NAN;
}

static bool mark_if_cut_off(const struct ds_folder *folder)
{
    struct ds_error ignored;
    struct ds_run_reader *reader = ds_run_reader_open(folder->path.text, &ignored);
    const struct ds_run_info *info = reader ? ds_run_reader_info(reader) : NULL;
    bool marks = info && info->state == DS_RUN_CUT_OFF &&
                 !json_is_true(json_object_get(info->metadata, "cut_off"));

    if (marks) {
        ds_metadata_cut_off(info->metadata, info->rows);
        marks = ds_metadata_save(info->metadata, folder, &ignored);
    }
    ds_run_reader_close(reader);
    return marks;
}

static void recover(const char *path, const char *name, json_t *marked)
{
    struct ds_folder folder;
    struct ds_error ignored;
    struct stat status;

    if (!ds_folder_open(&folder, path, false, &ignored))
        return;

    if (ds_text_starts(name, DRAFT) && fstat(folder.fd, &status) == 0 &&
        time(NULL) - status.st_mtime > STALE_DRAFT)
        ds_folder_remove(&folder, &ignored);
    else if (*name != '.' && ds_run_exists(path) && mark_if_cut_off(&folder))
        json_array_append_new(marked, ds_json_text(path));
    close(folder.fd);
}

void ds_store_recover(const char *shelf, json_t *marked)
{
    DIR *listing = opendir(shelf);
    struct ds_path path;
    struct ds_error ignored;

    if (!listing)
        return;

    for (struct dirent *entry; (entry = readdir(listing));) {
        if (ds_run_file(shelf, entry->d_name, &path, &ignored))
            recover(path.text, entry->d_name, marked);
    }
    closedir(listing);
}
