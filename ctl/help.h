/* Help on one command or on all, from the table. */
#ifndef DS_CTL_HELP_H
#define DS_CTL_HELP_H

#include "ctl/output.h"

/* An option or an operand as in a synopsis: in brackets unless required, and with dots if it
 * repeats. */
struct ds_shown ds_help_synopsis(const struct ds_use *use);

/* Prints the help on `command`, or the list of commands if that is NULL. */
void ds_help_print(const struct ds_command *command, bool json);

#endif
