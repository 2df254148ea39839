/* A wire of the bench, bound to a channel of an open card: its checks, set-up and conversions. */
#ifndef DS_DAQ_COMEDI_PIN_H
#define DS_DAQ_COMEDI_PIN_H

#include "daq/comedi/card.h"

struct ds_pin;

/* One table for each type of wire. */
struct ds_pin_ops {
    /* Optional. Checks the wire against the card, and changes nothing on it. */
    bool (*bind)(struct ds_pin *pin, struct ds_error *error);

    /* Sets the channel up. No output changes its level. */
    bool (*prepare)(struct ds_pin *pin, struct ds_error *error);

    /* Real-time safe. The value of an input's `code`. */
    double (*decode)(struct ds_pin *pin);

    /* Real-time safe. A code that the converter takes, for any value but NaN. */
    lsampl_t (*encode)(const struct ds_pin *pin, double value);

    /* An output's present value; NaN if the card cannot tell. */
    double (*read_back)(struct ds_pin *pin);
};

struct ds_pin {
    const struct ds_pin_ops *ops;
    struct ds_wire wire;
    struct ds_card *card;
    unsigned subdevice;
    unsigned chanspec;
    lsampl_t maxdata;
    lsampl_t code; /* instructions read into it and write from it */

    /* Analogue. The curve gives an input's volts from its code, an output's code from its volts. */
    comedi_polynomial_t curve;
    lsampl_t lowest_code;
    bool unwritten; /* after read_back: nothing has written it since the driver was loaded */

    /* Counter. */
    lsampl_t previous_code;
    int64_t count;
    lsampl_t found_code; /* as the counter stood before it was set up */
};

extern const struct ds_pin_ops ds_analog_ops, ds_digital_ops, ds_counter_ops;

/* Changes nothing on the card. */
bool ds_pin_bind(struct ds_pin *pin, struct ds_card *card, const struct ds_wire *wire,
                 struct ds_error *error);

/* Only plain inputs may share a channel. */
bool ds_pin_check_apart(const struct ds_pin *pin, const struct ds_pin *other,
                        struct ds_error *error);

/* Puts the wire's name and its device before the message, and returns false. */
bool ds_pin_blame(const struct ds_pin *pin, struct ds_error *error);

/* Real-time safe. The instruction that reads or writes the pin's `code`. */
comedi_insn ds_pin_instruction(struct ds_pin *pin, unsigned kind);

/* Real-time safe. Runs that instruction alone; errno holds the cause of a failure. */
bool ds_pin_transfer(struct ds_pin *pin, unsigned kind);

/* Whether an analogue output can reach both of its limits. */
bool ds_analog_check_limits(const struct ds_pin *pin, const struct ds_limits *limits,
                            struct ds_error *error);

/* Makes a digital line an output that has this value from the first instant. */
bool ds_digital_drive(struct ds_pin *pin, double value, struct ds_error *error);

/* Waits for a brake to grip, or for a step of a ramp. */
void ds_pin_wait(double seconds);

/* Goes on from the count at which an earlier opening left the same counter. */
void ds_counter_resume(struct ds_pin *pin, lsampl_t code, int64_t count);

/* Whether a line is still an input, now that the outputs beside it are set up. */
bool ds_digital_check_input(const struct ds_pin *pin, struct ds_error *error);

#endif
