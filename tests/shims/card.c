/*
 * Stands in for the kernel beneath the real libcomedi: it answers Comedi's ioctls on a plain file,
 * laid out like an NI PCI-6221, and passes every other ioctl on. AI 1 reads AO 0, and
 * every digital line but P0.0 reads high.
 * The file holds the card's state, so that outlasts the daemon, and a test can read and change it.
 */
#include <comedi.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define MID_SCALE 0x8000
#define RANGES 2

enum subdevice {
    AI,
    AO,
    DIO,
    COUNTER = 11,
    SUBDEVICES
};

/* All zeros is a card that has just been powered up. */
struct card {
    int32_t broken;
    int32_t output; /* AO 0, in codes from mid-scale */
    int32_t line;   /* P0.0 */
};

static struct card *card;
static int card_fd = -1;

/* The file is opened afresh, since a mapping of `fd` would keep its lock after it is closed. */
static int attach(int fd, comedi_devinfo *info)
{
    char path[64];

    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);

    int own = open(path, O_RDWR | O_CLOEXEC);

    card = mmap(NULL, sizeof *card, PROT_READ | PROT_WRITE, MAP_SHARED, own, 0);
    close(own);
    if (card == MAP_FAILED)
        return -1;

    card_fd = fd;
    *info = (comedi_devinfo){0x74c, SUBDEVICES, "ni_pcimio", "pci-6221", -1, -1, {0}};
    return 0;
}

static int describe(comedi_subdinfo *info)
{
    for (size_t i = 0; i < SUBDEVICES; i++)
        info[i] = (comedi_subdinfo){.type = COMEDI_SUBD_UNUSED, .maxdata = 1};

    info[AI] = (comedi_subdinfo){COMEDI_SUBD_AI, 16, SDF_READABLE | SDF_GROUND | SDF_DIFF,
                                 .maxdata = 0xffff, .range_type = RANGES};
    info[AO] = (comedi_subdinfo){COMEDI_SUBD_AO, 2, SDF_WRITABLE | SDF_GROUND, .maxdata = 0xffff,
                                 .range_type = RANGES};
    info[DIO] = (comedi_subdinfo){COMEDI_SUBD_DIO, 8, SDF_READABLE | SDF_WRITABLE, .maxdata = 1,
                                  .range_type = RANGES};
    info[COUNTER] = (comedi_subdinfo){COMEDI_SUBD_COUNTER, 3, SDF_READABLE | SDF_LSAMPL,
                                      .maxdata = 0xffffffff, .range_type = RANGES};
    return 0;
}

static int list_ranges(const comedi_rangeinfo *info)
{
    comedi_krange *ranges = info->range_ptr;

    ranges[0] = (comedi_krange){-10000000, 10000000, UNIT_volt};
    ranges[1] = (comedi_krange){-5000000, 5000000, UNIT_volt};
    return 0;
}

static lsampl_t sample(unsigned subdevice, unsigned channel)
{
    if (subdevice == AO || (subdevice == AI && channel == 1))
        return (lsampl_t)(MID_SCALE + card->output);
    if (subdevice == DIO)
        return channel == 0 ? (lsampl_t)card->line : 1;
    return subdevice == AI ? MID_SCALE : 0;
}

static int perform(const comedi_insn *instruction)
{
    if (instruction->insn == INSN_READ && instruction->n > 0)
        instruction->data[0] = sample(instruction->subdev, CR_CHAN(instruction->chanspec));
    if (instruction->insn == INSN_WRITE && instruction->subdev == AO)
        card->output = (int32_t)instruction->data[0] - MID_SCALE;
    if (instruction->insn == INSN_WRITE && instruction->subdev == DIO &&
        CR_CHAN(instruction->chanspec) == 0)
        card->line = (int32_t)instruction->data[0];
    return (int)instruction->n;
}

static int perform_list(const comedi_insnlist *list)
{
    for (unsigned i = 0; i < list->n_insns; i++)
        perform(&list->insns[i]);
    return (int)list->n_insns;
}

static int answer(unsigned long request, void *argument)
{
    if (card->broken) {
        errno = EIO;
        return -1;
    }
    switch (request) {
    case COMEDI_SUBDINFO:
        return describe(argument);
    case COMEDI_RANGEINFO:
        return list_ranges(argument);
    case COMEDI_INSN:
        return perform(argument);
    case COMEDI_INSNLIST:
        return perform_list(argument);
    case COMEDI_CHANINFO:
    case COMEDI_LOCK:
    case COMEDI_UNLOCK:
        return 0;
    default:
        errno = EIO;
        return -1;
    }
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int ioctl(int fd, unsigned long request, ...)
{
    va_list arguments;

    va_start(arguments, request);

    void *argument = va_arg(arguments, void *);

    va_end(arguments);

    /* Like the kernel, this ignores the upper bits, which libcomedi fills with the sign. */
    request = (uint32_t)request;
    if (request == COMEDI_DEVINFO)
        return attach(fd, argument);
    if (fd == card_fd && _IOC_TYPE(request) == CIO)
        return answer(request, argument);
    return (int)syscall(SYS_ioctl, fd, request, argument);
}
