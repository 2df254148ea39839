/* Walks round the regions of a chart's grid. Nodes that touch by a corner are one region. */
#include <stdlib.h>

#include "stability/chart/private.h"

#define SIDES 4

/* A side of a node. Sides count anticlockwise. */
struct stand {
    long i, j;
    int side;
};

struct tracer {
    const struct ds_chart *chart;
    unsigned states;
    unsigned char *passed; /* for each node, a bit a side */
    struct ds_outline *outline;
    struct ds_chart_edge *edges;
};

size_t ds_outline_next(const struct ds_outline *outline, size_t index)
{
    size_t loop = outline->points[index].loop;

    if (index + 1 < outline->count && outline->points[index + 1].loop == loop)
        return index + 1;
    while (index > 0 && outline->points[index - 1].loop == loop)
        index--;
    return index;
}

static struct stand moved(struct stand stand, int side)
{
    static const int steps[SIDES][2] = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}};

    return (struct stand){stand.i + steps[side][0], stand.j + steps[side][1], stand.side};
}

static bool is_on_grid(const struct ds_chart *chart, struct stand stand)
{
    return stand.i >= 0 && stand.j >= 0 && stand.i < (long)chart->axes[0].count &&
           stand.j < (long)chart->axes[1].count;
}

static size_t node_of(const struct ds_chart *chart, struct stand stand)
{
    return (size_t)stand.j * chart->axes[0].count + (size_t)stand.i;
}

static bool is_inside(const struct tracer *tracer, struct stand stand)
{
    return is_on_grid(tracer->chart, stand) &&
           (tracer->states >> tracer->chart->states[node_of(tracer->chart, stand)] & 1);
}

static bool is_open(const struct tracer *tracer, struct stand stand)
{
    return is_inside(tracer, stand) && !is_inside(tracer, moved(stand, stand.side)) &&
           !(tracer->passed[node_of(tracer->chart, stand)] >> stand.side & 1);
}

static struct stand onward(const struct tracer *tracer, struct stand stand)
{
    int left = (stand.side + 1) % SIDES;
    struct stand beside = moved(stand, left);
    struct stand across = moved(beside, stand.side);

    across.side = (left + 2) % SIDES;
    stand.side = left;
    return is_inside(tracer, across) ? across : is_inside(tracer, beside) ? beside : stand;
}

static void walk_round(struct tracer *tracer, struct stand stand, size_t loop)
{
    const struct ds_chart *chart = tracer->chart;
    struct ds_outline *outline = tracer->outline;

    for (; is_open(tracer, stand); stand = onward(tracer, stand)) {
        struct stand beyond = moved(stand, stand.side);

        beyond = is_on_grid(chart, beyond) ? beyond : stand;
        tracer->passed[node_of(chart, stand)] |= (unsigned char)(1U << stand.side);
        tracer->edges[outline->count] =
            (struct ds_chart_edge){node_of(chart, stand), node_of(chart, beyond)};
        outline->points[outline->count++] = ds_chart_blank_point(
            ds_chart_value(&chart->axes[0], (double)(stand.i + beyond.i) / 2),
            ds_chart_value(&chart->axes[1], (double)(stand.j + beyond.j) / 2), loop);
    }
}

static struct stand stand_at(const struct ds_chart *chart, size_t number)
{
    size_t node = number / SIDES;

    return (struct stand){(long)(node % chart->axes[0].count), (long)(node / chart->axes[0].count),
                          (int)(number % SIDES)};
}

bool ds_chart_trace(const struct ds_chart *chart, unsigned states, struct ds_outline *outline,
                    struct ds_chart_edge **edges)
{
    size_t nodes = chart->axes[0].count * chart->axes[1].count;
    struct tracer tracer = {chart, states, calloc(nodes, 1), outline, NULL};
    size_t total = 0;
    size_t loops = 0;

    if (!tracer.passed)
        return false;

    for (size_t k = 0; k < SIDES * nodes; k++)
        total += is_open(&tracer, stand_at(chart, k));
    *outline = (struct ds_outline){calloc(total + 1, sizeof *outline->points), 0};
    *edges = tracer.edges = calloc(total + 1, sizeof **edges);

    for (size_t k = 0; outline->points && *edges && k < SIDES * nodes; k++) {
        if (is_open(&tracer, stand_at(chart, k)))
            walk_round(&tracer, stand_at(chart, k), loops++);
    }
    free(tracer.passed);
    return outline->points && *edges;
}
