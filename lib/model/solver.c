#include "model/solver.h"

#include <math.h>
#include <string.h>

#include "base/linalg.h"

#define NEGLIGIBLE_COUPLING 1e-14

/* An imposed coordinate stands in the block as a unit mass on its own, and is then struck out. */
static bool invert_constant(struct ds_solver *solver)
{
    const struct ds_structure *structure = solver->structure;
    size_t first = structure->varying;

    for (size_t i = first; i < structure->size; i++) {
        for (size_t j = first; j < structure->size; j++) {
            bool imposed = ds_is_held(solver->held, i) || ds_is_held(solver->held, j);

            solver->inverse[i][j] = imposed ? i == j : structure->mass[i][j];
        }
    }
    if (first < structure->size &&
        !ds_invert_definite(structure->size - first, &solver->inverse[first][first],
                            DS_MAX_COORDINATES))
        return false;

    for (size_t k = 0; k < solver->imposed_count; k++)
        solver->inverse[solver->imposed[k]][solver->imposed[k]] = 0;
    return true;
}

/* Modal coordinates are orthogonal only to rounding, which should not cost a dense product. */
static void find_diagonal(struct ds_solver *solver)
{
    solver->is_diagonal = true;
    for (size_t i = 0; i < solver->structure->size; i++) {
        solver->diagonal[i] = solver->inverse[i][i];
        for (size_t j = 0; j < i; j++) {
            if (fabs(solver->inverse[i][j]) >
                NEGLIGIBLE_COUPLING * sqrt(solver->diagonal[i] * solver->diagonal[j]))
                solver->is_diagonal = false;
        }
    }
}

static void eliminate_constant(struct ds_solver *solver)
{
    const double(*mass)[DS_MAX_COORDINATES] = solver->structure->mass;
    size_t n = solver->structure->size;

    for (size_t i = 0; i < solver->varying_count; i++) {
        const double *row = mass[solver->varying[i]];

        for (size_t j = 0; j < n; j++)
            solver->coupling[i][j] = ds_dot(n, row, solver->inverse[j]);
        for (size_t j = 0; j < solver->varying_count; j++)
            solver->schur[i][j] =
                row[solver->varying[j]] - ds_dot(n, solver->coupling[i], mass[solver->varying[j]]);
    }
}

static void find_least_pivots(struct ds_solver *solver)
{
    double matrix[DS_MAX_COORDINATES][DS_MAX_COORDINATES];
    double unused[DS_MAX_COORDINATES] = {0};

    memcpy(matrix, solver->schur, sizeof matrix);
    if (!ds_solve_definite(solver->varying_count, matrix[0], DS_MAX_COORDINATES, unused))
        return;

    for (size_t i = 0; i < solver->varying_count; i++) {
        solver->least_pivot[i] = solver->structure->mass_margin[solver->varying[i]] * matrix[i][i];
        solver->per_pivot[i] = 1 / matrix[i][i];
    }
}

bool ds_solver_prepare(struct ds_solver *solver, const struct ds_structure *structure,
                       const size_t *imposed, size_t count)
{
    *solver = (struct ds_solver){.structure = structure, .imposed_count = count};
    for (size_t k = 0; k < count; k++) {
        solver->imposed[k] = imposed[k];
        solver->held |= (ds_coordinate_set)1 << imposed[k];
    }
    for (size_t i = 0; i < structure->varying; i++) {
        if (!ds_is_held(solver->held, i))
            solver->varying[solver->varying_count++] = i;
    }
    if (!invert_constant(solver))
        return false;

    find_diagonal(solver);
    eliminate_constant(solver);
    find_least_pivots(solver);
    return true;
}

static void solve_constant(const struct ds_solver *solver, const double *f, double *a)
{
    size_t first = solver->structure->varying;
    size_t n = solver->structure->size;

    if (solver->is_diagonal) {
        for (size_t i = first; i < n; i++)
            a[i] = -solver->diagonal[i] * f[i];
        return;
    }
    for (size_t i = first; i < n; i++)
        a[i] = -ds_dot(n - first, solver->inverse[i] + first, f + first);
}

/* Also corrects the constant block's accelerations for those that it finds. */
static bool solve_varying(const struct ds_solver *solver, const struct ds_terms *terms,
                          const double *f, double *a)
{
    double matrix[DS_MAX_COORDINATES][DS_MAX_COORDINATES];
    double x[DS_MAX_COORDINATES];
    size_t count = solver->varying_count;
    size_t first = solver->structure->varying;
    size_t n = solver->structure->size;

    for (size_t i = 0; i < count; i++) {
        x[i] = ds_dot(n - first, solver->coupling[i] + first, f + first) - f[solver->varying[i]];
        for (size_t j = i; j < count; j++)
            matrix[i][j] =
                solver->schur[i][j] + terms->mass[solver->varying[i]][solver->varying[j]];
    }
    if (!ds_solve_definite(count, matrix[0], DS_MAX_COORDINATES, x))
        return false;

    double left = 1; /* of the determinant so far, since a loss spreads over the pivots */

    for (size_t i = 0; i < count; i++) {
        if (left * matrix[i][i] < solver->least_pivot[i])
            return false;

        left *= matrix[i][i] * solver->per_pivot[i];
        a[solver->varying[i]] = x[i];
        for (size_t k = first; k < n; k++)
            a[k] -= solver->coupling[i][k] * x[i];
    }
    return true;
}

/* The same two steps for a hub that carries modes, where they come down to one division. */
static bool solve_hub(const struct ds_solver *solver, const struct ds_terms *terms, const double *f,
                      double *a)
{
    const double *coupling = solver->coupling[0];
    size_t n = solver->structure->size;
    double pivot = solver->schur[0][0] + terms->mass[0][0];

    if (pivot <= solver->least_pivot[0])
        return false;

    double hub = (ds_dot(n - 1, coupling + 1, f + 1) - f[0]) / pivot;

    a[0] = hub;
    for (size_t i = 1; i < n; i++)
        a[i] = -solver->diagonal[i] * f[i] - coupling[i] * hub;
    return true;
}

static inline bool solve_free(const struct ds_solver *solver, const struct ds_terms *terms,
                              const double *f, double *a)
{
    if (solver->varying_count == 1 && solver->structure->varying == 1 && solver->is_diagonal)
        return solve_hub(solver, terms, f, a);

    solve_constant(solver, f, a);
    return !solver->varying_count || solve_varying(solver, terms, f, a);
}

/* The inertia of the imposed motion joins f. */
static bool solve_imposed(const struct ds_solver *solver, const struct ds_terms *terms, double *a)
{
    const struct ds_structure *structure = solver->structure;
    double given[DS_MAX_PORTS];
    double f[DS_MAX_COORDINATES] = {0};
    const double *so_far = terms->f;

    for (size_t k = 0; k < solver->imposed_count; k++, so_far = f) {
        size_t imposed = solver->imposed[k];

        given[k] = a[imposed];
        for (size_t i = 0; i < structure->size; i++) {
            bool varies = i < structure->varying && imposed < structure->varying;

            f[i] =
                so_far[i] +
                (structure->mass[imposed][i] + (varies ? terms->mass[imposed][i] : 0)) * given[k];
        }
    }

    bool solved = solve_free(solver, terms, f, a);

    for (size_t k = 0; k < solver->imposed_count; k++)
        a[solver->imposed[k]] = given[k];
    return solved;
}

bool ds_solver_solve(const struct ds_solver *solver, const struct ds_terms *terms, double *a)
{
    return solver->held ? solve_imposed(solver, terms, a) : solve_free(solver, terms, terms->f, a);
}
