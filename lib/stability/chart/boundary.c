/* Moves each point of the stable outline to its crossing. */
#include <math.h>
#include <stdlib.h>

#include "stability/chart/private.h"

#define STRETCH 24 /* points in a job; all but its first can start from the one before */
#define MAX_SECANTS 8
#define PROBE 1e-2     /* of a cell */
#define CONVERGED 1e-4 /* of a cell; the error after such a step is far smaller */

struct locating {
    const struct ds_charting *charting;
    const struct ds_chart_edge *edges;
    bool *missed;
};

/* A side of a cell with a crossing on it. */
struct side {
    int axis;
    struct ds_line line;
    struct ds_place stable, unstable;
};

static struct ds_place place_of(const struct ds_charting *charting, size_t node, int axis)
{
    const struct ds_chart_axis *axes = charting->chart->axes;
    size_t number = axis == 0 ? node % axes[0].count : node / axes[0].count;

    return (struct ds_place){ds_chart_value(&axes[axis], (double)number), true,
                             charting->verdicts[node]};
}

static struct side side_of(const struct locating *locating, size_t index)
{
    const struct ds_charting *charting = locating->charting;
    struct ds_chart_edge edge = locating->edges[index];
    size_t width = charting->chart->axes[0].count;
    int axis = edge.inside % width == edge.outside % width;

    return (struct side){
        axis, ds_chart_line(charting, charting->chart->stable.points[index].at, axis),
        place_of(charting, edge.inside, axis), place_of(charting, edge.outside, axis)};
}

static bool polish_at(const struct side *side, double part, double complex *root)
{
    struct ds_error error;
    struct ds_system *system = ds_system_at(
        &side->line, side->stable.t + part * (side->unstable.t - side->stable.t), &error);
    bool polished = system && ds_system_polish(system, root) && cimag(*root) > 0;

    ds_system_destroy(system);
    return polished;
}

/*
 * The secant method on a neighbour's root. Where just one pair grows at the unstable end, a pair
 * that crosses in the right direction is that one. `slope` is per side, and carries over.
 */
static bool follow(const struct side *side, double omega, double complex *slope,
                   struct ds_chart_point *point)
{
    double margins = side->stable.verdict.margin + side->unstable.verdict.margin;
    double part = margins > 0 ? side->stable.verdict.margin / margins : 0.5;
    double complex root = I * omega;

    if (side->unstable.verdict.growing != 2 || !polish_at(side, part, &root))
        return false;

    double step = creal(*slope) > 0 ? -creal(root) / creal(*slope) : PROBE;

    step = copysign(fmin(fmax(fabs(step), CONVERGED), 0.5), step);
    for (int k = 0; k < MAX_SECANTS && fabs(step) <= 1; k++) {
        double complex before = root;

        part += step;
        root += *slope * step;
        if (!polish_at(side, part, &root))
            return false;

        *slope = (root - before) / step;
        step = -creal(root) / creal(*slope);
        if (fabs(step) <= CONVERGED && creal(*slope) > 0 && part + step >= 0 && part + step <= 1) {
            point->at[side->axis] =
                side->stable.t + (part + step) * (side->unstable.t - side->stable.t);
            point->kind = DS_CHART_HOPF;
            point->omega[0] = cimag(root + *slope * step);
            return true;
        }
        if (fabs(step) <= CONVERGED)
            return false;
    }
    return false;
}

static bool locate(const struct side *side, struct ds_chart_point *point, struct ds_error *error)
{
    static const enum ds_chart_kind kinds[] = {[DS_CROSSING_HOPF] = DS_CHART_HOPF,
                                               [DS_CROSSING_REAL] = DS_CHART_REAL,
                                               [DS_CROSSING_NEUTRAL] = DS_CHART_NEUTRAL};
    struct ds_crossing crossing;

    if (!ds_line_locate(&side->line, side->stable, side->unstable, &crossing, error))
        return false;

    point->at[side->axis] = crossing.t;
    point->kind = kinds[crossing.kind];
    point->omega[0] = crossing.omega;
    return true;
}

static void locate_stretch(void *context, size_t job)
{
    const struct locating *locating = context;
    const struct ds_chart *chart = locating->charting->chart;
    double complex slopes[2] = {0};
    double omega = NAN;
    struct ds_error error;

    for (size_t i = job * STRETCH; i < (job + 1) * STRETCH && i < chart->stable.count; i++) {
        struct ds_chart_point *point = &chart->stable.points[i];
        struct side side = side_of(locating, i);

        if (chart->states[locating->edges[i].outside] != DS_CHART_UNSTABLE)
            continue;

        if (isnan(omega) || !follow(&side, omega, &slopes[side.axis], point)) {
            locating->missed[i] = !locate(&side, point, &error);
            slopes[0] = slopes[1] = 0;
        }
        omega = point->omega[0];
    }
}

bool ds_chart_locate(struct ds_charting *charting, const struct ds_chart_edge *edges)
{
    struct ds_chart *chart = charting->chart;
    size_t count = chart->stable.count;
    struct locating locating = {charting, edges, calloc(count + 1, sizeof(bool))};

    if (!locating.missed)
        return false;

    ds_workers_run(charting->workers, (count + STRETCH - 1) / STRETCH, locate_stretch, &locating);
    for (size_t i = 0; i < count && !*chart->unlocated.message; i++) {
        struct side side = side_of(&locating, i);

        if (locating.missed[i])
            locate(&side, &chart->stable.points[i], &chart->unlocated);
    }
    free(locating.missed);
    return true;
}
