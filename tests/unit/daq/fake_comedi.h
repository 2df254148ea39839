/*
 * Cards for libcomedi to talk to. The fake answers the library's calls to the kernel, as Linux 6.1
 * does, so all of the real library runs. No real device is ever opened.
 */
#ifndef DS_TESTS_FAKE_COMEDI_H
#define DS_TESTS_FAKE_COMEDI_H

#include <comedilib.h>
#include <stdbool.h>
#include <stdint.h>

#define FAKE_CARDS 2
#define FAKE_SUBDEVICES 14
#define FAKE_CHANNELS 32
#define FAKE_JOURNAL 4096

/* The subdevices of an NI card. The plain card numbers its own alike. */
enum {
    FAKE_AI = 0,
    FAKE_AO = 1,
    FAKE_DIO = 2,
    FAKE_TRIMMERS = 5,
    FAKE_PFI = 7,
    FAKE_COUNTER = 11
};

struct fake_subdevice {
    unsigned type, flags, channel_count;
    lsampl_t maxdata;
    unsigned range_count;
    comedi_krange ranges[4];

    lsampl_t codes[FAKE_CHANNELS];
    int write_error[FAKE_CHANNELS];
    bool unreadable;

    /* Digital lines, a bit each. `outside` is what a line shows while it is an input. */
    uint32_t outputs, latch, outside;
    uint32_t driven_high, driven_low; /* at any time so far */
    bool is_8255;
    unsigned routing[FAKE_CHANNELS];

    /* An NI counter. */
    unsigned gates[2], phases[3], mode;
    bool armed;
};

struct fake_card {
    const char *driver, *board; /* NULL if there is no such device */
    struct fake_subdevice at[FAKE_SUBDEVICES];
    bool unplugged;
    int file;       /* the descriptor that libcomedi last used */
    unsigned calls; /* system calls that carried instructions */
};

/* An instruction that reached a card, with its first datum. */
struct fake_event {
    int card;
    unsigned kind, subdevice, chanspec, count;
    lsampl_t datum;
};

struct fake {
    struct fake_card cards[FAKE_CARDS]; /* /dev/comedi0 and so on */
    const char *default_calibration;
    size_t event_count;
    struct fake_event events[FAKE_JOURNAL];
};

extern struct fake fake;

/* /dev/comedi0 is an NI PCI-6221, just powered up. /dev/comedi1 is a plain 12-bit card. */
void fake_reset(void);

/* Answers a call to the kernel, and sets errno if that gives -1. */
int fake_ioctl(struct fake_card *card, unsigned request, void *argument);

/* Empties the journal and the counts of calls. */
void fake_forget(void);

/* What a voltmeter sees on a digital line. */
bool fake_level(const struct fake_subdevice *lines, unsigned line);

/* The instructions in the journal that could have changed anything. */
size_t fake_changes(void);

#endif
