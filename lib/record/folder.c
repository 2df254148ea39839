#include "record/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"

static bool is_utf8(const char *text)
{
    json_t *string = json_string(text);
    bool valid = string;

    json_decref(string);
    return valid;
}

bool ds_run_name_check(const char *name, struct ds_error *error)
{
    for (const char *at = name; *at; at++) {
        if ((unsigned char)*at < ' ' || *at == 0x7f)
            return DS_FAIL(error, "a run's name cannot hold a line break or a control character");
    }
    if (!is_utf8(name))
        return DS_FAIL(error, "a run's name must be in UTF-8");
    if (!*name || strlen(name) > NAME_MAX)
        return DS_FAIL(error, "a run's name has 1 to %d bytes, not %zu", NAME_MAX, strlen(name));
    if (strchr(name, '/') || *name == '.' || *name == '-')
        return DS_FAIL(error,
                       "\"%s\" cannot name a run; use a plain file name, without a slash, that "
                       "begins with neither a dot nor a dash",
                       name);
    return true;
}

bool ds_run_file(const char *folder, const char *file, struct ds_path *path, struct ds_error *error)
{
    return ds_text_format(path->text, sizeof path->text, "%s/%s", folder, file) ||
           DS_FAIL(error, "the path is too long: %s", folder);
}

int ds_run_folder_move(const char *from, const char *to)
{
    if (renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE) == 0)
        return 0;
    if (errno != EINVAL && errno != ENOSYS)
        return errno;

    /* NFS lacks that flag, but a folder may replace an empty one. */
    if (mkdir(to, 0777) != 0)
        return errno;

    int failure = rename(from, to) == 0 ? 0 : errno;

    if (failure)
        rmdir(to);
    return failure;
}

/* Gives an errno, or 0. */
static int claim(const char *draft, const char *directory, const char *name, struct ds_path *folder,
                 struct ds_error *error)
{
    if (!ds_run_file(directory, name, folder, error))
        return ENAMETOOLONG;

    int failure = draft                            ? ds_run_folder_move(draft, folder->text)
                  : mkdir(folder->text, 0777) == 0 ? 0
                                                   : errno;

    if (failure == EEXIST)
        ds_error_set(error, "%s exists already; choose another name", folder->text);
    else if (failure)
        ds_error_set(error, "cannot create %s: %s", folder->text, strerror(failure));
    return failure;
}

static bool claim_by_time(const char *draft, const char *directory, const char *prefix,
                          struct ds_path *folder, struct ds_error *error)
{
    time_t now = time(NULL);
    struct tm utc;
    char stamp[32];

    strftime(stamp, sizeof stamp, "%Y%m%dT%H%M%SZ", gmtime_r(&now, &utc));
    for (unsigned attempt = 1;; attempt++) {
        char name[NAME_MAX + 1];
        struct ds_error reason;

        ds_text_format(name, sizeof name, "%s%s", prefix, stamp);
        if (attempt > 1)
            ds_text_append(name, sizeof name, "-%u", attempt);

        int failure = claim(draft, directory, name, folder, &reason);

        if (failure != EEXIST)
            return !failure || DS_FAIL(error, "%s", reason.message);
    }
}

bool ds_run_folder_publish(const char *draft, const char *directory, const char *name,
                           const char *prefix, struct ds_path *folder, struct ds_error *error)
{
    struct ds_path parent;

    if ((name && !ds_run_name_check(name, error)) || !ds_file_make_directories(directory, error))
        return false;
    if (!realpath(directory, parent.text))
        return DS_FAIL(error, "cannot keep runs in \"%s\": %s", directory, strerror(errno));

    return name ? claim(draft, parent.text, name, folder, error) == 0
                : claim_by_time(draft, parent.text, prefix, folder, error);
}

bool ds_run_folder_claim(const char *directory, const char *name, struct ds_path *folder,
                         struct ds_error *error)
{
    return ds_run_folder_publish(NULL, directory, name, "", folder, error);
}

bool ds_run_folder_prepare(const char *folder, struct ds_error *error)
{
    if (!ds_file_make_directories(folder, error))
        return false;

    DIR *listing = opendir(folder);
    bool empty = true;

    if (!listing)
        return DS_FAIL(error, "cannot write a run to \"%s\": %s", folder, strerror(errno));

    for (struct dirent *entry; empty && (entry = readdir(listing));)
        empty = ds_text_equal(entry->d_name, ".") || ds_text_equal(entry->d_name, "..");
    closedir(listing);
    return empty ||
           DS_FAIL(error, "%s is not empty, and nothing is overwritten; choose a new folder",
                   folder);
}

bool ds_folder_open(struct ds_folder *folder, const char *path, bool follow, struct ds_error *error)
{
    folder->fd = -1;
    if (!ds_text_copy(folder->path.text, sizeof folder->path.text, path))
        return DS_FAIL(error, "the path is too long: %s", path);

    folder->fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC | (follow ? 0 : O_NOFOLLOW));
    return folder->fd >= 0 || DS_FAIL(error, "cannot open %s: %s", path, strerror(errno));
}

static bool write_all(int fd, const char *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = pwrite(fd, bytes + done, size - done, (off_t)done);

        if (count <= 0)
            return false;
        done += (size_t)count;
    }
    return true;
}

bool ds_folder_put(const struct ds_folder *folder, const char *name, const void *bytes, size_t size,
                   struct ds_error *error)
{
    char draft[NAME_MAX + 1];

    ds_text_format(draft, sizeof draft, ".%s.%d", name, (int)gettid());
    unlinkat(folder->fd, draft, 0);

    int fd = openat(folder->fd, draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    bool written = fd >= 0 && write_all(fd, bytes, size) && fsync(fd) == 0 &&
                   renameat(folder->fd, draft, folder->fd, name) == 0;

    if (!written) {
        ds_error_set(error, "cannot write %s/%s: %s", folder->path.text, name, strerror(errno));
        unlinkat(folder->fd, draft, 0);
    }
    if (fd >= 0)
        close(fd);
    return written;
}

static int is_not_dots(const struct dirent *entry)
{
    return !ds_text_equal(entry->d_name, ".") && !ds_text_equal(entry->d_name, "..");
}

static bool check_not_folder(const struct ds_folder *folder, const char *name,
                             struct ds_error *error)
{
    struct stat status;

    return fstatat(folder->fd, name, &status, AT_SYMLINK_NOFOLLOW) != 0 ||
           !S_ISDIR(status.st_mode) ||
           DS_FAIL(error, "%s holds the folder %s, which is no part of a run; move that away first",
                   folder->path.text, name);
}

static bool remove_file(const struct ds_folder *folder, const char *name, struct ds_error *error)
{
    return unlinkat(folder->fd, name, 0) == 0 || errno == ENOENT ||
           DS_FAIL(error, "cannot remove %s/%s: %s", folder->path.text, name, strerror(errno));
}

bool ds_folder_remove(const struct ds_folder *folder, struct ds_error *error)
{
    struct dirent **entries = NULL;
    int count = scandirat(folder->fd, ".", &entries, is_not_dots, NULL);
    bool going =
        count >= 0 || DS_FAIL(error, "cannot list %s: %s", folder->path.text, strerror(errno));

    for (int i = 0; going && i < count; i++)
        going = check_not_folder(folder, entries[i]->d_name, error);
    for (int i = 0; i < count; i++) {
        if (going && !ds_text_equal(entries[i]->d_name, DS_RUN_METADATA))
            going = remove_file(folder, entries[i]->d_name, error);
        free(entries[i]);
    }
    free((void *)entries);
    return going && remove_file(folder, DS_RUN_METADATA, error) &&
           (rmdir(folder->path.text) == 0 ||
            DS_FAIL(error, "cannot remove %s: %s", folder->path.text, strerror(errno)));
}

/* The descriptor is its own, since io_uring may keep the writer's open after a kill. */
int ds_run_lock(const struct ds_folder *folder)
{
    int fd = openat(folder->fd, DS_RUN_SAMPLES, O_WRONLY | O_CLOEXEC);

    if (fd >= 0 && fcntl(fd, F_OFD_SETLK, &(struct flock){.l_type = F_WRLCK}) != 0) {
        close(fd);
        return -1;
    }
    return fd;
}

bool ds_run_is_locked(const char *folder)
{
    struct flock lock = {.l_type = F_RDLCK};
    struct ds_path path;
    struct ds_error ignored;
    int fd = ds_run_file(folder, DS_RUN_SAMPLES, &path, &ignored)
                 ? open(path.text, O_RDONLY | O_NONBLOCK | O_CLOEXEC)
                 : -1;
    bool locked = fd >= 0 && fcntl(fd, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;

    if (fd >= 0)
        close(fd);
    return locked;
}
