/* The result of dsctl stability, as text. */
#ifndef DS_CTL_STABILITY_STABILITY_REPORT_H
#define DS_CTL_STABILITY_STABILITY_REPORT_H

#include "ctl/call.h"

void ds_stability_print(const struct ds_call *call, const json_t *result);

#endif
