#include "daq/comedi/pin.h"

#include <errno.h>
#include <math.h>
#include <time.h>

bool ds_pin_bind(struct ds_pin *pin, struct ds_card *card, const struct ds_wire *wire,
                 struct ds_error *error)
{
    static const struct ds_pin_ops *const ops[] = {
        [DS_WIRE_ANALOG] = &ds_analog_ops,
        [DS_WIRE_DIGITAL] = &ds_digital_ops,
        [DS_WIRE_COUNTER] = &ds_counter_ops,
    };

    *pin = (struct ds_pin){
        .ops = ops[wire->type], .wire = *wire, .card = card, .chanspec = (unsigned)wire->channel};
    if (!ds_card_locate(card, wire, &pin->subdevice, error))
        return false;

    pin->maxdata = comedi_get_maxdata(card->handle, pin->subdevice, (unsigned)wire->channel);
    if (pin->maxdata == 0)
        return DS_FAIL(error, "the driver gives no resolution for this channel");
    return !pin->ops->bind || pin->ops->bind(pin, error);
}

bool ds_pin_check_apart(const struct ds_pin *pin, const struct ds_pin *other,
                        struct ds_error *error)
{
    const struct ds_wire *wire = &pin->wire;

    if (other->card == pin->card && other->subdevice == pin->subdevice &&
        other->wire.channel == wire->channel &&
        (wire->output || other->wire.output || wire->encoder.routed))
        return DS_FAIL(error, "%s has this channel already", other->wire.signal.name);
    return true;
}

bool ds_pin_blame(const struct ds_pin *pin, struct ds_error *error)
{
    ds_error_prefix(error, "%s on %s", pin->wire.signal.name, pin->card->device.path);
    return false;
}

comedi_insn ds_pin_instruction(struct ds_pin *pin, unsigned kind)
{
    return (comedi_insn){.insn = kind,
                         .n = 1,
                         .data = &pin->code,
                         .subdev = pin->subdevice,
                         .chanspec = pin->chanspec};
}

bool ds_pin_transfer(struct ds_pin *pin, unsigned kind)
{
    comedi_insn instruction = ds_pin_instruction(pin, kind);

    return comedi_do_insn(pin->card->handle, &instruction) >= 0;
}

void ds_pin_wait(double seconds)
{
    long long nanoseconds = llround(seconds * 1e9);
    struct timespec left = {nanoseconds / 1000000000, nanoseconds % 1000000000};

    while (nanosleep(&left, &left) != 0 && errno == EINTR)
        continue;
}
