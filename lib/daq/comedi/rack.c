#include "daq/comedi/rack.h"

static bool find_channel(const struct ds_channels *channels, const char *name, size_t *index,
                         struct ds_error *error)
{
    for (*index = 0; *index < channels->count; ++*index) {
        if (ds_text_equal(channels->at[*index].name, name))
            return true;
    }
    return DS_FAIL(error, "the bench file has no channel %s", name);
}

static bool check_beside(struct ds_pin *pin, const struct ds_pin *other, struct ds_error *error)
{
    const struct ds_wire *wire = &pin->wire;

    if (other->card != pin->card || other->subdevice != pin->subdevice)
        return true;
    if (!ds_pin_check_apart(pin, other, error))
        return false;

    if (!wire->output && pin->card->calibration &&
        CR_RANGE(pin->chanspec) != CR_RANGE(other->chanspec) &&
        !ds_card_has_flag(pin->card, pin->subdevice, SDF_SOFT_CALIBRATED))
        ds_card_warn(pin->card,
                     "%s and %s use different ranges, but the trimmers of %s may hold the "
                     "calibration of only the last; give them the same range",
                     other->wire.signal.name, wire->signal.name, pin->card->device.path);
    return true;
}

/* `limits` is NULL but for an output of the test. */
static bool add_pin(struct ds_rack *rack, const struct ds_bench *bench, const struct ds_wire *wire,
                    const struct ds_limits *limits, struct ds_error *error)
{
    struct ds_card *card = &rack->cards[wire->device];
    struct ds_pin *pin = &rack->pins[rack->pin_count];

    if (!card->handle && (!ds_card_open(card, ds_bench_device(bench, wire->device), error) ||
                          !ds_card_reserve(card, error) || !ds_card_load_calibration(card, error)))
        return false;

    if (!ds_pin_bind(pin, card, wire, error) || !ds_card_claim(card, pin->subdevice, error) ||
        (limits && wire->type == DS_WIRE_ANALOG && !ds_analog_check_limits(pin, limits, error)))
        return ds_pin_blame(pin, error);
    for (size_t i = 0; i < rack->pin_count; i++) {
        if (!check_beside(pin, &rack->pins[i], error))
            return ds_pin_blame(pin, error);
    }
    rack->pin_count++;
    return true;
}

static bool add_pins(struct ds_rack *rack, const struct ds_daq_request *request,
                     struct ds_error *error)
{
    const struct ds_bench *bench = request->bench;
    size_t index = 0;

    rack->inputs = rack->pins;
    rack->input_count = request->inputs.count;
    for (size_t i = 0; i < rack->input_count; i++) {
        if (!find_channel(ds_bench_inputs(bench), request->inputs.at[i].name, &index, error) ||
            !add_pin(rack, bench, ds_bench_input_wire(bench, index), NULL, error))
            return false;
    }

    rack->stops = &rack->pins[rack->pin_count];
    rack->stop_count = ds_bench_stop_count(bench);
    for (size_t i = 0; i < rack->stop_count; i++) {
        if (!add_pin(rack, bench, ds_bench_stop(bench, i), NULL, error))
            return false;
    }

    rack->outputs = &rack->pins[rack->pin_count];
    rack->output_count = request->outputs.count;
    for (size_t i = 0; i < rack->output_count; i++) {
        if (!find_channel(ds_bench_outputs(bench), request->outputs.at[i].name, &index, error) ||
            !add_pin(rack, bench, ds_bench_output_wire(bench, index), ds_bench_limits(bench, index),
                     error))
            return false;
    }
    return true;
}

static bool add_lines(struct ds_rack *rack, const struct ds_bench *bench, struct ds_error *error)
{
    for (enum ds_line_role role = 0; role < DS_LINE_ROLES; role++) {
        const struct ds_wire *wire = ds_bench_line(bench, role);

        rack->lines[role] = wire ? &rack->pins[rack->pin_count] : NULL;
        if (wire && !add_pin(rack, bench, wire, NULL, error))
            return false;
    }
    return true;
}

static bool check_heartbeat(const struct ds_daq_request *request, struct ds_error *error)
{
    double period = ds_bench_heartbeat_period(request->bench);

    if (period > 0 && period < 2 * request->period * (1 - 1e-9))
        return DS_FAIL(error,
                       "the bench's heartbeat has a period of %g ms, which is under two ticks; "
                       "raise loop.rate to %g Hz",
                       period * 1e3, 2 / period);
    return true;
}

static bool check_settling(const struct ds_rack *rack, double period, struct ds_error *error)
{
    double total = 0;

    for (size_t i = 0; i < rack->input_count; i++)
        total += rack->inputs[i].wire.settling;
    if (total >= period)
        return DS_FAIL(error,
                       "the inputs settle for %g us in all, but a tick lasts %g us; shorten "
                       "settling in the bench file, or lower loop.rate",
                       total * 1e6, period * 1e6);
    return true;
}

/* A drive that a dead daemon left on may be holding a load. */
static double time_to_grip(const struct ds_rack *rack)
{
    struct ds_pin *enable = rack->lines[DS_LINE_ENABLE];
    const struct ds_pin *brake = rack->lines[DS_LINE_BRAKE];

    return brake && enable && enable->ops->read_back(enable) != 0 ? brake->wire.time : 0;
}

/* Goes on past a line that fails, and reports the first. */
static bool lower_lines(struct ds_rack *rack, double grip, struct ds_error *error)
{
    struct ds_error later;
    bool lowered = true;

    for (enum ds_line_role role = 0; role < DS_LINE_ROLES; role++) {
        struct ds_pin *line = rack->lines[role];
        struct ds_error *report = lowered ? error : &later;

        if (role == DS_LINE_ENABLE && grip > 0)
            ds_pin_wait(grip);
        if (line && !ds_digital_drive(line, 0, report))
            lowered = ds_pin_blame(line, report);
    }
    return lowered;
}

/* Counters come last, so that an opening which fails leaves them counting as they were. */
static bool prepare_pins(struct ds_rack *rack, bool counters, struct ds_error *error)
{
    for (struct ds_pin *pin = rack->pins; pin < rack->outputs + rack->output_count; pin++) {
        if ((pin->wire.type == DS_WIRE_COUNTER) == counters && !pin->ops->prepare(pin, error))
            return ds_pin_blame(pin, error);
    }
    return true;
}

/* On some cards, setting one line's direction changes its neighbours' directions and levels. */
static bool recheck_lines(struct ds_rack *rack, struct ds_error *error)
{
    if (!lower_lines(rack, 0, error))
        return false;

    for (struct ds_pin *pin = rack->inputs; pin < rack->outputs; pin++) {
        if (pin->wire.type == DS_WIRE_DIGITAL && !ds_digital_check_input(pin, error)) {
            struct ds_error ignored;

            /* Leaves the card not driving against the sensor. */
            pin->ops->prepare(pin, &ignored);
            return ds_pin_blame(pin, error);
        }
    }
    return true;
}

bool ds_rack_open(struct ds_rack *rack, const struct ds_daq_request *request,
                  struct ds_error *error)
{
    if (!request->bench)
        return DS_FAIL(error, "the comedi back end needs a bench file; give daq.bench");

    return add_pins(rack, request, error) && add_lines(rack, request->bench, error) &&
           check_settling(rack, request->period, error) && check_heartbeat(request, error) &&
           lower_lines(rack, time_to_grip(rack), error) && prepare_pins(rack, false, error) &&
           recheck_lines(rack, error) && prepare_pins(rack, true, error);
}

bool ds_rack_is_unfit(const struct ds_rack *rack)
{
    for (size_t i = 0; i < DS_MAX_DEVICES; i++) {
        if (rack->cards[i].unavailable)
            return false;
    }
    return true;
}

void ds_rack_close(struct ds_rack *rack)
{
    for (size_t i = 0; i < DS_MAX_DEVICES; i++)
        ds_card_close(&rack->cards[i]);
}

void ds_rack_describe(const struct ds_rack *rack, struct ds_daq *daq)
{
    for (const struct ds_card *card = rack->cards; card < rack->cards + DS_MAX_DEVICES; card++) {
        if (!card->handle)
            continue;

        ds_text_append(daq->card, sizeof daq->card, "%s%s (%s) at %s", *daq->card ? ", " : "",
                       comedi_get_board_name(card->handle), comedi_get_driver_name(card->handle),
                       card->device.path);
        if (*card->warning)
            ds_text_append(daq->warning, sizeof daq->warning, "%s%s", *daq->warning ? "; " : "",
                           card->warning);
    }
}
