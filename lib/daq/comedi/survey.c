#include "daq/comedi/survey.h"

#include <math.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "daq/comedi/rack.h"
#include "rpc/json.h"

#define BOARD_MINORS 48 /* as in the kernel */

/* One card's survey. */
struct survey {
    struct ds_card card;
    size_t device;
    json_t *wires;
    size_t pin_count;
    struct ds_pin pins[DS_MAX_PINS];
};

static const char *type_name(int type)
{
    static const char *const names[] = {
        [COMEDI_SUBD_AI] = "analog in",  [COMEDI_SUBD_AO] = "analog out",
        [COMEDI_SUBD_DI] = "digital in", [COMEDI_SUBD_DO] = "digital out",
        [COMEDI_SUBD_DIO] = "digital",   [COMEDI_SUBD_COUNTER] = "counter",
    };

    return type >= 0 && type < (int)DS_COUNT(names) ? names[type] : NULL;
}

/* The kernel states the ends in millionths. A range that jumpers or a reference set has none. */
static json_t *describe_range(const comedi_range *range, int index)
{
    double parts = range->unit == UNIT_volt ? 1e6 : range->unit == UNIT_mA ? 1e9 : NAN;
    const char *unit = range->unit == UNIT_mA ? "A" : "V";

    return json_pack(
        "{si so so ss}", "index", index, "min", ds_json_number(round(range->min * 1e6) / parts),
        "max", ds_json_number(round(range->max * 1e6) / parts), "unit", isnan(parts) ? "" : unit);
}

static json_t *describe_ranges(const struct ds_card *card, unsigned subdevice)
{
    json_t *ranges = json_array();

    for (int i = 0; i < comedi_get_n_ranges(card->handle, subdevice, 0); i++) {
        const comedi_range *range = comedi_get_range(card->handle, subdevice, 0, (unsigned)i);

        if (range)
            json_array_append_new(ranges, describe_range(range, i));
    }
    return ranges;
}

static json_t *describe_references(const struct ds_card *card, unsigned subdevice)
{
    json_t *references = json_array();

    for (int i = 0; ds_wire_references[i]; i++) {
        if (ds_card_has_reference(card, subdevice, i))
            json_array_append_new(references, json_string(ds_wire_references[i]));
    }
    return references;
}

static json_t *describe_subdevice(const struct ds_card *card, unsigned index, int type)
{
    bool analog = type == COMEDI_SUBD_AI || type == COMEDI_SUBD_AO;
    double codes = comedi_get_maxdata(card->handle, index, 0) + 1.0;

    return json_pack("{si ss si si so so}", "index", (int)index, "type", type_name(type),
                     "channels", comedi_get_n_channels(card->handle, index), "bits",
                     (int)ceil(log2(codes)), "ranges",
                     analog ? describe_ranges(card, index) : json_array(), "references",
                     type == COMEDI_SUBD_AI ? describe_references(card, index) : json_array());
}

static json_t *describe_subdevices(const struct ds_card *card)
{
    json_t *subdevices = json_array();

    for (int i = 0; card->handle && i < comedi_get_n_subdevices(card->handle); i++) {
        int type = comedi_get_subdevice_type(card->handle, (unsigned)i);

        if (type_name(type))
            json_array_append_new(subdevices, describe_subdevice(card, (unsigned)i, type));
    }
    return subdevices;
}

static const char *calibration_kind(const struct ds_card *card)
{
    const char *kind = "none";

    for (int i = 0; card->handle && i < comedi_get_n_subdevices(card->handle); i++) {
        if (ds_card_has_flag(card, (unsigned)i, SDF_SOFT_CALIBRATED))
            return "software";
        if (comedi_get_subdevice_type(card->handle, (unsigned)i) == COMEDI_SUBD_CALIB)
            kind = "trimmers";
    }
    return kind;
}

/* `problem` is NULL unless the file could not be loaded. */
static json_t *describe_calibration(const struct ds_card *card, const char *problem)
{
    return json_pack("{ss so so so}", "kind", calibration_kind(card), "file",
                     ds_json_text(card->calibration ? card->calibration_path : NULL), "problem",
                     ds_json_text(problem), "warning",
                     ds_json_text(*card->warning ? card->warning : NULL));
}

static bool try_wire(struct survey *survey, const struct ds_wire *wire,
                     const struct ds_limits *limits, struct ds_error *error)
{
    struct ds_pin *pin = &survey->pins[survey->pin_count];

    if (!ds_pin_bind(pin, &survey->card, wire, error) ||
        (limits && wire->type == DS_WIRE_ANALOG && !ds_analog_check_limits(pin, limits, error)))
        return false;
    for (size_t i = 0; i < survey->pin_count; i++) {
        if (!ds_pin_check_apart(pin, &survey->pins[i], error))
            return false;
    }
    survey->pin_count++;
    return true;
}

/* `wire` may be NULL, and `limits` is NULL but for an output. */
static void add_wire(struct survey *survey, const char *role, const struct ds_wire *wire,
                     const struct ds_limits *limits)
{
    struct ds_error error;
    unsigned subdevice = 0;

    if (!wire || wire->device != survey->device)
        return;

    bool open = survey->card.handle != NULL;
    bool located = open && ds_card_locate(&survey->card, wire, &subdevice, &error);
    bool fits = !open || (located && try_wire(survey, wire, limits, &error));

    json_array_append_new(
        survey->wires,
        json_pack("{ss ss so si ss so so ss so}", "name", wire->signal.name, "role", role,
                  "subdevice", located ? json_integer(subdevice) : json_null(), "channel",
                  wire->channel, "unit", ds_unit_text(wire->signal.unit).text, "min",
                  ds_json_number(wire->range.min), "max", ds_json_number(wire->range.max),
                  "raw_unit", ds_wire_raw_unit(wire), "problem",
                  ds_json_text(fits ? NULL : error.message)));
}

static void add_wires(struct survey *survey, const struct ds_bench *bench)
{
    for (size_t i = 0; i < ds_bench_inputs(bench)->count; i++)
        add_wire(survey, "input", ds_bench_input_wire(bench, i), NULL);
    for (size_t i = 0; i < ds_bench_stop_count(bench); i++)
        add_wire(survey, "stop", ds_bench_stop(bench, i), NULL);
    for (size_t i = 0; i < ds_bench_outputs(bench)->count; i++)
        add_wire(survey, "output", ds_bench_output_wire(bench, i), ds_bench_limits(bench, i));
    add_wire(survey, "enable", ds_bench_line(bench, DS_LINE_ENABLE), NULL);
    add_wire(survey, "brake", ds_bench_line(bench, DS_LINE_BRAKE), NULL);
    add_wire(survey, "heartbeat", ds_bench_line(bench, DS_LINE_HEARTBEAT), NULL);
}

/* `bench` is NULL for a card that is not on it. */
static json_t *describe_card(struct survey *survey, const struct ds_device *device,
                             const struct ds_bench *bench)
{
    struct ds_card *card = &survey->card;
    struct ds_error error;
    bool open = ds_card_open(card, device, &error);
    bool loaded = !open || ds_card_load_calibration(card, &error);

    survey->wires = json_array();
    survey->pin_count = 0;
    if (bench)
        add_wires(survey, bench);

    json_t *described = json_pack(
        "{so sb so so so so so so}", "path", ds_json_text(device->path), "on_bench", bench != NULL,
        "board", ds_json_text(open ? comedi_get_board_name(card->handle) : NULL), "driver",
        ds_json_text(open ? comedi_get_driver_name(card->handle) : NULL), "problem",
        ds_json_text(open ? NULL : error.message), "calibration",
        describe_calibration(card, loaded ? NULL : error.message), "subdevices",
        describe_subdevices(card), "wires", survey->wires);

    ds_card_close(card);
    return described;
}

static bool is_on_bench(const struct ds_bench *bench, const struct stat *file)
{
    struct stat other;

    for (size_t i = 0; bench && i < ds_bench_device_count(bench); i++) {
        if (stat(ds_bench_device(bench, i)->path, &other) == 0 && other.st_dev == file->st_dev &&
            other.st_ino == file->st_ino)
            return true;
    }
    return false;
}

json_t *ds_comedi_survey(const struct ds_bench *bench)
{
    struct survey *survey = calloc(1, sizeof *survey);
    json_t *cards = json_array();

    for (size_t i = 0; survey && bench && i < ds_bench_device_count(bench); i++) {
        survey->device = i;
        json_array_append_new(cards, describe_card(survey, ds_bench_device(bench, i), bench));
    }
    for (int minor = 0; survey && minor < BOARD_MINORS; minor++) {
        struct ds_device device = {0};
        struct stat file;

        ds_text_format(device.path, sizeof device.path, "/dev/comedi%d", minor);
        if (stat(device.path, &file) == 0 && !is_on_bench(bench, &file))
            json_array_append_new(cards, describe_card(survey, &device, NULL));
    }
    free(survey);
    return cards;
}
