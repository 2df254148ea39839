/*
 * A card keeps its outputs when the daemon dies. So while one is open, a copy of the bench lies
 * beside the socket, from which the guardian, `dynsubd --make-safe` or the next daemon acts,
 * whatever has become of the files.
 */
#ifndef DS_DAEMON_FAILSAFE_H
#define DS_DAEMON_FAILSAFE_H

#include "setup/test.h"

/* These leave the copy, and remove it. */
bool ds_failsafe_arm(const char *socket_path, const struct ds_bench *bench, struct ds_error *error);
void ds_failsafe_disarm(const char *socket_path);

/* Makes the outputs safe if there is a copy, and removes it then. */
bool ds_failsafe_act(const char *socket_path, struct ds_error *error);

#endif
