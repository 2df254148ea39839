#include "model/exact.h"

#include <math.h>
#include <stdlib.h>

#include "model/assembly.h"
#include "model/linear.h"

/* The largest sub-step times the remainder's quickest rate. The linear part sets no limit. */
#define REACH 0.5

static bool has_inertia(const struct ds_structure *structure)
{
    bool found = structure->varying || structure->size > structure->reduction->size;

    for (size_t i = 0; i < structure->size; i++)
        found |= structure->mass[i][i] != 0;
    return found;
}

/* A bound on the rates that the remainder's stiffness and damping at rest give the blocks. */
static double remainder_rate(const struct ds_structure *structure)
{
    const struct ds_reduction *reduction = structure->reduction;
    struct ds_linear linear;
    double stiffness = 0;
    double damping = 0;

    ds_linearise(structure, 0, &linear);
    for (size_t i = 0; i < reduction->size; i++) {
        for (size_t j = 0; j < reduction->size; j++) {
            stiffness += fabs(reduction->mobility[i][j] * linear.K[j][i]);
            damping += fabs(reduction->mobility[i][j] * linear.C[j][i]);
        }
    }
    return sqrt(stiffness + damping * damping);
}

/* A carried mass takes back this part of a block's own acceleration, so its poles matter again. */
static double carried_rate(const struct ds_structure *structure)
{
    const struct ds_reduction *reduction = structure->reduction;
    double share = 0;
    double fastest = 0;

    for (size_t i = 0; i < reduction->size; i++)
        share += reduction->mobility[i][i] * structure->mass[i][i];
    for (size_t j = 0; j < reduction->blocks; j++) {
        double complex poles[2];

        ds_reduction_poles(reduction, j, poles);
        fastest = fmax(fastest, cabs(poles[1]));
    }
    return fastest * fmin(sqrt(share), 0.5);
}

static bool count_substeps(struct ds_body *body, const struct ds_exact *exact, int least,
                           struct ds_error *error)
{
    double rate = exact->linear ? 0 : remainder_rate(exact->structure);

    if (exact->carries)
        rate = fmax(rate, carried_rate(exact->structure));

    double needed = ceil(body->period * rate / REACH);

    if (!(needed <= DS_MAX_SUBSTEPS))
        return DS_FAIL(error,
                       "what is attached to it is too stiff for this rate: %.4g 1/s needs %.0f "
                       "sub-steps a tick, and at most %d are allowed; raise loop.rate or soften it",
                       rate, needed, DS_MAX_SUBSTEPS);

    body->substeps = exact->linear ? 1 : (int)fmax(fmax(needed, least), 1);
    body->fastest = rate;
    body->spare_stiffness = pow(body->substeps * REACH / body->period, 2) - rate * rate;
    return true;
}

bool ds_exact_prepare(struct ds_body *body, int least_substeps, struct ds_error *error)
{
    const struct ds_structure *split = body->structure->split;
    const struct ds_structure *structure = split ? split : body->structure;
    struct ds_exact head = {structure,
                            structure->reduction,
                            ds_passes_choose(),
                            .linear = ds_assembly_is_bare(structure),
                            .carries = has_inertia(structure),
                            .probed = 2 * structure->reduction->blocks <= DS_MAX_STATES};

    if (body->imposed.count)
        return DS_FAIL(error, "it is in modal form, so its motion cannot be imposed");

    if (split) {
        body->ops = (struct ds_body_ops){ds_direct_evaluate, ds_exact_advance_split, NULL};
    } else {
        body->ops = (struct ds_body_ops){ds_exact_evaluate, ds_exact_advance, ds_exact_place};
        body->blocks = head.reduction->blocks;
        body->memory = 2 * head.reduction->stride;
        body->room = DS_EXACT_VECTORS * body->memory;
    }
    if ((split && !ds_direct_prepare(body, error)) ||
        !count_substeps(body, &head, least_substeps, error))
        return false;

    body->method = ds_exact_discretise(&head, body);
    return body->method || DS_FAIL(error, "out of memory");
}
