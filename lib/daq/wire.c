#include "daq/wire.h"

#include <math.h>

#define MAX_INDEX 0xffff
#define MAX_RANGE_INDEX 0xff
#define MAX_PFI 15
#define MAX_SETTLING 99e-6  /* the kernel refuses a longer wait */
#define MAX_BRAKE_DELAY 1.0 /* opening a card may wait this long, under the watchdog */

struct stated {
    struct ds_wire wire;
    const char *device;
    int quantity;
    double sensitivity;
    double range_limit;
};

#define FIELD(name) offsetof(struct stated, name)

const char *const ds_wire_references[] = {"ground", "common", "differential", "other", NULL};

static const char *const input_types[] = {"analog", "digital", "counter", NULL};
static const char *const output_types[] = {"analog", "digital", NULL};
static const char *const quantities[] = {"voltage", "current", NULL};
static const char *const levels[] = {"high", "low", NULL};
static const char *const encoder_modes[] = {"x1", "x2", "x4", NULL};

static const struct ds_param input_params[] = {
    {"type", "The kind of channel.", FIELD(wire.type), DS_PARAM_CHOICE, .fallback = "analog",
     .choices = input_types},
    {0},
};

static const struct ds_param output_params[] = {
    {"type", "The kind of channel.", FIELD(wire.type), DS_PARAM_CHOICE, .fallback = "analog",
     .choices = output_types},
    {0},
};

static const struct ds_param address_params[] = {
    {"device", "Its name under devices; needed where there are several.", FIELD(device),
     DS_PARAM_TEXT, .flags = DS_PARAM_OPTIONAL},
    {"subdevice", "As comedi_board_info numbers it; the first of the right kind unless stated.",
     FIELD(wire.subdevice), DS_PARAM_INTEGER, .flags = DS_PARAM_OPTIONAL, .max = MAX_INDEX},
    {"channel", "The channel of that subdevice, from 0.", FIELD(wire.channel), DS_PARAM_INTEGER,
     .max = MAX_INDEX},
    {0},
};

static const struct ds_param unit_params[] = {
    {"unit", "The SI unit of the signal.", FIELD(wire.signal.unit), .kind = DS_PARAM_UNIT},
    {0},
};

static const struct ds_param quantity_params[] = {
    {"electrical", "Whether the wire carries a voltage or a current.", FIELD(quantity),
     DS_PARAM_CHOICE, .fallback = "voltage", .choices = quantities},
    {0},
};

static const struct ds_param gain_params[] = {
    {"sensitivity", "What the card sees for each unit of the signal, as in 100 mV/g or 200 /mm.",
     FIELD(sensitivity), .unit = "X/U", .flags = DS_PARAM_OPTIONAL, .alternative = "scale"},
    {"scale", "The signal for each volt, ampere or count, as in 2 mm/V or 5 um.", FIELD(wire.scale),
     .unit = "U/X", .flags = DS_PARAM_OPTIONAL, .alternative = "sensitivity"},
    {"offset", "What the card sees when the signal is zero.", FIELD(wire.offset), .unit = "X",
     .fallback = "0"},
    {0},
};

static const struct ds_param range_params[] = {
    {"limit", "The range is plus and minus this. A plain value for range means the same.",
     FIELD(range_limit), .unit = "X", .flags = DS_PARAM_OPTIONAL | DS_PARAM_POSITIVE},
    {"min", "The lower end, where the range is not symmetric.", FIELD(wire.range.min), .unit = "X",
     .flags = DS_PARAM_OPTIONAL},
    {"max", "The upper end, where the range is not symmetric.", FIELD(wire.range.max), .unit = "X",
     .flags = DS_PARAM_OPTIONAL},
    {"index",
     "The card's number for it; needed only where jumpers or an external reference set it.",
     FIELD(wire.range.index), DS_PARAM_INTEGER, .flags = DS_PARAM_OPTIONAL, .max = MAX_RANGE_INDEX},
    {0},
};

static const struct ds_param sampling_params[] = {
    {"reference", "What the input is measured against.", FIELD(wire.reference), DS_PARAM_CHOICE,
     .fallback = "ground", .choices = ds_wire_references},
    {"settling", "The wait between switching to the channel and converting it.",
     FIELD(wire.settling), .unit = "s", .fallback = "0", .max = MAX_SETTLING},
    {0},
};

static const struct ds_param digital_params[] = {
    {"active", "The level that stands for 1.", FIELD(wire.active_low), DS_PARAM_CHOICE,
     .fallback = "high", .choices = levels},
    {0},
};

static const struct ds_param enable_params[] = {
    {"active", "The level that switches the drive on.", FIELD(wire.active_low), DS_PARAM_CHOICE,
     .choices = levels},
    {0},
};

static const struct ds_param stop_params[] = {
    {"closed", "The level while the circuit is whole. A broken wire must give the other.",
     FIELD(wire.active_low), DS_PARAM_CHOICE, .choices = levels},
    {0},
};

static const struct ds_param brake_params[] = {
    {"released", "The level that lifts the brake. A broken wire must give the other.",
     FIELD(wire.active_low), DS_PARAM_CHOICE, .choices = levels},
    {"delay", "The time that the brake takes to grip, or to lift.", FIELD(wire.time), .unit = "s",
     .max = MAX_BRAKE_DELAY},
    {0},
};

static const struct ds_param heartbeat_params[] = {
    {"period", "The time for a whole cycle, high and low; two ticks or more.", FIELD(wire.time),
     .unit = "s", .fallback = "20 ms", .max = 10, .flags = DS_PARAM_POSITIVE},
    {0},
};

static const struct ds_param encoder_params[] = {
    {"a", "The PFI line of phase A.", FIELD(wire.encoder.a), DS_PARAM_INTEGER, .max = MAX_PFI},
    {"b", "The PFI line of phase B.", FIELD(wire.encoder.b), DS_PARAM_INTEGER, .max = MAX_PFI},
    {"mode", "The counts for each cycle of phase A.", FIELD(wire.encoder.mode), DS_PARAM_CHOICE,
     .fallback = "x4", .choices = encoder_modes},
    {0},
};

static struct stated unstated(bool output)
{
    return (struct stated){.wire = {.output = output,
                                    .subdevice = -1,
                                    .scale = 1,
                                    .range = {.min = NAN, .max = NAN, .index = -1}},
                           .sensitivity = NAN,
                           .range_limit = NAN};
}

static void read_address(struct ds_section *section, const struct ds_device_names *devices,
                         struct stated *stated)
{
    char names[DS_TEXT_SIZE] = "";

    ds_section_read(section, address_params, stated);
    for (size_t i = 0; i < devices->count; i++) {
        if (stated->device ? ds_text_equal(stated->device, devices->at[i]) : devices->count == 1) {
            stated->wire.device = i;
            return;
        }
        ds_text_list(names, sizeof names, devices->at[i]);
    }
    if (devices->count > 0 && !section->malformed)
        ds_section_problem(section, "device", "%s; give one of %s",
                           stated->device ? "no such device" : "missing", names);
}

static void read_gain(struct ds_section *section, struct stated *stated)
{
    struct ds_wire *wire = &stated->wire;

    section->units_unknown |= !ds_section_read(section, unit_params, stated);
    section->units.U = wire->signal.unit;
    if (!ds_section_read(section, gain_params, stated))
        return;

    bool inverse = !isnan(stated->sensitivity);

    if (inverse)
        wire->scale = 1 / stated->sensitivity;
    if (!isnormal(wire->scale))
        ds_section_problem(section, inverse ? "sensitivity" : "scale", "must not be zero");
    else if (!inverse && !ds_section_has(section, "scale") && !section->units_unknown &&
             !ds_unit_matches(section->units.U, section->units.X))
        ds_section_problem(section, NULL, "give sensitivity or scale, as in %s",
                           wire->type == DS_WIRE_COUNTER
                               ? "sensitivity: 4000 /rev or scale: 5 um"
                               : "sensitivity: 100 mV/g or scale: 2 mm/V");
}

static void read_range(struct ds_section *channel, struct stated *stated)
{
    struct ds_section section = ds_section_open_short(channel, "range", "limit");
    struct ds_wire_range *range = &stated->wire.range;

    if (ds_section_read(&section, range_params, stated) && !section.malformed) {
        bool symmetric = !isnan(stated->range_limit);
        bool both_ways = symmetric && (!isnan(range->min) || !isnan(range->max));

        if (symmetric) {
            range->min = -stated->range_limit;
            range->max = stated->range_limit;
        }
        if (both_ways || !(range->min < range->max))
            ds_section_problem(&section, NULL,
                               "give the converter's range: 10 V for plus and minus 10 V, "
                               "or {min: 0 V, max: 10 V}");
    }
    ds_section_close(&section);
}

static void read_analog(struct ds_section *section, struct stated *stated)
{
    section->units_unknown = !ds_section_read(section, quantity_params, stated);
    stated->wire.range.current = stated->quantity != 0;
    section->units.X = ds_unit_of(stated->wire.range.current ? "A" : "V", NULL);

    read_range(section, stated);
    read_gain(section, stated);
    if (!stated->wire.output)
        ds_section_read(section, sampling_params, stated);
}

static void read_counter(struct ds_section *counter, struct stated *stated)
{
    struct ds_section section = ds_section_open(counter, "encoder");
    struct ds_wire_encoder *encoder = &stated->wire.encoder;

    read_gain(counter, stated);
    if (!section.node)
        return;

    encoder->routed = true;
    if (ds_section_read(&section, encoder_params, stated) && encoder->a == encoder->b)
        ds_section_problem(&section, "b", "phases A and B need a PFI line each");
    if (stated->wire.channel != 0)
        ds_section_problem(counter, "channel",
                           "an NI counter counts on channel 0; choose the counter with subdevice");
    ds_section_close(&section);
}

static void read_digital_limits(struct ds_section *section, struct ds_limits *limits)
{
    struct ds_error error;

    if (section->malformed || section->node->kind != DS_NODE_MAP)
        return;
    if ((!ds_section_has(section, "min") && !ds_tree_set(section->node, "min", "0", &error)) ||
        (!ds_section_has(section, "max") && !ds_tree_set(section->node, "max", "1", &error))) {
        ds_section_problem(section, NULL, "%s", error.message);
        return;
    }
    if (ds_limits_read(section, NULL, limits) &&
        (limits->min != 0 || limits->max != 1 || isfinite(limits->safe_slew) ||
         (limits->safe_value != 0 && limits->safe_value != 1)))
        ds_section_problem(section, NULL,
                           "a digital output is 0 or 1, and takes no other range or safe value, "
                           "and no slew");
}

/* `limits` is NULL for an input. */
static bool read_channel(struct ds_section *section, const struct ds_device_names *devices,
                         struct ds_wire *wire, struct ds_limits *limits)
{
    size_t problems_before = section->reader->problems->found;
    struct stated stated = unstated(limits != NULL);

    /* The type decides which other keys belong here. */
    if (section->malformed ||
        !ds_section_read(section, limits ? output_params : input_params, &stated))
        return false;

    read_address(section, devices, &stated);
    if (stated.wire.type == DS_WIRE_ANALOG)
        read_analog(section, &stated);
    else if (stated.wire.type == DS_WIRE_COUNTER)
        read_counter(section, &stated);
    else
        ds_section_read(section, digital_params, &stated);

    if (limits && stated.wire.type == DS_WIRE_DIGITAL)
        read_digital_limits(section, limits);
    else if (limits)
        ds_limits_read(section, NULL, limits);
    ds_section_close(section);

    *wire = stated.wire;
    ds_text_copy(wire->signal.name, sizeof wire->signal.name, section->node->key);
    return section->reader->problems->found == problems_before;
}

bool ds_wire_read_input(struct ds_section *section, const struct ds_device_names *devices,
                        struct ds_wire *wire)
{
    return read_channel(section, devices, wire, NULL);
}

bool ds_wire_read_output(struct ds_section *section, const struct ds_device_names *devices,
                         struct ds_wire *wire, struct ds_limits *limits)
{
    return read_channel(section, devices, wire, limits);
}

static bool read_line(struct ds_section *section, const struct ds_device_names *devices,
                      const struct ds_param *params, bool output, struct ds_wire *wire)
{
    size_t problems_before = section->reader->problems->found;
    struct stated stated = unstated(output);

    stated.wire.type = DS_WIRE_DIGITAL;
    read_address(section, devices, &stated);
    ds_section_read(section, params, &stated);
    ds_section_close(section);

    *wire = stated.wire;
    ds_text_copy(wire->signal.name, sizeof wire->signal.name, section->node->key);
    return !section->malformed && section->reader->problems->found == problems_before;
}

bool ds_wire_read_stop(struct ds_section *section, const struct ds_device_names *devices,
                       struct ds_wire *wire)
{
    return read_line(section, devices, stop_params, false, wire);
}

bool ds_wire_read_line(struct ds_section *section, const struct ds_device_names *devices,
                       enum ds_line_role role, struct ds_wire *wire)
{
    static const struct ds_param *const params[] = {[DS_LINE_BRAKE] = brake_params,
                                                    [DS_LINE_HEARTBEAT] = heartbeat_params,
                                                    [DS_LINE_ENABLE] = enable_params};

    return read_line(section, devices, params[role], true, wire);
}

double ds_wire_raw(const struct ds_wire *wire, double value)
{
    return value / wire->scale + wire->offset;
}

const char *ds_wire_raw_unit(const struct ds_wire *wire)
{
    if (wire->type == DS_WIRE_ANALOG)
        return wire->range.current ? "A" : "V";
    return wire->type == DS_WIRE_COUNTER ? "counts" : "";
}

void ds_wire_reference(const struct ds_reference *reference)
{
    static const char analog[] = "U is the signal's unit. X is V, or A for a current.";
    static const struct ds_reference_entry entries[] = {
        {"inputs.NAME", NULL, "A sensor and its channel.", input_params},
        {"inputs.NAME", NULL, NULL, address_params},
        {"inputs.NAME", "analog", analog, unit_params},
        {"inputs.NAME", "analog", NULL, quantity_params},
        {"inputs.NAME", "analog", NULL, gain_params},
        {"inputs.NAME", "analog", NULL, sampling_params},
        {"inputs.NAME.range", "analog", "One of the converter's ranges.", range_params},
        {"inputs.NAME", "digital", "Reads as 0 or 1.", digital_params},
        {"inputs.NAME", "counter",
         "Counts from where it stands when the daemon first uses it. U is the signal's unit, and X "
         "is a count.",
         unit_params},
        {"inputs.NAME", "counter", NULL, gain_params},
        {"inputs.NAME.encoder", "counter", "Sets up a counter of an NI M series card.",
         encoder_params},
        {"outputs.NAME", NULL, "An actuator and its channel.", output_params},
        {"outputs.NAME", NULL, NULL, address_params},
        {"outputs.NAME", "analog", analog, unit_params},
        {"outputs.NAME", "analog", NULL, quantity_params},
        {"outputs.NAME", "analog", NULL, gain_params},
        {"outputs.NAME", "analog", NULL, ds_limits_params},
        {"outputs.NAME.range", "analog", "One of the converter's ranges.", range_params},
        {"outputs.NAME", "digital", "Is 1 for a value of 0.5 or more.", digital_params},
        {"outputs.NAME.safe", NULL, "What the output does on a stop, a fault or a crash.",
         ds_safe_params},
        {"enable", NULL, "The digital line that switches the drive on while a test runs.",
         address_params},
        {"enable", NULL, NULL, enable_params},
        {"stops.NAME", NULL,
         "A digital input from a stop button or a limit switch. Its opening is a fault.",
         address_params},
        {"stops.NAME", NULL, NULL, stop_params},
        {"brake", NULL, "The digital line that lifts a brake while the drive has torque.",
         address_params},
        {"brake", NULL, NULL, brake_params},
        {"heartbeat", NULL,
         "A digital line that toggles while the loop is healthy, for a watchdog relay.",
         address_params},
        {"heartbeat", NULL, NULL, heartbeat_params},
    };

    for (size_t i = 0; i < DS_COUNT(entries); i++)
        reference->visit(reference->context, entries[i]);
}
