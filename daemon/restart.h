/*
 * What one daemon leaves for the next on its socket, in the file SOCKET.last: how it ended, and
 * the claim. The file is a convenience, so a failure to read or write it is no error.
 */
#ifndef DS_DAEMON_RESTART_H
#define DS_DAEMON_RESTART_H

#include "daemon/claim.h"

/* How the last daemon ended, as `status` gives it: null if there was none. Fills in its claim. */
json_t *ds_restart_recall(const char *socket_path, struct ds_claim *claim);

/* `cause` and `reason` are NULL while this daemon goes on. */
void ds_restart_leave(const char *socket_path, const struct ds_claim *claim, const char *cause,
                      const char *reason);

/* For ExecStopPost: adds what systemd knows, if the daemon could not say how it ended. */
void ds_restart_complete(const char *socket_path);

#endif
