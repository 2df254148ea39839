/* The classical Runge-Kutta method, with sub-steps. */
#include "model/runge_kutta.h"

#include <math.h>

#include "base/linalg.h"
#include "model/linear.h"
#include "model/methods.h"

/*
 * The largest step times a pole. The method is stable up to 2.6 in every direction; the fastest
 * pole gets less, since motion stiffens a structure. The slowest swing, which carries the response,
 * must also be accurate. A slower pole that only decays, as friction on a free hub gives, says
 * nothing.
 */
#define STABLE_REACH 2.0
#define ACCURATE_REACH 0.04 /* loses 1e-9 of its energy a radian */
#define RIGID_POLE 1e-3     /* 1/s */

/* The size of the slowest pole that swings, or failing that of the slowest. 0 if all are rigid. */
static double leading_pole(size_t count, const double complex *poles)
{
    double slowest = INFINITY;
    double slowest_swing = INFINITY;

    for (size_t i = 0; i < count; i++) {
        if (cabs(poles[i]) > RIGID_POLE)
            slowest = fmin(slowest, cabs(poles[i]));
        if (cimag(poles[i]) > RIGID_POLE)
            slowest_swing = fmin(slowest_swing, cabs(poles[i]));
    }
    if (isfinite(slowest_swing))
        return slowest_swing;
    return isfinite(slowest) ? slowest : 0;
}

static bool count_substeps(struct ds_body *body, int least, struct ds_error *error)
{
    double complex poles[2 * DS_MAX_COORDINATES];
    struct ds_linear linear;
    double fastest = 0;

    ds_linearise(body->structure, body->solver.held, &linear);
    if (!ds_linear_poles(&linear, poles, NULL))
        return DS_FAIL(error, "its mass matrix is not positive definite, or a value is too large");

    for (size_t i = 0; i < 2 * linear.size; i++)
        fastest = fmax(fastest, cabs(poles[i]));

    double leading = leading_pole(2 * linear.size, poles);
    double needed = ceil(body->period * fmax(fastest / STABLE_REACH, leading / ACCURATE_REACH));

    if (needed > DS_MAX_SUBSTEPS)
        return DS_FAIL(error,
                       "it is too stiff for this rate: a pole at %.4g 1/s needs %.0f sub-steps a "
                       "tick, and at most %d are allowed; raise loop.rate or soften it",
                       fastest, needed, DS_MAX_SUBSTEPS);
    body->substeps = (int)fmax(fmax(needed, least), 1);
    body->fastest = fastest;
    body->spare_stiffness =
        pow(body->substeps * STABLE_REACH / body->period, 2) - fastest * fastest;
    return true;
}

static struct ds_motion motion_of(size_t n, const double *y, double t)
{
    return (struct ds_motion){.t = t, .q = y, .v = y + n, .z = y + 2 * n};
}

bool ds_direct_evaluate(const struct ds_body *body, struct ds_body_state *state, double t,
                        const double *loads, const struct ds_kinematics *imposed)
{
    const struct ds_structure *structure = body->structure;
    size_t n = structure->size;
    struct ds_motion motion = motion_of(n, state->y, t);
    double *a = state->rate + n;
    double power = 0;
    struct ds_terms terms;

    for (size_t k = 0; imposed && k < body->imposed.count; k++) {
        size_t held = body->solver.imposed[k];

        state->y[held] = imposed[k].x;
        state->y[n + held] = imposed[k].v;
        a[held] = imposed[k].a;
    }
    terms.stiffening = 0;
    structure->ops->dynamics(structure, &motion, &terms);
    state->stiffening = terms.stiffening;

    /* From here on f has the loads taken off, so that what is left of a row is the reaction. */
    for (size_t p = 0; p < structure->port_count; p++) {
        for (size_t i = 0; i < n && loads[p] != 0; i++) {
            double load = loads[p] * structure->ports[p].shape[i];

            terms.f[i] -= load;
            power += load * motion.v[i];
        }
    }
    for (size_t i = 0; i < n; i++)
        state->rate[i] = motion.v[i];
    for (size_t i = 0; i < structure->internal; i++)
        state->rate[2 * n + i] = terms.z_rate[i];
    if (!ds_solver_solve(&body->solver, &terms, a))
        return false;

    if (structure->ops->late_rates) {
        motion.a = a;
        structure->ops->late_rates(structure, &motion, state->rate + 2 * n);
    }
    for (size_t k = 0; imposed && k < body->imposed.count; k++) {
        state->reactions[k] = ds_structure_load(structure, &terms, a, body->solver.imposed[k]);
        power += state->reactions[k] * imposed[k].v;
    }
    state->rate[body->state_size - 1] = power;
    return true;
}

/* Evaluates at the fraction s of the step. */
static bool evaluate_at(const struct ds_body *body, struct ds_body_state *state, double t, double s,
                        const struct ds_drive *drive)
{
    const double *loads = s == 0.5 ? drive->loads[DS_MIDDLE] : drive->loads[DS_END];
    double between[DS_MAX_PORTS];
    struct ds_kinematics imposed[DS_MAX_PORTS];

    if (s != 0.5 && s != 1) {
        ds_drive_loads(drive, s, between);
        loads = between;
    }
    for (size_t k = 0; k < body->imposed.count; k++)
        imposed[k] = ds_kinematics_between(&drive->start[k], &drive->end[k], body->period, s);
    return ds_direct_evaluate(body, state, t + s * body->period, loads,
                              body->imposed.count ? imposed : NULL);
}

/* A sub-step, from the fraction `from` of the tick to `to`. */
struct stage {
    const struct ds_body *body;
    const struct ds_drive *drive;
    double t, from, to;
    struct ds_body_state *state;
};

static inline bool evaluate_stage(void *context, enum ds_step_point point)
{
    const struct stage *stage = context;

    return evaluate_at(stage->body, stage->state, stage->t,
                       point == DS_END ? stage->to : (stage->from + stage->to) / 2, stage->drive);
}

static bool substep(const struct ds_body *body, struct ds_body_state *state, double t, double from,
                    double to, const struct ds_drive *drive)
{
    struct ds_body_state trial;
    double middle[DS_MAX_STATE];
    struct stage stage = {body, drive, t, from, to, &trial};

    if (!ds_runge_kutta_step(
            body->state_size, (to - from) * body->period, state->y, state->rate,
            (struct ds_stages){trial.y, trial.rate, middle, evaluate_stage, &stage}))
        return false;

    ds_commit(body->structure, state->y, t + to * body->period);
    return true;
}

static int substeps_now(const struct ds_body *body, const struct ds_body_state *state)
{
    if (!(state->stiffening > body->spare_stiffness))
        return body->substeps;

    double fastest = sqrt(body->fastest * body->fastest + state->stiffening);

    return (int)fmin(ceil(body->period * fastest / STABLE_REACH), DS_MAX_SUBSTEPS);
}

static bool advance(const struct ds_body *body, struct ds_body_state *state, double t,
                    const struct ds_drive *drive)
{
    int count = substeps_now(body, state);
    double from = 0;

    for (int i = 1; i < count; i++) {
        double to = (double)i / count;

        if (!substep(body, state, t, from, to, drive) || !evaluate_at(body, state, t, to, drive))
            return false;
        from = to;
    }
    return substep(body, state, t, from, 1, drive);
}

bool ds_direct_prepare(struct ds_body *body, struct ds_error *error)
{
    const struct ds_structure *structure = body->structure;
    struct ds_port_list coordinates = body->imposed;

    for (size_t k = 0; k < body->imposed.count; k++) {
        const char *name = structure->ports[body->imposed.at[k]].name;
        int coordinate = ds_port_coordinate(structure, body->imposed.at[k]);

        if (coordinate < 0)
            return DS_FAIL(error, "port %s takes loads only: its motion cannot be imposed", name);

        coordinates.at[k] = (size_t)coordinate;
        for (size_t j = 0; j < k; j++) {
            if (coordinates.at[j] == coordinates.at[k])
                return DS_FAIL(error, "the motion of port %s is imposed twice", name);
        }
    }
    return ds_solver_prepare(&body->solver, structure, coordinates.at, coordinates.count) ||
           DS_FAIL(error, "a part of it has no mass, and only a port that an actuator moves may "
                          "be massless");
}

bool ds_runge_kutta_prepare(struct ds_body *body, int least_substeps, struct ds_error *error)
{
    body->ops = (struct ds_body_ops){.evaluate = ds_direct_evaluate, .advance = advance};
    if (!ds_direct_prepare(body, error) || !count_substeps(body, least_substeps, error))
        return false;

    ds_springs_hasten(body);
    return true;
}
