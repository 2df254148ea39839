/*
 * What a test shares with those that are built from it: the numbers of its files, and whatever is
 * dear to work out. Each item is immutable, and lives as long as any stock holds it. A stock that
 * is no longer added to may be read and copied on any thread. NULL is an empty one.
 */
#ifndef DS_SETUP_STOCK_H
#define DS_SETUP_STOCK_H

#include "setup/data.h"

struct ds_stock;

/* These take the item over even if they fail, which is for want of memory. */
bool ds_stock_add(struct ds_stock **stock, uint64_t key, void *object, void (*destroy)(void *));
bool ds_stock_add_data(struct ds_stock **stock, struct ds_data *data);

/* What either stock has under the key, which `stock` then holds; or NULL. */
const void *ds_stock_take(struct ds_stock **stock, const struct ds_stock *from, uint64_t key);
const struct ds_data *ds_stock_take_data(struct ds_stock **stock, const struct ds_stock *from,
                                         const char *name);

/* Takes all that `from` holds. */
bool ds_stock_merge(struct ds_stock **stock, const struct ds_stock *from);

/* The files' numbers: by the name of the copy, and one after the other. NULL if there is none. */
const struct ds_data *ds_stock_find_data(const struct ds_stock *stock, const char *name);
const struct ds_data *ds_stock_data(const struct ds_stock *stock, size_t index);

void ds_stock_destroy(struct ds_stock *stock);

#endif
