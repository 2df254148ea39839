#include "tests/unit/daq/fake_comedi.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>

#define MILLION 1000000
#define BIPOLAR(volts)                                                                             \
    {                                                                                              \
        (int)(-(volts)*MILLION), (int)((volts)*MILLION), UNIT_volt                                 \
    }
#define BOTH_WAYS (SDF_READABLE | SDF_WRITABLE)

struct fake fake;

static struct fake_subdevice plain(unsigned type, unsigned flags, unsigned channels,
                                   lsampl_t maxdata)
{
    return (struct fake_subdevice){.type = type,
                                   .flags = flags,
                                   .channel_count = channels,
                                   .maxdata = maxdata,
                                   .range_count = 1,
                                   .ranges = {{0, MILLION, UNIT_none}}};
}

static void make_ni_card(struct fake_card *card)
{
    card->driver = "ni_pcimio";
    card->board = "pci-6221";
    card->at[FAKE_AI] =
        (struct fake_subdevice){.type = COMEDI_SUBD_AI,
                                .flags = SDF_READABLE | SDF_GROUND | SDF_COMMON | SDF_DIFF |
                                         SDF_OTHER | SDF_SOFT_CALIBRATED,
                                .channel_count = 16,
                                .maxdata = 0xffff,
                                .range_count = 4,
                                .ranges = {BIPOLAR(10), BIPOLAR(5), BIPOLAR(1), BIPOLAR(0.2)}};
    card->at[FAKE_AO] =
        (struct fake_subdevice){.type = COMEDI_SUBD_AO,
                                .flags = SDF_WRITABLE | SDF_GROUND | SDF_SOFT_CALIBRATED,
                                .channel_count = 2,
                                .maxdata = 0xffff,
                                .range_count = 1,
                                .ranges = {BIPOLAR(10)}};
    card->at[FAKE_DIO] = plain(COMEDI_SUBD_DIO, BOTH_WAYS, 8, 1);
    card->at[FAKE_PFI] = plain(COMEDI_SUBD_DIO, BOTH_WAYS | SDF_INTERNAL, 16, 1);
    card->at[FAKE_COUNTER] = plain(COMEDI_SUBD_COUNTER, BOTH_WAYS, 3, 0xffffffff);
    card->at[FAKE_COUNTER + 1] = card->at[FAKE_COUNTER];
}

static void make_plain_card(struct fake_card *card)
{
    card->driver = "plain";
    card->board = "plain-12";
    card->at[FAKE_AI] = (struct fake_subdevice){.type = COMEDI_SUBD_AI,
                                                .flags = SDF_READABLE | SDF_GROUND,
                                                .channel_count = 8,
                                                .maxdata = 4095,
                                                .range_count = 2,
                                                .ranges = {BIPOLAR(10), {0, 5 * MILLION}}};
    card->at[FAKE_AO] = (struct fake_subdevice){.type = COMEDI_SUBD_AO,
                                                .flags = SDF_WRITABLE,
                                                .channel_count = 4,
                                                .maxdata = 4095,
                                                .range_count = 4,
                                                .ranges = {BIPOLAR(10),
                                                           {0, 10 * MILLION},
                                                           {4 * MILLION, 20 * MILLION, UNIT_mA},
                                                           {-MILLION, MILLION, RF_EXTERNAL}}};
    card->at[FAKE_DIO] = plain(COMEDI_SUBD_DIO, BOTH_WAYS, 24, 1);
    card->at[FAKE_DIO].is_8255 = true;
    card->at[FAKE_TRIMMERS] = plain(COMEDI_SUBD_CALIB, BOTH_WAYS | SDF_INTERNAL, 8, 255);
    card->at[FAKE_COUNTER] = plain(COMEDI_SUBD_COUNTER, SDF_READABLE, 4, 0xffffff);
}

void fake_reset(void)
{
    memset(&fake, 0, sizeof fake);
    fake.default_calibration = "/nonexistent/calibration";
    make_ni_card(&fake.cards[0]);
    make_plain_card(&fake.cards[1]);
}

void fake_forget(void)
{
    fake.event_count = 0;
    for (int i = 0; i < FAKE_CARDS; i++)
        fake.cards[i].calls = 0;
}

bool fake_level(const struct fake_subdevice *lines, unsigned line)
{
    return (lines->outputs >> line & 1 ? lines->latch : lines->outside) >> line & 1;
}

size_t fake_changes(void)
{
    size_t count = 0;

    for (const struct fake_event *event = fake.events; event < fake.events + fake.event_count;
         event++)
        count += event->kind == INSN_WRITE ||
                 (event->kind == INSN_CONFIG && event->datum != INSN_CONFIG_DIO_QUERY);
    return count;
}

static void set_bits(uint32_t *word, uint32_t mask, bool value)
{
    *word = value ? *word | mask : *word & ~mask;
}

static int configure_line(struct fake_subdevice *lines, unsigned line, lsampl_t *data)
{
    switch (data[0]) {
    case INSN_CONFIG_DIO_QUERY:
        data[1] = lines->outputs >> line & 1 ? COMEDI_OUTPUT : COMEDI_INPUT;
        return 0;
    case INSN_CONFIG_SET_ROUTING:
        lines->routing[line] = data[1];
        return 0;
    case INSN_CONFIG_DIO_INPUT:
    case INSN_CONFIG_DIO_OUTPUT:
        set_bits(&lines->outputs, lines->is_8255 ? 0xffU << (line & ~7U) : 1U << line,
                 data[0] == INSN_CONFIG_DIO_OUTPUT);
        if (lines->is_8255)
            lines->latch = 0;
        return 0;
    default:
        return EINVAL;
    }
}

static int configure_counter(struct fake_subdevice *counter, const lsampl_t *data)
{
    if (!(counter->flags & SDF_WRITABLE) || (counter->armed && data[0] != INSN_CONFIG_RESET))
        return EINVAL;

    if (data[0] == INSN_CONFIG_RESET)
        counter->armed = false;
    else if (data[0] == INSN_CONFIG_SET_GATE_SRC && data[1] < 2)
        counter->gates[data[1]] = data[2];
    else if (data[0] == INSN_CONFIG_SET_OTHER_SRC && data[1] < 3)
        counter->phases[data[1]] = data[2];
    else if (data[0] == INSN_CONFIG_SET_COUNTER_MODE)
        counter->mode = data[1];
    else if (data[0] == INSN_CONFIG_ARM && data[1] == NI_GPCT_ARM_IMMEDIATE)
        counter->armed = true;
    else
        return EINVAL;
    return 0;
}

static int operate(struct fake_subdevice *subdevice, const comedi_insn *instruction)
{
    unsigned channel = CR_CHAN(instruction->chanspec);
    lsampl_t *data = instruction->data;
    bool digital = subdevice->type == COMEDI_SUBD_DIO;

    switch (instruction->insn) {
    case INSN_READ:
        if (subdevice->unreadable)
            return EINVAL;
        if (instruction->n > 0)
            *data = digital ? fake_level(subdevice, channel) : subdevice->codes[channel];
        return 0;
    case INSN_WRITE:
        if (*data > subdevice->maxdata)
            abort(); /* the kernel would refuse it, and the back end must never ask */
        if (subdevice->write_error[channel])
            return subdevice->write_error[channel];
        subdevice->codes[channel] = *data;
        set_bits(&subdevice->latch, 1U << channel, *data);
        return 0;
    case INSN_CONFIG:
        return digital ? configure_line(subdevice, channel, data)
                       : configure_counter(subdevice, data);
    default:
        return EINVAL;
    }
}

/* These give 0 or an error number. */
static int run_instruction(struct fake_card *card, const comedi_insn *instruction)
{
    struct fake_event event = {(int)(card - fake.cards), instruction->insn,
                               instruction->subdev,      instruction->chanspec,
                               instruction->n,           instruction->n ? *instruction->data : 0};

    if (instruction->insn == INSN_GTOD)
        return 0;
    if (fake.event_count < FAKE_JOURNAL)
        fake.events[fake.event_count++] = event;
    if (instruction->insn == INSN_WAIT)
        return event.datum < 100000 ? 0 : EINVAL;

    struct fake_subdevice *subdevice = &card->at[instruction->subdev];

    if ((subdevice->flags & (SDF_LOCKED | SDF_LOCK_OWNER)) == SDF_LOCKED)
        return EACCES;
    if (CR_CHAN(event.chanspec) >= subdevice->channel_count ||
        CR_RANGE(event.chanspec) >= subdevice->range_count)
        return EINVAL;

    int cause = operate(subdevice, instruction);

    subdevice->driven_high |= subdevice->outputs & subdevice->latch;
    subdevice->driven_low |= subdevice->outputs & ~subdevice->latch;
    return cause;
}

static int run_list(struct fake_card *card, const comedi_insnlist *list)
{
    int cause = 0;

    card->calls++;
    for (unsigned i = 0; i < list->n_insns && !cause; i++)
        cause = run_instruction(card, &list->insns[i]);
    return cause;
}

static void describe_device(const struct fake_card *card, comedi_devinfo *info)
{
    *info = (comedi_devinfo){.version_code = COMEDI_VERSION_CODE(0, 7, 76),
                             .n_subdevs = FAKE_SUBDEVICES};
    snprintf(info->driver_name, sizeof info->driver_name, "%s", card->driver);
    snprintf(info->board_name, sizeof info->board_name, "%s", card->board);
}

static void describe_subdevices(const struct fake_card *card, comedi_subdinfo *info)
{
    for (unsigned i = 0; i < FAKE_SUBDEVICES; i++) {
        const struct fake_subdevice *subdevice = &card->at[i];

        info[i] = (comedi_subdinfo){.type = subdevice->type,
                                    .n_chan = subdevice->channel_count,
                                    .subd_flags = subdevice->flags,
                                    .maxdata = subdevice->maxdata,
                                    .range_type = i << 24 | subdevice->range_count,
                                    .insn_bits_support = COMEDI_UNSUPPORTED};
    }
}

static void describe_ranges(const struct fake_card *card, const comedi_rangeinfo *info)
{
    const struct fake_subdevice *subdevice = &card->at[info->range_type >> 24];

    memcpy(info->range_ptr, subdevice->ranges, subdevice->range_count * sizeof(comedi_krange));
}

static int lock(struct fake_subdevice *subdevice)
{
    if (subdevice->flags & SDF_LOCKED)
        return EBUSY;

    subdevice->flags |= SDF_LOCKED | SDF_LOCK_OWNER;
    return 0;
}

static int answer(struct fake_card *card, unsigned request, void *argument)
{
    switch (request) {
    case COMEDI_DEVINFO:
        describe_device(card, argument);
        return 0;
    case COMEDI_SUBDINFO:
        describe_subdevices(card, argument);
        return 0;
    case COMEDI_RANGEINFO:
        describe_ranges(card, argument);
        return 0;
    case COMEDI_CHANINFO:
        return 0;
    case COMEDI_LOCK:
        return lock(&card->at[(unsigned)(uintptr_t)argument]);
    case COMEDI_INSN:
        return run_list(card, &(comedi_insnlist){1, argument});
    case COMEDI_INSNLIST:
        return run_list(card, argument);
    default:
        return EIO;
    }
}

int fake_ioctl(struct fake_card *card, unsigned request, void *argument)
{
    int cause = card->unplugged ? ENODEV : answer(card, request, argument);

    if (cause) {
        errno = cause;
        return -1;
    }
    if (request == COMEDI_INSNLIST)
        return (int)((comedi_insnlist *)argument)->n_insns;
    return request == COMEDI_INSN ? (int)((comedi_insn *)argument)->n : 0;
}
