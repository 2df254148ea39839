#include "ctl/procedure/detach.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static _Noreturn void await_child(pid_t child, int fd)
{
    char sign = 0;
    int status = 0;

    if (read(fd, &sign, 1) == 1)
        _exit(DS_EXIT_DONE);
    _exit(waitpid(child, &status, 0) == child && WIFEXITED(status) ? WEXITSTATUS(status)
                                                                   : DS_EXIT_FAILED);
}

int ds_detach_begin(struct ds_call *call)
{
    int ends[2];

    fflush(NULL);

    pid_t child = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;

    if (child < 0) {
        ds_call_fail(call, DS_EXIT_FAILED, "cannot detach: %s", strerror(errno));
        return -1;
    }
    close(ends[child > 0]);
    if (child > 0)
        await_child(child, ends[0]);

    setsid();
    return ends[1];
}

static void redirect(int fd, const char *path, int flags)
{
    int opened = open(path, flags, 0666);

    if (opened < 0)
        opened = open("/dev/null", O_RDWR);
    dup2(opened, fd);
    close(opened);
}

void ds_detach_complete(int fd, const char *path)
{
    fflush(NULL);
    redirect(STDIN_FILENO, "/dev/null", O_RDONLY);
    redirect(STDOUT_FILENO, path, O_WRONLY | O_CREAT | O_APPEND);
    dup2(STDOUT_FILENO, STDERR_FILENO);
    if (write(fd, "", 1) != 1)
        perror("dsctl: the command that detached this has gone");
    close(fd);
}
