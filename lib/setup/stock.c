#include "setup/stock.h"

#include <stdatomic.h>
#include <stdlib.h>

struct item {
    atomic_size_t holders;
    uint64_t key;
    void *object;
    void (*destroy)(void *);
};

/* A list, in the order of adding. */
struct ds_stock {
    struct item *item;
    struct ds_stock *next;
};

static void release(struct item *item)
{
    if (atomic_fetch_sub(&item->holders, 1) == 1) {
        item->destroy(item->object);
        free(item);
    }
}

void ds_stock_destroy(struct ds_stock *stock)
{
    while (stock) {
        struct ds_stock *next = stock->next;

        release(stock->item);
        free(stock);
        stock = next;
    }
}

static struct item *find(const struct ds_stock *stock, uint64_t key)
{
    while (stock && stock->item->key != key)
        stock = stock->next;
    return stock ? stock->item : NULL;
}

static bool hold(struct ds_stock **stock, struct item *item)
{
    for (; *stock; stock = &(*stock)->next) {
        if ((*stock)->item == item)
            return true;
    }
    *stock = malloc(sizeof **stock);
    if (!*stock)
        return false;

    atomic_fetch_add(&item->holders, 1);
    **stock = (struct ds_stock){item, NULL};
    return true;
}

bool ds_stock_add(struct ds_stock **stock, uint64_t key, void *object, void (*destroy)(void *))
{
    struct item *item = malloc(sizeof *item);

    if (item) {
        *item = (struct item){0, key, object, destroy};
        if (hold(stock, item))
            return true;
    }
    destroy(object);
    free(item);
    return false;
}

const void *ds_stock_take(struct ds_stock **stock, const struct ds_stock *from, uint64_t key)
{
    struct item *item = find(*stock, key);

    if (!item)
        item = find(from, key);
    return item && hold(stock, item) ? item->object : NULL;
}

bool ds_stock_merge(struct ds_stock **stock, const struct ds_stock *from)
{
    for (; from; from = from->next) {
        if (!find(*stock, from->item->key) && !hold(stock, from->item))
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

bool ds_stock_add_data(struct ds_stock **stock, struct ds_data *data)
{
    if (!ds_stock_find_data(*stock, data->name))
        return ds_stock_add(stock, key_of(data->name), data, destroy_data);

    ds_data_destroy(data);
    return true;
}

const struct ds_data *ds_stock_find_data(const struct ds_stock *stock, const char *name)
{
    const struct item *item = find(stock, key_of(name));

    return item && item->destroy == destroy_data ? item->object : NULL;
}

const struct ds_data *ds_stock_take_data(struct ds_stock **stock, const struct ds_stock *from,
                                         const char *name)
{
    ds_stock_take(stock, from, key_of(name));
    return ds_stock_find_data(*stock, name);
}

const struct ds_data *ds_stock_data(const struct ds_stock *stock, size_t index)
{
    for (; stock; stock = stock->next) {
        if (stock->item->destroy == destroy_data && index-- == 0)
            return stock->item->object;
    }
    return NULL;
}
