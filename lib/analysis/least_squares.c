#include "analysis/least_squares.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/linalg.h"

#define N DS_FIT_MAX_PARAMETERS
#define DIFFERENCE 1e-6
#define MOST_STEPS 200
#define LEAST_DAMPING 1e-12
#define MOST_DAMPING 1e8
#define LEAST_GAIN 1e-6 /* in the cost, below which the search ends */

struct search {
    const struct ds_fit_problem *problem;
    double *residuals; /* then a row of the same length for each parameter's derivatives */
    double normal[N][N], gradient[N];
    double damping;
};

static double cost_at(const struct search *search, const double *x)
{
    const struct ds_fit_problem *problem = search->problem;

    problem->evaluate(problem->context, x, search->residuals);
    return ds_dot(problem->residuals, search->residuals, search->residuals);
}

static void linearise(struct search *search, const double *x)
{
    const struct ds_fit_problem *problem = search->problem;
    size_t m = problem->residuals;
    double *slopes = search->residuals + m;

    cost_at(search, x);
    for (size_t i = 0; i < problem->parameters; i++) {
        double *slope = slopes + i * m;
        double moved[N];

        memcpy(moved, x, sizeof moved);
        moved[i] += DIFFERENCE;
        problem->evaluate(problem->context, moved, slope);
        for (size_t k = 0; k < m; k++)
            slope[k] = (slope[k] - search->residuals[k]) / DIFFERENCE;

        search->gradient[i] = ds_dot(m, slope, search->residuals);
        for (size_t j = 0; j <= i; j++)
            search->normal[i][j] = search->normal[j][i] = ds_dot(m, slope, slopes + j * m);
    }
}

static void damp(const struct search *search, double damping, double matrix[N][N])
{
    memcpy(matrix, search->normal, sizeof search->normal);
    for (size_t i = 0; i < search->problem->parameters; i++)
        matrix[i][i] += damping * (matrix[i][i] + 1);
}

/* A parameter that presses against its bound stays there, and the others move without it. */
static bool propose(const struct search *search, const double *x, double *trial)
{
    const struct ds_fit_problem *problem = search->problem;
    double matrix[N][N];
    double step[N] = {0};

    damp(search, search->damping, matrix);
    for (size_t i = 0; i < problem->parameters; i++) {
        bool held = search->gradient[i] > 0 ? x[i] <= problem->min[i] : x[i] >= problem->max[i];

        step[i] = held ? 0 : -search->gradient[i];
        for (size_t j = 0; held && j < problem->parameters; j++)
            matrix[i][j] = matrix[j][i] = i == j;
    }
    if (!ds_solve_definite(problem->parameters, (double *)matrix, N, step))
        return false;

    for (size_t i = 0; i < problem->parameters; i++)
        trial[i] = fmin(fmax(x[i] + step[i], problem->min[i]), problem->max[i]);
    return true;
}

/* Gives what the cost fell by. */
static double descend(struct search *search, struct ds_fit_solution *solution)
{
    while (search->damping < MOST_DAMPING) {
        double trial[N] = {0};
        double cost = propose(search, solution->x, trial) ? cost_at(search, trial) : INFINITY;
        double gain = solution->cost - cost;

        if (gain > 0) {
            memcpy(solution->x, trial, sizeof trial);
            solution->cost = cost;
            search->damping = fmax(search->damping / 10, LEAST_DAMPING);
            return gain;
        }
        search->damping *= 4;
    }
    return 0;
}

static bool find_covariance(const struct search *search, struct ds_fit_solution *solution)
{
    for (size_t i = 0; i < search->problem->parameters; i++) {
        double matrix[N][N];

        damp(search, LEAST_DAMPING, matrix);
        memset(solution->covariance[i], 0, sizeof solution->covariance[i]);
        solution->covariance[i][i] = 1;
        if (!ds_solve_definite(search->problem->parameters, (double *)matrix, N,
                               solution->covariance[i]))
            return false;
    }
    return true;
}

bool ds_fit_solve(const struct ds_fit_problem *problem, struct ds_fit_solution *solution)
{
    struct search search = {problem,
                            calloc((problem->parameters + 1) * problem->residuals, sizeof(double)),
                            .damping = 1e-3};

    if (!search.residuals)
        return false;

    for (size_t i = 0; i < problem->parameters; i++)
        solution->x[i] = fmin(fmax(solution->x[i], problem->min[i]), problem->max[i]);
    solution->cost = cost_at(&search, solution->x);
    linearise(&search, solution->x);
    for (int step = 0; step < MOST_STEPS; step++) {
        double gain = descend(&search, solution);

        linearise(&search, solution->x);
        if (gain < LEAST_GAIN * (1 + solution->cost))
            break;
    }

    bool solved = isfinite(solution->cost) && find_covariance(&search, solution);

    free(search.residuals);
    return solved;
}
