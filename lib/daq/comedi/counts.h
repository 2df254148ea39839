/* Where the counters of a back end stood when it was closed, so that the next keeps their zeros. */
#ifndef DS_DAQ_COMEDI_COUNTS_H
#define DS_DAQ_COMEDI_COUNTS_H

#include "daq/bench.h"

struct ds_rack;

/* All zeros holds none. */
struct ds_counts {
    bool trusted; /* false after a card has failed, since it may have lost its counts */
    size_t count;
    struct ds_count {
        char path[DS_TEXT_SIZE];
        unsigned subdevice;
        int channel;
        struct ds_wire_encoder encoder;
        uint32_t code;
        int64_t count;
    } at[DS_MAX_CHANNELS];
};

void ds_counts_keep(struct ds_counts *counts, const struct ds_rack *rack, bool trusted);

/* Adds to `warning` for each counter that was in use, but has to begin at zero again. */
void ds_counts_resume(const struct ds_counts *counts, struct ds_rack *rack,
                      char warning[DS_TEXT_SIZE]);

#endif
