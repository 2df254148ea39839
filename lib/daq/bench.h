/*
 * A bench file: what is wired to which channel of which card, its calibration, and the hard limits
 * and safe action of each output. It describes the lab and serves many tests.
 */
#ifndef DS_DAQ_BENCH_H
#define DS_DAQ_BENCH_H

#include "config/problems.h"
#include "config/reference.h"
#include "daq/daq.h"
#include "daq/limits.h"

#define DS_MAX_DEVICES 8
#define DS_MAX_STOPS 16

struct ds_bench;

struct ds_device {
    char path[DS_TEXT_SIZE];
    char board[DS_NAME_SIZE];       /* the name that the card must have, or empty */
    char calibration[DS_TEXT_SIZE]; /* a path, "none", or empty for libcomedi's default */
    bool lock;
};

enum ds_wire_type {
    DS_WIRE_ANALOG,
    DS_WIRE_DIGITAL,
    DS_WIRE_COUNTER
};

/* In volts, or in amperes if `current` is set. */
struct ds_wire_range {
    double min, max;
    int index; /* in the card's list; -1 to find it by its ends */
    bool current;
};

/* The routing of an NI general-purpose counter. */
struct ds_wire_encoder {
    bool routed;
    int a, b; /* PFI lines */
    int mode; /* 0, 1, 2 for x1, x2, x4 */
};

/* One signal and its channel. Its value is scale x (volts, amperes or counts - offset). */
struct ds_wire {
    struct ds_channel signal;
    bool output;
    int type;
    size_t device;
    int subdevice; /* -1 for the first that suits */
    int channel;
    double scale, offset;

    struct ds_wire_range range;
    int reference;   /* index in ds_wire_references */
    double settling; /* s */
    int active_low;
    struct ds_wire_encoder encoder;
    double time; /* s: a brake's delay, or a heartbeat's period */
};

/* The lines that the daemon drives itself, in the order in which they are made safe. 0 is safe. */
enum ds_line_role {
    DS_LINE_BRAKE, /* 1 releases it */
    DS_LINE_HEARTBEAT,
    DS_LINE_ENABLE,
    DS_LINE_ROLES
};

/* In the order of Comedi's AREF values. Ends with NULL. */
extern const char *const ds_wire_references[];

/* What the card sees, in volts, amperes or counts, while the signal has this value. */
double ds_wire_raw(const struct ds_wire *wire, double value);

/* "V" or "A" for an analogue wire, "counts" for a counter, and an empty text for a line. */
const char *ds_wire_raw_unit(const struct ds_wire *wire);

/* NULL if there was any problem. `file` names the text in problems. Opens no device. */
struct ds_bench *ds_bench_parse(const char *text, const char *file, struct ds_problems *problems);
struct ds_bench *ds_bench_read(const char *path, struct ds_problems *problems);
void ds_bench_destroy(struct ds_bench *bench);

/* The text that it was read from. */
const char *ds_bench_text(const struct ds_bench *bench);

const struct ds_channels *ds_bench_inputs(const struct ds_bench *bench);
const struct ds_channels *ds_bench_outputs(const struct ds_bench *bench);

/* By index in ds_bench_outputs. */
const struct ds_limits *ds_bench_limits(const struct ds_bench *bench, size_t output);

/* By index in ds_bench_inputs and ds_bench_outputs. */
const struct ds_wire *ds_bench_input_wire(const struct ds_bench *bench, size_t input);
const struct ds_wire *ds_bench_output_wire(const struct ds_bench *bench, size_t output);

/* Digital inputs that read 1 while their circuit is closed. */
size_t ds_bench_stop_count(const struct ds_bench *bench);
const struct ds_wire *ds_bench_stop(const struct ds_bench *bench, size_t stop);

/* NULL if the bench has no such line. */
const struct ds_wire *ds_bench_line(const struct ds_bench *bench, enum ds_line_role role);

/* In s; 0 without that line. */
double ds_bench_brake_delay(const struct ds_bench *bench);
double ds_bench_heartbeat_period(const struct ds_bench *bench);

/* By a wire's `device`. */
size_t ds_bench_device_count(const struct ds_bench *bench);
const struct ds_device *ds_bench_device(const struct ds_bench *bench, size_t device);

/* Visits every table of a bench file, for the manual. */
void ds_bench_reference(const struct ds_reference *reference);

#endif
