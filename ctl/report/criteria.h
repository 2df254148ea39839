/*
 * The criteria J1 to J9 of the single-actuator benchmark, for a run of its kind: one link, with a
 * measured position, on the first floor of a model with the signals x1, x2 and x3.
 *
 * They compare the columns of the same row, as the benchmark does, without the half tick by which
 * a report aligns its own tracking error.
 */
#ifndef DS_CTL_REPORT_CRITERIA_H
#define DS_CTL_REPORT_CRITERIA_H

#include "ctl/report/assessment.h"

/*
 * Sets the report's `benchmark`: {signal, J1 to J9}, with J1 in s and the others as fractions; or
 * null for a run of another kind. Adds them to its findings. Moves the recording's reader.
 */
void ds_criteria_add(json_t *report, const struct ds_assessment *assessment);

#endif
