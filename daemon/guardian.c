#include "daemon/guardian.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/text.h"
#include "daemon/failsafe.h"
#include "daemon/host/journal.h"

#define LOCK_FD 3
#define POLL_USEC 1000
#define DYING_USEC 1000000

static int open_lock(const char *socket_path, int flags)
{
    char path[DS_TEXT_SIZE];

    ds_text_format(path, sizeof path, "%s.guardian", socket_path);
    return open(path, flags | O_RDONLY | O_CLOEXEC | O_NOFOLLOW, 0600);
}

/* In a session of its own, so that what is aimed at the daemon's process group spares it. */
static int spawn(pid_t *pid, const char *socket_path, int lifeline, int lock)
{
    char *arguments[] = {(char[]){"dynsubd"}, (char[]){"--guardian"}, (char[DS_TEXT_SIZE]){""},
                         NULL};
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;

    ds_text_format(arguments[2], DS_TEXT_SIZE, "--socket=%s", socket_path);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, lifeline, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, lock, LOCK_FD);
    posix_spawn_file_actions_addclosefrom_np(&actions, LOCK_FD + 1);

    int failure = posix_spawn(pid, "/proc/self/exe", &actions, &attributes, arguments, environ);

    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return failure;
}

/* Gives an errno, or 0. */
static int start_with(struct ds_guardian *guardian, const char *socket_path, int lock)
{
    pid_t pid = 0;
    int ends[2];

    if (flock(lock, LOCK_EX | LOCK_NB) != 0 || pipe2(ends, O_CLOEXEC) != 0)
        return errno;

    int failure = spawn(&pid, socket_path, ends[0], lock);

    close(ends[0]);
    if (failure)
        close(ends[1]);
    else
        *guardian = (struct ds_guardian){pid, ends[1]};
    return failure;
}

bool ds_guardian_start(struct ds_guardian *guardian, const char *socket_path,
                       struct ds_error *error)
{
    if (guardian->pid)
        return true;

    int lock = open_lock(socket_path, O_CREAT);
    int failure = lock < 0 ? errno : start_with(guardian, socket_path, lock);

    if (lock >= 0)
        close(lock);
    return !failure || DS_FAIL(error,
                               "cannot start the guardian: %s; if this daemon is killed outside "
                               "the service, run 'dynsubd --make-safe'",
                               strerror(failure));
}

void ds_guardian_dismiss(struct ds_guardian *guardian)
{
    if (!guardian->pid)
        return;

    dprintf(guardian->lifeline, "\n");
    close(guardian->lifeline);
    waitpid(guardian->pid, NULL, 0);
    guardian->pid = 0;
}

void ds_guardian_await(const char *socket_path)
{
    int lock = open_lock(socket_path, 0);

    if (lock < 0)
        return;
    if (flock(lock, LOCK_EX | LOCK_NB) != 0) {
        ds_journal(LOG_INFO, "waiting while the last daemon's outputs are being made safe");
        flock(lock, LOCK_EX);
    }
    close(lock);
}

bool ds_guardian_run(const char *socket_path, struct ds_error *error)
{
    pid_t daemon = getppid();
    ssize_t count = 0;
    char byte = 0;

    prctl(PR_SET_NAME, "ds-guardian");
    while ((count = read(STDIN_FILENO, &byte, 1)) < 0 && errno == EINTR)
        continue;

    /* A dying process may close the pipe before the card. It has closed all once we are adopted. */
    for (int waited = 0; count != 1 && getppid() == daemon && waited < DYING_USEC;
         waited += POLL_USEC)
        usleep(POLL_USEC);
    return ds_failsafe_act(socket_path, error);
}
