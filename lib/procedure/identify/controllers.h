/* Starts and stops a test whose controllers take the rig to their setpoints, and back. */
#ifndef DS_PROCEDURE_IDENTIFY_CONTROLLERS_H
#define DS_PROCEDURE_IDENTIFY_CONTROLLERS_H

#include "procedure/stand.h"

struct ds_controllers {
    double found[DS_MAX_BLOCKS]; /* each block's source before the start */
};

/* The stand must watch every signal of its test. Returns once the controllers have arrived. */
bool ds_controllers_start(struct ds_controllers *controllers, struct ds_stand *stand,
                          struct ds_error *error);

/* Leads them back to where they took over, before it stops the test. */
bool ds_controllers_stop(const struct ds_controllers *controllers, struct ds_stand *stand,
                         struct ds_error *error);

#endif
