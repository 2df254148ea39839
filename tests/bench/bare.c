#include "tests/bench/bare.h"

#include "model/blocks.h"
#include "model/reduction.h"

struct bare *make_bare(const struct ds_structure *structure, bool premultiplied)
{
    const struct ds_reduction *reduction = structure->reduction;
    size_t stride = reduction->stride;
    struct bare *bare = allocate(sizeof *bare);
    double *factors = allocate(4 * stride * DS_FACTORS * sizeof *factors);
    const double *whole = ds_blocks_factor(stride, factors, DS_WHOLE);
    const double *held = ds_blocks_factor(stride, factors, DS_HALF_LOAD);

    ds_blocks_discretise(stride, reduction->A, PERIOD, factors);
    for (size_t j = 0; j < MODES; j++) {
        double omega = reduction->omega[j];

        bare->modes.qq[j] = whole[j];
        bare->modes.qv[j] = whole[stride + j] / omega;
        bare->modes.vq[j] = whole[2 * stride + j] * omega;
        bare->modes.vv[j] = whole[3 * stride + j];
        for (size_t i = 0; i < reduction->size; i++)
            bare->shapes[j][i] = reduction->shapes[i * stride + j];
    }
    ds_blocks_discretise(stride, reduction->A, 2 * PERIOD, factors);
    for (size_t j = 0; j < MODES; j++) {
        double share = premultiplied ? bare->shapes[j][reduction->size - 1] : 1;

        bare->modes.qu[j] = share * held[stride + j] / reduction->omega[j];
        bare->modes.vu[j] = share * held[3 * stride + j];
        bare->modes.roof[j] = bare->shapes[j][reduction->size - 2];
    }
    bare->elements = structure;
    free(factors);
    return bare;
}

static inline void step_mode(struct modes *modes, size_t j, double load)
{
    double q = modes->q[j];
    double v = modes->v[j];

    modes->q[j] = modes->qq[j] * q + modes->qv[j] * v + modes->qu[j] * load;
    modes->v[j] = modes->vq[j] * q + modes->vv[j] * v + modes->vu[j] * load;
}

void run_bare(void *context, int steps)
{
    struct bare *bare = context;

    for (int i = 0; i < steps; i++) {
        double load = shaking(bare->step++);
        double roof = 0;

        for (size_t j = 0; j < MODES; j++) {
            step_mode(&bare->modes, j, load);
            roof += bare->modes.roof[j] * bare->modes.q[j];
        }
        bare->roof = roof;
    }
}

/* One pass over the shapes, with the elements' forces held over the step: of first order. */
static void pass_once(struct bare *bare, const double *loads)
{
    double x[ROWS] = {0};
    double v[ROWS] = {0};

    for (size_t j = 0; j < MODES; j++) {
        const double *shape = bare->shapes[j];
        double sums[4] = {0};

        for (size_t i = 0; i < ROWS; i += 4) {
            for (size_t k = 0; k < 4; k++)
                sums[k] += shape[i + k] * loads[i + k];
        }
        step_mode(&bare->modes, j, sums[0] + sums[2] + (sums[1] + sums[3]));

        double q = bare->modes.q[j];
        double speed = bare->modes.v[j];

        for (size_t i = 0; i < ROWS; i++) {
            x[i] += shape[i] * q;
            v[i] += shape[i] * speed;
        }
    }
    memcpy(bare->x, x, sizeof x);
    memcpy(bare->v, v, sizeof v);
}

void run_one_pass(void *context, int steps)
{
    struct bare *bare = context;
    const struct ds_structure *elements = bare->elements;
    struct ds_motion motion = {.q = bare->x, .v = bare->v, .z = bare->z};

    for (int i = 0; i < steps; i++) {
        struct ds_terms terms;
        double loads[ROWS] = {0};

        elements->ops->dynamics(elements, &motion, &terms);
        for (size_t k = 0; k < elements->size; k++)
            loads[k] = -terms.f[k];
        loads[elements->size - 1] = shaking(bare->step++);
        pass_once(bare, loads);
        elements->ops->commit(elements, &motion, bare->z);
    }
    bare->roof = bare->x[elements->size - 2];
}
