/* One open Comedi device, with its calibration file. Not for the loop thread. */
#ifndef DS_DAQ_COMEDI_CARD_H
#define DS_DAQ_COMEDI_CARD_H

#include <comedilib.h>

#include "daq/bench.h"

/* All zeros is a closed card. */
struct ds_card {
    comedi_t *handle;
    struct ds_device device;
    comedi_calibration_t *calibration; /* NULL if there is none */
    char calibration_path[DS_TEXT_SIZE];
    char warning[DS_TEXT_SIZE]; /* the first, or empty */
    bool unavailable; /* what failed may pass: the card is missing, forbidden, busy or broken */
};

/* Changes nothing on the card. */
bool ds_card_open(struct ds_card *card, const struct ds_device *device, struct ds_error *error);
void ds_card_close(struct ds_card *card);

/* Keeps every other dynsubd off the whole card until it is closed, whatever the bench says. */
bool ds_card_reserve(struct ds_card *card, struct ds_error *error);

/* Only a file that the bench names has to exist. */
bool ds_card_load_calibration(struct ds_card *card, struct ds_error *error);

/* The subdevice of a wire, checked to be of its kind and to have its channel. */
bool ds_card_locate(const struct ds_card *card, const struct ds_wire *wire, unsigned *subdevice,
                    struct ds_error *error);

/* Locks the subdevice until the card is closed, if the bench asks for that. */
bool ds_card_claim(struct ds_card *card, unsigned subdevice, struct ds_error *error);

bool ds_card_has_flag(const struct ds_card *card, unsigned subdevice, int flag);

/* By its index in ds_wire_references. */
bool ds_card_has_reference(const struct ds_card *card, unsigned subdevice, int reference);

/* Whether it is an NI E or M series card, whose driver checks less than the hardware needs. */
bool ds_card_is_ni_mio(const struct ds_card *card);

void ds_card_warn(struct ds_card *card, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Sets "cannot ACTION: CAUSE" from libcomedi's last error, and returns false. */
bool ds_card_fail(struct ds_card *card, const char *action, struct ds_error *error);

#endif
