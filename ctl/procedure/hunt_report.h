/* What a hunt found, beside what the analysis predicts: as a result, tables and a plot. */
#ifndef DS_CTL_PROCEDURE_HUNT_REPORT_H
#define DS_CTL_PROCEDURE_HUNT_REPORT_H

#include <jansson.h>

#include "procedure/hunt.h"

json_t *ds_hunt_report(const struct ds_hunt *hunt, const struct ds_test *test,
                       const struct ds_logbook *book);

void ds_hunt_print(const json_t *result);

#endif
