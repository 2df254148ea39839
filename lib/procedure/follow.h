/*
 * Follows a schedule on a stand. Each finished step, and each point of a sweep, goes into the
 * logbook, and what the logbook holds already is not done again.
 */
#ifndef DS_PROCEDURE_FOLLOW_H
#define DS_PROCEDURE_FOLLOW_H

#include "procedure/logbook.h"
#include "procedure/schedule.h"
#include "procedure/stand.h"

/* `skip` leaves out the first step or point that is not done. */
bool ds_schedule_follow(const struct ds_schedule *schedule, bool skip, struct ds_stand *stand,
                        struct ds_logbook *book, struct ds_error *error);

/* How many steps the points show as finished. False if one of them is not the schedule's. */
bool ds_schedule_finished(const struct ds_schedule *schedule, const json_t *points, size_t *count,
                          struct ds_error *error);

/* A new array of the points of that step, if it is a sweep. */
json_t *ds_schedule_sweep_points(const struct ds_schedule *schedule, size_t step,
                                 const json_t *points);

#endif
