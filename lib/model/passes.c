/*
 * Unless the reduction is mixed, only a view's first row and a load factor's second column ever
 * meet anything but zeros. So the packs leave the rest out, and `halves` is then 1 rather than 2.
 * `out` is then also `in` over each block's scale. With that scale in the views, the passes read
 * `in` alone, and a large model fits a smaller cache. A's first row is then (0, scale), so a step's
 * views of x and v need only one array between them.
 */
#include "model/passes.h"

#include "model/blocks.h"

#define INLINE __attribute__((always_inline)) static inline
#define TILE 32 /* groups of blocks whose views stay in the first cache while the rows pass */
#define MOST_ENTRIES (4 * (1 + DS_STEP_POINTS + DS_STEP_VIEWS))
#define PLAIN_VIEWS 3 /* arrays of a step that is not mixed: one for x, and two for a */

typedef double lanes __attribute__((vector_size(DS_LANES * sizeof(double))));
typedef lanes loose_lanes __attribute__((aligned(sizeof(double)), may_alias));

#define AT(numbers) (*(const loose_lanes *)(numbers))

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
    size_t views = reduction->mixed ? 4 * DS_STEP_VIEWS : PLAIN_VIEWS;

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

/* Each lane has sums of its own until the end, whatever the processor's width. */
struct reading {
    size_t count; /* of rows; the last is repeated to make them even */
    size_t rows[DS_MAX_COORDINATES];
    lanes sums[DS_MAX_COORDINATES][DS_VIEWS];
    lanes seen[2][TILE][DS_VIEWS];
};

INLINE void begin_reading(struct reading *reading, size_t size, ds_coordinate_set wanted)
{
    size_t count = 0;

    for (size_t i = 0; i < size; i++) {
        if (ds_is_held(wanted, i))
            reading->rows[count++] = i;
    }
    if (count % 2) {
        reading->rows[count] = reading->rows[count - 1];
        count++;
    }
    for (size_t r = 0; r < count; r++) {
#pragma GCC unroll 4
        for (size_t k = 0; k < DS_VIEWS; k++)
            reading->sums[r][k] = (lanes){0};
    }
    reading->count = count;
}

/* Two rows at once, since their sums then do not wait for one another. */
INLINE void read_pair(const lanes (*seen)[DS_VIEWS], size_t groups, size_t views,
                      const double *first, const double *second, lanes (*sums)[DS_VIEWS])
{
    lanes a[DS_VIEWS], b[DS_VIEWS];

#pragma GCC unroll 4
    for (size_t k = 0; k < views; k++) {
        a[k] = sums[0][k];
        b[k] = sums[1][k];
    }
    for (size_t g = 0; g < groups; g++) {
#pragma GCC unroll 4
        for (size_t k = 0; k < views; k++) {
            a[k] += AT(first + g * DS_LANES) * seen[g][k];
            b[k] += AT(second + g * DS_LANES) * seen[g][k];
        }
    }
#pragma GCC unroll 4
    for (size_t k = 0; k < views; k++) {
        sums[0][k] = a[k];
        sums[1][k] = b[k];
    }
}

INLINE void read_tile(struct reading *reading, const struct ds_reduction *reduction, size_t halves,
                      size_t views, size_t from, size_t groups)
{
    size_t length = 2 * reduction->stride;

    for (size_t half = 0; half < halves; half++) {
        const double *out = from + (halves > 1 ? reduction->out + half * reduction->stride
                                               : reduction->in + reduction->stride);

        for (size_t r = 0; r < reading->count; r += 2)
            read_pair(reading->seen[half], groups, views, out + reading->rows[r] * length,
                      out + reading->rows[r + 1] * length, reading->sums + r);
    }
}

INLINE void end_reading(const struct reading *reading, size_t views, struct ds_sights *sights)
{
    for (size_t r = 0; r < reading->count; r++) {
        for (size_t k = 0; k < views; k++) {
            const lanes *sum = &reading->sums[r][k];

            sights->at[k][reading->rows[r]] = ((*sum)[0] + (*sum)[2]) + ((*sum)[1] + (*sum)[3]);
        }
    }
}

/* Notes one group's views, and gives the rest of the pack. */
INLINE const loose_lanes *see(struct reading *reading, size_t group, size_t halves, size_t views,
                              const loose_lanes *pack, const lanes *w)
{
#pragma GCC unroll 4
    for (size_t k = 0; k < views; k++) {
#pragma GCC unroll 2
        for (size_t half = 0; half < halves; half++, pack += 2)
            reading->seen[half][group][k] = pack[0] * w[0] + pack[1] * w[1];
    }
    return pack;
}

/* The same for a step that is not mixed. */
INLINE const loose_lanes *see_plainly(struct reading *reading, size_t group,
                                      const loose_lanes *pack, const lanes *w)
{
    lanes *seen = reading->seen[0][group];

    seen[0] = pack[0] * w[0];
    seen[1] = w[1];
    seen[2] = pack[1] * w[0] + pack[2] * w[1];
    return pack + PLAIN_VIEWS;
}

static inline size_t groups_from(size_t block, size_t stride)
{
    size_t left = (stride - block) / DS_LANES;

    return left < TILE ? left : TILE;
}

INLINE void look_with(size_t halves, const struct ds_reduction *reduction, const double *views,
                      const double *w, ds_coordinate_set wanted, struct ds_sights *sights)
{
    const loose_lanes *pack = (const loose_lanes *)views;
    size_t stride = reduction->stride;
    struct reading reading;

    begin_reading(&reading, reduction->size, wanted);
    for (size_t from = 0; from < stride; from += (size_t)TILE * DS_LANES) {
        size_t groups = groups_from(from, stride);

        for (size_t g = 0; g < groups; g++) {
            size_t i = from + g * DS_LANES;
            lanes state[2] = {AT(w + i), AT(w + stride + i)};

            pack = see(&reading, g, halves, DS_VIEWS, pack, state);
        }
        read_tile(&reading, reduction, halves, DS_VIEWS, from, groups);
    }
    end_reading(&reading, DS_VIEWS, sights);
}

/* The coordinates that bear a load in this step. */
struct burden {
    size_t count;
    const double *in[DS_MAX_COORDINATES];
    lanes loads[DS_MAX_COORDINATES][DS_STEP_POINTS];
};

INLINE void find_burden(struct burden *burden, const struct ds_reduction *reduction,
                        const struct ds_step_loads *loads)
{
    burden->count = 0;
    for (size_t i = 0; i < reduction->size; i++) {
        bool bears = false;

        for (size_t point = 0; point < DS_STEP_POINTS; point++) {
            double load = loads->at[point][i];

            burden->loads[burden->count][point] = (lanes){load, load, load, load};
            bears |= load != 0;
        }
        burden->in[burden->count] = reduction->in + 2 * reduction->stride * i;
        burden->count += bears;
    }
}

/* Adds what the loads do through the entries of `in` at `place`, and gives the rest of the pack. */
INLINE const loose_lanes *bear(const struct burden *burden, size_t place, const loose_lanes *pack,
                               lanes *w)
{
    lanes g[DS_STEP_POINTS] = {0};
    size_t odd = burden->count % 2;

    if (odd) {
#pragma GCC unroll 3
        for (size_t point = 0; point < DS_STEP_POINTS; point++)
            g[point] = AT(burden->in[0] + place) * burden->loads[0][point];
    }
    for (size_t r = odd; r < burden->count; r += 2) {
#pragma GCC unroll 3
        for (size_t point = 0; point < DS_STEP_POINTS; point++)
            g[point] += AT(burden->in[r] + place) * burden->loads[r][point] +
                        AT(burden->in[r + 1] + place) * burden->loads[r + 1][point];
    }
    w[0] += pack[0] * g[DS_START] + pack[2] * g[DS_MIDDLE] + pack[4] * g[DS_END];
    w[1] += pack[1] * g[DS_START] + pack[3] * g[DS_MIDDLE] + pack[5] * g[DS_END];
    return pack + (size_t)2 * DS_STEP_POINTS;
}

INLINE void step_with(size_t halves, const struct ds_reduction *reduction, const double *numbers,
                      const struct ds_step_loads *loads, double *w, struct ds_sights *sights)
{
    const loose_lanes *pack = (const loose_lanes *)numbers;
    size_t stride = reduction->stride;
    struct reading reading;
    struct burden burden;

    find_burden(&burden, reduction, loads);
    begin_reading(&reading, reduction->size, DS_ALL_COORDINATES);
    for (size_t from = 0; from < stride; from += (size_t)TILE * DS_LANES) {
        size_t groups = groups_from(from, stride);

        for (size_t g = 0; g < groups; g++) {
            size_t i = from + g * DS_LANES;
            lanes state[2] = {pack[0] * AT(w + i) + pack[1] * AT(w + stride + i),
                              pack[2] * AT(w + i) + pack[3] * AT(w + stride + i)};

            pack = bear(&burden, stride + i, pack + 4, state);
            if (halves > 1)
                pack = bear(&burden, i, pack, state);
            *(loose_lanes *)(w + i) = state[0];
            *(loose_lanes *)(w + stride + i) = state[1];
            pack = halves > 1 ? see(&reading, g, halves, DS_STEP_VIEWS, pack, state)
                              : see_plainly(&reading, g, pack, state);
        }
        read_tile(&reading, reduction, halves, DS_STEP_VIEWS, from, groups);
    }
    end_reading(&reading, DS_STEP_VIEWS, sights);
}

INLINE void look(const struct ds_reduction *reduction, const double *views, const double *w,
                 ds_coordinate_set wanted, struct ds_sights *sights)
{
    if (reduction->mixed)
        look_with(2, reduction, views, w, wanted, sights);
    else
        look_with(1, reduction, views, w, wanted, sights);
}

INLINE void step(const struct ds_reduction *reduction, const double *pack,
                 const struct ds_step_loads *loads, double *w, struct ds_sights *sights)
{
    if (reduction->mixed)
        step_with(2, reduction, pack, loads, w, sights);
    else
        step_with(1, reduction, pack, loads, w, sights);
}

static bool always(void)
{
    return true;
}

static const struct ds_passes portable = {"portable", always, look, step};

#ifdef __x86_64__
static bool has_avx(void)
{
    return __builtin_cpu_supports("avx");
}

__attribute__((target("avx"))) static void look_avx(const struct ds_reduction *reduction,
                                                    const double *views, const double *w,
                                                    ds_coordinate_set wanted,
                                                    struct ds_sights *sights)
{
    look(reduction, views, w, wanted, sights);
}

__attribute__((target("avx"))) static void step_avx(const struct ds_reduction *reduction,
                                                    const double *pack,
                                                    const struct ds_step_loads *loads, double *w,
                                                    struct ds_sights *sights)
{
    step(reduction, pack, loads, w, sights);
}

static const struct ds_passes avx = {"AVX", has_avx, look_avx, step_avx};
#endif

const struct ds_passes *const ds_passes_variants[] = {
#ifdef __x86_64__
    &avx,
#endif
    &portable, NULL};

const struct ds_passes *ds_passes_choose(void)
{
    const struct ds_passes *const *passes = ds_passes_variants;

    while (passes[1] && !(*passes)->is_usable())
        passes++;
    return *passes;
}
