/* What the cards offer, and how a bench fits them. It changes nothing, and takes no lock. */
#ifndef DS_DAQ_COMEDI_SURVEY_H
#define DS_DAQ_COMEDI_SURVEY_H

#include <jansson.h>

#include "daq/bench.h"

/*
 * An array with an object for each device of the bench, which may be NULL, and for each other
 * /dev/comediN that exists. docs/protocol.md lists the members. Not for the loop thread.
 */
json_t *ds_comedi_survey(const struct ds_bench *bench);

#endif
