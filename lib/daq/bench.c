#include "daq/bench.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "config/yaml.h"
#include "daq/wire.h"

#define FORMAT 1

struct side {
    struct ds_channels channels;
    struct ds_wire wires[DS_MAX_CHANNELS];
};

struct ds_bench {
    char *text;
    struct ds_device_names device_names;
    struct ds_device devices[DS_MAX_DEVICES];
    struct side inputs, outputs;
    struct ds_limits limits[DS_MAX_CHANNELS];
    size_t stop_count;
    struct ds_wire stops[DS_MAX_STOPS];
    bool has_line[DS_LINE_ROLES];
    struct ds_wire lines[DS_LINE_ROLES];
};

struct stated {
    int format;
    const char *path, *board, *calibration;
    bool lock;
};

#define FIELD(name) offsetof(struct stated, name)

static const struct ds_param root_params[] = {
    {"format", "The version of the file's format, which is 1.", FIELD(format),
     .kind = DS_PARAM_INTEGER},
    {0},
};

static const struct ds_param device_params[] = {
    {"path", "The device file, such as /dev/comedi0. A plain value for the device means the same.",
     FIELD(path), .kind = DS_PARAM_TEXT},
    {"board", "The name that the card must report, in case cards change their numbers.",
     FIELD(board), DS_PARAM_TEXT, .flags = DS_PARAM_OPTIONAL},
    {"calibration", "The card's calibration file, or none; libcomedi's default unless stated.",
     FIELD(calibration), DS_PARAM_TEXT, .flags = DS_PARAM_OPTIONAL},
    {"lock", "Whether other programs are kept off the subdevices in use.", FIELD(lock),
     DS_PARAM_BOOLEAN, .fallback = "true"},
    {0},
};

/* A relative path would mean another file to the service and to its --make-safe. */
static void take_path(const struct ds_section *section, const char *key, const char *text,
                      char out[DS_TEXT_SIZE])
{
    if (*text != '/' || !ds_text_copy(out, DS_TEXT_SIZE, text))
        ds_section_problem(section, key, "give a path that starts with /, of under %d bytes",
                           DS_TEXT_SIZE);
}

static void read_device(struct ds_section *section, struct ds_device *device)
{
    struct stated stated = {0};

    ds_section_read(section, device_params, &stated);
    ds_section_close(section);

    device->lock = stated.lock;
    if (stated.path)
        take_path(section, "path", stated.path, device->path);
    if (stated.board)
        ds_text_copy(device->board, sizeof device->board, stated.board);
    if (stated.calibration && ds_text_equal(stated.calibration, "none"))
        ds_text_copy(device->calibration, sizeof device->calibration, "none");
    else if (stated.calibration)
        take_path(section, "calibration", stated.calibration, device->calibration);
}

static void read_devices(struct ds_section *root, struct ds_bench *bench)
{
    struct ds_section map = ds_section_open(root, "devices");
    struct ds_section entry = {0};
    struct ds_device_names *names = &bench->device_names;

    while (ds_section_next(&map, "path", &entry)) {
        if (names->count == DS_MAX_DEVICES) {
            ds_section_problem(&entry, NULL, "a bench has at most %d devices", DS_MAX_DEVICES);
            return;
        }

        struct ds_device *device = &bench->devices[names->count];

        read_device(&entry, device);
        for (size_t i = 0; i < names->count; i++) {
            if (*device->path && ds_text_equal(device->path, bench->devices[i].path))
                ds_section_problem(&entry, "path", "is the path of %s too", names->at[i]);
        }
        ds_text_copy(names->at[names->count++], DS_NAME_SIZE, entry.node->key);
    }
    if (names->count == 0 && !map.malformed)
        ds_section_problem(&map, NULL, "missing; name the card, as in {card: /dev/comedi0}");
}

static void check_unshared(const struct ds_section *section, const struct ds_wire *wire,
                           const struct ds_wire *others, size_t count)
{
    for (const struct ds_wire *other = others; other < others + count; other++) {
        /* Inputs and outputs have subdevices of their own, but for digital lines. */
        if ((other->output == wire->output ||
             (wire->type == DS_WIRE_DIGITAL && wire->subdevice >= 0)) &&
            other->type == wire->type && other->device == wire->device &&
            other->subdevice == wire->subdevice && other->channel == wire->channel)
            ds_section_problem(section, "channel", "%s has this channel already",
                               other->signal.name);
    }
}

static void check_output(const struct ds_section *section, const struct ds_wire *wire,
                         const struct ds_bench *bench)
{
    check_unshared(section, wire, bench->inputs.wires, bench->inputs.channels.count);
    check_unshared(section, wire, bench->stops, bench->stop_count);
    check_unshared(section, wire, bench->outputs.wires, bench->outputs.channels.count);
    for (size_t role = 0; role < DS_LINE_ROLES; role++)
        check_unshared(section, wire, &bench->lines[role], bench->has_line[role]);
}

static void read_side(struct ds_section *root, bool outputs, struct ds_bench *bench)
{
    struct ds_section map = ds_section_open(root, outputs ? "outputs" : "inputs");
    struct ds_section entry = {0};
    struct side *side = outputs ? &bench->outputs : &bench->inputs;
    const struct ds_device_names *devices = &bench->device_names;

    while (ds_section_next(&map, NULL, &entry)) {
        size_t index = side->channels.count;

        if (index == DS_MAX_CHANNELS) {
            ds_section_problem(&entry, NULL, "a bench has at most %d %s", DS_MAX_CHANNELS,
                               map.path);
            return;
        }

        struct ds_wire *wire = &side->wires[index];

        if (outputs ? !ds_wire_read_output(&entry, devices, wire, &bench->limits[index])
                    : !ds_wire_read_input(&entry, devices, wire))
            continue;
        if (outputs)
            check_output(&entry, wire, bench);
        side->channels.at[side->channels.count++] = wire->signal;
    }
}

static void read_stops(struct ds_section *root, struct ds_bench *bench)
{
    struct ds_section map = ds_section_open(root, "stops");
    struct ds_section entry = {0};

    while (ds_section_next(&map, NULL, &entry)) {
        if (bench->stop_count == DS_MAX_STOPS) {
            ds_section_problem(&entry, NULL, "a bench has at most %d stop lines", DS_MAX_STOPS);
            return;
        }

        struct ds_wire *wire = &bench->stops[bench->stop_count];

        if (!ds_wire_read_stop(&entry, &bench->device_names, wire))
            continue;
        check_unshared(&entry, wire, bench->stops, bench->stop_count);
        bench->stop_count++;
    }
}

static void read_line(struct ds_section *root, const char *key, enum ds_line_role role,
                      struct ds_bench *bench)
{
    struct ds_section section = ds_section_open(root, key);

    if (!section.node ||
        !ds_wire_read_line(&section, &bench->device_names, role, &bench->lines[role]))
        return;

    check_output(&section, &bench->lines[role], bench);
    bench->has_line[role] = true;
}

static void read_root(struct ds_section *root, struct ds_bench *bench)
{
    struct stated stated = {0};

    if (ds_section_read(root, root_params, &stated) && stated.format != FORMAT) {
        ds_section_problem(root, "format", "this dynsub reads only format %d", FORMAT);
        return;
    }
    read_devices(root, bench);
    read_side(root, false, bench);
    read_stops(root, bench);
    read_side(root, true, bench);
    read_line(root, "enable", DS_LINE_ENABLE, bench);
    read_line(root, "brake", DS_LINE_BRAKE, bench);
    read_line(root, "heartbeat", DS_LINE_HEARTBEAT, bench);
    ds_section_close(root);
}

struct ds_bench *ds_bench_parse(const char *text, const char *file, struct ds_problems *problems)
{
    const struct ds_reader reader = {.file = file, .problems = problems};
    size_t problems_before = problems->found;
    struct ds_bench *bench = calloc(1, sizeof *bench);

    if (!bench || !(bench->text = strdup(text))) {
        ds_problems_add(problems, file, 0, NULL, NULL, "out of memory");
        free(bench);
        return NULL;
    }

    struct ds_node *tree = ds_yaml_parse(text, file, problems);

    if (tree) {
        struct ds_section root = ds_section_root(&reader, tree);

        read_root(&root, bench);
        ds_node_destroy(tree);
    }
    if (problems->found == problems_before)
        return bench;

    ds_bench_destroy(bench);
    return NULL;
}

struct ds_bench *ds_bench_read(const char *path, struct ds_problems *problems)
{
    struct ds_error error;
    char *text = ds_file_read_text(path, DS_YAML_MAX_BYTES, &error);

    if (!text) {
        ds_problems_add(problems, NULL, 0, NULL, NULL, "%s", error.message);
        return NULL;
    }

    struct ds_bench *bench = ds_bench_parse(text, path, problems);

    free(text);
    return bench;
}

void ds_bench_destroy(struct ds_bench *bench)
{
    if (bench)
        free(bench->text);
    free(bench);
}

const char *ds_bench_text(const struct ds_bench *bench)
{
    return bench->text;
}

const struct ds_channels *ds_bench_inputs(const struct ds_bench *bench)
{
    return &bench->inputs.channels;
}

const struct ds_channels *ds_bench_outputs(const struct ds_bench *bench)
{
    return &bench->outputs.channels;
}

const struct ds_limits *ds_bench_limits(const struct ds_bench *bench, size_t output)
{
    return &bench->limits[output];
}

const struct ds_wire *ds_bench_input_wire(const struct ds_bench *bench, size_t input)
{
    return &bench->inputs.wires[input];
}

const struct ds_wire *ds_bench_output_wire(const struct ds_bench *bench, size_t output)
{
    return &bench->outputs.wires[output];
}

size_t ds_bench_stop_count(const struct ds_bench *bench)
{
    return bench->stop_count;
}

const struct ds_wire *ds_bench_stop(const struct ds_bench *bench, size_t stop)
{
    return &bench->stops[stop];
}

const struct ds_wire *ds_bench_line(const struct ds_bench *bench, enum ds_line_role role)
{
    return bench->has_line[role] ? &bench->lines[role] : NULL;
}

double ds_bench_brake_delay(const struct ds_bench *bench)
{
    return bench->lines[DS_LINE_BRAKE].time;
}

double ds_bench_heartbeat_period(const struct ds_bench *bench)
{
    return bench->lines[DS_LINE_HEARTBEAT].time;
}

size_t ds_bench_device_count(const struct ds_bench *bench)
{
    return bench->device_names.count;
}

const struct ds_device *ds_bench_device(const struct ds_bench *bench, size_t device)
{
    return &bench->devices[device];
}

void ds_bench_reference(const struct ds_reference *reference)
{
    reference->visit(reference->context, (struct ds_reference_entry){"", NULL, NULL, root_params});
    reference->visit(
        reference->context,
        (struct ds_reference_entry){"devices.NAME", NULL, "A Comedi card.", device_params});
    ds_wire_reference(reference);
}
