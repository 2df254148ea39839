/* Reads one channel of a bench file. Private to the bench reader. */
#ifndef DS_DAQ_WIRE_H
#define DS_DAQ_WIRE_H

#include "daq/bench.h"

struct ds_device_names {
    size_t count;
    char at[DS_MAX_DEVICES][DS_NAME_SIZE];
};

/* Each reads and closes the section, and is false if it had a problem. */
bool ds_wire_read_input(struct ds_section *section, const struct ds_device_names *devices,
                        struct ds_wire *wire);
bool ds_wire_read_output(struct ds_section *section, const struct ds_device_names *devices,
                         struct ds_wire *wire, struct ds_limits *limits);
bool ds_wire_read_stop(struct ds_section *section, const struct ds_device_names *devices,
                       struct ds_wire *wire);
bool ds_wire_read_line(struct ds_section *section, const struct ds_device_names *devices,
                       enum ds_line_role role, struct ds_wire *wire);

void ds_wire_reference(const struct ds_reference *reference);

#endif
