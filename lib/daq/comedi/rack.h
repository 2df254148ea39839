/* The cards and pins that one test uses: opened, checked and set up. Not for the loop thread. */
#ifndef DS_DAQ_COMEDI_RACK_H
#define DS_DAQ_COMEDI_RACK_H

#include "daq/comedi/pin.h"

#define DS_MAX_PINS (2 * DS_MAX_CHANNELS + DS_MAX_STOPS + DS_LINE_ROLES)

struct ds_rack {
    struct ds_card cards[DS_MAX_DEVICES]; /* as the bench numbers them; closed if not needed */
    size_t pin_count;
    struct ds_pin pins[DS_MAX_PINS];

    /* Into `pins`, in this order, and each in that of the request or the bench. */
    struct ds_pin *inputs, *stops, *outputs;
    size_t input_count, stop_count, output_count;
    struct ds_pin *lines[DS_LINE_ROLES]; /* NULL where the bench has none */
};

/*
 * `rack` is all zeros, and needs ds_rack_close even after a failure. Every check comes before the
 * first change to a card. The brake is set, then the drive is disabled, and no output moves.
 */
bool ds_rack_open(struct ds_rack *rack, const struct ds_daq_request *request,
                  struct ds_error *error);
void ds_rack_close(struct ds_rack *rack);

/* After a failed opening: whether the bench is at fault, rather than the state of a card. */
bool ds_rack_is_unfit(const struct ds_rack *rack);

/* Fills a back end's `card` and `warning`. */
void ds_rack_describe(const struct ds_rack *rack, struct ds_daq *daq);

#endif
