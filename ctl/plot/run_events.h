/* A run's events as the markers of a figure. */
#ifndef DS_CTL_PLOT_RUN_EVENTS_H
#define DS_CTL_PLOT_RUN_EVENTS_H

#include "ctl/plot/label.h"
#include "ctl/plot/run_view.h"

/* Start with one that is all zero, and free it even after a failure. */
struct ds_run_events {
    struct ds_marker *markers; /* of the events in view */
    size_t count;
    size_t room;
    bool trips_changed; /* at any time in the run, so that run.json's limits may not hold */
};

bool ds_run_events_read(struct ds_run_events *events, struct ds_run_reader *reader,
                        const struct ds_run_view *view, struct ds_error *error);
void ds_run_events_free(struct ds_run_events *events);

/* "kick 90 N". */
struct ds_label ds_run_event_label(const json_t *event);

#endif
