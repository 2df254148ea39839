/* A user's hold on the rig, by user id, from `claim` to `release`. It outlasts connections. */
#ifndef DS_DAEMON_CLAIM_H
#define DS_DAEMON_CLAIM_H

#include <time.h>

#include "daemon/client.h"

#define DS_CLAIM_NOTE_BYTES 200

struct ds_claim {
    bool held;
    uid_t uid;
    time_t since;
    char user[DS_PATH_SIZE];
    char note[DS_CLAIM_NOTE_BYTES + 1];
};

/* False, naming the holder, if this peer may not change the rig. */
bool ds_claim_allows(const struct ds_claim *claim, const struct ds_peer *peer,
                     struct ds_error *error);

/* Null while nobody holds it. */
json_t *ds_claim_describe(const struct ds_claim *claim);

#endif
