/*
 * Preloaded into the daemon, gives it a disk that a test controls by files in the working folder.
 * While disk.hung exists no call on the disk returns, on any thread. While disk.full does, no file
 * gets another block.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define BLOCK 4096

static void await_disk(void)
{
    while (access("disk.hung", F_OK) == 0)
        usleep(1000);
}

static bool needs_block(int fd, off_t end)
{
    struct stat status;

    return fstat(fd, &status) == 0 &&
           (end + BLOCK - 1) / BLOCK > (status.st_size + BLOCK - 1) / BLOCK;
}

/* What goes through io_uring would pass this by. */
int io_uring_queue_init(unsigned entries, void *ring, unsigned flags);

int io_uring_queue_init(unsigned entries, void *ring, unsigned flags)
{
    (void)entries;
    (void)ring;
    (void)flags;
    return -ENOSYS;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
ssize_t pwrite(int fd, const void *bytes, size_t size, off_t offset)
{
    await_disk();
    if (access("disk.full", F_OK) == 0 && needs_block(fd, offset + (off_t)size)) {
        errno = ENOSPC;
        return -1;
    }
    return syscall(SYS_pwrite64, fd, bytes, size, offset);
}

/* A sync that takes no time keeps a loaded host's disk from passing for a hung one. */
int fsync(int fd)
{
    (void)fd;
    await_disk();
    return 0;
}

int fdatasync(int fd)
{
    return fsync(fd);
}

int mkdir(const char *path, mode_t mode)
{
    await_disk();
    return mkdirat(AT_FDCWD, path, mode);
}

int unlinkat(int folder, const char *name, int flags)
{
    await_disk();
    return (int)syscall(SYS_unlinkat, folder, name, flags);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
