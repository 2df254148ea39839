/* packs.c has the order of a pack's entries, and the meaning of `halves`. */
#include "model/passes.h"

#define INLINE __attribute__((always_inline)) static inline
#define TILE 32 /* groups of blocks whose views stay in the first cache while the rows pass */

typedef double lanes __attribute__((vector_size(DS_LANES * sizeof(double))));
typedef lanes loose_lanes __attribute__((aligned(sizeof(double)), may_alias));

#define AT(numbers) (*(const loose_lanes *)(numbers))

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
INLINE const loose_lanes *see_plainly(lanes *seen, const loose_lanes *pack, const lanes *w)
{
    seen[0] = pack[0] * w[0];
    seen[1] = w[1];
    seen[2] = pack[1] * w[0] + pack[2] * w[1];
    return pack + DS_PLAIN_VIEWS;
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

/* Steps the group that begins at block i, and gives the rest of the pack, which is its views. */
INLINE const loose_lanes *move(size_t halves, size_t stride, const struct burden *burden,
                               const loose_lanes *pack, size_t i, double *w, lanes *state)
{
    state[0] = pack[0] * AT(w + i) + pack[1] * AT(w + stride + i);
    state[1] = pack[2] * AT(w + i) + pack[3] * AT(w + stride + i);
    pack = bear(burden, stride + i, pack + 4, state);
    if (halves > 1)
        pack = bear(burden, i, pack, state);
    *(loose_lanes *)(w + i) = state[0];
    *(loose_lanes *)(w + stride + i) = state[1];
    return pack;
}

INLINE void step_in_tiles(size_t halves, const struct ds_reduction *reduction,
                          const struct burden *burden, const loose_lanes *pack, double *w,
                          struct reading *reading)
{
    size_t stride = reduction->stride;

    for (size_t from = 0; from < stride; from += (size_t)TILE * DS_LANES) {
        size_t groups = groups_from(from, stride);

        for (size_t g = 0; g < groups; g++) {
            lanes state[2];

            pack = move(halves, stride, burden, pack, from + g * DS_LANES, w, state);
            pack = halves > 1 ? see(reading, g, halves, DS_STEP_VIEWS, pack, state)
                              : see_plainly(reading->seen[0][g], pack, state);
        }
        read_tile(reading, reduction, halves, DS_STEP_VIEWS, from, groups);
    }
}

/* The sums of a single pair of rows fit in registers, and are made while the pack is on its way. */
INLINE void step_pair(const struct ds_reduction *reduction, const struct burden *burden,
                      const loose_lanes *pack, double *w, struct reading *reading)
{
    size_t stride = reduction->stride;
    const double *first = reduction->in + (2 * reading->rows[0] + 1) * stride;
    const double *second = reduction->in + (2 * reading->rows[1] + 1) * stride;
    lanes sums[2][DS_VIEWS] = {0};

    for (size_t i = 0; i < stride; i += DS_LANES) {
        lanes state[2], seen[1][DS_VIEWS];

        pack = see_plainly(seen[0], move(1, stride, burden, pack, i, w, state), state);
        read_pair(seen, 1, DS_STEP_VIEWS, first + i, second + i, sums);
    }
#pragma GCC unroll 3
    for (size_t k = 0; k < DS_STEP_VIEWS; k++) {
        reading->sums[0][k] = sums[0][k];
        reading->sums[1][k] = sums[1][k];
    }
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
    const loose_lanes *groups = (const loose_lanes *)pack;
    struct reading reading;
    struct burden burden;

    find_burden(&burden, reduction, loads);
    begin_reading(&reading, reduction->size, DS_ALL_COORDINATES);
    if (reduction->mixed)
        step_in_tiles(2, reduction, &burden, groups, w, &reading);
    else if (reading.count != 2)
        step_in_tiles(1, reduction, &burden, groups, w, &reading);
    else
        step_pair(reduction, &burden, groups, w, &reading);
    end_reading(&reading, DS_STEP_VIEWS, sights);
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
