/* The keys of a plan's steps, for reading one and for the manual. They fill a struct ds_step. */
#ifndef DS_PROCEDURE_SCHEDULE_KEYS_H
#define DS_PROCEDURE_SCHEDULE_KEYS_H

#include "config/reference.h"

extern const struct ds_param ds_step_format_keys[]; /* fills an int */
extern const struct ds_param ds_step_over_keys[], ds_step_wait_keys[], ds_step_ramp_keys[],
    ds_step_signal_keys[], ds_step_steady_keys[], ds_step_sweep_keys[], ds_step_text_keys[],
    ds_step_name_keys[];

void ds_schedule_reference(const struct ds_reference *reference);

#endif
