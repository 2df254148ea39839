#include "stability/probe.h"

#include <math.h>
#include <stdlib.h>

#include "base/linalg.h"
#include "daq/sim.h"

#define MAX_NEWTON_STEPS 40
#define FIRST_TURN 0.5 /* rad: the most that the first step turns an angle */
#define MOST_TURN 1e6  /* rad */
#define AT_REST 1e-12  /* a residual, against the terms that make it up */

/* The ways to an equilibrium, in the order in which they are tried. */
enum search {
    CAUTIOUS,
    LEAPING,
    NONE /* a measured rig has no static response, so a loop's setpoint cannot be met */
};

static size_t unknown_count(const struct ds_probe *probe)
{
    return probe->exposure.count + probe->exposure.line_count;
}

static void read_back(const struct ds_probe *probe, double *out)
{
    const struct ds_exposure *exposure = &probe->exposure;

    for (size_t i = 0; i < exposure->count; i++)
        out[i] = *exposure->states[i];
    for (size_t j = 0; j < exposure->line_count; j++)
        out[exposure->count + j] = ds_delay_sample(exposure->lines[j].line, 0);
}

static void stop(struct ds_probe *probe)
{
    ds_engine_destroy(probe->engine);
    if (probe->daq)
        probe->daq->ops->close(probe->daq);
    probe->engine = NULL;
    probe->daq = NULL;
    probe->exposure.count = probe->exposure.line_count = 0;
    probe->faulted = false;
}

static void mark_angles(struct ds_probe *probe, const struct ds_body *body,
                        const struct ds_body_state *state)
{
    for (size_t k = 0; body && k < body->structure->size; k++) {
        for (size_t i = 0; i < probe->exposure.count; i++)
            probe->angles[i] |= probe->exposure.states[i] == &state->y[k] &&
                                ds_text_equal(body->structure->coordinates[k].unit, "rad");
    }
}

static bool start(struct ds_probe *probe, struct ds_error *error)
{
    const struct ds_body *model = probe->quiet->plan.model.body;

    stop(probe);
    probe->daq = ds_sim_type.open(&probe->quiet->request, error);
    if (!probe->daq)
        return false;

    probe->engine = ds_engine_create(&probe->quiet->plan, probe->daq, 0);
    if (!probe->engine)
        return DS_FAIL(error, "out of memory");

    ds_engine_expose(probe->engine, &probe->exposure);
    ds_rig_expose(ds_sim_rig(probe->daq), &probe->exposure);
    if (probe->exposure.count > DS_MAX_STATES)
        return DS_FAIL(error, "the analysis takes at most %d states, and this test has %zu%s",
                       DS_MAX_STATES, probe->exposure.count,
                       model && model->blocks ? "; a lower model.modes leaves fewer" : "");
    if (probe->exposure.line_count + probe->quiet->gaps.count > DS_MAX_LINES)
        return DS_FAIL(error,
                       "the analysis takes at most %d delay lines and measured paths, and this "
                       "test has %zu",
                       DS_MAX_LINES, probe->exposure.line_count + probe->quiet->gaps.count);

    mark_angles(probe, model, ds_engine_model(probe->engine));
    mark_angles(probe, probe->quiet->rig.specimen, ds_rig_specimen(ds_sim_rig(probe->daq)));

    /* The first tick primes the blocks and frees the rig. */
    ds_engine_start_placed(probe->engine);
    ds_engine_tick(probe->engine);
    return true;
}

/* From the states and each line's newest samples, to the states and each line's next sample. */
static bool tick(void *context, const double *in, double *out)
{
    struct ds_probe *probe = context;
    const struct ds_exposure *exposure = &probe->exposure;
    struct ds_error ignored;

    /* A fault latches, and may only have come from too long a step. */
    if (probe->faulted && !start(probe, &ignored)) {
        probe->faulted = true;
        return false;
    }
    for (size_t i = 0; i < exposure->count; i++)
        *exposure->states[i] = in[i];
    for (size_t j = 0; j < exposure->line_count; j++) {
        const double *taps = in + exposure->count + j * DS_MAX_TAPS;

        for (size_t back = DS_MAX_TAPS; back-- > 0;)
            ds_delay_push(exposure->lines[j].line, taps[back]);
    }
    ds_rig_retune(ds_sim_rig(probe->daq), &probe->quiet->rig);

    probe->faulted = ds_engine_tick(probe->engine) & DS_ROW_FAULT;
    read_back(probe, out);
    return !probe->faulted;
}

/* The same with a channel for each gap: its sample is the output, and its first tap adds to the
 * input. */
static bool tick_with_gaps(void *context, const double *in, double *out)
{
    struct ds_probe *probe = context;
    struct ds_quiet *quiet = probe->quiet;
    const double *taps = in + probe->exposure.count + probe->exposure.line_count * DS_MAX_TAPS;
    double biases[DS_MAX_LINES];

    for (size_t j = 0; j < quiet->gaps.count; j++) {
        biases[j] = quiet->rig.sensors[quiet->gaps.at[j].input].bias;
        quiet->rig.sensors[quiet->gaps.at[j].input].bias += taps[j * DS_MAX_TAPS];
    }

    bool defined = tick(probe, in, out);
    size_t first = quiet->plan.first[DS_STAGE_OUTPUTS];

    for (size_t j = quiet->gaps.count; j-- > 0;) {
        quiet->rig.sensors[quiet->gaps.at[j].input].bias = biases[j];
        if (defined)
            out[unknown_count(probe) + j] =
                ds_engine_row(probe->engine)[first + (size_t)quiet->gaps.at[j].output];
    }
    return defined;
}

static void spread_rest(const struct ds_probe *probe, double *columns)
{
    size_t n = probe->exposure.count;

    for (size_t i = 0; i < n + probe->exposure.line_count * DS_MAX_TAPS; i++)
        columns[i] = probe->rest[i < n ? i : n + (i - n) / DS_MAX_TAPS];
}

/* The derivative of the map itself. */
static struct ds_jacobian *difference(struct ds_probe *probe, size_t gaps, struct ds_error *error)
{
    struct ds_jacobian *jacobian = ds_jacobian_create(
        probe->exposure.count, probe->exposure.line_count + gaps, DS_MAX_TAPS, error);
    double at[DS_MAX_COLUMNS] = {0};

    spread_rest(probe, at);
    if (jacobian && ds_jacobian_difference(jacobian, gaps ? tick_with_gaps : tick, probe, at,
                                           probe->step, error))
        return jacobian;

    free(jacobian);
    return NULL;
}

struct ds_jacobian *ds_probe_linearise(struct ds_probe *probe, struct ds_error *error)
{
    struct ds_jacobian *jacobian = difference(probe, probe->quiet->gaps.count, error);
    double period = probe->quiet->plan.period;

    if (!jacobian)
        return NULL;

    jacobian->period = period;
    jacobian->blur /= period;
    for (size_t j = 0; j < probe->exposure.line_count; j++) {
        const double *ticks = probe->exposure.lines[j].ticks;

        jacobian->delays[j] = period * (1 + ds_quiet_cut(probe->quiet, ticks));
        jacobian->fed_back[j] = ticks == &probe->quiet->plan.feedback.law.delay;
    }

    for (size_t i = 0; i < jacobian->states; i++) {
        double *row = ds_jacobian_row(jacobian, i);

        row[i] -= 1;
        for (size_t column = 0; column < ds_jacobian_columns(jacobian); column++)
            row[column] /= period;
    }
    return jacobian;
}

/* Gives rest - map(rest), and whether it is exactly zero. */
static bool find_residual(struct ds_probe *probe, double *residual, bool *exact)
{
    double at[DS_MAX_COLUMNS] = {0};

    spread_rest(probe, at);

    if (!tick(probe, at, residual))
        return false;

    *exact = true;
    for (size_t i = 0; i < unknown_count(probe); i++) {
        residual[i] = probe->rest[i] - residual[i];
        *exact &= residual[i] == 0;
    }
    return true;
}

/* Fills the derivative of map(rest) - rest. Gives whether the residual is mere rounding beside it.
 */
static bool fold_taps(const struct ds_probe *probe, struct ds_jacobian *jacobian,
                      const double *residual, double *matrix)
{
    size_t size = unknown_count(probe);
    bool negligible = true;

    for (size_t i = 0; i < size; i++) {
        double terms = fabs(probe->rest[i]);

        for (size_t column = 0; column < ds_jacobian_columns(jacobian); column++) {
            size_t source = ds_jacobian_source(jacobian, column);
            double entry = ds_jacobian_row(jacobian, i)[column];

            matrix[i * size + source] += entry;
            terms += fabs(entry) * (fabs(probe->rest[source]) + DS_PROBE_FLOOR);
        }
        matrix[i * size + i] -= 1;
        negligible &= fabs(residual[i]) <= AT_REST * terms;
    }
    return negligible;
}

static double largest_turn(const struct ds_probe *probe, const double *values)
{
    double turn = 0;

    for (size_t i = 0; i < probe->exposure.count; i++)
        turn = probe->angles[i] ? fmax(turn, fabs(values[i])) : turn;
    return turn;
}

/*
 * Where gravity's moment is flat, a whole step would leap over the nearest equilibria, so a turn is
 * cut short. But one that a far setpoint asks for is right, and only the rest of that step is not.
 */
static void take_step(struct ds_probe *probe, const double *step, double most_turn, bool leaps)
{
    double turn = largest_turn(probe, step);

    for (size_t i = 0; i < unknown_count(probe); i++) {
        if (turn <= most_turn)
            probe->rest[i] += step[i];
        else
            probe->rest[i] += step[i] * (leaps ? probe->angles[i] : most_turn / turn);
    }
}

/* Turns the residual into Newton's step. A free coordinate stays where it is. */
static bool find_step(struct ds_probe *probe, double *residual, bool *arrived)
{
    size_t size = unknown_count(probe);
    struct ds_error ignored;
    struct ds_jacobian *jacobian = difference(probe, 0, &ignored);
    double *matrix = calloc(size * size + 1, sizeof *matrix);
    bool found = jacobian && matrix;

    if (found) {
        *arrived = fold_taps(probe, jacobian, residual, matrix);
        found = ds_least_squares(size, matrix, residual);
    }
    free(matrix);
    free(jacobian);
    return found;
}

static bool is_at_zero(const struct ds_probe *probe)
{
    const double *row = ds_engine_row(probe->engine);
    bool zero = true;

    for (size_t i = 0; i < unknown_count(probe); i++)
        zero &= probe->rest[i] == 0;
    for (size_t i = 0; i < ds_plan_signal_count(&probe->quiet->plan); i++)
        zero &= row[i] == 0;
    return zero;
}

static bool find_equilibrium(struct ds_probe *probe, enum search search, struct ds_error *error)
{
    double residual[DS_MAX_UNKNOWNS];
    bool arrived = false;
    bool exact = false;

    read_back(probe, probe->rest);
    probe->step = DS_PROBE_ELSEWHERE;
    for (int i = 0; i < MAX_NEWTON_STEPS && find_residual(probe, residual, &exact); i++) {
        if (exact || arrived || search == NONE) {
            probe->step =
                (exact || arrived) && is_at_zero(probe) ? DS_PROBE_AT_ZERO : DS_PROBE_ELSEWHERE;
            return largest_turn(probe, probe->rest) <= MOST_TURN ||
                   DS_FAIL(error,
                           "an angle of the equilibrium is beyond %g rad, where rounding "
                           "would decide the verdict; take whole turns off it",
                           MOST_TURN);
        }
        if (!find_step(probe, residual, &arrived))
            break;
        take_step(probe, residual, FIRST_TURN * pow(1.3, i), search == LEAPING);
    }
    return DS_FAIL(error, "no equilibrium was found: a constant load may be pushing something that "
                          "is free to move, or the search must begin nearer to one");
}

static struct ds_probe *create(const struct ds_test *test, const struct ds_pose *about,
                               enum search search, struct ds_error *error)
{
    struct ds_probe *probe = calloc(1, sizeof *probe);

    if (probe)
        probe->quiet = ds_quiet_create(test, about);
    if (!probe || !probe->quiet)
        ds_error_set(error, "out of memory");
    else if (start(probe, error) && find_equilibrium(probe, search, error))
        return probe;

    ds_probe_destroy(probe);
    return NULL;
}

struct ds_probe *ds_probe_create(const struct ds_test *test, const struct ds_pose *about,
                                 struct ds_error *error)
{
    bool measured = ds_is_measured(test);
    struct ds_probe *probe = NULL;

    if (measured && test->options.ideal) {
        ds_error_set(error,
                     "a measured response is that of the loop as it runs; leave out --ideal, "
                     "or describe rig.specimen");
        return NULL;
    }
    for (enum search search = CAUTIOUS; !probe && search <= (measured ? NONE : LEAPING); search++)
        probe = create(test, about, search, error);
    return probe;
}

struct ds_pose ds_probe_pose(const struct ds_probe *probe)
{
    const struct ds_body *model = probe->quiet->plan.model.body;
    const struct ds_body *specimen = probe->quiet->rig.specimen;
    struct ds_pose pose = {0};

    for (size_t i = 0; model && i < model->structure->size; i++)
        pose.model[i] = ds_engine_model(probe->engine)->y[i];
    for (size_t i = 0; specimen && i < specimen->structure->size; i++)
        pose.specimen[i] = ds_rig_specimen(ds_sim_rig(probe->daq))->y[i];
    return pose;
}

void ds_probe_destroy(struct ds_probe *probe)
{
    if (!probe)
        return;

    stop(probe);
    ds_quiet_destroy(probe->quiet);
    free(probe);
}
