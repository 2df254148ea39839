/* Works out the packs and the small matrices of model/exact.h. Not for the loop thread. */
#include <stdlib.h>

#include "model/blocks.h"
#include "model/exact.h"

/* Scratch, each part laid out as a matrix of blocks is. */
enum part {
    UNIT,
    SQUARE, /* of A, as far as the accelerations have it */
    FIRST_PRODUCT,
    SECOND_PRODUCT,
    VECTOR,
    FACTORS,
    PARTS = FACTORS + DS_FACTORS
};

struct maker {
    struct ds_exact *exact;
    const struct ds_reduction *reduction;
    size_t stride;
    double *scratch;
    double *unused; /* of the numbers */
};

static double *part(const struct maker *maker, enum part which)
{
    return maker->scratch + 4 * maker->stride * which;
}

static const double *factor(const struct maker *maker, enum ds_factor which)
{
    return ds_blocks_factor(maker->stride, part(maker, FACTORS), which);
}

static double *take(struct maker *maker, size_t count)
{
    double *taken = maker->unused;

    maker->unused += count;
    return taken;
}

/* A multiple of the lanes, so that what follows stays aligned. */
static size_t square_size(const struct ds_reduction *reduction)
{
    return (reduction->size * reduction->size / DS_LANES + 1) * DS_LANES;
}

static double *pack_views(struct maker *maker, const double *const views[DS_VIEWS])
{
    double *pack = take(maker, ds_views_size(maker->reduction));

    ds_pack_views(maker->reduction, views, pack);
    return pack;
}

/*
 * A held load that jumps would ring the static correction, so the accelerations leave that out,
 * unless a specimen rides on it. This drops it from some arrays.
 */
static void drop_correction(const struct maker *maker, double *arrays, size_t count)
{
    size_t modes = maker->reduction->modes;

    for (size_t k = 0; k < count && !maker->exact->carries; k++)
        memset(arrays + k * maker->stride + modes, 0, (maker->stride - modes) * sizeof *arrays);
}

static void find_present(struct maker *maker)
{
    const double *A = maker->reduction->A;
    double *unit = part(maker, UNIT);
    double *square = part(maker, SQUARE);

    for (size_t i = 0; i < maker->stride; i++)
        unit[i] = unit[3 * maker->stride + i] = 1;
    ds_blocks_compose(maker->stride, A, A, square);
    drop_correction(maker, square, 4);
    maker->exact->present = pack_views(maker, (const double *[]){unit, A, square, unit});
}

static double *copy_load(const struct maker *maker, size_t coordinate)
{
    size_t length = 2 * maker->stride;

    return memcpy(part(maker, VECTOR), maker->reduction->in + coordinate * length,
                  length * sizeof(double));
}

/* Makes the motion that a vector stands for one row of the matrices of some orders. */
static void note_motion(const struct maker *maker, const double *vector, size_t row,
                        size_t first_order, size_t orders, double *matrices)
{
    size_t size = maker->reduction->size;
    struct ds_sights sights;

    maker->exact->passes->look(maker->reduction, maker->exact->present, vector, DS_ALL_COORDINATES,
                               &sights);
    for (size_t k = 0; k < orders; k++)
        memcpy(matrices + (k * size + row) * size, sights.at[first_order + k],
               size * sizeof *matrices);
}

/* A load is a rate of w, so its acceleration is the speed that it stands for. */
static void find_mobility(struct maker *maker)
{
    maker->exact->mobility = take(maker, square_size(maker->reduction));
    for (size_t j = 0; j < maker->reduction->size; j++) {
        double *vector = copy_load(maker, j);

        drop_correction(maker, vector, 2);
        note_motion(maker, vector, j, 1, 1, maker->exact->mobility);
    }
}

/* The views of one order after half the step and after all of it. */
static void compose_ahead(const struct maker *maker, const double *order)
{
    ds_blocks_compose(maker->stride, order, factor(maker, DS_HALF), part(maker, FIRST_PRODUCT));
    ds_blocks_compose(maker->stride, order, factor(maker, DS_WHOLE), part(maker, SECOND_PRODUCT));
}

static void find_stages(struct maker *maker, struct ds_exact_level *level)
{
    const double *first = part(maker, FIRST_PRODUCT);
    const double *second = part(maker, SECOND_PRODUCT);

    compose_ahead(maker, maker->reduction->A);
    level->ahead = pack_views(
        maker, (const double *[]){factor(maker, DS_HALF), first, factor(maker, DS_WHOLE), second});
    if (maker->exact->carries) {
        compose_ahead(maker, part(maker, SQUARE));
        level->ahead_loads = pack_views(maker, (const double *[]){first, second, first, second});
    }

    level->pushed = take(maker, DS_ORDERS * square_size(maker->reduction));
    level->coasted = take(maker, DS_ORDERS * square_size(maker->reduction));
    for (size_t j = 0; j < maker->reduction->size; j++) {
        double *vector = copy_load(maker, j);

        ds_blocks_multiply(maker->stride, factor(maker, DS_HALF_LOAD), vector, vector);
        note_motion(maker, vector, j, 0, DS_ORDERS, level->pushed);
        ds_blocks_multiply(maker->stride, factor(maker, DS_HALF), vector, vector);
        note_motion(maker, vector, j, 0, DS_ORDERS, level->coasted);
    }
}

static void find_level(struct maker *maker, double h, struct ds_exact_level *level)
{
    const struct ds_reduction *reduction = maker->reduction;

    ds_blocks_discretise(maker->stride, reduction->A, h, part(maker, FACTORS));
    level->step = take(maker, ds_step_pack_size(reduction));
    ds_pack_step(reduction, part(maker, FACTORS),
                 (const double *[]){part(maker, UNIT), reduction->A, part(maker, SQUARE)},
                 level->step);
    if (!maker->exact->linear)
        find_stages(maker, level);
}

static size_t count_levels(const struct ds_exact *head, int substeps)
{
    size_t count = 1;

    while (!head->linear && count < DS_EXACT_LEVELS && substeps << count <= DS_MAX_SUBSTEPS)
        count++;
    return count;
}

static size_t count_numbers(const struct ds_exact *head, size_t levels)
{
    size_t views = ds_views_size(head->reduction);
    size_t square = square_size(head->reduction);
    size_t stages = head->linear ? 0 : views * (head->carries ? 2 : 1) + square * 2 * DS_ORDERS;

    return views + square + levels * (ds_step_pack_size(head->reduction) + stages);
}

struct ds_exact *ds_exact_discretise(const struct ds_exact *head, const struct ds_body *body)
{
    size_t levels = count_levels(head, body->substeps);
    size_t stride = head->reduction->stride;
    struct ds_exact *exact =
        ds_allocate_lines(sizeof *exact + count_numbers(head, levels) * sizeof(double));
    double *scratch = exact ? calloc(4 * stride * PARTS + 1, sizeof *scratch) : NULL;

    if (!scratch) {
        free(exact);
        return NULL;
    }

    struct maker maker = {exact, head->reduction, stride, scratch, exact->numbers};

    *exact = *head;
    exact->level_count = levels;
    find_present(&maker);
    find_mobility(&maker);
    for (size_t i = 0; i < levels; i++)
        find_level(&maker, body->period / (body->substeps << i), &exact->levels[i]);
    free(scratch);
    return exact;
}
