/* Connects the archive thread to the server, for the methods runs, fetch and remove. */
#ifndef DS_DAEMON_METHOD_RUNS_H
#define DS_DAEMON_METHOD_RUNS_H

#include "daemon/daemon.h"

bool ds_runs_open(struct ds_daemon *daemon, struct ds_error *error);
void ds_runs_close(struct ds_daemon *daemon);

#endif
