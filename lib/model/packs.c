/*
 * Lays out the matrices that the passes read: for each group of blocks, its entries one after the
 * other.
 *
 * Unless the reduction is mixed, only a view's first row and a load factor's second column ever
 * meet anything but zeros. So the packs leave the rest out, and `halves` is then 1 rather than 2.
 * `out` is then also `in` over each block's scale. With that scale in the views, the passes read
 * `in` alone, and a large model fits a smaller cache. A's first row is then (0, scale), so a step's
 * views of x and v need only one array between them.
 */
#include "model/blocks.h"
#include "model/passes.h"

#define MOST_ENTRIES (4 * (1 + DS_STEP_POINTS + DS_STEP_VIEWS))

static size_t halves_of(const struct ds_reduction *reduction)
{
    return reduction->mixed ? 2 : 1;
}

size_t ds_views_size(const struct ds_reduction *reduction)
{
    return 2 * halves_of(reduction) * DS_VIEWS * reduction->stride;
}

size_t ds_step_pack_size(const struct ds_reduction *reduction)
{
    size_t views = reduction->mixed ? 4 * DS_STEP_VIEWS : DS_PLAIN_VIEWS;

    return (4 + 2 * halves_of(reduction) * DS_STEP_POINTS + views) * reduction->stride;
}

/* The arrays that go into a pack. */
struct entries {
    size_t count;
    const double *at[MOST_ENTRIES];
};

static void add_rows(struct entries *entries, const double *matrix, size_t stride, size_t rows)
{
    for (size_t k = 0; k < 2 * rows; k++)
        entries->at[entries->count++] = matrix + k * stride;
}

static void interleave(const struct entries *entries, const struct ds_reduction *reduction,
                       size_t first_view, double *pack)
{
    for (size_t i = 0; i < reduction->stride; i++) {
        bool scaled = !reduction->mixed && i < reduction->blocks;
        double scale = scaled ? reduction->A[reduction->stride + i] : 1;
        double *group = pack + (i - i % DS_LANES) * entries->count + i % DS_LANES;

        for (size_t k = 0; k < entries->count; k++)
            group[k * DS_LANES] = k < first_view ? entries->at[k][i] : entries->at[k][i] / scale;
    }
}

void ds_pack_views(const struct ds_reduction *reduction, const double *const views[DS_VIEWS],
                   double *pack)
{
    struct entries entries = {0};

    for (size_t k = 0; k < DS_VIEWS; k++)
        add_rows(&entries, views[k], reduction->stride, halves_of(reduction));
    interleave(&entries, reduction, 0, pack);
}

void ds_pack_step(const struct ds_reduction *reduction, const double *factors,
                  const double *const views[DS_STEP_VIEWS], double *pack)
{
    size_t stride = reduction->stride;
    struct entries entries = {0};

    add_rows(&entries, ds_blocks_factor(stride, factors, DS_WHOLE), stride, 2);
    for (size_t half = 0; half < halves_of(reduction); half++) {
        for (enum ds_factor load = DS_LOAD_START; load <= DS_LOAD_END; load++) {
            const double *column = ds_blocks_factor(stride, factors, load) + (1 - half) * stride;

            entries.at[entries.count++] = column;
            entries.at[entries.count++] = column + 2 * stride;
        }
    }

    size_t first_view = entries.count;

    if (reduction->mixed) {
        for (size_t k = 0; k < DS_STEP_VIEWS; k++)
            add_rows(&entries, views[k], stride, 2);
    } else {
        entries.at[entries.count++] = views[0];
        add_rows(&entries, views[2], stride, 1);
    }
    interleave(&entries, reduction, first_view, pack);
}
