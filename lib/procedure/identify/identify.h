/*
 * Identification: steps a small sine through a band, with the test's loop open, and measures how
 * inputs answer one output. Frequencies are in Hz.
 *
 * The sine stands in for the command of the link that reaches the output, or else is added to the
 * output. Blocks stay as they are, so a PID goes on holding. A response is the input's column over
 * the output's, which such a loop does not change.
 */
#ifndef DS_PROCEDURE_IDENTIFY_H
#define DS_PROCEDURE_IDENTIFY_H

#include <complex.h>

#include "procedure/logbook.h"
#include "procedure/stand.h"

#define DS_IDENTIFY_CHANNELS 8
#define DS_IDENTIFY_POINTS 400
#define DS_IDENTIFY_COHERENCE 0.8 /* below which a point is not used */

/* What the user asks for. NULL, NaN or 0 leaves it to the test. */
struct ds_identify_request {
    const char *output;
    const char *inputs[DS_IDENTIFY_CHANNELS];
    size_t input_count;
    const char *amplitude, *acceleration; /* quantities */
    double from, to;
    size_t count;
};

struct ds_identify_channel {
    char name[DS_PATH_SIZE];
    struct ds_unit unit;
    struct ds_source source; /* of inputs and pre blocks */
    int input;               /* -1 unless it is just that input */
    bool tabulated;          /* its response is wanted point by point, rather than fitted */
};

struct ds_identify_design {
    size_t output;
    int link;                     /* whose command the sine stands in for, or -1 */
    char link_name[DS_NAME_SIZE]; /* empty without one */
    struct ds_unit unit;          /* of the sine */

    size_t channel_count;
    struct ds_identify_channel channels[DS_IDENTIFY_CHANNELS];
    int follower;     /* the channel that should follow the sine, or -1 */
    double scale;     /* from that channel to the sine's unit; NaN if the test does not say */
    bool is_actuator; /* it reads what the output's actuator makes */
    bool stairs;      /* and that is a force */

    double from, to;
    size_t count;        /* of frequencies, before any are put between them */
    double least, most;  /* amplitude: where noise asks for no more, and at all */
    double acceleration; /* the most of the sine's second derivative; may be infinite */
};

/* Reads nothing of rig.actuator but its wiring and its converter. */
bool ds_identify_design(const struct ds_test *test, const struct ds_identify_request *request,
                        struct ds_identify_design *design, struct ds_error *error);

/* Whether any channel is tabulated. */
bool ds_identify_tabulates(const struct ds_identify_design *design);

struct ds_identify_reading {
    double complex response;
    double uncertainty; /* the RMS distance to the true value */
    double coherence;
    double distortion; /* what is neither the sine nor noise, over the sine; RMS values */
};

struct ds_identify_point {
    double frequency;
    double amplitude, duration; /* of the sine, and of the rows that were used in s */
    double advice;              /* the amplitude with which to begin nearby */
    struct ds_identify_reading at[DS_IDENTIFY_CHANNELS];
    struct ds_identify_reading tracking; /* the follower over the sine */
};

struct ds_identify_sweep {
    size_t count;
    struct ds_identify_point points[DS_IDENTIFY_POINTS]; /* by rising frequency */
    bool unresolved;  /* it ran out of points before the response was smooth between them */
    uint64_t stirred; /* a bit for each output that moved while it measured */
};

/* Fills an empty sweep, which keeps what was measured if it fails. */
bool ds_identify_measure(struct ds_stand *stand, struct ds_logbook *book,
                         const struct ds_identify_design *design, struct ds_identify_sweep *sweep,
                         struct ds_error *error);

/* Whether it is coherent, and certain to a fifth of its size. */
bool ds_identify_is_sound(const struct ds_identify_reading *reading);

/* {frequency, amplitude, duration, inputs}, in which a response that is not sound is null. */
json_t *ds_identify_describe_point(const struct ds_identify_design *design,
                                   const struct ds_identify_point *point);

#endif
