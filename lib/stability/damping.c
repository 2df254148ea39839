#include "stability/damping.h"

#include <math.h>

struct survey {
    const struct ds_line *line;
    double from, to;
    struct ds_damping_effort effort;
    struct ds_best_damping grid[DS_DAMPING_MAX_CELLS + 1];
    size_t valleys[DS_DAMPING_MAX_VALLEYS];
    struct ds_best_damping found[DS_DAMPING_MAX_VALLEYS];
};

/* A root that neither grows nor decays, and that no loop moves, would hide all the others. */
static double abscissa_of(const struct ds_spectrum *spectrum, double tolerance)
{
    for (size_t i = 0; i < spectrum->count; i++) {
        if (!spectrum->fixed[i] || fabs(creal(spectrum->roots[i])) > tolerance)
            return fmax(creal(spectrum->roots[i]), spectrum->chain);
    }
    return spectrum->count ? 0 : spectrum->chain;
}

/* A place that is refused, or whose roots are not found, is never the best. */
static struct ds_best_damping measure(const struct ds_line *line, double t)
{
    struct ds_best_damping place = {t, INFINITY};
    struct ds_spectrum spectrum;
    struct ds_error ignored;
    struct ds_system *system = ds_system_at(line, t, &ignored);

    if (system && ds_system_roots(system, 1, &spectrum, &ignored))
        place.abscissa = abscissa_of(&spectrum, ds_system_tolerance(system));
    ds_system_destroy(system);
    return place;
}

static void measure_job(void *context, size_t index)
{
    struct survey *survey = context;
    double part = (double)index / (double)survey->effort.cells;

    survey->grid[index] = measure(survey->line, (1 - part) * survey->from + part * survey->to);
}

/* By golden section, since the least is often a kink where two roots change places. */
static void descend_job(void *context, size_t index)
{
    struct survey *survey = context;
    size_t valley = survey->valleys[index];
    double low = survey->grid[valley > 0 ? valley - 1 : 0].t;
    double high = survey->grid[valley + (valley < survey->effort.cells)].t;
    struct ds_best_damping best = survey->grid[valley];

    for (int i = 0; i < survey->effort.steps; i++) {
        bool upward = high - best.t > best.t - low;
        struct ds_best_damping trial =
            measure(survey->line, best.t + (3 - sqrt(5)) / 2 * ((upward ? high : low) - best.t));

        if (trial.abscissa < best.abscissa) {
            *(upward ? &low : &high) = best.t;
            best = trial;
        } else {
            *(upward ? &high : &low) = trial.t;
        }
    }
    survey->found[index] = best;
}

/* The deepest local minima of the grid, deepest first. */
static size_t choose_valleys(struct survey *survey)
{
    const struct ds_best_damping *grid = survey->grid;
    size_t cells = survey->effort.cells;
    size_t most = survey->effort.valleys;
    size_t count = 0;

    for (size_t i = 0; i <= cells; i++) {
        if (!isfinite(grid[i].abscissa) || (i > 0 && grid[i - 1].abscissa <= grid[i].abscissa) ||
            (i < cells && grid[i + 1].abscissa < grid[i].abscissa))
            continue;

        size_t place = count < most ? count++ : most;

        for (; place > 0 && grid[survey->valleys[place - 1]].abscissa > grid[i].abscissa; place--) {
            if (place < most)
                survey->valleys[place] = survey->valleys[place - 1];
        }
        if (place < most)
            survey->valleys[place] = i;
    }
    return count;
}

bool ds_line_best_damping(const struct ds_line *line, double from, double to,
                          struct ds_damping_effort effort, struct ds_best_damping *best,
                          struct ds_error *error)
{
    struct survey survey = {.line = line, .from = from, .to = to, .effort = effort};

    ds_workers_run(effort.workers, effort.cells + 1, measure_job, &survey);

    size_t count = choose_valleys(&survey);

    ds_workers_run(effort.workers, count, descend_job, &survey);
    *best = survey.found[0];
    for (size_t i = 1; i < count; i++)
        *best = survey.found[i].abscissa < best->abscissa ? survey.found[i] : *best;
    return count > 0 || DS_FAIL(error, "the search for the best damping did not converge");
}
