/* A plan's sweep as a result, a table and a plot. */
#ifndef DS_CTL_PROCEDURE_SWEEP_REPORT_H
#define DS_CTL_PROCEDURE_SWEEP_REPORT_H

#include "procedure/follow.h"

/* Writes the files of that step, and adds to `warnings` if it cannot. NULL without any point. */
json_t *ds_sweep_report(const struct ds_schedule *schedule, size_t index,
                        const struct ds_test *test, const struct ds_logbook *book,
                        json_t *warnings);

void ds_sweep_print(const json_t *sweep);

#endif
