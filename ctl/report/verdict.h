/* An assessment in numbers and in words, as `dsctl report --json` gives it. */
#ifndef DS_CTL_REPORT_VERDICT_H
#define DS_CTL_REPORT_VERDICT_H

#include "ctl/report/assessment.h"

/* The numbers. */
json_t *ds_describe_assessment(const struct ds_assessment *assessment);

/* Adds `grade`, `verdict` and `findings` to them. */
void ds_verdict_add(json_t *report, const struct ds_assessment *assessment);

#endif
