/*
 * Where the frequency jumps along the boundary, two Hopf curves meet. Newton's method in both
 * parameters finds that point, which may lie well beyond the last node of a thin tongue.
 */
#include <math.h>
#include <stdlib.h>

#include "stability/chart/private.h"

#define JUMP 2e-3 /* of the frequency, from one point to the next */
#define SAME_ROOT 1e-5
#define MAX_STEPS 60

/* In cells. */
#define PROBE 1e-3
#define LONGEST_STEP 2
#define CONVERGED 1e-6
#define SAME_PLACE 1e-3

struct search {
    const struct ds_charting *charting;
    double cell[2];
    struct ds_chart_point *corners; /* after each point of the outline; most are of no kind */
};

/* Two roots at a place. */
struct pair {
    double at[2];
    double complex roots[2];
};

static struct ds_system *system_at(const struct search *search, const double at[2])
{
    struct ds_line line = ds_chart_line(search->charting, at, 0);
    struct ds_error error;

    return ds_system_at(&line, at[0], &error);
}

static bool polish(const struct search *search, struct pair *pair)
{
    struct ds_system *system = system_at(search, pair->at);
    bool done = system && ds_system_polish(system, &pair->roots[0]) &&
                ds_system_polish(system, &pair->roots[1]);

    ds_system_destroy(system);
    return done && cabs(pair->roots[0] - pair->roots[1]) > SAME_ROOT * cabs(pair->roots[0]);
}

/* Gives the length of the step, or NaN. */
static double take_step(const struct search *search, struct pair *pair)
{
    double complex slopes[2][2]; /* by root, then axis */

    if (!polish(search, pair))
        return NAN;

    for (int axis = 0; axis < 2; axis++) {
        struct pair beside = *pair;

        beside.at[axis] += PROBE * search->cell[axis];
        if (!polish(search, &beside))
            return NAN;
        for (int k = 0; k < 2; k++)
            slopes[k][axis] = (beside.roots[k] - pair->roots[k]) / PROBE;
    }

    double a = creal(slopes[0][0]), b = creal(slopes[0][1]), f = creal(pair->roots[0]);
    double c = creal(slopes[1][0]), d = creal(slopes[1][1]), g = creal(pair->roots[1]);
    double step[2] = {(b * g - d * f) / (a * d - b * c), (c * f - a * g) / (a * d - b * c)};
    double length = hypot(step[0], step[1]);
    double part = length > LONGEST_STEP ? LONGEST_STEP / length : 1;

    for (int axis = 0; axis < 2; axis++) {
        pair->at[axis] += part * step[axis] * search->cell[axis];
        for (int k = 0; k < 2; k++)
            pair->roots[k] += part * step[axis] * slopes[k][axis];
    }
    return isfinite(length) ? length : NAN;
}

/* Within the chart, and with no third root that grows. */
static bool bounds_the_region(const struct search *search, const struct pair *pair)
{
    const struct ds_chart_axis *axes = search->charting->chart->axes;
    struct ds_spectrum spectrum;
    struct ds_error error;

    for (int k = 0; k < 2; k++) {
        if (pair->at[k] < axes[k].from || pair->at[k] > axes[k].to || cimag(pair->roots[k]) <= 0)
            return false;
    }

    struct ds_system *system = system_at(search, pair->at);
    bool bounds =
        system && ds_system_roots(system, 2, &spectrum, &error) && spectrum.count >= 2 &&
        spectrum.chain < 0 &&
        creal(spectrum.roots[0]) <= ds_system_tolerance(system) + 1e-7 * cabs(spectrum.roots[0]);

    ds_system_destroy(system);
    return bounds;
}

static void seek_corner(void *context, size_t index)
{
    const struct search *search = context;
    const struct ds_outline *outline = &search->charting->chart->stable;
    const struct ds_chart_point *a = &outline->points[index];
    const struct ds_chart_point *b = &outline->points[ds_outline_next(outline, index)];
    struct pair pair = {{(a->at[0] + b->at[0]) / 2, (a->at[1] + b->at[1]) / 2},
                        {I * a->omega[0], I * b->omega[0]}};
    double length = INFINITY;

    if (!(fabs(a->omega[0] - b->omega[0]) > JUMP * a->omega[0]))
        return;

    for (int k = 0; k < MAX_STEPS && length > CONVERGED; k++)
        length = take_step(search, &pair);
    if (!(length <= CONVERGED) || !bounds_the_region(search, &pair))
        return;

    struct ds_chart_point *corner = &search->corners[index];

    *corner = ds_chart_blank_point(pair.at[0], pair.at[1], a->loop);
    corner->kind = DS_CHART_DOUBLE_HOPF;
    corner->omega[0] = fmax(cimag(pair.roots[0]), cimag(pair.roots[1]));
    corner->omega[1] = fmin(cimag(pair.roots[0]), cimag(pair.roots[1]));
}

static bool is_same(const struct search *search, const struct ds_chart_point *a,
                    const struct ds_chart_point *b)
{
    return a->kind == b->kind && hypot((a->at[0] - b->at[0]) / search->cell[0],
                                       (a->at[1] - b->at[1]) / search->cell[1]) < SAME_PLACE;
}

static int by_first_axis(const void *first, const void *second)
{
    const struct ds_chart_point *a = first;
    const struct ds_chart_point *b = second;

    return (a->at[0] > b->at[0]) - (a->at[0] < b->at[0]);
}

static void list_corners(const struct search *search, struct ds_chart *chart)
{
    for (size_t i = 0; i < chart->stable.count; i++) {
        bool is_new = search->corners[i].kind == DS_CHART_DOUBLE_HOPF;

        for (size_t k = 0; is_new && k < chart->double_hopf_count; k++)
            is_new = !is_same(search, &search->corners[i], &chart->double_hopfs[k]);
        if (is_new)
            chart->double_hopfs[chart->double_hopf_count++] = search->corners[i];
    }
    qsort(chart->double_hopfs, chart->double_hopf_count, sizeof *chart->double_hopfs,
          by_first_axis);
}

/* How often that corner occurs in a loop. */
static size_t occurrences(const struct search *search, const struct ds_chart_point *corner,
                          size_t loop)
{
    size_t count = 0;

    for (size_t i = 0; i < search->charting->chart->stable.count; i++)
        count += search->corners[i].loop == loop && is_same(search, &search->corners[i], corner);
    return count;
}

/*
 * A tongue that is thinner than a cell falls into pieces. Both ends of such a piece lead to the
 * tip, which the main part's outline reaches too.
 */
static bool is_splinter(const struct search *search, size_t loop)
{
    size_t count = search->charting->chart->stable.count;

    for (size_t i = 0; i < count; i++) {
        const struct ds_chart_point *tip = &search->corners[i];

        if (tip->kind != DS_CHART_DOUBLE_HOPF || tip->loop != loop ||
            occurrences(search, tip, loop) < 2)
            continue;
        for (size_t k = 0; k < count; k++) {
            if (is_same(search, &search->corners[k], tip) &&
                occurrences(search, tip, search->corners[k].loop) == 1)
                return true;
        }
    }
    return false;
}

static void insert_corners(const struct search *search, struct ds_outline *outline,
                           struct ds_chart_point *points)
{
    size_t count = 0;
    bool splinter = false;

    for (size_t i = 0; i < outline->count; i++) {
        if (i == 0 || outline->points[i].loop != outline->points[i - 1].loop)
            splinter = is_splinter(search, outline->points[i].loop);
        if (splinter)
            continue;

        points[count++] = outline->points[i];
        if (search->corners[i].kind == DS_CHART_DOUBLE_HOPF)
            points[count++] = search->corners[i];
    }
    free(outline->points);
    *outline = (struct ds_outline){points, count};
}

bool ds_chart_find_corners(struct ds_charting *charting)
{
    struct ds_chart *chart = charting->chart;
    size_t count = chart->stable.count;
    struct search search = {charting, .corners = calloc(count + 1, sizeof *search.corners)};
    struct ds_chart_point *points = calloc(2 * count + 1, sizeof *points);

    chart->double_hopfs = calloc(count + 1, sizeof *chart->double_hopfs);
    if (!search.corners || !points || !chart->double_hopfs) {
        free(search.corners);
        free(points);
        return false;
    }

    for (int k = 0; k < 2; k++)
        search.cell[k] = ds_chart_value(&chart->axes[k], 1) - chart->axes[k].from;
    ds_workers_run(charting->workers, count, seek_corner, &search);
    list_corners(&search, chart);
    insert_corners(&search, &chart->stable, points);
    free(search.corners);
    return true;
}
