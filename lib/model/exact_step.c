/*
 * With a remainder the step is the exponential Runge-Kutta method of Cox and Matthews: of fourth
 * order, exact for the linear part, and the classical method for the remainder's own states.
 */
#include "model/blocks.h"
#include "model/exact.h"

struct step {
    const struct ds_exact *exact;
    const struct ds_reduction *reduction;
    const struct ds_exact_level *level;
    size_t size, state_size; /* of the whole's q and y */
    double *w;
    struct ds_body_state *state;
};

/* What one evaluation finds. */
struct stage {
    double y[DS_MAX_STATE], rate[DS_MAX_STATE];
    double unloaded[DS_MAX_COORDINATES];
    double loads[DS_MAX_COORDINATES]; /* on the blocks */
    double stiffening;
};

static struct step step_of(const struct ds_body *body, struct ds_body_state *state, double *w)
{
    const struct ds_exact *exact = body->method;

    return (struct step){
        exact, exact->reduction, exact->levels, exact->structure->size, body->state_size, w, state};
}

static void take_sights(const struct step *step, const struct ds_sights *sights)
{
    for (size_t i = 0; i < step->reduction->size; i++) {
        step->state->y[i] = sights->at[0][i];
        step->state->y[step->size + i] = sights->at[1][i];
        step->state->unloaded[i] = sights->at[2][i];
    }
}

/* Brings the state's coordinates up to date with the blocks. */
static void show(const struct step *step)
{
    struct ds_sights sights;

    step->exact->passes->look(step->reduction, step->exact->present, step->w, DS_ALL_COORDINATES,
                              &sights);
    take_sights(step, &sights);
}

static void move_blocks(const struct step *step, const struct ds_step_loads *loads)
{
    struct ds_sights sights;

    step->exact->passes->step(step->reduction, step->level->step, loads, step->w, &sights);
    take_sights(step, &sights);
}

/* Adds to a sum each coordinate's row of that length, times its weight. */
static void add_rows(const struct step *step, const double *rows, size_t length,
                     const double *weights, double *sum)
{
    for (size_t i = 0; i < step->reduction->size; i++) {
        if (weights[i] != 0)
            ds_subtract(length, -weights[i], rows + i * length, sum);
    }
}

/* From the ports to the coordinates. */
static void spread(const struct ds_structure *structure, const double *on_ports, double *loads)
{
    memset(loads, 0, structure->size * sizeof *loads);
    for (size_t p = 0; p < structure->port_count; p++) {
        if (on_ports[p] != 0)
            ds_subtract(structure->size, -on_ports[p], structure->ports[p].shape, loads);
    }
}

/*
 * The remainder's rows are M a + f = 0, but for those that ride on the blocks: there -(M a + f) is
 * the load on them, and a = unloaded + mobility x load. Takes the first in a, and adds M a to f.
 */
static bool carry(const struct step *step, struct ds_terms *terms, double *a)
{
    const struct ds_structure *structure = step->exact->structure;
    const struct ds_reduction *reduction = step->reduction;
    size_t n = structure->size;
    double matrix[DS_MAX_COORDINATES * DS_MAX_COORDINATES];
    double scales[DS_MAX_COORDINATES];
    size_t pivots[DS_MAX_COORDINATES];
    struct ds_lu lu = {n, matrix, scales, pivots};

    memset(matrix, 0, n * n * sizeof *matrix);
    for (size_t i = 0; i < n; i++) {
        bool rides = i < reduction->size;

        matrix[i * n + i] = rides;
        for (size_t k = 0; k < n; k++) {
            double weight = rides && k < reduction->size ? reduction->mobility[i][k] : i == k;

            a[i] -= weight * terms->f[k];
            ds_subtract(n, -weight, structure->mass[k], matrix + i * n);
            if (k < structure->varying)
                ds_subtract(structure->varying, -weight, terms->mass[k], matrix + i * n);
        }
    }
    if (!ds_lu_factor(&lu))
        return false;

    ds_lu_solve(&lu, a);
    for (size_t i = 0; i < reduction->size; i++)
        terms->f[i] = ds_structure_load(structure, terms, a, i);
    return true;
}

/* For a stage whose y has just been shown. */
static bool find_remainder(const struct step *step, struct stage *stage, double t,
                           const double *on_ports)
{
    const struct ds_structure *structure = step->exact->structure;
    size_t n = structure->size;
    double *a = stage->rate + n;
    struct ds_motion motion = {t, stage->y, stage->y + n, stage->y + 2 * n, a, 0};
    struct ds_terms terms;

    terms.stiffening = 0;
    structure->ops->dynamics(structure, &motion, &terms);
    stage->stiffening = terms.stiffening;
    spread(structure, on_ports, stage->loads);
    ds_subtract(n, 1, stage->loads, terms.f);

    memcpy(stage->rate, motion.v, n * sizeof *a);
    memset(a, 0, n * sizeof *a);
    memcpy(a + n, terms.z_rate, structure->internal * sizeof *a);
    stage->rate[step->state_size - 1] = ds_dot(n, stage->loads, motion.v);
    if (step->exact->carries) {
        memcpy(a, stage->unloaded, step->reduction->size * sizeof *a);
        if (!carry(step, &terms, a))
            return false;
    }

    if (structure->ops->late_rates)
        structure->ops->late_rates(structure, &motion, a + n);
    for (size_t i = 0; i < step->reduction->size; i++)
        stage->loads[i] = -terms.f[i];
    return true;
}

static bool find_first_stage(const struct step *step, struct stage *stage, double t,
                             const double *on_ports)
{
    memcpy(stage->y, step->state->y, step->state_size * sizeof *stage->y);
    memcpy(stage->unloaded, step->state->unloaded, step->reduction->size * sizeof(double));
    return find_remainder(step, stage, t, on_ports);
}

static void find_block_rates(const struct step *step, const double *loads)
{
    size_t length = 2 * step->reduction->stride;
    double *rates = step->w + DS_BLOCK_RATES * length;

    ds_blocks_multiply(step->reduction->stride, step->reduction->A, step->w, rates);
    add_rows(step, step->reduction->in, length, loads, rates);
}

bool ds_exact_evaluate(const struct ds_body *body, struct ds_body_state *state, double t,
                       const double *loads, const struct ds_kinematics *imposed)
{
    struct step step = step_of(body, state, state->room);
    size_t size = step.reduction->size;
    double *a = state->rate + step.size;
    struct stage stage;

    (void)imposed;
    if (step.exact->probed)
        show(&step);
    if (!find_first_stage(&step, &stage, t, loads))
        return false;

    memcpy(state->rate, stage.rate, step.state_size * sizeof *a);
    memcpy(a, state->unloaded, size * sizeof *a);
    add_rows(&step, step.exact->mobility, size, stage.loads, a);
    if (step.exact->probed)
        find_block_rates(&step, stage.loads);
    return true;
}

/* The work is Simpson's rule on the cubic through both ends, which is exact for a held load. */
static void advance_linear(const struct step *step, double h, const struct ds_drive *drive)
{
    size_t n = step->size;
    double *y = step->state->y;
    double before[2 * DS_MAX_COORDINATES];
    struct ds_step_loads loads;

    for (size_t point = 0; point < DS_STEP_POINTS; point++)
        spread(step->exact->structure, drive->loads[point], loads.at[point]);
    memcpy(before, y, 2 * n * sizeof *y);
    move_blocks(step, &loads);

    for (size_t i = 0; i < n; i++) {
        double middle = loads.at[DS_MIDDLE][i];

        y[step->state_size - 1] +=
            middle * (y[i] - before[i]) + h / 6 *
                                              ((loads.at[DS_START][i] - middle) * before[n + i] +
                                               (loads.at[DS_END][i] - middle) * y[n + i]);
    }
}

/* A sub-step's place in the tick that begins at t, as fractions of its period. */
struct interval {
    const struct ds_drive *drive;
    double t, period, from, to;
};

/* Where the coordinates that ride on the blocks stand in a stage. Only the loaded ones matter. */
struct ride {
    double at[DS_ORDERS][DS_MAX_COORDINATES];
};

/* Where they would be without a load, after half the step and after all of it. */
static void look_ahead(const struct step *step, struct ride *half, struct ride *whole)
{
    const struct ds_reduction *reduction = step->reduction;
    struct ds_sights motions = {0};
    struct ds_sights accelerations = {0};

    step->exact->passes->look(reduction, step->level->ahead, step->w, reduction->loaded, &motions);
    if (step->exact->carries)
        step->exact->passes->look(reduction, step->level->ahead_loads, step->w, reduction->loaded,
                                  &accelerations);
    for (size_t i = 0; i < reduction->size; i++) {
        for (size_t order = 0; order < 2; order++) {
            half->at[order][i] = motions.at[order][i];
            whole->at[order][i] = motions.at[2 + order][i];
        }
        half->at[2][i] = accelerations.at[0][i];
        whole->at[2][i] = accelerations.at[1][i];
    }
}

static void push(const struct step *step, const double *matrices, const double *loads,
                 struct ride *ride)
{
    size_t size = step->reduction->size;

    for (size_t order = 0; order < (step->exact->carries ? DS_ORDERS : 2); order++)
        add_rows(step, matrices + order * size * size, size, loads, ride->at[order]);
}

/* Evaluates a stage, with the remainder that part of the way along `slope`. */
static bool reach(const struct step *step, const struct interval *interval, const struct ride *ride,
                  double part, const struct stage *slope, struct stage *stage)
{
    double length = part * (interval->to - interval->from);
    double on_ports[DS_MAX_PORTS];

    for (size_t i = 0; i < step->state_size; i++)
        stage->y[i] = step->state->y[i] + length * interval->period * slope->rate[i];
    for (size_t i = 0; i < step->reduction->size; i++) {
        if (ds_is_held(step->reduction->loaded, i)) {
            stage->y[i] = ride->at[0][i];
            stage->y[step->size + i] = ride->at[1][i];
        }
        stage->unloaded[i] = ride->at[2][i];
    }
    ds_drive_loads(interval->drive, interval->from + length, on_ports);
    return find_remainder(step, stage, interval->t + (interval->from + length) * interval->period,
                          on_ports);
}

/* The first stage has been evaluated. */
static bool find_stages(const struct step *step, const struct interval *interval,
                        struct stage *stages)
{
    double loads[DS_MAX_COORDINATES];
    struct ride half, whole;

    look_ahead(step, &half, &whole);
    for (size_t k = 0; k < 2; k++) {
        struct ride ride = half;

        push(step, step->level->pushed, stages[k].loads, &ride);
        if (!reach(step, interval, &ride, 0.5, &stages[k], &stages[k + 1]))
            return false;
    }

    for (size_t i = 0; i < step->reduction->size; i++)
        loads[i] = 2 * stages[2].loads[i] - stages[0].loads[i];
    push(step, step->level->coasted, stages[0].loads, &whole);
    push(step, step->level->pushed, loads, &whole);
    return reach(step, interval, &whole, 1, &stages[2], &stages[3]);
}

static void finish_substep(const struct step *step, const struct interval *interval,
                           const struct stage *stages)
{
    double h = (interval->to - interval->from) * interval->period;
    double *y = step->state->y;
    struct ds_step_loads loads;

    for (size_t i = 0; i < step->reduction->size; i++) {
        loads.at[DS_START][i] = stages[0].loads[i];
        loads.at[DS_MIDDLE][i] = (stages[1].loads[i] + stages[2].loads[i]) / 2;
        loads.at[DS_END][i] = stages[3].loads[i];
    }
    for (size_t i = 0; i < step->state_size; i++)
        y[i] +=
            h / 6 *
            (stages[0].rate[i] + 2 * (stages[1].rate[i] + stages[2].rate[i]) + stages[3].rate[i]);
    move_blocks(step, &loads);
    ds_commit(step->exact->structure, y, interval->t + interval->to * interval->period);
}

static size_t choose_level(const struct ds_body *body, double stiffening)
{
    const struct ds_exact *exact = body->method;
    double at_rest = body->fastest * body->fastest;
    double borne = body->spare_stiffness + at_rest;
    size_t level = 0;

    for (; level + 1 < exact->level_count && at_rest + stiffening > borne; level++)
        borne *= 4;
    return level;
}

static bool advance_with_remainder(const struct ds_body *body, struct step step, double t,
                                   const struct ds_drive *drive)
{
    struct interval interval = {drive, t, body->period, 0, 0};
    struct stage stages[4];
    int count = 1;

    for (int i = 0; i < count; i++) {
        double on_ports[DS_MAX_PORTS];

        interval.from = interval.to;
        ds_drive_loads(drive, interval.from, on_ports);
        if (!find_first_stage(&step, &stages[0], t + interval.from * body->period, on_ports))
            return false;

        if (i == 0) {
            size_t level = choose_level(body, stages[0].stiffening);

            count = body->substeps << level;
            step.level += level;
        }
        interval.to = (double)(i + 1) / count;
        if (!find_stages(&step, &interval, stages))
            return false;
        finish_substep(&step, &interval, stages);
    }
    return true;
}

static bool advance(const struct ds_body *body, struct step step, double t,
                    const struct ds_drive *drive)
{
    if (!step.exact->linear)
        return advance_with_remainder(body, step, t, drive);

    advance_linear(&step, body->period, drive);
    return true;
}

bool ds_exact_advance(const struct ds_body *body, struct ds_body_state *state, double t,
                      const struct ds_drive *drive)
{
    return advance(body, step_of(body, state, state->room), t, drive);
}

static void place(const struct step *step)
{
    size_t length = 2 * step->reduction->stride;

    memset(step->w, 0, length * sizeof *step->w);
    add_rows(step, step->reduction->from_q, length, step->state->y, step->w);
    add_rows(step, step->reduction->from_v, length, step->state->y + step->size, step->w);
}

void ds_exact_place(const struct ds_body *body, struct ds_body_state *state)
{
    struct step step = step_of(body, state, state->room);

    place(&step);
    show(&step);
}

bool ds_exact_advance_split(const struct ds_body *body, struct ds_body_state *state, double t,
                            const struct ds_drive *drive)
{
    double w[2 * DS_MAX_COORDINATES];
    struct step step = step_of(body, state, w);

    place(&step);
    return advance(body, step, t, drive);
}
