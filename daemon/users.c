#include "daemon/users.h"

#include <pwd.h>

const char *ds_users_name(struct ds_users *users, uid_t uid)
{
    for (size_t i = 0; i < users->count && i < DS_COUNT(users->at); i++) {
        if (users->at[i].uid == uid)
            return users->at[i].name;
    }

    struct ds_user *user = &users->at[users->count++ % DS_COUNT(users->at)];
    const struct passwd *entry = getpwuid(uid);

    user->uid = uid;
    if (entry)
        ds_text_copy(user->name, sizeof user->name, entry->pw_name);
    else
        ds_text_format(user->name, sizeof user->name, "uid %u", uid);
    return user->name;
}
