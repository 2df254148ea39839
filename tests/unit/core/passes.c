/* The passes over a reduction's blocks: every variant against plain sums, and against the others.
 */
#include "model/passes.h"

#include "base/random.h"
#include "model/blocks.h"
#include "tests/support/check.h"

#define MOST_BLOCKS 264 /* two tiles and a part of one */
#define MATRIX (4 * MOST_BLOCKS)
#define VECTOR (2 * MOST_BLOCKS)

struct problem {
    double A[MATRIX], views[DS_VIEWS][MATRIX], factors[DS_FACTORS * MATRIX];
    double out[DS_MAX_COORDINATES * VECTOR], in[DS_MAX_COORDINATES * VECTOR];
    double w[VECTOR];
    struct ds_step_loads loads;
    double view_pack[DS_VIEWS * MATRIX], step_pack[(1 + DS_STEP_POINTS + DS_STEP_VIEWS) * MATRIX];
};

struct outcome {
    double w[VECTOR];
    struct ds_sights before, after;
};

/* Arrays of `stride` numbers, of which those beyond the blocks are zero. */
static void fill(struct ds_random *random, const struct ds_reduction *reduction, double *arrays,
                 size_t count)
{
    for (size_t i = 0; i < count * reduction->stride; i++)
        arrays[i] = i % reduction->stride < reduction->blocks ? ds_random_normal(random) : 0;
}

static void unmix(struct problem *problem, struct ds_reduction *reduction)
{
    size_t stride = reduction->stride;

    for (size_t i = 0; i < reduction->size; i++) {
        double *in = reduction->in + 2 * stride * i;
        double *out = reduction->out + 2 * stride * i;

        for (size_t j = 0; j < reduction->blocks; j++) {
            reduction->A[stride + j] = 1 + (double)j / 7;
            out[j] = in[stride + j] / reduction->A[stride + j];
            in[j] = out[stride + j] = 0;
        }
    }

    /* The first rows of the identity and of A. */
    for (size_t j = 0; j < reduction->blocks; j++) {
        problem->views[0][j] = 1;
        problem->views[0][stride + j] = problem->views[1][j] = 0;
        problem->views[1][stride + j] = reduction->A[stride + j];
    }
}

static void draw(struct problem *problem, struct ds_reduction *reduction)
{
    struct ds_random random = ds_random_seed(reduction->blocks, "passes");
    const double *views[] = {problem->views[0], problem->views[1], problem->views[2],
                             problem->views[3]};

    reduction->A = problem->A;
    reduction->out = problem->out;
    reduction->in = problem->in;
    fill(&random, reduction, problem->factors, (size_t)4 * DS_FACTORS);
    fill(&random, reduction, problem->out, 2 * reduction->size);
    fill(&random, reduction, problem->in, 2 * reduction->size);
    fill(&random, reduction, problem->w, 2);
    for (size_t k = 0; k < DS_VIEWS; k++)
        fill(&random, reduction, problem->views[k], 4);
    for (size_t i = 0; i < DS_STEP_POINTS * reduction->size; i++)
        problem->loads.at[i % DS_STEP_POINTS][i / DS_STEP_POINTS] =
            i % 7 < 4 ? ds_random_normal(&random) : 0;
    if (!reduction->mixed)
        unmix(problem, reduction);

    ds_pack_views(reduction, views, problem->view_pack);
    ds_pack_step(reduction, problem->factors, views, problem->step_pack);
}

static void check_sights(const struct problem *problem, const struct ds_reduction *reduction,
                         const double *w, size_t views, const struct ds_sights *sights)
{
    size_t length = 2 * reduction->stride;
    double seen[VECTOR];

    for (size_t k = 0; k < views; k++) {
        ds_blocks_multiply(reduction->stride, problem->views[k], w, seen);
        for (size_t i = 0; i < reduction->size; i++)
            assert_near(sights->at[k][i], ds_dot(length, problem->out + i * length, seen), 1e-10);
    }
}

static void check_outcome(const struct problem *problem, const struct ds_reduction *reduction,
                          const struct outcome *outcome)
{
    size_t stride = reduction->stride;
    double w[VECTOR];

    ds_blocks_multiply(stride, ds_blocks_factor(stride, problem->factors, DS_WHOLE), problem->w, w);
    for (size_t i = 0; i < DS_STEP_POINTS * reduction->size; i++) {
        size_t point = i % DS_STEP_POINTS;
        enum ds_factor factor = (enum ds_factor)(DS_LOAD_START + point);
        double moved[VECTOR];

        ds_blocks_multiply(stride, ds_blocks_factor(stride, problem->factors, factor),
                           problem->in + i / DS_STEP_POINTS * 2 * stride, moved);
        ds_subtract(2 * stride, -problem->loads.at[point][i / DS_STEP_POINTS], moved, w);
    }
    for (size_t j = 0; j < 2 * stride; j++)
        assert_near(outcome->w[j], w[j], 1e-12);
    check_sights(problem, reduction, problem->w, DS_VIEWS, &outcome->before);
    check_sights(problem, reduction, w, DS_STEP_VIEWS, &outcome->after);
}

static void check_variants(size_t blocks, size_t size, bool mixed)
{
    static struct problem problem;
    static struct ds_reduction reduction;
    struct outcome first = {0};

    reduction.size = size;
    reduction.blocks = blocks;
    reduction.stride = (blocks + DS_LANES - 1) / DS_LANES * DS_LANES;
    reduction.mixed = mixed;
    draw(&problem, &reduction);

    for (const struct ds_passes *const *passes = ds_passes_variants; *passes; passes++) {
        struct outcome outcome = {0};

        if (!(*passes)->is_usable())
            continue;

        memcpy(outcome.w, problem.w, sizeof outcome.w);
        (*passes)->look(&reduction, problem.view_pack, outcome.w, DS_ALL_COORDINATES,
                        &outcome.before);
        (*passes)->step(&reduction, problem.step_pack, &problem.loads, outcome.w, &outcome.after);
        check_outcome(&problem, &reduction, &outcome);
        if (*passes == ds_passes_choose())
            first = outcome;
        assert_memory_equal(&outcome, &first, sizeof first);
    }
}

SCENARIO(every_variant_gives_the_plain_sums_and_the_same_bits)
{
    static const size_t blocks[] = {1, 3, 4, 5, 127, 128, 129, MOST_BLOCKS - 1};
    static const size_t sizes[] = {1, 2, 5, DS_MAX_COORDINATES - 1, DS_MAX_COORDINATES};

    for (size_t i = 0; i < DS_COUNT(blocks); i++) {
        for (size_t j = 0; j < DS_COUNT(sizes); j++) {
            check_variants(blocks[i], sizes[j], false);
            check_variants(blocks[i], sizes[j], true);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_variant_gives_the_plain_sums_and_the_same_bits),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
