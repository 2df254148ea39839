/* Digital lines, whose values are 0 and 1. */
#include <math.h>

#include "daq/comedi/pin.h"

static double decode(struct ds_pin *pin)
{
    return (pin->code != 0) != pin->wire.active_low;
}

static lsampl_t encode(const struct ds_pin *pin, double value)
{
    return (value >= 0.5) != pin->wire.active_low;
}

static double read_back(struct ds_pin *pin)
{
    return ds_pin_transfer(pin, INSN_READ) ? decode(pin) : NAN;
}

static bool is_two_way(const struct ds_pin *pin)
{
    return comedi_get_subdevice_type(pin->card->handle, pin->subdevice) == COMEDI_SUBD_DIO;
}

/* False too if the driver cannot tell. */
static bool has_direction(const struct ds_pin *pin, unsigned direction)
{
    unsigned present = 0;

    return comedi_dio_get_config(pin->card->handle, pin->subdevice, pin->chanspec, &present) >= 0 &&
           present == direction;
}

/* An 8255 clears all its outputs whenever a direction is set, even to what it was. */
static bool set_direction(const struct ds_pin *pin, unsigned direction, struct ds_error *error)
{
    return !is_two_way(pin) || has_direction(pin, direction) ||
           comedi_dio_config(pin->card->handle, pin->subdevice, pin->chanspec, direction) >= 0 ||
           ds_card_fail(pin->card, "set the line's direction", error);
}

/* An NI card's PFI lines carry timing signals unless told otherwise. */
static bool route(const struct ds_pin *pin, struct ds_error *error)
{
    if (!ds_card_is_ni_mio(pin->card) || !ds_card_has_flag(pin->card, pin->subdevice, SDF_INTERNAL))
        return true;
    return comedi_set_routing(pin->card->handle, pin->subdevice, pin->chanspec,
                              NI_PFI_OUTPUT_PFI_DO) >= 0 ||
           ds_card_fail(pin->card, "route the line as a plain output", error);
}

bool ds_digital_drive(struct ds_pin *pin, double value, struct ds_error *error)
{
    /* The level goes first, or the line would show its stale latch. Some drivers refuse that. */
    pin->code = encode(pin, value);
    ds_pin_transfer(pin, INSN_WRITE);

    return route(pin, error) && set_direction(pin, COMEDI_OUTPUT, error) &&
           (ds_pin_transfer(pin, INSN_WRITE) || ds_card_fail(pin->card, "write the line", error));
}

bool ds_digital_check_input(const struct ds_pin *pin, struct ds_error *error)
{
    if (is_two_way(pin) && has_direction(pin, COMEDI_OUTPUT))
        return DS_FAIL(error, "this card sets directions by the port, and an output shares this "
                              "input's port; move one of them to another port");
    return true;
}

static bool prepare(struct ds_pin *pin, struct ds_error *error)
{
    if (!pin->wire.output)
        return set_direction(pin, COMEDI_INPUT, error);
    if (!is_two_way(pin))
        return true;

    double present = read_back(pin);

    return isnan(present) ? ds_card_fail(pin->card, "read the line", error)
                          : ds_digital_drive(pin, present, error);
}

const struct ds_pin_ops ds_digital_ops = {
    .prepare = prepare, .decode = decode, .encode = encode, .read_back = read_back};
