/*
 * Finds every node's state from few verdicts. It quarters coarse cells where a change could hide,
 * and then follows each change that it has found, node by node, wherever that leads.
 */
#include <math.h>
#include <stdlib.h>

#include "stability/chart/private.h"
#include "stability/gaps.h"

#define COARSE_CELLS 24    /* at least, along an axis */
#define MAX_GROWING 2      /* with more at both ends, a side crosses no stable region */
#define COUNT_RESOLUTION 4 /* in nodes; for a change from one unstable count to another */
#define MAX_WINDING 2.5    /* rad; over more, margins at the ends say little of the middle */
#define WINDING_RESOLUTION 2
#define SAFETY 1.5
#define BAND_SAMPLES 64

struct cell {
    size_t low[2], high[2];
};

struct survey {
    struct ds_charting *charting;
    struct ds_chart *chart;
    size_t width, nodes;
    bool *judged;  /* or about to be */
    size_t *queue; /* every such node, in order */
    size_t queued;
};

/* Through a node along the first axis, on which `t` is its place. */
static struct ds_line line_through(const struct survey *survey, size_t node, double *t)
{
    const struct ds_chart_axis *axes = survey->chart->axes;
    size_t row = node / survey->width;
    double at[2] = {ds_chart_value(&axes[0], (double)(node % survey->width)),
                    ds_chart_value(&axes[1], (double)row)};

    *t = at[0];
    return ds_chart_line(survey->charting, at, 0);
}

static enum ds_chart_state judge(const struct survey *survey, size_t node, struct ds_error *error)
{
    double t = 0;
    struct ds_line line = line_through(survey, node, &t);
    struct ds_place place;

    if (!ds_line_judge(&line, t, &place, error))
        return DS_CHART_UNDECIDED;
    if (!place.valid)
        return DS_CHART_REFUSED;

    survey->charting->verdicts[node] = place.verdict;
    return place.verdict.stable ? DS_CHART_STABLE : DS_CHART_UNSTABLE;
}

static void judge_queued(void *context, size_t index)
{
    const struct survey *survey = context;
    size_t node = survey->queue[survey->chart->verdicts + index];
    struct ds_error error;

    survey->chart->states[node] = (unsigned char)judge(survey, node, &error);
}

static void enqueue(struct survey *survey, size_t node)
{
    if (!survey->judged[node])
        survey->queue[survey->queued++] = node;
    survey->judged[node] = true;
}

static void work_off(struct survey *survey)
{
    ds_workers_run(survey->charting->workers, survey->queued - survey->chart->verdicts,
                   judge_queued, survey);
    survey->chart->verdicts = survey->queued;
}

/* Anticlockwise from the lowest. */
static size_t corner(const struct survey *survey, const struct cell *cell, int k)
{
    return (k < 2 ? cell->low : cell->high)[1] * survey->width +
           (k == 0 || k == 3 ? cell->low : cell->high)[0];
}

/* The verdict as far beyond `to` as `from` is before it; NULL if there is none. */
static const struct ds_verdict *beyond(const struct survey *survey, size_t from, size_t to)
{
    size_t column = 2 * (to % survey->width) - from % survey->width;
    size_t node = 2 * to - from;
    bool known = column < survey->width && node < survey->nodes && survey->judged[node] &&
                 survey->chart->states[node] <= DS_CHART_STABLE;

    return known ? &survey->charting->verdicts[node] : NULL;
}

/* Whether the margin, falling as fast as it does nearby, could reach zero and rise again. */
static bool could_dip(const struct survey *survey, size_t a, size_t b)
{
    const struct ds_verdict *ends[2] = {&survey->charting->verdicts[a],
                                        &survey->charting->verdicts[b]};
    const struct ds_verdict *outer[2] = {beyond(survey, b, a), beyond(survey, a, b)};
    double fall = fabs(ends[0]->margin - ends[1]->margin);

    for (int k = 0; k < 2; k++) {
        if (outer[k] && outer[k]->growing == ends[k]->growing)
            fall = fmax(fall, outer[k]->margin - ends[k]->margin);
    }
    return ends[0]->margin + ends[1]->margin < SAFETY * fall;
}

/* For the ends of a cell's side, which have the same state. */
static bool could_hide(const struct survey *survey, size_t a, size_t b, size_t length)
{
    const struct ds_verdict *first = &survey->charting->verdicts[a];
    const struct ds_verdict *second = &survey->charting->verdicts[b];

    if (first->growing > MAX_GROWING && second->growing > MAX_GROWING)
        return false;
    if (first->growing != second->growing)
        return length > COUNT_RESOLUTION;
    return could_dip(survey, a, b) ||
           (length > WINDING_RESOLUTION && fabs(first->winding - second->winding) > MAX_WINDING);
}

static bool is_plain(const struct survey *survey, const struct cell *cell)
{
    const unsigned char *states = survey->chart->states;

    for (int k = 0; k < 4; k++) {
        size_t a = corner(survey, cell, k);
        size_t b = corner(survey, cell, (k + 1) % 4);

        if (states[a] != states[b] || states[a] == DS_CHART_UNDECIDED)
            return false;
        if (states[a] != DS_CHART_REFUSED &&
            could_hide(survey, a, b, cell->high[k % 2] - cell->low[k % 2]))
            return false;
    }
    return true;
}

static void infer(struct survey *survey, const struct cell *cell)
{
    unsigned char *states = survey->chart->states;

    for (size_t j = cell->low[1]; j <= cell->high[1]; j++) {
        for (size_t i = cell->low[0]; i <= cell->high[0]; i++) {
            if (!survey->judged[j * survey->width + i])
                states[j * survey->width + i] = states[corner(survey, cell, 0)];
        }
    }
}

/* Cuts a cell into squares of that side, or less at its far ends. Gives their number. */
static size_t cut(const struct cell *cell, size_t side, struct cell *pieces)
{
    size_t count = 0;

    for (size_t j = cell->low[1]; j < cell->high[1]; j += side) {
        for (size_t i = cell->low[0]; i < cell->high[0]; i += side)
            pieces[count++] = (struct cell){{i, j},
                                            {i + side < cell->high[0] ? i + side : cell->high[0],
                                             j + side < cell->high[1] ? j + side : cell->high[1]}};
    }
    return count;
}

static bool refine(struct survey *survey)
{
    struct cell whole = {{0, 0}, {survey->width - 1, survey->chart->axes[1].count - 1}};
    size_t side = 1;

    while (2 * side * COARSE_CELLS <= whole.high[0] && 2 * side * COARSE_CELLS <= whole.high[1])
        side *= 2;

    struct cell *cells =
        calloc((whole.high[0] / side + 1) * (whole.high[1] / side + 1), sizeof *cells);
    size_t count = cells ? cut(&whole, side, cells) : 0;

    for (; cells && count > 0; side /= 2) {
        struct cell *finer = calloc(4 * count, sizeof *finer);
        size_t finer_count = 0;

        for (size_t k = 0; k < 4 * count; k++)
            enqueue(survey, corner(survey, &cells[k / 4], (int)(k % 4)));
        work_off(survey);

        for (size_t k = 0; finer && k < count; k++) {
            if (is_plain(survey, &cells[k]))
                infer(survey, &cells[k]);
            else if (side > 1)
                finer_count += cut(&cells[k], side / 2, finer + finer_count);
        }
        free(cells);
        cells = finer;
        count = finer_count;
    }

    bool done = cells != NULL;

    free(cells);
    return done;
}

/* Asks for the neighbours of a judged node that were taken to differ from it. */
static void question_neighbours(struct survey *survey, size_t node)
{
    const unsigned char *states = survey->chart->states;
    size_t column = node % survey->width;
    size_t row = node / survey->width;

    for (size_t j = row - (row > 0); j <= row + 1 && j < survey->chart->axes[1].count; j++) {
        for (size_t i = column - (column > 0); i <= column + 1 && i < survey->width; i++) {
            if (states[j * survey->width + i] != states[node])
                enqueue(survey, j * survey->width + i);
        }
    }
}

static void follow(struct survey *survey)
{
    for (size_t seen = 0; seen < survey->queued; work_off(survey)) {
        for (size_t end = survey->queued; seen < end; seen++)
            question_neighbours(survey, survey->queue[seen]);
    }
}

/* A node without gain needs no response, so the band is the narrowest that a few nodes have. */
static void find_band(const struct survey *survey)
{
    struct ds_measured_band *band = &survey->chart->band;

    for (size_t k = 0; k < survey->queued; k += survey->queued / BAND_SAMPLES + 1) {
        double t = 0;
        struct ds_line line = line_through(survey, survey->queue[k], &t);
        struct ds_error ignored;
        struct ds_system *system = ds_system_at(&line, t, &ignored);
        const struct ds_measured_band *own = system ? ds_system_band(system) : NULL;

        if (own)
            *band = (struct ds_measured_band){fmax(band->from, own->from),
                                              band->to > 0 ? fmin(band->to, own->to) : own->to,
                                              fmax(band->edge_gain, own->edge_gain)};
        ds_system_destroy(system);
    }
}

static void sum_up(struct survey *survey)
{
    struct ds_chart *chart = survey->chart;

    for (size_t node = 0; node < survey->nodes; node++) {
        enum ds_chart_state state = chart->states[node];
        struct ds_error *reason = state == DS_CHART_REFUSED ? &chart->refusal : &chart->undecided;

        chart->totals[state]++;
        if (state >= DS_CHART_REFUSED && survey->judged[node] && !*reason->message)
            judge(survey, node, reason);
    }
}

bool ds_chart_survey(struct ds_charting *charting)
{
    struct ds_chart *chart = charting->chart;
    size_t nodes = chart->axes[0].count * chart->axes[1].count;
    struct survey survey = {charting,
                            chart,
                            chart->axes[0].count,
                            nodes,
                            .judged = calloc(nodes, sizeof(bool)),
                            .queue = calloc(nodes, sizeof(size_t))};
    bool done = survey.judged && survey.queue && refine(&survey);

    if (done) {
        follow(&survey);
        sum_up(&survey);
    }
    if (done && ds_is_measured(charting->subject->test))
        find_band(&survey);
    free(survey.judged);
    free(survey.queue);
    return done;
}
