/* Finds the type of the boundary's Hopf points: of some first, then wherever those differ. */
#include <math.h>
#include <stdlib.h>

#include "stability/chart/private.h"

#define SPACING 8
#define JUMP 0.05 /* of the frequency; a curve may end there */

struct typing {
    const struct ds_charting *charting;
    size_t *jobs; /* points, ascending within each round */
    size_t first, count;
};

static bool find_form(const struct ds_charting *charting, const struct ds_chart_point *point,
                      int axis, struct ds_normal_form *form, struct ds_error *error)
{
    const struct ds_chart_axis *own = &charting->chart->axes[axis];
    struct ds_line line = ds_chart_line(charting, point->at, axis);
    struct ds_crossing crossing = {point->at[axis], DS_CROSSING_HOPF, .omega = point->omega[0]};

    return ds_normal_form(&line, &crossing, form, error) &&
           (fabs(form->t - crossing.t) <= JUMP * (own->to - own->from) ||
            DS_FAIL(error, "the continuous equations have no Hopf point nearby"));
}

/* Where the boundary runs along the main axis, only the line across it gives a form. */
static void classify(const struct ds_charting *charting, struct ds_chart_point *point,
                     struct ds_error *error)
{
    int axis = charting->chart->main_axis;
    struct ds_normal_form form;
    bool along_main = find_form(charting, point, axis, &form, error);
    struct ds_error other;

    point->classified = along_main || find_form(charting, point, !axis, &form, &other);
    if (!point->classified)
        return;

    point->type = form.type;
    point->delta = along_main ? form.delta : NAN;
    for (size_t i = 0; i < DS_SENSORS; i++)
        point->critical[i] = form.critical[i].value;
}

static void classify_one(void *context, size_t job)
{
    const struct typing *typing = context;
    struct ds_outline *outline = &typing->charting->chart->stable;
    struct ds_error error;

    classify(typing->charting, &outline->points[typing->jobs[typing->first + job]], &error);
}

static void work_off(struct typing *typing)
{
    ds_workers_run(typing->charting->workers, typing->count - typing->first, classify_one, typing);
    typing->first = typing->count;
}

static bool continues(const struct ds_chart_point *a, const struct ds_chart_point *b)
{
    return a->loop == b->loop && a->kind == b->kind &&
           fabs(a->omega[0] - b->omega[0]) < JUMP * a->omega[0];
}

static bool is_sample(const struct ds_charting *charting, size_t i)
{
    const struct ds_outline *outline = &charting->chart->stable;
    const struct ds_chart_point *point = &outline->points[i];

    return point->kind == DS_CHART_HOPF &&
           (charting->every_form || i % SPACING == 0 || i + 1 == outline->count ||
            !continues(point - 1, point) || !continues(point, point + 1));
}

static void fill_gap(struct typing *typing, size_t from, size_t to)
{
    struct ds_chart_point *points = typing->charting->chart->stable.points;
    bool agree =
        points[from].classified && points[to].classified && points[from].type == points[to].type;

    for (size_t i = from + 1; i < to && points[i].kind == DS_CHART_HOPF; i++) {
        points[i].classified = agree;
        points[i].type = points[from].type;
        if (!agree)
            typing->jobs[typing->count++] = i;
    }
}

bool ds_chart_find_types(struct ds_charting *charting)
{
    struct ds_chart *chart = charting->chart;
    struct typing typing = {charting, .jobs = calloc(chart->stable.count + 1, sizeof(size_t))};

    if (!typing.jobs)
        return false;

    for (size_t i = 0; i < chart->stable.count; i++) {
        if (is_sample(charting, i))
            typing.jobs[typing.count++] = i;
    }
    work_off(&typing);
    for (size_t k = 0; k + 1 < typing.first; k++)
        fill_gap(&typing, typing.jobs[k], typing.jobs[k + 1]);
    work_off(&typing);

    for (size_t k = 0; k < typing.count && !*chart->unclassified.message; k++) {
        if (!chart->stable.points[typing.jobs[k]].classified)
            classify(charting, &chart->stable.points[typing.jobs[k]], &chart->unclassified);
    }
    free(typing.jobs);
    return true;
}
