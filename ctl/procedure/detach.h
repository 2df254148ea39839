/* Goes on in a process that no terminal can end, once the procedure is known to be under way. */
#ifndef DS_CTL_PROCEDURE_DETACH_H
#define DS_CTL_PROCEDURE_DETACH_H

#include <stdbool.h>

#include "ctl/call.h"

/*
 * Returns in the new process, with a descriptor for ds_detach_complete; or with -1 after noting the
 * failure. Until then that process has the terminal for its messages, and the old one waits to exit
 * as it does.
 */
int ds_detach_begin(struct ds_call *call);

/* Lets the old process exit with 0, and sends all further output to that file. */
void ds_detach_complete(int fd, const char *path);

#endif
