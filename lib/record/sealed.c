#include "record/sealed.h"

#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_BYTES ((off_t)1 << 30)

/* FNV-1a, as the file holds it. */
static uint64_t checksum(const unsigned char *bytes, size_t size)
{
    uint64_t sum = 0xcbf29ce484222325;

    for (size_t i = 0; i < size; i++)
        sum = (sum ^ bytes[i]) * 0x100000001b3;
    return htole64(sum);
}

bool ds_sealed_write(const struct ds_folder *folder, const char *name, const void *bytes,
                     size_t size, struct ds_error *error)
{
    uint64_t sum = checksum(bytes, size);
    char *sealed = malloc(size + sizeof sum);

    if (!sealed)
        return DS_FAIL(error, "out of memory");

    memcpy(sealed, bytes, size);
    memcpy(sealed + size, &sum, sizeof sum);

    bool written = ds_folder_put(folder, name, sealed, size + sizeof sum, error);

    free(sealed);
    return written;
}

static void *read_checked(int fd, size_t *size)
{
    struct stat status;
    uint64_t sum;

    if (fstat(fd, &status) != 0 || !S_ISREG(status.st_mode) ||
        status.st_size <= (off_t)sizeof sum || status.st_size > MAX_BYTES)
        return NULL;

    *size = (size_t)status.st_size - sizeof sum;

    unsigned char *bytes = malloc(*size);

    if (bytes && read(fd, bytes, *size) == (ssize_t)*size &&
        read(fd, &sum, sizeof sum) == sizeof sum && sum == checksum(bytes, *size))
        return bytes;

    free(bytes);
    return NULL;
}

void *ds_sealed_read(const char *path, size_t *size, struct ds_error *error)
{
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);

    if (fd < 0) {
        ds_error_set(error, "cannot read %s: %s", path, strerror(errno));
        return NULL;
    }

    void *bytes = read_checked(fd, size);

    close(fd);
    if (!bytes)
        ds_error_set(error, "%s is damaged; copy it again from where it was recorded", path);
    return bytes;
}
