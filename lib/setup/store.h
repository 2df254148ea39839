/*
 * What a test shares with those that are built from it: the numbers of its files, and whatever is
 * dear to work out. Each item is immutable, and lives as long as any store holds it. A store that
 * is no longer added to may be read and copied on any thread. NULL is an empty one.
 */
#ifndef DS_SETUP_STORE_H
#define DS_SETUP_STORE_H

#include "setup/data.h"

struct ds_store;

/* These take the item over even if they fail, which is for want of memory. */
bool ds_store_add(struct ds_store **store, uint64_t key, void *object, void (*destroy)(void *));
bool ds_store_add_data(struct ds_store **store, struct ds_data *data);

/* What either store has under the key, which `store` then holds; or NULL. */
const void *ds_store_take(struct ds_store **store, const struct ds_store *from, uint64_t key);
const struct ds_data *ds_store_take_data(struct ds_store **store, const struct ds_store *from,
                                         const char *name);

/* Takes all that `from` holds. */
bool ds_store_merge(struct ds_store **store, const struct ds_store *from);

/* The files' numbers: by the name of the copy, and one after the other. NULL if there is none. */
const struct ds_data *ds_store_find_data(const struct ds_store *store, const char *name);
const struct ds_data *ds_store_data(const struct ds_store *store, size_t index);

void ds_store_destroy(struct ds_store *store);

#endif
