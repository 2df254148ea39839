#include "daemon/listener.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <string.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "daemon/host/journal.h"
#include "rpc/address.h"

bool ds_listener_lock(struct ds_listener *listener, const char *option, struct ds_error *error)
{
    const char *path = listener->address.sun_path;
    char lock[DS_TEXT_SIZE];

    *listener = (struct ds_listener){.lock_fd = -1, .fd = -1};
    if (!ds_address_to_listen(option, &listener->address, error))
        return false;

    ds_text_format(lock, sizeof lock, "%s.lock", path);
    listener->lock_fd = open(lock, O_RDONLY | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600);
    if (listener->lock_fd < 0)
        return DS_FAIL(error, "cannot use the socket %s: %s", path, strerror(errno));
    if (flock(listener->lock_fd, LOCK_EX | LOCK_NB) != 0)
        return DS_FAIL(
            error, "another daemon is running on %s; stop it, or choose another --socket", path);
    return true;
}

static void give_to_group(const char *path)
{
    const struct group *group = getgrnam("dynsub");

    if (group && group->gr_gid != getegid() && chown(path, (uid_t)-1, group->gr_gid) != 0)
        ds_journal(LOG_INFO, "the socket stays with your own group: %s", strerror(errno));
}

bool ds_listener_open(struct ds_listener *listener, struct ds_error *error)
{
    const char *path = listener->address.sun_path;
    struct stat status;

    if (lstat(path, &status) == 0 && !S_ISSOCK(status.st_mode))
        return DS_FAIL(error, "%s exists and is no socket; choose another --socket", path);
    unlink(path);

    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    mode_t mask = umask(0117);
    bool bound =
        fd >= 0 && bind(fd, (struct sockaddr *)&listener->address, sizeof listener->address) == 0;

    umask(mask);
    if (!bound || listen(fd, SOMAXCONN) != 0) {
        ds_error_set(error, "cannot listen on %s: %s", path, strerror(errno));
        if (fd >= 0)
            close(fd);
        return false;
    }

    give_to_group(path);
    listener->fd = fd;
    return true;
}

void ds_listener_close(struct ds_listener *listener)
{
    if (listener->fd >= 0) {
        unlink(listener->address.sun_path);
        close(listener->fd);
    }
    if (listener->lock_fd >= 0)
        close(listener->lock_fd);
    listener->fd = listener->lock_fd = -1;
}
