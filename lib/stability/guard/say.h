/* The phrases of the guard's warning. Each is appended to the report's. */
#ifndef DS_STABILITY_GUARD_SAY_H
#define DS_STABILITY_GUARD_SAY_H

#include "stability/guard.h"

#define DS_SAY(report, ...) ds_text_append((report)->warning, DS_TEXT_SIZE, __VA_ARGS__)

/* To three digits, without an exponent where none is needed. */
struct ds_number ds_say_rounded(double value);

/* "LEAD kappa1 = 0.438": the boundary's parameter at that value, or at the boundary. */
void ds_say_value(struct ds_guard_report *report, const char *lead,
                  const struct ds_guard_boundary *boundary, double value);
void ds_say_boundary(struct ds_guard_report *report, const char *lead,
                     const struct ds_guard_boundary *boundary);

/* ": grows at 8.06 Hz". Nothing for a frequency of NaN, or without a Hopf boundary. */
void ds_say_growth(struct ds_guard_report *report, double frequency);
void ds_say_onset(struct ds_guard_report *report, const struct ds_guard_boundary *boundary);

/* Where a ramp is unstable. Either end may be NULL. */
void ds_say_stretch(struct ds_guard_report *report, const struct ds_guard_boundary *first,
                    const struct ds_guard_boundary *last);

#endif
