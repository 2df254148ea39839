/* Analogue channels. "Volts" stands for amperes too, where the wire carries a current. */
#include <math.h>

#include "daq/comedi/pin.h"

#define RANGE_TOLERANCE 1e-6      /* of the span; the kernel states ranges in millionths */
#define CALIBRATION_TOLERANCE 0.2 /* of the span; an NI M series card is about 0.03 off */
#define BISECTIONS 64

/* comedi_from_physical would cast the result to a code before it can be clamped. */
static double evaluate(const comedi_polynomial_t *curve, double x)
{
    double sum = curve->coefficients[curve->order];

    for (unsigned power = curve->order; power-- > 0;)
        sum = sum * (x - curve->expansion_origin) + curve->coefficients[power];
    return sum;
}

static bool is_stated_by_card(const comedi_range *range)
{
    return range->unit == UNIT_volt || range->unit == UNIT_mA;
}

static bool is_same_range(const comedi_range *offered, const struct ds_wire_range *wanted)
{
    double size = wanted->current ? 1e-3 : 1;
    double tolerance = RANGE_TOLERANCE * (wanted->max - wanted->min);

    return offered->unit == (wanted->current ? UNIT_mA : UNIT_volt) &&
           fabs(offered->min * size - wanted->min) <= tolerance &&
           fabs(offered->max * size - wanted->max) <= tolerance;
}

static void list_range(char out[DS_TEXT_SIZE], int index, const comedi_range *range)
{
    char text[DS_PATH_SIZE];

    if (is_stated_by_card(range))
        ds_text_format(text, sizeof text, "%g to %g %s", range->min, range->max,
                       range->unit == UNIT_mA ? "mA" : "V");
    else
        ds_text_format(text, sizeof text, "one set by jumpers or a reference");
    ds_text_append(text, sizeof text, " (index %d)", index);
    ds_text_list(out, DS_TEXT_SIZE, text);
}

static bool find_range(const struct ds_pin *pin, unsigned *index, struct ds_error *error)
{
    const struct ds_wire_range *wanted = &pin->wire.range;
    comedi_t *handle = pin->card->handle;
    unsigned channel = (unsigned)pin->wire.channel;
    char offered[DS_TEXT_SIZE] = "";

    for (int i = 0; i < comedi_get_n_ranges(handle, pin->subdevice, channel); i++) {
        const comedi_range *range = comedi_get_range(handle, pin->subdevice, channel, (unsigned)i);

        if (!range)
            continue;
        if (is_same_range(range, wanted) ? wanted->index < 0 || wanted->index == i
                                         : !is_stated_by_card(range) && wanted->index == i) {
            *index = (unsigned)i;
            return true;
        }
        list_range(offered, i, range);
    }
    return DS_FAIL(error, "there is no range of %g to %g %s%s; the card offers %s", wanted->min,
                   wanted->max, wanted->current ? "A" : "V",
                   wanted->index < 0 ? "" : " at that index", offered);
}

/* The kernel accepts any reference, whether or not the card has it. */
static bool check_reference(const struct ds_pin *pin, struct ds_error *error)
{
    const struct ds_wire *wire = &pin->wire;
    char offered[DS_TEXT_SIZE] = "";

    if (wire->reference == AREF_DIFF && ds_card_is_ni_mio(pin->card) && (wire->channel & 8))
        return DS_FAIL(error,
                       "channel %d is the minus side of a differential pair; give channel %d",
                       wire->channel, wire->channel - 8);
    if (ds_card_has_reference(pin->card, pin->subdevice, wire->reference))
        return true;

    for (int i = 0; ds_wire_references[i]; i++) {
        if (ds_card_has_reference(pin->card, pin->subdevice, i))
            ds_text_list(offered, sizeof offered, ds_wire_references[i]);
    }
    if (!*offered && wire->reference == AREF_GROUND)
        return true;
    return DS_FAIL(error, "there is no reference %s; the card offers %s",
                   ds_wire_references[wire->reference], *offered ? offered : "ground");
}

static comedi_polynomial_t nominal_curve(const struct ds_pin *pin)
{
    const struct ds_wire_range *range = &pin->wire.range;
    double step = (range->max - range->min) / pin->maxdata;

    if (pin->wire.output)
        return (comedi_polynomial_t){{0, 1 / step}, .expansion_origin = range->min, .order = 1};
    return (comedi_polynomial_t){{range->min, step}, .order = 1};
}

static bool is_plausible(const struct ds_pin *pin, const comedi_polynomial_t *curve)
{
    const struct ds_wire_range *range = &pin->wire.range;
    double span = range->max - range->min;

    if (curve->order >= COMEDI_MAX_NUM_POLYNOMIAL_COEFFICIENTS)
        return false;

    for (int quarter = 0; quarter <= 4; quarter++) {
        double fraction = quarter / 4.0;
        double calibrated = pin->wire.output
                                ? evaluate(curve, range->min + fraction * span) / pin->maxdata
                                : (evaluate(curve, fraction * pin->maxdata) - range->min) / span;

        if (!(fabs(calibrated - fraction) <= CALIBRATION_TOLERANCE))
            return false;
    }
    return true;
}

static void take_soft_calibration(struct ds_pin *pin)
{
    struct ds_card *card = pin->card;
    comedi_polynomial_t curve;

    if (!card->calibration)
        ds_card_warn(card,
                     "%s has no calibration file, so its values may be 5 %% off; run "
                     "comedi_soft_calibrate -f %s",
                     card->device.path, card->device.path);
    else if (comedi_get_softcal_converter(
                 pin->subdevice, CR_CHAN(pin->chanspec), CR_RANGE(pin->chanspec),
                 pin->wire.output ? COMEDI_FROM_PHYSICAL : COMEDI_TO_PHYSICAL, card->calibration,
                 &curve) == 0 &&
             is_plausible(pin, &curve))
        pin->curve = curve;
    else
        ds_card_warn(card,
                     "%s has no usable entry for %s, whose values may be 5 %% off; run "
                     "comedi_soft_calibrate -f %s",
                     card->calibration_path, pin->wire.signal.name, card->device.path);
}

static bool bind_analog(struct ds_pin *pin, struct ds_error *error)
{
    const struct ds_wire *wire = &pin->wire;
    unsigned range = 0;

    if (!find_range(pin, &range, error) || (!wire->output && !check_reference(pin, error)))
        return false;

    pin->chanspec = CR_PACK((unsigned)wire->channel, range, (unsigned)wire->reference);
    pin->curve = nominal_curve(pin);
    if (ds_card_has_flag(pin->card, pin->subdevice, SDF_SOFT_CALIBRATED))
        take_soft_calibration(pin);

    /*
     * A driver reads back code 0 until the first write, although the output then stands at 0 V
     * rather than at the bottom of a bipolar range. Never writing that code tells the two apart.
     */
    pin->lowest_code = wire->range.min < 0;
    return true;
}

/* Hard calibration: writes the file's values to the card's trimmers. */
static bool prepare(struct ds_pin *pin, struct ds_error *error)
{
    struct ds_card *card = pin->card;

    (void)error;
    if (card->calibration && !ds_card_has_flag(card, pin->subdevice, SDF_SOFT_CALIBRATED) &&
        comedi_apply_parsed_calibration(card->handle, pin->subdevice, CR_CHAN(pin->chanspec),
                                        CR_RANGE(pin->chanspec), CR_AREF(pin->chanspec),
                                        card->calibration) < 0)
        ds_card_warn(card, "%s could not be applied to %s; run comedi_calibrate -f %s",
                     card->calibration_path, pin->wire.signal.name, card->device.path);
    return true;
}

static double value_of(const struct ds_pin *pin, double volts)
{
    return pin->wire.scale * (volts - pin->wire.offset);
}

static double volts_of(const struct ds_pin *pin, double value)
{
    return ds_wire_raw(&pin->wire, value);
}

static double decode(struct ds_pin *pin)
{
    return value_of(pin, comedi_to_physical(pin->code, &pin->curve));
}

/* A polynomial may turn back far outside the range that it was fitted on. */
static double margin_of(const struct ds_wire_range *range)
{
    return CALIBRATION_TOLERANCE * (range->max - range->min);
}

static lsampl_t encode(const struct ds_pin *pin, double value)
{
    const struct ds_wire_range *range = &pin->wire.range;
    double margin = margin_of(range);
    double volts = fmin(fmax(volts_of(pin, value), range->min - margin), range->max + margin);
    double code = nearbyint(evaluate(&pin->curve, volts));

    return (lsampl_t)fmin(fmax(code, pin->lowest_code), pin->maxdata);
}

/* A calibration file need not hold an output's curve in this direction. */
static double output_volts(const struct ds_pin *pin, lsampl_t code)
{
    const struct ds_wire_range *range = &pin->wire.range;
    double low = range->min - margin_of(range);
    double high = range->max + margin_of(range);

    for (int i = 0; i < BISECTIONS; i++) {
        double middle = (low + high) / 2;

        if (evaluate(&pin->curve, middle) < code)
            low = middle;
        else
            high = middle;
    }
    return high;
}

static double read_back(struct ds_pin *pin)
{
    if (!ds_pin_transfer(pin, INSN_READ) || pin->code > pin->maxdata)
        return NAN;

    pin->unwritten = pin->code < pin->lowest_code;
    return pin->unwritten ? NAN : value_of(pin, output_volts(pin, pin->code));
}

bool ds_analog_check_limits(const struct ds_pin *pin, const struct ds_limits *limits,
                            struct ds_error *error)
{
    const char *unit = ds_wire_raw_unit(&pin->wire);
    double low = fmin(volts_of(pin, limits->min), volts_of(pin, limits->max));
    double high = fmax(volts_of(pin, limits->min), volts_of(pin, limits->max));
    double bottom = output_volts(pin, 0);
    double top = output_volts(pin, pin->maxdata);
    double half_step = (top - bottom) / pin->maxdata / 2;

    if (low >= bottom - half_step && high <= top + half_step)
        return true;
    return DS_FAIL(error,
                   "its limits need %g to %g %s, but its range gives %.4f to %.4f %s; tighten the "
                   "limits or choose a wider range",
                   low, high, unit, bottom, top, unit);
}

const struct ds_pin_ops ds_analog_ops = {.bind = bind_analog,
                                         .prepare = prepare,
                                         .decode = decode,
                                         .encode = encode,
                                         .read_back = read_back};
