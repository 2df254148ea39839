#include "ctl/stability/branches.h"

#include <math.h>

#define MAX_REACH 1e4 /* of the search for a crossing, against the start or 1 */
#define MARGIN 0.08   /* of a diagram's width, on each side of its branches */

/* Without a range it sweeps ever wider windows, since a step could pass over a stable interval. */
static bool find_crossing(const struct ds_branches *branches, struct ds_branch_request *request,
                          struct ds_error *error)
{
    const struct ds_line *line = request->line;
    struct ds_crossing *nearest = &request->crossing;
    struct ds_effort effort = {32, 5, request->workers};
    bool bounded = !isnan(branches->range.from);
    double reach = branches->start != 0 ? fabs(branches->start) / 16 : 1e-6;
    struct ds_sweep sweep;

    do {
        if (!ds_line_sweep(line, bounded ? branches->range.from : branches->start - reach,
                           bounded ? branches->range.to : branches->start + reach, effort, &sweep,
                           error))
            return false;
        reach *= 4;
    } while (sweep.count == 0 && !bounded && reach < MAX_REACH * fmax(fabs(branches->start), 1));

    if (sweep.count == 0)
        return DS_FAIL(
            error, "stability does not change along %s from %g to %g, so no branch starts there",
            branches->range.setting->name, sweep.from, sweep.to);

    *nearest = sweep.crossings[0];
    for (size_t i = 1; i < sweep.count; i++) {
        if (fabs(sweep.crossings[i].t - branches->start) < fabs(nearest->t - branches->start))
            *nearest = sweep.crossings[i];
    }
    return true;
}

static bool follow(const struct ds_branches *branches, struct ds_variant *variant,
                   struct ds_error *error)
{
    struct ds_branch_request *request = &variant->request;

    variant->subject = branches->analysis.subject;
    if (variant->changed)
        variant->subject.test = variant->changed;
    variant->line = ds_line_along(&variant->subject, branches->range.setting->name);
    *request = (struct ds_branch_request){.line = &variant->line,
                                          .from = branches->range.from,
                                          .to = branches->range.to,
                                          .max_amplitude = branches->max_amplitude,
                                          .places = branches->places,
                                          .place_count = branches->place_count,
                                          .workers = &variant->workers};
    if (!find_crossing(branches, request, error))
        return false;
    if (ds_branch_follow(request, &variant->branch, error))
        return true;

    ds_error_prefix(error, "at %s = %g", branches->range.setting->name, request->crossing.t);
    return false;
}

/* A branch that runs off to any amplitude is shown to a few times its last special point's. */
double ds_branches_height(const struct ds_branches *branches)
{
    double height = 0;

    if (!isnan(branches->max_amplitude))
        return branches->max_amplitude;

    for (size_t i = 0; i < branches->count; i++) {
        const struct ds_branch *branch = &branches->variants[i].branch;
        double all = 0;
        double special = 0;

        for (size_t k = 1; k < branch->count; k++) {
            const struct ds_branch_point *point = &branch->points[k];

            all = fmax(all, ds_point_amplitude(point));
            if (point->kind != DS_POINT_PLAIN)
                special = fmax(special, ds_point_amplitude(point));
        }
        if (branch->end == DS_END_AMPLITUDE && special > 0)
            all = fmin(all, 4 * special);
        height = fmax(height, 1.05 * all);
    }
    return height;
}

/* Round a branch's special points, as far again on each side; or all, if it has only one. */
static struct ds_stretch focus_of(const struct ds_branch *branch)
{
    struct ds_stretch focus = {INFINITY, -INFINITY};

    for (size_t i = 0; i < branch->count; i++) {
        if (branch->points[i].kind != DS_POINT_PLAIN)
            focus = (struct ds_stretch){fmin(focus.from, branch->points[i].t),
                                        fmax(focus.to, branch->points[i].t)};
    }

    double width =
        focus.to > focus.from ? fmax(focus.to - focus.from, fabs(branch->form.t)) : INFINITY;

    return (struct ds_stretch){focus.from - width, focus.to + width};
}

struct ds_stretch ds_branches_view(const struct ds_branches *branches, double height)
{
    struct ds_stretch view = {INFINITY, -INFINITY};

    if (!isnan(branches->range.from))
        return (struct ds_stretch){branches->range.from, branches->range.to};

    for (size_t i = 0; i < branches->count; i++) {
        struct ds_stretch extent = ds_branch_extent(&branches->variants[i].branch, height);
        struct ds_stretch focus = isinf(height) ? extent : focus_of(&branches->variants[i].branch);

        extent = (struct ds_stretch){fmax(extent.from, focus.from), fmin(extent.to, focus.to)};
        view = (struct ds_stretch){fmin(view.from, extent.from), fmax(view.to, extent.to)};
    }

    double margin = MARGIN * (view.to - view.from);

    return (struct ds_stretch){view.from - margin, view.to + margin};
}

static void follow_one(void *context, size_t index)
{
    struct ds_branches *branches = context;
    struct ds_variant *variant = &branches->variants[index];

    /* With several, the progress that is shown is their count. */
    variant->workers = branches->analysis.workers;
    if (branches->count > 1)
        variant->workers.progress = NULL;
    variant->followed = follow(branches, variant, &variant->error);
}

bool ds_branches_follow(struct ds_branches *branches, struct ds_error *error)
{
    ds_workers_run(&branches->analysis.workers, branches->count, follow_one, branches);
    for (size_t i = 0; i < branches->count; i++) {
        if (branches->variants[i].followed)
            continue;
        *error = branches->variants[i].error;
        if (i > 0)
            ds_error_prefix(error, "with %s", branches->variants[i].label);
        return false;
    }
    for (size_t i = 0; i < branches->count; i++) {
        struct ds_variant *variant = &branches->variants[i];
        double min, max;

        ds_param_range(branches->range.setting->param, &min, &max);
        variant->judged = ds_branches_view(branches, INFINITY);
        variant->judged.from = fmax(variant->judged.from, min);
        variant->judged.to = fmin(variant->judged.to, max);
        if (!ds_branch_equilibrium(&variant->request, &variant->branch, &variant->judged,
                                   &variant->stable, error))
            return false;
    }
    return true;
}

void ds_branches_release(struct ds_branches *branches)
{
    for (size_t i = 0; i < branches->count; i++) {
        ds_branch_release(&branches->variants[i].branch);
        ds_test_destroy(branches->variants[i].changed);
    }
    ds_analysis_close(&branches->analysis);
}
