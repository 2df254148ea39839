/* Users' names. A look-up may wait for a directory on the network, so it is a chore, and is kept.
 */
#ifndef DS_DAEMON_USERS_H
#define DS_DAEMON_USERS_H

#include <sys/types.h>

#include "base/text.h"
#include "daemon/chore.h"

struct ds_user {
    uid_t uid;
    char name[DS_PATH_SIZE]; /* "uid N" for one without a name */
    bool known;              /* it has been looked up */
};

struct ds_users {
    struct ds_chores *chores;
    void (*found)(void *context, const struct ds_user *user);
    void *context;

    bool asking;
    size_t count; /* that have ever been kept */
    struct ds_user kept[32];
};

/* Looks root and the daemon's own user up, and waits for that. Set the first three members first.
 */
void ds_users_open(struct ds_users *users);

/* As far as is known; it never waits. */
struct ds_user ds_users_recall(const struct ds_users *users, uid_t uid);

/* Begins a look-up, unless one is under way. Each ends with a call of `found`. */
void ds_users_ask(struct ds_users *users, uid_t uid);

#endif
