#include "setup/store.h"

#include <stdatomic.h>
#include <stdlib.h>

struct item {
    atomic_size_t holders;
    uint64_t key;
    void *object;
    void (*destroy)(void *);
};

/* A list, in the order of adding. */
struct ds_store {
    struct item *item;
    struct ds_store *next;
};

static void release(struct item *item)
{
    if (atomic_fetch_sub(&item->holders, 1) == 1) {
        item->destroy(item->object);
        free(item);
    }
}

void ds_store_destroy(struct ds_store *store)
{
    while (store) {
        struct ds_store *next = store->next;

        release(store->item);
        free(store);
        store = next;
    }
}

static struct item *find(const struct ds_store *store, uint64_t key)
{
    while (store && store->item->key != key)
        store = store->next;
    return store ? store->item : NULL;
}

static bool hold(struct ds_store **store, struct item *item)
{
    for (; *store; store = &(*store)->next) {
        if ((*store)->item == item)
            return true;
    }
    *store = malloc(sizeof **store);
    if (!*store)
        return false;

    atomic_fetch_add(&item->holders, 1);
    **store = (struct ds_store){item, NULL};
    return true;
}

bool ds_store_add(struct ds_store **store, uint64_t key, void *object, void (*destroy)(void *))
{
    struct item *item = malloc(sizeof *item);

    if (item) {
        *item = (struct item){0, key, object, destroy};
        if (hold(store, item))
            return true;
    }
    destroy(object);
    free(item);
    return false;
}

const void *ds_store_take(struct ds_store **store, const struct ds_store *from, uint64_t key)
{
    struct item *item = find(*store, key);

    if (!item)
        item = find(from, key);
    return item && hold(store, item) ? item->object : NULL;
}

bool ds_store_merge(struct ds_store **store, const struct ds_store *from)
{
    for (; from; from = from->next) {
        if (!find(*store, from->item->key) && !hold(store, from->item))
            return false;
    }
    return true;
}

static uint64_t key_of(const char *name)
{
    return ds_digest(0, name, strlen(name));
}

static void destroy_data(void *data)
{
    ds_data_destroy(data);
}

bool ds_store_add_data(struct ds_store **store, struct ds_data *data)
{
    if (!ds_store_find_data(*store, data->name))
        return ds_store_add(store, key_of(data->name), data, destroy_data);

    ds_data_destroy(data);
    return true;
}

const struct ds_data *ds_store_find_data(const struct ds_store *store, const char *name)
{
    const struct item *item = find(store, key_of(name));

    return item && item->destroy == destroy_data ? item->object : NULL;
}

const struct ds_data *ds_store_take_data(struct ds_store **store, const struct ds_store *from,
                                         const char *name)
{
    ds_store_take(store, from, key_of(name));
    return ds_store_find_data(*store, name);
}

const struct ds_data *ds_store_data(const struct ds_store *store, size_t index)
{
    for (; store; store = store->next) {
        if (store->item->destroy == destroy_data && index-- == 0)
            return store->item->object;
    }
    return NULL;
}
