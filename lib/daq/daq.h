/*
 * What the engine sees of the world: named inputs and outputs in SI units, and an enable line.
 * A back end embeds struct ds_daq as its first member. Opening one moves nothing.
 */
#ifndef DS_DAQ_DAQ_H
#define DS_DAQ_DAQ_H

#include <stdint.h>

#include "base/error.h"
#include "base/text.h"
#include "base/unit.h"

#define DS_MAX_CHANNELS 64 /* in each direction: a set of them is a 64-bit mask */

struct ds_bench;
struct ds_rig_plan;

struct ds_channel {
    char name[DS_NAME_SIZE];
    struct ds_unit unit;
};

struct ds_channels {
    size_t count;
    struct ds_channel at[DS_MAX_CHANNELS];
};

/* What a test asks of a back end. It fixes the order of the values in read and write. */
struct ds_daq_request {
    double period; /* s */
    struct ds_channels inputs;
    struct ds_channels outputs;
    const struct ds_bench *bench;  /* NULL if the test names none */
    const struct ds_rig_plan *rig; /* empty if the test describes none */
};

/* What the engine writes on one tick. */
struct ds_daq_command {
    const double *values;
    uint64_t driven; /* the outputs to write; the others are left as they are */
    bool enable;     /* rises after the values are written, and falls after them too */
    bool brake_off;  /* rises last of all, and falls before anything else is written */
    bool heartbeat;  /* that line's level */
};

/* Why a read or a write failed, without formatting. */
struct ds_daq_failure {
    const char *what; /* such as "reading /dev/comedi0"; lives as long as the back end */
    int error_number;
};

struct ds_daq;

struct ds_daq_ops {
    /*
     * Real-time safe: no system call but the card's. `saturated` gets the inputs that are at an
     * end of their range, which read as that end. `write` is called on every tick, driven or not.
     */
    bool (*read)(struct ds_daq *daq, double *values, uint64_t *saturated);
    bool (*write)(struct ds_daq *daq, const struct ds_daq_command *command);

    /*
     * Optional, real-time safe. Takes the values of a live change. `request` replaces the one that
     * the back end was opened with, or last given; it is valid until the next.
     */
    void (*retune)(struct ds_daq *daq, const struct ds_daq_request *request);

    /* Optional, real-time safe. Called on a reset, after a fault. */
    void (*recover)(struct ds_daq *daq);

    /* Optional, real-time safe, for a simulated world: starts its clock and its noise afresh. */
    void (*rewind)(struct ds_daq *daq);

    /* Optional, for a simulated world: puts it at rest under these outputs. */
    void (*place)(struct ds_daq *daq, const double *values);

    /* Leaves the outputs as they are. */
    void (*close)(struct ds_daq *daq);
};

struct ds_daq {
    const struct ds_daq_ops *ops;
    struct ds_daq_failure failure; /* of the last call that returned false */
    char card[DS_TEXT_SIZE];       /* driver, board and device, for status and for runs */
    char warning[DS_TEXT_SIZE];    /* such as a missing calibration; or empty */
    double found[DS_MAX_CHANNELS]; /* each output as it was at opening; NaN if unknown */
    const char *open_stop;         /* the name of a stop line that the last read found open */
    double brake_delay;            /* s that the brake takes to grip or to lift; 0 without one */
    double heartbeat_period;       /* s for a whole cycle of that line; 0 without one */
};

struct ds_daq_type {
    const char *name;
    bool hardware; /* needs a bench file, and real-time rights */
    struct ds_daq *(*open)(const struct ds_daq_request *request, struct ds_error *error);
};

#endif
