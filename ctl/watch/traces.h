/* The table of signals: each one's name, value, extremes and min-max trace. */
#ifndef DS_CTL_WATCH_TRACES_H
#define DS_CTL_WATCH_TRACES_H

#include "ctl/live/trail.h"
#include "ctl/watch/screen.h"

struct ds_traces {
    int row;      /* of the heading */
    int height;   /* rows for each signal */
    size_t first; /* of the trail's signals */
    size_t count;
};

/* The trail must hold a row. */
void ds_traces_draw(const struct ds_screen *screen, const struct ds_trail *trail,
                    struct ds_traces traces);

#endif
