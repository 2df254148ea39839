/* Numbers as a reader wants them: few digits, and a prefix on the unit. A dash stands for NaN. */
#ifndef DS_CTL_REPORT_PHRASE_H
#define DS_CTL_REPORT_PHRASE_H

#include "ctl/plot/label.h"

/* "18.2 ms". */
struct ds_label ds_phrase_quantity(double value, const char *unit);

/* "0.35 %" for 0.0035. */
struct ds_label ds_phrase_percent(double fraction);

/* "12.345 s": a time within a run. */
struct ds_label ds_phrase_time(double seconds);

/* "30 s" or "1234 s": a length of time, to three digits or whole seconds. */
struct ds_label ds_phrase_span(double seconds);

/* "18.04 ms", to a hundredth of a millisecond. */
struct ds_label ds_phrase_delay(double seconds);

/* "Good." for a verdict's grade. */
const char *ds_phrase_grade(const char *grade);

#endif
