/* The back end for cards that Comedi drives. */
#ifndef DS_DAQ_COMEDI_COMEDI_H
#define DS_DAQ_COMEDI_COMEDI_H

#include "daq/comedi/counts.h"
#include "daq/daq.h"

extern const struct ds_daq_type ds_comedi_type;

/*
 * After an opening has failed: whether the bench does not fit its cards, so that trying again is
 * useless. False for a card that is missing, forbidden, busy or broken. It opens them once more.
 */
bool ds_comedi_is_unfit(const struct ds_daq_request *request);

/*
 * These carry the counters from one opening to the next: keep just before closing, and resume
 * before the first read. Both take a back end of any type, whose loop is not running.
 */
void ds_comedi_keep_counts(const struct ds_daq *daq, struct ds_counts *counts);
void ds_comedi_resume_counts(struct ds_daq *daq, const struct ds_counts *counts);

/*
 * Sets the brake and waits for it, takes every output of the bench through its safe action, from
 * the value that the card reads back, and drops the enable line. Under a brake, positions move only
 * after that. It takes as long as the safe slews need, goes on past an output that fails, and
 * reports the first failure. An output that has a safe slew but cannot be read back is left as it
 * is, and counts as a failure; so does a card that a live daemon holds.
 */
bool ds_comedi_make_safe(const struct ds_bench *bench, struct ds_error *error);

#endif
