/*
 * The blocks of the `pre` and `post` lists. A block is immutable settings and a plain state, whose
 * sizes its type gives. In its table U is the block's unit and X its source's.
 */
#ifndef DS_SIGNAL_BLOCK_H
#define DS_SIGNAL_BLOCK_H

#include "base/param.h"
#include "signal/exposure.h"

struct ds_block_input {
    double source;
    double reference; /* a controller's; else 0 */
};

struct ds_block_type {
    const char *name;
    const char *help;
    const struct ds_param *params;
    size_t settings_size;
    size_t state_size;
    size_t ramp_count; /* its state begins with them, and holds no pointer or other index */
    bool converts;     /* its unit may differ from its source's */
    bool controller; /* takes a reference, runs only while the outputs are enabled, is not faded */

    /* Checks the values that the table has filled in, and derives the rest. */
    bool (*prepare)(void *settings, double period, struct ds_error *error);

    /* Optional. The delay that it adds at low frequency, in s. */
    double (*lag)(const void *settings);

    /*
     * These are real-time safe. `prime` starts it without a transient. `retune` is optional: it
     * takes changed settings. Both give the ticks until its ramps end.
     */
    double (*prime)(const void *settings, void *state, struct ds_block_input input);
    double (*retune)(const void *settings, void *state);
    double (*step)(const void *settings, void *state, struct ds_block_input input);

    /*
     * Optional, real-time safe, against winding up. `pin` says before a step whether an output's
     * limit would stop its fall, or its rise. `inverts`: whether a rise of its source now lowers
     * it.
     */
    void (*pin)(void *state, bool fall, bool rise);
    bool (*inverts)(const void *state);

    /* Optional, for the analysis. `quieten` makes a copy of the settings linear: no limit, no ramp.
     */
    void (*expose)(const void *settings, void *state, struct ds_exposure *exposure);
    void (*quieten)(void *settings);
};

extern const struct ds_block_type ds_lowpass_block, ds_highpass_block, ds_notch_block;
extern const struct ds_block_type ds_mix_block, ds_pid_block;

/* Ends with NULL. */
extern const struct ds_block_type *const ds_block_types[];

#endif
