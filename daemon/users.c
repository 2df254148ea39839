#include "daemon/users.h"

#include <pwd.h>
#include <stdlib.h>
#include <unistd.h>

#define ENTRY_BYTES 16384

struct question {
    struct ds_chore base;
    struct ds_users *users;
    struct ds_user user;
    bool has_name;
};

static struct ds_user nameless(uid_t uid)
{
    struct ds_user user = {.uid = uid};

    ds_text_format(user.name, sizeof user.name, "uid %u", uid);
    return user;
}

/* Gives whether the user has a name. */
static bool look_up(struct ds_user *user)
{
    char texts[ENTRY_BYTES];
    struct passwd entry;
    struct passwd *found = NULL;

    getpwuid_r(user->uid, &entry, texts, sizeof texts, &found);
    if (found)
        ds_text_copy(user->name, sizeof user->name, found->pw_name);
    user->known = true;
    return found != NULL;
}

static void keep(struct ds_users *users, const struct ds_user *user)
{
    users->kept[users->count++ % DS_COUNT(users->kept)] = *user;
}

void ds_users_open(struct ds_users *users)
{
    struct ds_user first[] = {nameless(0), nameless(geteuid())};

    for (size_t i = 0; i < DS_COUNT(first); i++) {
        look_up(&first[i]);
        keep(users, &first[i]);
    }
}

struct ds_user ds_users_recall(const struct ds_users *users, uid_t uid)
{
    for (size_t i = 0; i < users->count && i < DS_COUNT(users->kept); i++) {
        if (users->kept[i].uid == uid)
            return users->kept[i];
    }
    return nameless(uid);
}

static void work(struct ds_chore *chore)
{
    struct question *question = (struct question *)chore;

    question->has_name = look_up(&question->user);
}

/* No name may mean that the directory is down, so that answer is not kept. */
static void conclude(struct ds_chore *chore, bool finished)
{
    struct question *question = (struct question *)chore;
    struct ds_users *users = question->users;

    if (!finished)
        return;

    users->asking = false;
    if (question->has_name)
        keep(users, &question->user);
    users->found(users->context, &question->user);
    free(question);
}

void ds_users_ask(struct ds_users *users, uid_t uid)
{
    struct question *question = users->asking ? NULL : malloc(sizeof *question);

    if (!question)
        return;

    *question =
        (struct question){{.work = work, .conclude = conclude}, users, .user = nameless(uid)};
    users->asking = true;
    ds_chores_begin(users->chores, &question->base);
}
