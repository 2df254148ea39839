#include "stability/flow_block.h"

#include <stdlib.h>

#include "base/linalg.h"

#define COLUMNS (DS_MAX_BLOCK_STATES + DS_BLOCK_INPUTS)

/* The next states and the output, for one column at 1; for none if it is COLUMNS. */
static void respond(const struct ds_block_plan *plan, void *state,
                    const struct ds_exposure *exposure, size_t column, double *out)
{
    size_t n = exposure->count;

    for (size_t i = 0; i < n; i++)
        *exposure->states[i] = i == column;
    out[n] = plan->type->step(plan->settings, state,
                              (struct ds_block_input){column == n, column == n + 1});
    for (size_t i = 0; i < n; i++)
        out[i] = *exposure->states[i];
}

static bool difference(const struct ds_block_plan *plan, void *state, struct ds_flow_block *block)
{
    struct ds_exposure exposure = {0};
    double base[DS_MAX_BLOCK_STATES + 1];
    double out[DS_MAX_BLOCK_STATES + 1];

    plan->type->prime(plan->settings, state, (struct ds_block_input){0, 0});
    if (plan->type->expose)
        plan->type->expose(plan->settings, state, &exposure);
    if (exposure.count > DS_MAX_BLOCK_STATES)
        return false;

    block->states = exposure.count;
    respond(plan, state, &exposure, COLUMNS, base);
    for (size_t column = 0; column < block->states + DS_BLOCK_INPUTS; column++) {
        respond(plan, state, &exposure, column, out);
        for (size_t row = 0; row <= block->states; row++)
            block->matrix[row][column] = out[row] - base[row];
    }
    return true;
}

static bool invert_sum(const struct ds_flow_block *block, double *p)
{
    size_t n = block->states;
    double sum[DS_MAX_BLOCK_STATES * DS_MAX_BLOCK_STATES];
    double scales[DS_MAX_BLOCK_STATES];
    size_t pivots[DS_MAX_BLOCK_STATES];
    struct ds_lu lu = {n, sum, scales, pivots};

    /* A row of P is a column of the transpose's inverse. */
    for (size_t i = 0; i < n * n; i++) {
        p[i] = i / n == i % n;
        sum[i] = p[i] + block->matrix[i % n][i / n];
    }
    if (!ds_lu_factor(&lu))
        return false;

    for (size_t i = 0; i < n; i++)
        ds_lu_solve(&lu, p + i * n);
    return true;
}

/* With P = (I + A)^-1:  A' = 2 (I - 2 P) / h,  B' = 4 P^2 B / h,  C' = C,  D' = D - C P B. */
static bool undo_bilinear(struct ds_flow_block *block, double period)
{
    size_t n = block->states;
    double p[DS_MAX_BLOCK_STATES * DS_MAX_BLOCK_STATES];

    if (!invert_sum(block, p))
        return false;

    for (size_t input = n; input < n + DS_BLOCK_INPUTS; input++) {
        double b[DS_MAX_BLOCK_STATES];
        double pb[DS_MAX_BLOCK_STATES];

        for (size_t i = 0; i < n; i++)
            b[i] = block->matrix[i][input];
        for (size_t i = 0; i < n; i++)
            pb[i] = ds_dot(n, p + i * n, b);
        for (size_t i = 0; i < n; i++)
            block->matrix[i][input] = 4 / period * ds_dot(n, p + i * n, pb);
        block->matrix[n][input] -= ds_dot(n, block->matrix[n], pb);
    }
    for (size_t i = 0; i < n; i++) {
        for (size_t j = 0; j < n; j++)
            block->matrix[i][j] = 2 / period * ((i == j) - 2 * p[i * n + j]);
    }
    return true;
}

bool ds_flow_block_create(const struct ds_block_plan *plan, double period,
                          struct ds_flow_block *block, struct ds_error *error)
{
    void *state = calloc(1, plan->type->state_size);
    bool created = state && difference(plan, state, block) && undo_bilinear(block, period);

    free(state);
    return created || DS_FAIL(error, "a %s block has no continuous form", plan->type->name);
}

double ds_flow_block_evaluate(const struct ds_flow_block *block, const double *x,
                              struct ds_block_input input, double *rate)
{
    size_t n = block->states;
    double value = 0;

    for (size_t row = 0; row <= n; row++) {
        const double *entries = block->matrix[row];

        value =
            ds_dot(n, entries, x) + entries[n] * input.source + entries[n + 1] * input.reference;
        if (row < n)
            rate[row] = value;
    }
    return value;
}
