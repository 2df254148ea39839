/* A back end that gives an engine recorded inputs, and the failures that a run tells of. */
#ifndef DS_PROCEDURE_TAPE_H
#define DS_PROCEDURE_TAPE_H

#include "daq/daq.h"

/* What goes wrong on one tick. All zeros is nothing. */
struct ds_mishap {
    uint64_t saturated;
    bool stop_open, read_fails, write_fails;
};

/* The caller sets the readings and the mishap before each tick. */
struct ds_tape {
    struct ds_daq daq;
    size_t input_count;
    double readings[DS_MAX_CHANNELS];
    struct ds_mishap mishap;
};

/* The engine treats a simulated world differently at its first start. */
void ds_tape_init(struct ds_tape *tape, size_t input_count, bool simulated);

/* A reading that becomes exactly `signal` once `zero` is subtracted, if there is one. */
double ds_tape_reading(double signal, double zero);

bool ds_same_bits(double a, double b);

#endif
