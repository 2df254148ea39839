/* The panel's HTTP server: on loopback only, with a thread for each connection. */
#ifndef DS_CTL_PANEL_SERVER_H
#define DS_CTL_PANEL_SERVER_H

#include "ctl/panel/panel.h"

struct MHD_Daemon;

/* A listening socket, or -1. Port 0 stands for any free one, and is replaced by it. */
int ds_panel_listen(uint16_t *port, struct ds_error *error);

/* Takes the socket over. NULL if it cannot start. */
struct MHD_Daemon *ds_panel_serve(struct ds_panel_context *panel, int listener);

/* Waits for the open requests, so first make the target's `quit` readable. */
void ds_panel_stop_serving(struct MHD_Daemon *server);

#endif
