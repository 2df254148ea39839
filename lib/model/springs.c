/* A structure of springs: its dynamics, and the Runge-Kutta step with those compiled in. */
#include "model/methods.h"
#include "model/runge_kutta.h"

#define INLINE __attribute__((always_inline)) static inline
#define MAX_PORTS 2
#define MAX_STATE (2 * DS_MAX_SPRUNG + 1)

/* The first n of some numbers, and then zero. */
INLINE ds_pair pair_of(const double *values, size_t n)
{
    return (ds_pair){values[0], n > 1 ? values[1] : 0};
}

INLINE void put(ds_pair pair, double *values, size_t n)
{
    values[0] = pair[0];
    if (n > 1)
        values[1] = pair[1];
}

INLINE ds_pair forces(const struct ds_springs *springs, ds_pair q, ds_pair v)
{
    const ds_pair *shape = springs->shape;
    ds_pair d = shape[0] * q[0] + shape[1] * q[1];
    ds_pair speed = shape[0] * v[0] + shape[1] * v[1];
    ds_pair pull = springs->c * speed + d * (springs->k + springs->k3 * d * d);

    return (ds_pair){shape[0][0], shape[1][0]} * pull[0] +
           (ds_pair){shape[0][1], shape[1][1]} * pull[1];
}

void ds_springs_dynamics(const struct ds_structure *structure, const struct ds_motion *motion,
                         struct ds_terms *terms)
{
    size_t n = structure->size;

    put(forces(&structure->springs, pair_of(motion->q, n), pair_of(motion->v, n)), terms->f, n);
}

/* What the loads on the ports put on each coordinate. Beyond their count, shapes are zero. */
INLINE ds_pair spread(const struct ds_structure *structure, const double *loads)
{
    return loads[0] * pair_of(structure->ports[0].shape, DS_MAX_SPRUNG) +
           loads[1] * pair_of(structure->ports[1].shape, DS_MAX_SPRUNG);
}

INLINE void find_rates(const struct ds_body *body, size_t n, const double *y, ds_pair applied,
                       double *rate)
{
    ds_pair v = pair_of(y + n, n);
    ds_pair f = forces(&body->structure->springs, pair_of(y, n), v);
    ds_pair a = pair_of(body->solver.diagonal, n) * (applied - f);
    ds_pair power = applied * v;

    put(v, rate, n);
    put(a, rate + n, n);
    rate[2 * n] = power[0] + power[1];
}

struct stage {
    const struct ds_body *body;
    size_t n;
    ds_pair middle, end; /* applied */
    double *y, *rate;
};

INLINE bool evaluate_stage(void *context, enum ds_step_point point)
{
    struct stage *stage = context;

    find_rates(stage->body, stage->n, stage->y, point == DS_END ? stage->end : stage->middle,
               stage->rate);
    return true;
}

INLINE bool step(const struct ds_body *body, size_t n, struct ds_body_state *state,
                 const struct ds_drive *drive)
{
    double y[MAX_STATE], rate[MAX_STATE], middle[MAX_STATE];
    struct stage stage = {body,
                          n,
                          spread(body->structure, drive->loads[DS_MIDDLE]),
                          spread(body->structure, drive->loads[DS_END]),
                          y,
                          rate};

    return ds_runge_kutta_step(2 * n + 1, body->period, state->y, state->rate,
                               (struct ds_stages){y, rate, middle, evaluate_stage, &stage});
}

static bool evaluate_one(const struct ds_body *body, struct ds_body_state *state, double t,
                         const double *loads, const struct ds_kinematics *imposed)
{
    (void)t;
    (void)imposed;
    find_rates(body, 1, state->y, spread(body->structure, loads), state->rate);
    return true;
}

static bool evaluate_two(const struct ds_body *body, struct ds_body_state *state, double t,
                         const double *loads, const struct ds_kinematics *imposed)
{
    (void)t;
    (void)imposed;
    find_rates(body, 2, state->y, spread(body->structure, loads), state->rate);
    return true;
}

static bool advance_one(const struct ds_body *body, struct ds_body_state *state, double t,
                        const struct ds_drive *drive)
{
    (void)t;
    return step(body, 1, state, drive);
}

static bool advance_two(const struct ds_body *body, struct ds_body_state *state, double t,
                        const struct ds_drive *drive)
{
    (void)t;
    return step(body, 2, state, drive);
}

void ds_springs_hasten(struct ds_body *body)
{
    static const struct ds_body_ops by_size[DS_MAX_SPRUNG] = {
        {.evaluate = evaluate_one, .advance = advance_one},
        {.evaluate = evaluate_two, .advance = advance_two}};

    if (ds_is_springs(body->structure) && !body->imposed.count && body->substeps == 1 &&
        body->structure->port_count <= MAX_PORTS && body->solver.is_diagonal)
        body->ops = by_size[body->structure->size - 1];
}
