/* Puts the fake cards at /dev/comedi0 and /dev/comedi1, for the process that links this. */
#include <dlfcn.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "tests/unit/daq/fake_comedi.h"

/* An empty file stands for each device. */
static int device_files[FAKE_CARDS];

static struct fake_card *card_of(int file)
{
    struct stat asked;
    struct stat device;

    for (int i = 0; i < FAKE_CARDS && fstat(file, &asked) == 0; i++) {
        if (device_files[i] && fstat(device_files[i], &device) == 0 &&
            asked.st_dev == device.st_dev && asked.st_ino == device.st_ino)
            return &fake.cards[i];
    }
    return NULL;
}

/* These three take the place of the libraries' own. */

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int ioctl(int file, unsigned long request, ...)
{
    va_list arguments;

    va_start(arguments, request);
    void *argument = va_arg(arguments, void *);
    va_end(arguments);

    struct fake_card *card = card_of(file);

    if (!card)
        return (int)syscall(SYS_ioctl, file, request, argument);

    card->file = file;
    return fake_ioctl(card, (unsigned)request, argument);
}

comedi_t *comedi_open(const char *fn)
{
    comedi_t *(*real_open)(const char *) = dlsym(RTLD_NEXT, "comedi_open");
    char path[32];

    for (int i = 0; i < FAKE_CARDS; i++) {
        snprintf(path, sizeof path, "/dev/comedi%d", i);
        if (strcmp(path, fn) != 0 || !fake.cards[i].driver)
            continue;

        if (!device_files[i])
            device_files[i] = memfd_create("card", MFD_CLOEXEC);
        snprintf(path, sizeof path, "/proc/self/fd/%d", device_files[i]);
        return real_open(path);
    }
    errno = ENOENT;
    return NULL;
}

char *comedi_get_default_calibration_path(comedi_t *dev)
{
    (void)dev;
    return strdup(fake.default_calibration);
}
