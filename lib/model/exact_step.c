/*
 * With a remainder the step is the exponential Runge-Kutta method of Cox and Matthews: of fourth
 * order, exact for the linear part, and the classical method for the remainder's own states.
 */
#include "base/linalg.h"
#include "model/exact.h"

#define ALL UINT32_MAX

struct step {
    const struct ds_exact *exact;
    const struct ds_reduction *reduction;
    size_t stride, state_size;
    double *w, *g, *first, *second; /* the room's vectors */
    const double *factors;
};

/* What one evaluation finds. */
struct stage {
    double y[DS_MAX_STATE], rate[DS_MAX_STATE];
    double loads[DS_MAX_COORDINATES]; /* on the blocks */
    double stiffening;
};

static struct step step_of(const struct ds_body *body, double *room)
{
    const struct ds_exact *exact = body->method;
    size_t length = 2 * exact->reduction->stride;

    return (struct step){exact,
                         exact->reduction,
                         exact->reduction->stride,
                         body->state_size,
                         room + DS_BLOCK_STATES * length,
                         room + DS_BLOCK_RATES * length,
                         room + DS_FIRST_STAGE * length,
                         room + DS_SECOND_STAGE * length,
                         exact->factors};
}

static const double *factor(const struct step *step, enum ds_factor which)
{
    return step->factors + 4 * step->stride * which;
}

/* out_i . vector for a set of coordinates */
static void read_out(const struct step *step, const double *vector, uint32_t wanted, double *values)
{
    const struct ds_reduction *reduction = step->reduction;
    size_t length = reduction->mixed ? 2 * step->stride : step->stride;

    for (size_t i = 0; i < reduction->size; i++) {
        if (ds_is_held(wanted, i))
            values[i] = ds_dot_long(length, reduction->out + 2 * step->stride * i, vector);
    }
}

/* Sets q and v in y, and leaves A w in g. */
static void show(const struct step *step, const double *w, uint32_t wanted, double *y)
{
    ds_blocks_multiply(step->stride, step->reduction->A, w, step->g);
    read_out(step, w, wanted, y);
    read_out(step, step->g, wanted, y + step->exact->structure->size);
}

/* Adds to a vector each coordinate's own, from the entry `from` on, times its weight. */
static void add_up(const struct step *step, const double *vectors, const double *weights,
                   size_t from, double *sum)
{
    size_t length = 2 * step->stride;

    for (size_t i = 0; i < step->reduction->size; i++) {
        if (weights[i] != 0)
            ds_subtract(length - from, -weights[i], vectors + i * length + from, sum + from);
    }
}

static void add_loads(const struct step *step, const double *loads, double *sum)
{
    add_up(step, step->reduction->in, loads, step->reduction->mixed ? 0 : step->stride, sum);
}

/* to += factor x the loads' g */
static void apply_loads(const struct step *step, enum ds_factor which, const double *loads,
                        double *to)
{
    memset(step->g, 0, 2 * step->stride * sizeof *step->g);
    add_loads(step, loads, step->g);
    ds_blocks_add(step->stride, factor(step, which), step->g, to);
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
 * the load on them, and a = a_free + mobility x load. Adds M a to f. Needs A w in g.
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
    ds_blocks_multiply(step->stride, reduction->A, step->g, step->g);
    read_out(step, step->g, reduction->loaded, a);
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
    if (step->exact->carries && !carry(step, &terms, a))
        return false;

    if (structure->ops->late_rates)
        structure->ops->late_rates(structure, &motion, a + n);
    for (size_t i = 0; i < step->reduction->size; i++)
        stage->loads[i] = -terms.f[i];
    return true;
}

/* A held load that jumps would ring the static correction, so the accelerations leave that out. */
bool ds_exact_evaluate(const struct ds_body *body, struct ds_body_state *state, double t,
                       const double *loads, const struct ds_kinematics *imposed)
{
    struct step step = step_of(body, state->room);
    size_t modes = step.reduction->modes;
    size_t bytes = step.state_size * sizeof(double);
    struct stage stage;

    (void)imposed;
    show(&step, step.w, ALL, state->y);
    memcpy(stage.y, state->y, bytes);
    if (!find_remainder(&step, &stage, t, loads))
        return false;

    memcpy(state->rate, stage.rate, bytes);
    if (step.exact->carries)
        ds_blocks_multiply(step.stride, step.reduction->A, step.w, step.g);
    add_loads(&step, stage.loads, step.g);
    ds_blocks_multiply(step.stride, step.reduction->A, step.g, step.first);
    if (!step.exact->carries)
        memset(step.first + modes, 0, (step.stride - modes) * sizeof(double));
    read_out(&step, step.first, ALL, state->rate + body->structure->size);
    return true;
}

/* The work is Simpson's rule on the cubic through both ends, which is exact for a held load. */
static void advance_linear(const struct step *step, double *y, double h,
                           const struct ds_drive *drive)
{
    const struct ds_structure *structure = step->exact->structure;
    size_t n = structure->size;
    double loads[DS_STEP_POINTS][DS_MAX_COORDINATES];
    double before[2 * DS_MAX_COORDINATES];

    ds_blocks_multiply(step->stride, factor(step, DS_WHOLE), step->w, step->w);
    for (size_t point = 0; point < DS_STEP_POINTS; point++) {
        spread(structure, drive->loads[point], loads[point]);
        apply_loads(step, (enum ds_factor)(DS_LOAD_START + point), loads[point], step->w);
    }

    memcpy(before, y, 2 * n * sizeof *y);
    show(step, step->w, step->reduction->loaded, y);
    for (size_t i = 0; i < n; i++)
        y[step->state_size - 1] += loads[DS_MIDDLE][i] * (y[i] - before[i]) +
                                   h / 6 *
                                       ((loads[DS_START][i] - loads[DS_MIDDLE][i]) * before[n + i] +
                                        (loads[DS_END][i] - loads[DS_MIDDLE][i]) * y[n + i]);
}

/* A sub-step's place in the tick that begins at t, as fractions of its period. */
struct interval {
    const struct ds_drive *drive;
    double t, period, from, to;
};

/* Evaluates a stage: the blocks at w, and the remainder that part of the way along `slope`. */
static bool reach(const struct step *step, const struct interval *interval, const double *y,
                  const double *w, double part, const struct stage *slope, struct stage *stage)
{
    double length = part * (interval->to - interval->from);
    double on_ports[DS_MAX_PORTS];

    for (size_t i = 0; i < step->state_size; i++)
        stage->y[i] = slope ? y[i] + length * interval->period * slope->rate[i] : y[i];
    show(step, w, step->reduction->loaded, stage->y);
    ds_drive_loads(interval->drive, interval->from + length, on_ports);
    return find_remainder(step, stage, interval->t + (interval->from + length) * interval->period,
                          on_ports);
}

/* The first stage has been evaluated. */
static bool find_stages(const struct step *step, const struct interval *interval, const double *y,
                        struct stage *stages)
{
    double loads[DS_MAX_COORDINATES];

    ds_blocks_multiply(step->stride, factor(step, DS_HALF), step->w, step->first);
    memcpy(step->second, step->first, 2 * step->stride * sizeof(double));
    apply_loads(step, DS_HALF_LOAD, stages[0].loads, step->first);
    if (!reach(step, interval, y, step->first, 0.5, &stages[0], &stages[1]))
        return false;

    apply_loads(step, DS_HALF_LOAD, stages[1].loads, step->second);
    if (!reach(step, interval, y, step->second, 0.5, &stages[1], &stages[2]))
        return false;

    for (size_t i = 0; i < step->reduction->size; i++)
        loads[i] = 2 * stages[2].loads[i] - stages[0].loads[i];
    ds_blocks_multiply(step->stride, factor(step, DS_HALF), step->first, step->first);
    apply_loads(step, DS_HALF_LOAD, loads, step->first);
    return reach(step, interval, y, step->first, 1, &stages[2], &stages[3]);
}

static void finish_substep(const struct step *step, const struct interval *interval, double *y,
                           const struct stage *stages)
{
    double h = (interval->to - interval->from) * interval->period;
    double middle[DS_MAX_COORDINATES];

    for (size_t i = 0; i < step->reduction->size; i++)
        middle[i] = (stages[1].loads[i] + stages[2].loads[i]) / 2;
    ds_blocks_multiply(step->stride, factor(step, DS_WHOLE), step->w, step->w);
    apply_loads(step, DS_LOAD_START, stages[0].loads, step->w);
    apply_loads(step, DS_LOAD_MIDDLE, middle, step->w);
    apply_loads(step, DS_LOAD_END, stages[3].loads, step->w);

    for (size_t i = 0; i < step->state_size; i++)
        y[i] +=
            h / 6 *
            (stages[0].rate[i] + 2 * (stages[1].rate[i] + stages[2].rate[i]) + stages[3].rate[i]);
    show(step, step->w, step->reduction->loaded, y);
    ds_commit(step->exact->structure, y, interval->t + interval->to * interval->period);
}

static size_t choose_level(const struct ds_body *body, double stiffening)
{
    const struct ds_exact *exact = body->method;
    double at_rest = body->fastest * body->fastest;
    double borne = body->spare_stiffness + at_rest;
    size_t level = 0;

    for (; level + 1 < exact->levels && at_rest + stiffening > borne; level++)
        borne *= 4;
    return level;
}

static bool advance(const struct ds_body *body, struct step step, double *y, double t,
                    const struct ds_drive *drive)
{
    struct interval interval = {drive, t, body->period, 0, 0};
    struct stage stages[4];
    int count = 1;

    if (step.exact->linear) {
        advance_linear(&step, y, body->period, drive);
        return true;
    }
    for (int i = 0; i < count; i++) {
        interval.from = interval.to;
        if (!reach(&step, &interval, y, step.w, 0, NULL, &stages[0]))
            return false;

        if (i == 0) {
            size_t level = choose_level(body, stages[0].stiffening);

            count = body->substeps << level;
            step.factors += level * 4 * step.stride * DS_FACTORS;
        }
        interval.to = (double)(i + 1) / count;
        if (!find_stages(&step, &interval, y, stages))
            return false;
        finish_substep(&step, &interval, y, stages);
    }
    return true;
}

bool ds_exact_advance(const struct ds_body *body, struct ds_body_state *state, double t,
                      const struct ds_drive *drive)
{
    return advance(body, step_of(body, state->room), state->y, t, drive);
}

static void place(const struct step *step, const double *y)
{
    memset(step->w, 0, 2 * step->stride * sizeof *step->w);
    add_up(step, step->reduction->from_q, y, 0, step->w);
    add_up(step, step->reduction->from_v, y + step->exact->structure->size, 0, step->w);
}

void ds_exact_place(const struct ds_body *body, struct ds_body_state *state)
{
    struct step step = step_of(body, state->room);

    place(&step, state->y);
}

bool ds_exact_advance_split(const struct ds_body *body, struct ds_body_state *state, double t,
                            const struct ds_drive *drive)
{
    double room[DS_EXACT_VECTORS * 2 * DS_MAX_COORDINATES];
    struct step step = step_of(body, room);

    place(&step, state->y);
    return advance(body, step, state->y, t, drive);
}
