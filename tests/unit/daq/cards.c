/*
 * The fake cards as a library to preload. A card is a plain file that holds its panel, so that its
 * state outlasts a daemon and a test can work its inputs. Each change of an output is appended to
 * the file that DS_CARD_JOURNAL names, as: card, subdevice, channel, code, seconds.
 *
 * AI 1 reads AO 0, and AI 0 reads minus half of it.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "tests/unit/daq/fake_comedi.h"

#define MAX_FILES 1024
#define OUTPUTS 2

/* tests/support/cards.bash knows this layout. All zeros is a card that has just been powered up. */
struct panel {
    uint32_t card;       /* its index in fake.cards */
    uint32_t unplugged;  /* opening it fails */
    uint32_t generation; /* a file that was opened under another stays dead, as in the kernel */
    uint32_t outside;    /* the digital lines, where they are inputs */
    uint32_t count;      /* of the first counter */
    uint32_t ao_error;   /* what writing AO 0 fails with */
    uint32_t directions, latch;
    uint32_t codes[OUTPUTS];
};

static struct panel *panels[FAKE_CARDS];
static struct {
    struct panel *panel;
    uint32_t generation;
} files[MAX_FILES];

__attribute__((constructor)) static void power_up(void)
{
    fake_reset();
}

/* Through a file of its own, since a mapping would keep the caller's lock alive. */
static struct panel *map(int file)
{
    char path[32];

    snprintf(path, sizeof path, "/proc/self/fd/%d", file);

    int own = open(path, O_RDWR | O_CLOEXEC);
    void *panel = mmap(NULL, sizeof(struct panel), PROT_READ | PROT_WRITE, MAP_SHARED, own, 0);

    if (panel == MAP_FAILED)
        abort();
    close(own);
    return panel;
}

static bool attach(int file)
{
    struct panel found;

    if (pread(file, &found, sizeof found, 0) != sizeof found || found.card >= FAKE_CARDS)
        return false;
    if (!panels[found.card])
        panels[found.card] = map(file);

    files[file].panel = panels[found.card];
    files[file].generation = found.generation;
    return true;
}

static void take_panel(struct fake_subdevice *at, const struct panel *panel)
{
    lsampl_t middle = at[FAKE_AI].maxdata / 2 + 1;
    lsampl_t drive = panel->codes[0] ? panel->codes[0] : middle;

    at[FAKE_DIO].outside = panel->outside;
    at[FAKE_DIO].outputs = panel->directions;
    at[FAKE_DIO].latch = panel->latch;
    at[FAKE_COUNTER].codes[0] = panel->count;
    at[FAKE_AO].write_error[0] = (int)panel->ao_error;
    for (int i = 0; i < OUTPUTS; i++)
        at[FAKE_AO].codes[i] = panel->codes[i];

    for (int i = 0; i < FAKE_CHANNELS; i++)
        at[FAKE_AI].codes[i] = middle;
    at[FAKE_AI].codes[0] = middle + middle / 2 - drive / 2;
    at[FAKE_AI].codes[1] = drive;
}

static void note(const struct panel *panel, const struct fake_event *event)
{
    const char *path = getenv("DS_CARD_JOURNAL");
    FILE *journal = path ? fopen(path, "ae") : NULL;
    struct timespec now;

    if (!journal)
        return;

    clock_gettime(CLOCK_MONOTONIC, &now);
    fprintf(journal, "%u %u %u %u %lld.%09ld\n", panel->card, event->subdevice,
            CR_CHAN(event->chanspec), event->datum, (long long)now.tv_sec, now.tv_nsec);
    fclose(journal);
}

/* In the order of the writes, but for those that failed or changed nothing. */
static void give_panel(const struct fake_subdevice *at, struct panel *panel)
{
    for (const struct fake_event *event = fake.events; event < fake.events + fake.event_count;
         event++) {
        unsigned channel = CR_CHAN(event->chanspec);

        if (event->kind != INSN_WRITE)
            continue;
        if (event->subdevice == FAKE_DIO && (panel->latch >> channel & 1) != event->datum) {
            note(panel, event);
            panel->latch ^= 1U << channel;
        } else if (event->subdevice == FAKE_AO && channel < OUTPUTS &&
                   panel->codes[channel] != at[FAKE_AO].codes[channel]) {
            note(panel, event);
            panel->codes[channel] = event->datum;
        }
    }
    panel->directions = at[FAKE_DIO].outputs;
    panel->latch = at[FAKE_DIO].latch;
}

static int answer(int file, unsigned request, void *argument)
{
    struct panel *panel = files[file].panel;
    struct fake_card *card = &fake.cards[panel->card];

    if (panel->unplugged || panel->generation != files[file].generation) {
        errno = ENODEV;
        return -1;
    }
    if (request != COMEDI_INSN && request != COMEDI_INSNLIST)
        return fake_ioctl(card, request, argument);

    /* libcomedi tries an instruction list of this one on opening, which any thread may do. */
    if (request == COMEDI_INSNLIST && ((comedi_insnlist *)argument)->insns->insn == INSN_GTOD)
        return 1;
    if (request == COMEDI_INSN && ((comedi_insn *)argument)->insn == INSN_GTOD)
        return 2;

    fake_forget();
    take_panel(card->at, panel);

    int result = fake_ioctl(card, request, argument);
    int cause = errno;

    give_panel(card->at, panel);
    errno = cause;
    return result;
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int ioctl(int file, unsigned long request, ...)
{
    va_list arguments;

    va_start(arguments, request);
    void *argument = va_arg(arguments, void *);
    va_end(arguments);

    if (_IOC_TYPE(request) == CIO && file >= 0 && file < MAX_FILES &&
        ((unsigned)request == COMEDI_DEVINFO ? attach(file) : files[file].panel != NULL))
        return answer(file, (unsigned)request, argument);
    return (int)syscall(SYS_ioctl, file, request, argument);
}
