/* One frame of the screen. What is not known to be fresh is left out, never shown as it was. */
#ifndef DS_CTL_WATCH_VIEW_H
#define DS_CTL_WATCH_VIEW_H

#include "ctl/live/live.h"
#include "ctl/watch/screen.h"

struct ds_view {
    const struct ds_live *live;
    const char *alarm;   /* about the emergency stop; may be empty */
    const char *mistake; /* about the choice of signals; may be empty */
    int first;           /* of the signals in view; drawing keeps it in range */
};

void ds_view_draw(struct ds_screen *screen, struct ds_view *view);

#endif
