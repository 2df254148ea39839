/* Encoder counters. The count starts at zero, and is unwrapped to 64 bits. */
#include "daq/comedi/pin.h"

static bool bind_counter(struct ds_pin *pin, struct ds_error *error)
{
    bool needs_routing = ds_card_is_ni_mio(pin->card);

    if (needs_routing && !pin->wire.encoder.routed)
        return DS_FAIL(error, "an NI counter stands still until it is routed; give its PFI lines, "
                              "as in encoder: {a: 8, b: 10}");
    if (!needs_routing && pin->wire.encoder.routed)
        return DS_FAIL(error, "only an NI M series card takes encoder; leave it out");
    return true;
}

static bool route(const struct ds_pin *pin, unsigned phase, unsigned source)
{
    return comedi_set_other_source(pin->card->handle, pin->subdevice, 0, phase, source) >= 0;
}

/* The index pulse stays off: it would reload the count, which unwrapping takes for motion. */
static bool start_encoder(const struct ds_pin *pin, struct ds_error *error)
{
    static const unsigned modes[] = {NI_GPCT_COUNTING_MODE_QUADRATURE_X1_BITS,
                                     NI_GPCT_COUNTING_MODE_QUADRATURE_X2_BITS,
                                     NI_GPCT_COUNTING_MODE_QUADRATURE_X4_BITS};
    const struct ds_wire_encoder *encoder = &pin->wire.encoder;
    comedi_t *handle = pin->card->handle;
    unsigned mode = modes[encoder->mode] | NI_GPCT_COUNTING_DIRECTION_HW_UP_DOWN_BITS;

    if (comedi_reset(handle, pin->subdevice) < 0)
        return ds_card_fail(pin->card, "reset the counter", error);
    for (unsigned gate = 0; gate < 2; gate++) {
        if (comedi_set_gate_source(handle, pin->subdevice, 0, gate, NI_GPCT_DISABLED_GATE_SELECT) <
            0)
            return ds_card_fail(pin->card, "switch off the counter's gates", error);
    }
    if (!route(pin, NI_GPCT_SOURCE_ENCODER_A, (unsigned)NI_GPCT_PFI_OTHER_SELECT(encoder->a)) ||
        !route(pin, NI_GPCT_SOURCE_ENCODER_B, (unsigned)NI_GPCT_PFI_OTHER_SELECT(encoder->b)) ||
        !route(pin, NI_GPCT_SOURCE_ENCODER_Z, NI_GPCT_DISABLED_OTHER_SELECT))
        return ds_card_fail(pin->card, "route the encoder's phases", error);
    if (comedi_set_counter_mode(handle, pin->subdevice, 0, mode) < 0)
        return ds_card_fail(pin->card, "set the counter's mode", error);
    return comedi_arm(handle, pin->subdevice, NI_GPCT_ARM_IMMEDIATE) >= 0 ||
           ds_card_fail(pin->card, "arm the counter", error);
}

static bool prepare(struct ds_pin *pin, struct ds_error *error)
{
    /* Setting the counter up may clear it. */
    ds_pin_transfer(pin, INSN_READ);
    pin->found_code = pin->code;

    if (pin->wire.encoder.routed && !start_encoder(pin, error))
        return false;
    if (!ds_pin_transfer(pin, INSN_READ))
        return ds_card_fail(pin->card, "read the counter", error);

    pin->previous_code = pin->code;
    if (!pin->wire.encoder.routed)
        pin->found_code = pin->code;
    return true;
}

/* Between two reads, the counter went the shorter way round. */
static int64_t counts_between(const struct ds_pin *pin, lsampl_t from, lsampl_t to)
{
    int64_t modulus = (int64_t)pin->maxdata + 1;
    int64_t forward = (((int64_t)to - from) % modulus + modulus) % modulus;

    return 2 * forward < modulus ? forward : forward - modulus;
}

void ds_counter_resume(struct ds_pin *pin, lsampl_t code, int64_t count)
{
    pin->count = count + counts_between(pin, code, pin->found_code);
}

static double decode(struct ds_pin *pin)
{
    pin->count += counts_between(pin, pin->previous_code, pin->code);
    pin->previous_code = pin->code;
    return pin->wire.scale * ((double)pin->count - pin->wire.offset);
}

const struct ds_pin_ops ds_counter_ops = {
    .bind = bind_counter, .prepare = prepare, .decode = decode};
