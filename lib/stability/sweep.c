/* Finds every crossing along a line: a grid, made finer wherever a change could hide in a cell. */
#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "stability/crossing.h"

#define MAX_PLACES 50000
#define MAX_GROWING 4      /* with more on both sides, a cell holds no stable window */
#define MAX_WINDING 1.0    /* rad, over a cell */
#define SAFETY 1.5         /* on the margin's steepest slope nearby */
#define BRACKET_HALVINGS 4 /* of a cell that shows its change; a narrower one only blurs it */
#define ANCHORS 2
#define REACH_STEPS 15 /* each four times the last */

struct sample {
    struct ds_place place;
    struct ds_crossing crossing; /* in the cell that it begins */
    bool pending, failed;
    struct ds_error error;
};

struct grid {
    const struct ds_line *line;
    struct ds_effort effort;
    size_t count;
    struct sample *samples;
    size_t *jobs;       /* the pending ones */
    atomic_bool failed; /* then the other jobs are skipped: each could take as long to fail */
};

static bool changes_after(const struct sample *sample)
{
    return sample[0].place.verdict.stable != sample[1].place.verdict.stable;
}

static void judge_job(void *context, size_t job)
{
    struct grid *grid = context;
    struct sample *sample = &grid->samples[grid->jobs[job]];

    sample->failed = !grid->failed &&
                     !ds_line_judge(grid->line, sample->place.t, &sample->place, &sample->error);
    if (sample->failed)
        grid->failed = true;
}

static void locate_job(void *context, size_t job)
{
    struct grid *grid = context;
    struct sample *sample = &grid->samples[grid->jobs[job]];

    sample->failed = !ds_line_locate(grid->line, sample[0].place, sample[1].place,
                                     &sample->crossing, &sample->error);
}

static bool run_pending(struct grid *grid, void (*job)(void *context, size_t job),
                        struct ds_error *error)
{
    size_t count = 0;

    grid->jobs = calloc(grid->count, sizeof *grid->jobs);
    if (!grid->jobs)
        return DS_FAIL(error, "out of memory");

    for (size_t i = 0; i < grid->count; i++) {
        if (grid->samples[i].pending)
            grid->jobs[count++] = i;
        grid->samples[i].pending = false;
    }
    ds_workers_run(grid->effort.workers, count, job, grid);
    free(grid->jobs);

    for (size_t i = 0; i < grid->count; i++) {
        if (grid->samples[i].failed)
            return DS_FAIL(error, "%s", grid->samples[i].error.message);
    }
    return true;
}

/* Adds a place if it is stable and its cell does not show that. */
static void add_anchor(struct grid *grid, double t)
{
    struct sample *samples = grid->samples;
    struct sample anchor = {0};
    size_t after = 0;

    while (after < grid->count && samples[after].place.t <= t)
        after++;
    if (after == 0 || after == grid->count || samples[after - 1].place.verdict.stable ||
        samples[after].place.verdict.stable ||
        !ds_line_judge(grid->line, t, &anchor.place, &anchor.error) || !anchor.place.verdict.stable)
        return;

    for (size_t i = grid->count++; i > after; i--)
        samples[i] = samples[i - 1];
    samples[after] = anchor;
}

/* One cell of a wide range can hold all that is stable, most likely at zero or the test's value. */
static void add_anchors(struct grid *grid)
{
    const struct ds_line *line = grid->line;
    struct ds_error ignored;
    const struct ds_setting *setting =
        ds_subject_parameter(line->subject, line->names[0], &ignored);
    const double values[ANCHORS] = {setting ? setting->number : NAN, 0};

    for (size_t i = 0; i < ANCHORS; i++)
        add_anchor(grid, (values[i] - line->origin[0]) / line->direction[0]);
}

/* Moves a refused place up to the edge of what is allowed. */
static void find_edge(const struct grid *grid, struct sample *refused, struct ds_place allowed)
{
    double beyond = refused->place.t;
    struct ds_error ignored;

    for (int i = 0; i < 2 * grid->effort.halvings; i++) {
        struct ds_place middle;

        if (ds_line_judge(grid->line, (beyond + allowed.t) / 2, &middle, &ignored) && middle.valid)
            allowed = middle;
        else
            beyond = middle.t;
    }
    refused->place = allowed;
}

/* Leaves out refused ends. */
static bool trim(struct grid *grid, struct ds_sweep *sweep, struct ds_error *error)
{
    struct sample *samples = grid->samples;
    size_t first = 0;
    size_t end = grid->count;

    while (first < end && !samples[first].place.valid)
        first++;
    while (end > first && !samples[end - 1].place.valid)
        end--;
    if (first == end)
        return DS_FAIL(error, "%s", samples[grid->count / 2].error.message);

    if (end < grid->count) {
        sweep->refusal = samples[end].error;
        find_edge(grid, &samples[end], samples[end - 1].place);
        end += samples[end].place.t != samples[end - 1].place.t;
    }
    if (first > 0) {
        sweep->refusal = samples[first - 1].error;
        find_edge(grid, &samples[first - 1], samples[first].place);
        first -= samples[first - 1].place.t != samples[first].place.t;
    }

    grid->count = end - first;
    for (size_t i = 0; i < grid->count; i++)
        samples[i] = samples[first + i];
    return true;
}

static bool check_valid(const struct grid *grid, struct ds_error *error)
{
    for (size_t i = 0; i < grid->count; i++) {
        if (!grid->samples[i].place.valid)
            return DS_FAIL(error, "within the range: %s", grid->samples[i].error.message);
    }
    return true;
}

static double margin_slope(const struct grid *grid, size_t cell)
{
    if (cell >= grid->count - 1)
        return 0;

    const struct ds_place *a = &grid->samples[cell].place;
    const struct ds_place *b = &grid->samples[cell + 1].place;

    if (a->verdict.growing == DS_ENDLESS || b->verdict.growing == DS_ENDLESS)
        return 0;
    return (a->verdict.growing == b->verdict.growing ? fabs(b->verdict.margin - a->verdict.margin)
                                                     : b->verdict.margin + a->verdict.margin) /
           (b->t - a->t);
}

/* Whether several pairs of roots cross within a cell, and the delay turns them far. */
static bool is_coarse(const struct ds_verdict *a, const struct ds_verdict *b)
{
    if (a->growing == DS_ENDLESS || b->growing == DS_ENDLESS)
        return false;
    return abs(a->growing - b->growing) > 2 &&
           fabs(a->winding - b->winding) > MAX_WINDING * 2 * M_PI;
}

/* A count changes only where the margin passes zero, and it cannot fall faster than it does nearby.
 */
static bool may_hide_change(const struct grid *grid, size_t cell, int pass)
{
    const struct ds_place *a = &grid->samples[cell].place;
    const struct ds_place *b = &grid->samples[cell + 1].place;
    double slope = fmax(margin_slope(grid, cell), fmax(margin_slope(grid, cell + 1),
                                                       cell ? margin_slope(grid, cell - 1) : 0));

    if (a->verdict.growing > MAX_GROWING && b->verdict.growing > MAX_GROWING)
        return false;
    if (a->verdict.stable != b->verdict.stable && pass >= BRACKET_HALVINGS)
        return is_coarse(&a->verdict, &b->verdict);
    return a->verdict.growing != b->verdict.growing ||
           a->verdict.margin + b->verdict.margin < SAFETY * slope * (b->t - a->t) ||
           (fabs(a->verdict.winding - b->verdict.winding) > MAX_WINDING * 2 * M_PI);
}

static bool refine(struct grid *grid, int pass, struct ds_error *error)
{
    struct sample *finer = calloc(2 * grid->count, sizeof *finer);
    size_t count = 0;

    if (!finer)
        return DS_FAIL(error, "out of memory");

    for (size_t i = 0; i < grid->count; i++) {
        finer[count++] = grid->samples[i];
        if (i + 1 < grid->count && may_hide_change(grid, i, pass))
            finer[count++] = (struct sample){
                .place.t = (grid->samples[i].place.t + grid->samples[i + 1].place.t) / 2,
                .pending = true};
    }
    free(grid->samples);
    grid->samples = finer;
    grid->count = count;
    if (count > MAX_PLACES)
        return DS_FAIL(error, "the search for crossings did not converge; narrow the range");
    return run_pending(grid, judge_job, error) && check_valid(grid, error);
}

static bool collect(struct grid *grid, struct ds_sweep *sweep, struct ds_error *error)
{
    for (size_t i = 0; i + 1 < grid->count; i++)
        grid->samples[i].pending = changes_after(&grid->samples[i]);
    if (!run_pending(grid, locate_job, error))
        return false;

    sweep->from = grid->samples[0].place.t;
    sweep->to = grid->samples[grid->count - 1].place.t;
    sweep->stable_at_from = grid->samples[0].place.verdict.stable;
    for (size_t i = 0; i < grid->count; i++)
        sweep->fragile |= ds_verdict_is_fragile(&grid->samples[i].place.verdict);
    for (size_t i = 0; i + 1 < grid->count; i++) {
        if (!changes_after(&grid->samples[i]))
            continue;
        if (sweep->count == DS_MAX_CROSSINGS)
            return DS_FAIL(error, "there are more than %d crossings; narrow the range",
                           DS_MAX_CROSSINGS);
        sweep->crossings[sweep->count++] = grid->samples[i].crossing;
    }
    return true;
}

bool ds_line_sweep(const struct ds_line *line, double from, double to, struct ds_effort effort,
                   struct ds_sweep *sweep, struct ds_error *error)
{
    struct grid grid = {
        line, effort, effort.cells + 1, calloc(effort.cells + 1 + ANCHORS, sizeof(struct sample)),
        NULL, false};

    *sweep = (struct ds_sweep){0};
    if (!grid.samples)
        return DS_FAIL(error, "out of memory");

    for (size_t i = 0; i <= effort.cells; i++) {
        double part = (double)i / (double)effort.cells;

        grid.samples[i] =
            (struct sample){.place.t = (1 - part) * from + part * to, .pending = true};
    }

    bool done = run_pending(&grid, judge_job, error);

    if (done)
        add_anchors(&grid);
    done = done && trim(&grid, sweep, error) && check_valid(&grid, error);
    for (int i = 0; done && i < effort.halvings; i++)
        done = refine(&grid, i, error);
    done = done && collect(&grid, sweep, error);
    free(grid.samples);
    return done;
}

bool ds_line_nearest(const struct ds_line *line, double start, double *reach,
                     struct ds_effort effort, struct ds_crossing *crossing, struct ds_error *error)
{
    struct ds_place here;
    struct ds_place there;
    struct ds_sweep sweep;

    if (!ds_line_judge(line, start, &here, error) || !here.valid)
        return false;

    there = here;
    for (int i = REACH_STEPS; i >= 0 && there.valid && there.verdict.stable == here.verdict.stable;
         i--) {
        if (!ds_line_judge(line, start + ldexp(*reach, -2 * i), &there, error))
            return false;
    }
    if (!ds_line_sweep(line, fmin(start, there.t), fmax(start, there.t), effort, &sweep, error))
        return false;

    *crossing = sweep.count ? sweep.crossings[*reach > 0 ? 0 : sweep.count - 1]
                            : (struct ds_crossing){.t = NAN};
    if (*sweep.refusal.message)
        *reach = (*reach > 0 ? sweep.to : sweep.from) - start;
    return true;
}
