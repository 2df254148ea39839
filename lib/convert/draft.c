#include "convert/draft.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"

static const int endings[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};

static bool fail(const char *path, int cause, struct ds_error *error)
{
    if (cause == EEXIST)
        return DS_FAIL(error, "%s exists; choose another name, or add --force", path);
    return DS_FAIL(error, "cannot write %s: %s", path, strerror(cause));
}

static int folder_length(const char *path)
{
    const char *slash = strrchr(path, '/');

    return slash ? (int)(slash - path + 1) : 0;
}

bool ds_draft_check(const char *path, bool replaces, struct ds_error *error)
{
    char folder[PATH_MAX];
    struct stat status;

    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return DS_FAIL(error, "cannot write %s: it is not a plain file", path);
    if (!replaces && lstat(path, &status) == 0)
        return fail(path, EEXIST, error);

    ds_text_format(folder, sizeof folder, "%.*s.", folder_length(path), path);
    return access(folder, W_OK) == 0 || fail(path, errno, error);
}

/* A signal that is ignored, as under nohup, would wait too if it were blocked. */
static void hold_signals(struct ds_draft *draft)
{
    struct sigaction action;

    sigemptyset(&draft->held);
    for (size_t i = 0; i < DS_COUNT(endings); i++) {
        if (sigaction(endings[i], NULL, &action) == 0 && action.sa_handler == SIG_DFL)
            sigaddset(&draft->held, endings[i]);
    }
    sigprocmask(SIG_BLOCK, &draft->held, &draft->before);
    for (size_t i = 0; i < DS_COUNT(endings); i++) {
        if (sigismember(&draft->before, endings[i]))
            sigdelset(&draft->held, endings[i]);
    }
    sigaction(SIGXFSZ, &(struct sigaction){.sa_handler = SIG_IGN}, &draft->on_too_large);
}

static void release_signals(const struct ds_draft *draft)
{
    sigaction(SIGXFSZ, &draft->on_too_large, NULL);
    sigprocmask(SIG_SETMASK, &draft->before, NULL);
}

bool ds_draft_begin(struct ds_draft *draft, const char *path, bool replaces, struct ds_error *error)
{
    int cause = EEXIST;

    *draft = (struct ds_draft){.path = path, .fd = -1, .replaces = replaces};
    if (!ds_draft_check(path, replaces, error))
        return false;

    hold_signals(draft);
    for (int i = 0; draft->fd < 0 && cause == EEXIST; i++) {
        bool fits = ds_text_format(draft->name, sizeof draft->name, "%.*s.dsctl-%d-%d.part",
                                   folder_length(path), path, (int)getpid(), i);

        draft->fd = fits ? open(draft->name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666) : -1;
        cause = fits ? errno : ENAMETOOLONG;
    }
    if (draft->fd >= 0)
        return true;

    release_signals(draft);
    return fail(path, cause, error);
}

bool ds_draft_may_go_on(const struct ds_draft *draft, struct ds_error *error)
{
    sigset_t waiting;

    sigpending(&waiting);
    for (size_t i = 0; i < DS_COUNT(endings); i++) {
        if (sigismember(&waiting, endings[i]) && sigismember(&draft->held, endings[i]))
            return DS_FAIL(error, "interrupted");
    }
    return true;
}

/* NFS cannot rename without replacing, and FAT cannot link. */
static bool take_name(const struct ds_draft *draft)
{
    if (draft->replaces)
        return rename(draft->name, draft->path) == 0;
    if (renameat2(AT_FDCWD, draft->name, AT_FDCWD, draft->path, RENAME_NOREPLACE) == 0)
        return true;
    if (errno != EINVAL && errno != ENOSYS)
        return false;
    if (link(draft->name, draft->path) == 0)
        return unlink(draft->name) == 0;
    return errno != EEXIST && rename(draft->name, draft->path) == 0;
}

bool ds_draft_end(struct ds_draft *draft, bool whole, struct ds_error *error)
{
    bool kept = whole && (fsync(draft->fd) == 0 || fail(draft->path, errno, error)) &&
                ds_draft_may_go_on(draft, error) &&
                (take_name(draft) || fail(draft->path, errno, error));

    close(draft->fd);
    if (!kept)
        unlink(draft->name);
    release_signals(draft);
    return kept;
}

bool ds_draft_write(const struct ds_draft *draft, const void *bytes, size_t size, off_t offset,
                    struct ds_error *error)
{
    for (size_t done = 0; done < size;) {
        ssize_t written =
            pwrite(draft->fd, (const char *)bytes + done, size - done, offset + (off_t)done);

        if (written < 0 && errno != EINTR)
            return fail(draft->path, errno, error);
        done += written > 0 ? (size_t)written : 0;
    }
    return true;
}

bool ds_draft_save(const char *path, const char *bytes, size_t size, bool replaces,
                   struct ds_error *error)
{
    struct ds_draft draft;

    return ds_draft_begin(&draft, path, replaces, error) &&
           ds_draft_end(&draft, ds_draft_write(&draft, bytes, size, 0, error), error);
}
