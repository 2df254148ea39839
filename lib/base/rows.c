#include "base/rows.h"

#include <stdatomic.h>
#include <stdlib.h>

/*
 * A slot is a row's flags and then its values. Every word is stored with release and loaded with
 * acquire, which costs nothing on x86: a reader that sees a word of a newer row then also sees an
 * `end` that shows its own row to be gone.
 */
struct ds_rows {
    size_t slots; /* one more than the capacity: the writer is always inside one */
    size_t width;
    uint64_t first_tick;
    size_t write_slot;
    _Atomic uint64_t end;
    _Atomic double words[];
};

struct ds_rows *ds_rows_create(size_t capacity, size_t width, uint64_t first_tick)
{
    size_t slots = capacity + 1;
    struct ds_rows *rows = calloc(1, sizeof *rows + slots * (width + 1) * sizeof rows->words[0]);

    if (rows) {
        rows->slots = slots;
        rows->width = width;
        rows->first_tick = first_tick;
        rows->end = first_tick;
    }
    return rows;
}

void ds_rows_destroy(struct ds_rows *rows)
{
    free(rows);
}

void ds_rows_publish(struct ds_rows *rows, uint32_t flags, const double *values)
{
    size_t width = rows->width;
    _Atomic double *slot = rows->words + rows->write_slot * (width + 1);
    uint64_t end = atomic_load_explicit(&rows->end, memory_order_relaxed);

    atomic_store_explicit(slot, flags, memory_order_release);
#pragma GCC unroll 4
    for (size_t i = 0; i < width; i++)
        atomic_store_explicit(slot + 1 + i, values[i], memory_order_release);

    rows->write_slot = rows->write_slot + 1 < rows->slots ? rows->write_slot + 1 : 0;
    atomic_store_explicit(&rows->end, end + 1, memory_order_release);
}

uint64_t ds_rows_end(const struct ds_rows *rows)
{
    return atomic_load_explicit(&rows->end, memory_order_acquire);
}

uint64_t ds_rows_begin(const struct ds_rows *rows)
{
    uint64_t end = ds_rows_end(rows);

    return end - rows->first_tick < rows->slots ? rows->first_tick : end - rows->slots + 1;
}

bool ds_rows_read(const struct ds_rows *rows, uint64_t tick, struct ds_row *row)
{
    if (tick >= ds_rows_end(rows) || tick < rows->first_tick)
        return false;

    const _Atomic double *slot =
        rows->words + (tick - rows->first_tick) % rows->slots * (rows->width + 1);

    row->tick = tick;
    row->flags = (uint32_t)atomic_load_explicit(slot, memory_order_acquire);
    for (size_t i = 0; i < rows->width; i++)
        row->values[i] = atomic_load_explicit(slot + 1 + i, memory_order_acquire);
    return tick >= ds_rows_begin(rows);
}

bool ds_rows_next(const struct ds_rows *rows, uint64_t *place, struct ds_row *row,
                  uint64_t *dropped)
{
    uint64_t tick = *place;

    if (tick >= ds_rows_end(rows))
        return false;

    while (!ds_rows_read(rows, tick, row)) {
        uint64_t begin = ds_rows_begin(rows);
        uint64_t end = ds_rows_end(rows);

        if (begin == end)
            return false;
        tick = begin + (end - begin) / 2;
    }
    if (tick != *place) {
        row->flags |= DS_ROW_GAP;
        *dropped += tick - *place;
    }
    *place = tick + 1;
    return true;
}
