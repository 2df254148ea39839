/* Users' names. They are remembered, since a look-up may wait for a directory on the network. */
#ifndef DS_DAEMON_USERS_H
#define DS_DAEMON_USERS_H

#include <sys/types.h>

#include "base/text.h"

/* Start with zeros. */
struct ds_users {
    size_t count; /* of look-ups */
    struct ds_user {
        uid_t uid;
        char name[DS_PATH_SIZE];
    } at[32];
};

/* "uid N" for one without a name. Valid until the next call. */
const char *ds_users_name(struct ds_users *users, uid_t uid);

#endif
