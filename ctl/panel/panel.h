/*
 * What the threads of `dsctl panel` share, and the page's requests. Those are private to the page,
 * which comes from the same program. Each runs on the thread of its browser's connection.
 */
#ifndef DS_CTL_PANEL_PANEL_H
#define DS_CTL_PANEL_PANEL_H

#include <stdatomic.h>

#include "ctl/panel/access.h"
#include "ctl/panel/monitor.h"

struct ds_panel_context {
    bool read_only;
    struct ds_token token;
    char *library; /* the text of Chart.js */

    struct ds_panel_target target;
    struct ds_stopper stopper;
    struct ds_monitor monitor;
    atomic_int charts; /* being worked out */
};

struct ds_panel_request {
    struct ds_panel_context *panel;
    const json_t *body;
    int browser; /* the socket, to see whether anyone still waits */

    unsigned status; /* HTTP's; 200 unless the handler changes it */
    struct ds_error error;
};

/* Each gives JSON text, which the caller frees; or NULL, with the request's error. */
char *ds_panel_frame(struct ds_panel_request *request);
char *ds_panel_order(struct ds_panel_request *request);
char *ds_panel_estop(struct ds_panel_request *request);
char *ds_panel_chart(struct ds_panel_request *request);

#endif
