/*
 * A file in the making, under a hidden name beside its own, so that it appears whole or not at all.
 * While a draft is open the signals that end a program wait, and act once it has been cleared away.
 * For a program of one thread.
 */
#ifndef DS_CONVERT_DRAFT_H
#define DS_CONVERT_DRAFT_H

#include <limits.h>
#include <signal.h>
#include <stddef.h>

#include "base/error.h"

struct ds_draft {
    const char *path;    /* that it will have; borrowed */
    char name[PATH_MAX]; /* of the draft, which exists and is empty */
    int fd;              /* open on it, to read and write */
    bool replaces;
    sigset_t held, before;
    struct sigaction on_too_large;
};

/* For refusing before any long work. Unless it `replaces`, a name that is taken is refused. */
bool ds_draft_check(const char *path, bool replaces, struct ds_error *error);

bool ds_draft_begin(struct ds_draft *draft, const char *path, bool replaces,
                    struct ds_error *error);

/* False once such a signal waits. Long work asks this often, and then gives up. */
bool ds_draft_may_go_on(const struct ds_draft *draft, struct ds_error *error);

/* Syncs the draft and gives it its name if it is `whole`, or else removes it. */
bool ds_draft_end(struct ds_draft *draft, bool whole, struct ds_error *error);

/* All of that, for bytes that are at hand. */
bool ds_draft_save(const char *path, const char *bytes, size_t size, bool replaces,
                   struct ds_error *error);

/* Writes them all at that place. */
bool ds_draft_write(const struct ds_draft *draft, const void *bytes, size_t size, off_t offset,
                    struct ds_error *error);

#endif
