/* The tick's side of the back end: one instruction list a direction for each card. */
#include "daq/comedi/comedi.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

#include "daq/comedi/rack.h"

#define INSTRUCTIONS_PER_INPUT 3 /* select, wait, convert */

struct label {
    char text[DS_PATH_SIZE];
};

struct backend {
    struct ds_daq daq;
    struct ds_rack rack;
    bool enabled, brake_off; /* as last written */
    bool has_failed;

    comedi_insnlist reads[DS_MAX_DEVICES];
    comedi_insn read_instructions[INSTRUCTIONS_PER_INPUT * DS_MAX_CHANNELS + DS_MAX_STOPS];
    lsampl_t settling_ns[DS_MAX_CHANNELS];

    /* The loop cannot format. */
    struct label reading[DS_MAX_DEVICES];
    struct label writing[DS_MAX_PINS];
};

/* How one tick's reads or writes are going. It keeps the first failure. */
struct outcome {
    struct backend *backend;
    bool failed;
};

static void note_failure(struct outcome *outcome, const struct label *what, int error_number)
{
    if (!outcome->failed)
        outcome->backend->daq.failure = (struct ds_daq_failure){what->text, error_number};
    outcome->failed = true;
    outcome->backend->has_failed = true;
}

static void note_write_failure(struct outcome *outcome, const struct ds_pin *pin, int error_number)
{
    const struct backend *backend = outcome->backend;

    note_failure(outcome, &backend->writing[pin - backend->rack.pins], error_number);
}

static bool run_list(const struct ds_card *card, comedi_insnlist *list)
{
    errno = EIO; /* for a short count */
    return list->n_insns == 0 || comedi_do_insnlist(card->handle, list) == (int)list->n_insns;
}

static bool is_saturated(const struct ds_pin *pin)
{
    return pin->wire.type == DS_WIRE_ANALOG && (pin->code == 0 || pin->code >= pin->maxdata);
}

static const char *find_open_stop(struct ds_rack *rack, const bool *fresh)
{
    for (struct ds_pin *pin = rack->stops; pin < rack->stops + rack->stop_count; pin++) {
        if (fresh[pin->wire.device] && pin->ops->decode(pin) == 0)
            return pin->wire.signal.name;
    }
    return NULL;
}

/* The inputs of a card that fails keep the values that they had. */
static bool read_inputs(struct ds_daq *daq, double *values, uint64_t *saturated)
{
    struct backend *backend = (struct backend *)daq;
    struct ds_rack *rack = &backend->rack;
    struct outcome outcome = {backend, false};
    bool fresh[DS_MAX_DEVICES];

    for (size_t device = 0; device < DS_MAX_DEVICES; device++) {
        fresh[device] = run_list(&rack->cards[device], &backend->reads[device]);
        if (!fresh[device])
            note_failure(&outcome, &backend->reading[device], errno);
    }

    daq->open_stop = find_open_stop(rack, fresh);
    *saturated = 0;
    for (size_t i = 0; i < rack->input_count; i++) {
        struct ds_pin *pin = &rack->inputs[i];

        if (!fresh[pin->wire.device])
            continue;
        values[i] = pin->ops->decode(pin);
        *saturated |= (uint64_t)is_saturated(pin) << i;
    }
    return !outcome.failed;
}

/* Gives the outputs that have a code to write. */
static uint64_t encode_outputs(struct outcome *outcome, const struct ds_daq_command *command)
{
    struct ds_rack *rack = &outcome->backend->rack;
    uint64_t ready = 0;

    for (size_t i = 0; i < rack->output_count; i++) {
        struct ds_pin *pin = &rack->outputs[i];

        if (!(command->driven >> i & 1))
            continue;
        if (!isfinite(command->values[i])) {
            note_write_failure(outcome, pin, EDOM);
            continue;
        }
        pin->code = pin->ops->encode(pin, command->values[i]);
        ready |= UINT64_C(1) << i;
    }
    return ready;
}

static bool write_alone(struct outcome *outcome, struct ds_pin *pin)
{
    if (ds_pin_transfer(pin, INSN_WRITE))
        return true;

    note_write_failure(outcome, pin, errno);
    return false;
}

/* Gives the line if it is on that card, with its code set; else NULL. */
static struct ds_pin *encode_line(struct ds_rack *rack, size_t device, enum ds_line_role role,
                                  bool value)
{
    struct ds_pin *line = rack->lines[role];

    if (!line || line->wire.device != device)
        return NULL;

    line->code = line->ops->encode(line, value);
    return line;
}

/* Gives how many there are. The brake only keeps its level here. */
static unsigned list_pins(struct backend *backend, size_t device, uint64_t ready,
                          const struct ds_daq_command *command, struct ds_pin **pins)
{
    struct ds_rack *rack = &backend->rack;
    unsigned count = 0;

    pins[count] =
        encode_line(rack, device, DS_LINE_BRAKE, backend->brake_off && command->brake_off);
    count += pins[count] != NULL;
    for (size_t i = 0; i < rack->output_count; i++) {
        if ((ready >> i & 1) && rack->outputs[i].wire.device == device)
            pins[count++] = &rack->outputs[i];
    }
    pins[count] = encode_line(rack, device, DS_LINE_HEARTBEAT, command->heartbeat);
    return count + (pins[count] != NULL);
}

/* The drive is not switched on over an output that missed its value. */
static bool may_enable(const struct outcome *outcome, const struct ds_daq_command *command)
{
    return command->enable && (outcome->backend->enabled || !outcome->failed);
}

static void write_card(struct outcome *outcome, size_t device, uint64_t ready,
                       const struct ds_daq_command *command)
{
    struct backend *backend = outcome->backend;
    struct ds_rack *rack = &backend->rack;
    struct ds_pin *pins[DS_MAX_CHANNELS + DS_LINE_ROLES];
    comedi_insn instructions[DS_MAX_CHANNELS + DS_LINE_ROLES];
    unsigned count = list_pins(backend, device, ready, command, pins);
    bool enable = may_enable(outcome, command);
    struct ds_pin *line = encode_line(rack, device, DS_LINE_ENABLE, enable);

    for (unsigned i = 0; i < count; i++)
        instructions[i] = ds_pin_instruction(pins[i], INSN_WRITE);
    if (line)
        instructions[count] = ds_pin_instruction(line, INSN_WRITE);
    if (run_list(&rack->cards[device], &(comedi_insnlist){count + (line != NULL), instructions})) {
        backend->enabled = line ? enable : backend->enabled;
        return;
    }

    /* A list stops at its first failure, and does not say where. */
    for (unsigned i = 0; i < count; i++)
        write_alone(outcome, pins[i]);
    enable = may_enable(outcome, command);
    if (encode_line(rack, device, DS_LINE_ENABLE, enable) && write_alone(outcome, line))
        backend->enabled = enable;
}

/* With a call of its own, which no other output's failure can cut off. */
static void move_brake(struct outcome *outcome, bool off)
{
    struct backend *backend = outcome->backend;
    struct ds_pin *brake = backend->rack.lines[DS_LINE_BRAKE];

    if (!brake || backend->brake_off == off)
        return;

    brake->code = brake->ops->encode(brake, off);
    if (write_alone(outcome, brake))
        backend->brake_off = off;
}

static bool write_outputs(struct ds_daq *daq, const struct ds_daq_command *command)
{
    struct backend *backend = (struct backend *)daq;
    const struct ds_rack *rack = &backend->rack;
    const struct ds_pin *enable = rack->lines[DS_LINE_ENABLE];
    struct outcome outcome = {backend, false};
    uint64_t ready = encode_outputs(&outcome, command);
    size_t last = enable ? enable->wire.device : DS_MAX_DEVICES - 1;

    if (!command->brake_off)
        move_brake(&outcome, false);

    /* The card with the enable line comes last. */
    for (size_t i = 1; i <= DS_MAX_DEVICES; i++) {
        size_t device = (last + i) % DS_MAX_DEVICES;

        if (rack->cards[device].handle)
            write_card(&outcome, device, ready, command);
    }

    if (command->brake_off && !outcome.failed)
        move_brake(&outcome, true);
    return !outcome.failed;
}

static void close_backend(struct ds_daq *daq)
{
    struct backend *backend = (struct backend *)daq;

    ds_rack_close(&backend->rack);
    free(backend);
}

static void plan_input(struct backend *backend, size_t input, comedi_insnlist *list)
{
    struct ds_pin *pin = &backend->rack.pins[input];
    comedi_insn convert = ds_pin_instruction(pin, INSN_READ);

    if (pin->wire.settling > 0) {
        comedi_insn select = convert;
        lsampl_t *wait = &backend->settling_ns[input];

        /* A read of no samples switches the multiplexer. The kernel waits whole microseconds. */
        select.n = 0;
        *wait = 1000 * (lsampl_t)ceil(pin->wire.settling * 1e6 - 1e-9);
        list->insns[list->n_insns++] = select;
        list->insns[list->n_insns++] = (comedi_insn){.insn = INSN_WAIT, .n = 1, .data = wait};
    }
    list->insns[list->n_insns++] = convert;
}

static void plan_reads(struct backend *backend)
{
    const struct ds_rack *rack = &backend->rack;
    comedi_insn *next = backend->read_instructions;

    for (size_t device = 0; device < DS_MAX_DEVICES; device++) {
        comedi_insnlist *list = &backend->reads[device];

        list->insns = next;
        for (size_t i = 0; i < rack->input_count + rack->stop_count; i++) {
            if (rack->pins[i].wire.device == device)
                plan_input(backend, i, list);
        }
        next += list->n_insns;
    }
}

static void make_labels(struct backend *backend)
{
    const struct ds_rack *rack = &backend->rack;

    for (size_t i = 0; i < DS_MAX_DEVICES; i++)
        ds_text_format(backend->reading[i].text, DS_PATH_SIZE, "reading %s",
                       rack->cards[i].device.path);
    for (size_t i = 0; i < rack->pin_count; i++)
        ds_text_format(backend->writing[i].text, DS_PATH_SIZE, "writing %s to %s",
                       rack->pins[i].wire.signal.name, rack->pins[i].card->device.path);
}

static const struct ds_daq_ops ops = {
    .read = read_inputs, .write = write_outputs, .close = close_backend};

static struct ds_daq *open_backend(const struct ds_daq_request *request, struct ds_error *error)
{
    struct backend *backend = calloc(1, sizeof *backend);

    if (!backend) {
        ds_error_set(error, "out of memory");
        return NULL;
    }

    struct ds_rack *rack = &backend->rack;

    if (!ds_rack_open(rack, request, error)) {
        close_backend(&backend->daq);
        return NULL;
    }
    plan_reads(backend);
    make_labels(backend);

    backend->daq.ops = &ops;
    backend->daq.brake_delay = ds_bench_brake_delay(request->bench);
    backend->daq.heartbeat_period = ds_bench_heartbeat_period(request->bench);
    ds_rack_describe(rack, &backend->daq);
    for (size_t i = 0; i < DS_MAX_CHANNELS; i++)
        backend->daq.found[i] =
            i < rack->output_count ? rack->outputs[i].ops->read_back(&rack->outputs[i]) : NAN;
    return &backend->daq;
}

const struct ds_daq_type ds_comedi_type = {
    .name = "comedi", .hardware = true, .open = open_backend};

bool ds_comedi_is_unfit(const struct ds_daq_request *request)
{
    struct ds_rack *rack = calloc(1, sizeof *rack);
    struct ds_error ignored;
    bool unfit = rack && !ds_rack_open(rack, request, &ignored) && ds_rack_is_unfit(rack);

    if (rack)
        ds_rack_close(rack);
    free(rack);
    return unfit;
}

void ds_comedi_keep_counts(const struct ds_daq *daq, struct ds_counts *counts)
{
    const struct backend *backend = (const struct backend *)daq;

    if (daq->ops == &ops)
        ds_counts_keep(counts, &backend->rack, !backend->has_failed);
    else
        counts->count = 0;
}

void ds_comedi_resume_counts(struct ds_daq *daq, const struct ds_counts *counts)
{
    if (daq->ops == &ops)
        ds_counts_resume(counts, &((struct backend *)daq)->rack, daq->warning);
}
