/*
 * The explicit KR-alpha method of Kolay and Ricles. With e the acceleration of equilibrium, and a
 * the method's own:
 *
 *     (D - N) a_k = D ((1 - af) e_k + af e_(k-1)) - N a_(k-1)
 *     v += h D^-1 M a_k,     x += h v + (1/2 + gamma) h^2 D^-1 M a_k
 *
 *     D = M + gamma h C + beta h^2 K,     N = am M + af (gamma h C + beta h^2 K)
 *
 * The matrices are those at rest. Where a held force jumps, e_k is the mean of both sides, so that
 * the force lags by the same half tick as with the other methods.
 */
#include <math.h>
#include <stdlib.h>

#include "base/linalg.h"
#include "model/linear.h"
#include "model/methods.h"

#define MOST_PATH_STEPS 100

struct kr_alpha {
    double af, gamma;
    double M[DS_MAX_COORDINATES][DS_MAX_COORDINATES];
    double D[DS_MAX_COORDINATES][DS_MAX_COORDINATES];
    double N[DS_MAX_COORDINATES][DS_MAX_COORDINATES];
    double per_D[DS_MAX_COORDINATES][DS_MAX_COORDINATES];
    double per_gap[DS_MAX_COORDINATES][DS_MAX_COORDINATES]; /* (D - N)^-1 */
};

static void multiply(size_t n, const double matrix[][DS_MAX_COORDINATES], const double *from,
                     double *to)
{
    for (size_t i = 0; i < n; i++)
        to[i] = ds_dot(n, matrix[i], from);
}

/* The room holds e at the end of the last step, and (D - N)^-1 (af D e - N a) at its start. */
static void find_acceleration(const struct ds_body *body, struct ds_body_state *state, bool first,
                              double *a)
{
    const struct kr_alpha *method = body->method;
    size_t n = body->structure->size;
    const double *now = state->rate + n;
    double *carried = state->room + n;
    double e[DS_MAX_COORDINATES];
    double force[DS_MAX_COORDINATES];

    for (size_t i = 0; i < n; i++)
        e[i] = first ? now[i] : (now[i] + state->room[i]) / 2;
    multiply(n, method->D, e, force);
    for (size_t i = 0; i < n; i++)
        a[i] = first ? e[i] : (1 - method->af) * ds_dot(n, method->per_gap[i], force) + carried[i];
    for (size_t i = 0; i < n; i++)
        force[i] = method->af * force[i] - ds_dot(n, method->N[i], a);
    multiply(n, method->per_gap, force, carried);
}

/* Takes z along the straight way from the last q, by the midpoint rule. */
static void follow(const struct ds_body *body, struct ds_body_state *state, double t,
                   const double *speed)
{
    const struct ds_structure *structure = body->structure;
    double *z = state->y + 2 * structure->size;
    int count = (int)fmin(1 + 4 * body->period * sqrt(state->stiffening), MOST_PATH_STEPS);
    double h = body->period / count;
    double q[DS_MAX_COORDINATES];
    double trial[DS_MAX_INTERNAL];
    struct ds_terms terms;

    for (int k = 0; k < 2 * count; k++) {
        bool middle = k % 2;

        for (size_t i = 0; i < structure->size; i++)
            q[i] = state->y[i] + k * h / 2 * speed[i];
        structure->ops->dynamics(
            structure, &(struct ds_motion){t + k * h / 2, q, speed, middle ? trial : z, NULL, 0},
            &terms);
        for (size_t i = 0; i < structure->internal; i++) {
            if (middle)
                z[i] += h * terms.z_rate[i];
            else
                trial[i] = z[i] + h / 2 * terms.z_rate[i];
        }
    }
}

static bool advance(const struct ds_body *body, struct ds_body_state *state, double t,
                    const struct ds_drive *drive)
{
    const struct kr_alpha *method = body->method;
    const struct ds_structure *structure = body->structure;
    size_t n = structure->size;
    double h = body->period;
    double *v = state->y + n;
    double a[DS_MAX_COORDINATES];
    double force[DS_MAX_COORDINATES];
    double speed[DS_MAX_COORDINATES]; /* over the step */

    find_acceleration(body, state, t == 0, a);
    multiply(n, method->M, a, force);
    multiply(n, method->per_D, force, a);
    for (size_t i = 0; i < n; i++)
        speed[i] = v[i] + (0.5 + method->gamma) * h * a[i];
    if (structure->internal)
        follow(body, state, t, speed);

    ds_subtract(n, -h, speed, state->y);
    ds_subtract(n, -h, a, v);
    for (size_t p = 0; p < structure->port_count; p++)
        state->y[body->state_size - 1] +=
            drive->loads[DS_MIDDLE][p] * h * ds_dot(n, structure->ports[p].shape, speed);
    ds_commit(structure, state->y, t + h);

    bool definite = ds_direct_evaluate(body, state, t + h, drive->loads[DS_END], NULL);

    memcpy(state->room, state->rate + n, n * sizeof *state->room);
    return definite;
}

static bool find_matrices(const struct ds_body *body, double radius, struct kr_alpha *method)
{
    size_t n = body->structure->size;
    double h = body->period;
    double am = (2 * radius - 1) / (radius + 1);
    double af = radius / (radius + 1);
    double beta = (1 - am + af) * (1 - am + af) / 4;
    struct ds_linear rest;

    method->af = af;
    method->gamma = 0.5 - am + af;
    ds_linearise(body->structure, 0, &rest);
    for (size_t i = 0; i < n; i++) {
        for (size_t j = 0; j < n; j++) {
            double added = method->gamma * h * rest.C[i][j] + beta * h * h * rest.K[i][j];

            method->M[i][j] = rest.M[i][j];
            method->D[i][j] = method->per_D[i][j] = rest.M[i][j] + added;
            method->N[i][j] = am * rest.M[i][j] + af * added;
            method->per_gap[i][j] = method->D[i][j] - method->N[i][j];
        }
    }
    return ds_invert_definite(n, method->per_D[0], DS_MAX_COORDINATES) &&
           ds_invert_definite(n, method->per_gap[0], DS_MAX_COORDINATES);
}

bool ds_kr_alpha_prepare(struct ds_body *body, double radius, struct ds_error *error)
{
    body->ops = (struct ds_body_ops){.evaluate = ds_direct_evaluate, .advance = advance};
    body->substeps = 1;
    body->room = body->memory = 2 * body->structure->size;
    body->method = calloc(1, sizeof(struct kr_alpha));
    if (!body->method)
        return DS_FAIL(error, "out of memory");

    return ds_direct_prepare(body, error) &&
           (find_matrices(body, radius, body->method) ||
            DS_FAIL(error, "its stiffness or damping at rest is too far below zero for KR-alpha"));
}
