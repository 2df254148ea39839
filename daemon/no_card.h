/* A back end in place of a card that is not open. Every read and write fails with the cause. */
#ifndef DS_DAEMON_NO_CARD_H
#define DS_DAEMON_NO_CARD_H

#include "daq/daq.h"

struct ds_daq *ds_no_card_open(const char *cause, struct ds_error *error);

#endif
