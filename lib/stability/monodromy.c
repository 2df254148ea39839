#include "stability/monodromy.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/linalg.h"

enum {
    NODES = 4
};

/* Gauss and Legendre's rule on a step from 0 to 1. */
static const double nodes[NODES] = {0.06943184420297371, 0.33000947820757187, 0.6699905217924281,
                                    0.9305681557970262};
static const double weights[NODES] = {0.17392742256872692, 0.3260725774312731, 0.3260725774312731,
                                      0.17392742256872692};

/* w at a step's nodes = recent x z of the step `lag` before + earlier x z of the one before that.
 */
struct channel {
    size_t lag;
    double recent[NODES][NODES], earlier[NODES][NODES];
    double *z; /* at the nodes of lag + 1 past steps, and then of the period's own */
};

struct ds_monodromy {
    const struct ds_field *field;
    const struct ds_orbit *orbit;
    const struct ds_scales *scales;
    size_t n, states, steps, size;
    size_t distinct; /* steps; an odd orbit's second half repeats the first */
    double h;
    double integral[NODES][NODES];
    struct channel channels[DS_MAX_LOOP_CHANNELS];
    double *jacobians; /* in the scales, at each node of each distinct step */

    /* For each distinct step: from x and what the past gives to w at the nodes, to x and z. */
    size_t width;
    double *matrices;
};

static double lagrange(int node, double x)
{
    double value = 1;

    for (int other = 0; other < NODES; other++) {
        if (other != node)
            value *= (x - nodes[other]) / (nodes[node] - nodes[other]);
    }
    return value;
}

/* The share of node b's polynomial, moved left by `shift`, in node a's, over a part of the step. */
static double overlap(int a, int b, double shift, double from, double to)
{
    double sum = 0;

    for (int q = 0; q < NODES; q++) {
        double x = from + (to - from) * nodes[q];

        sum += weights[q] * lagrange(a, x) * lagrange(b, x + shift);
    }
    return sum * (to - from) / weights[a];
}

static size_t past_of(const struct channel *channel)
{
    return (channel->lag + 1) * NODES;
}

static bool prepare_channel(struct ds_monodromy *map, struct channel *channel, double delay)
{
    double whole = floor(delay / map->h);
    double part = delay / map->h - whole;

    if (!(whole >= 0 && whole < 1e5))
        return false;

    channel->lag = (size_t)whole;
    for (int a = 0; a < NODES; a++) {
        for (int b = 0; b < NODES; b++) {
            channel->recent[a][b] = overlap(a, b, -part, part, 1);
            channel->earlier[a][b] = overlap(a, b, 1 - part, 0, part);
        }
    }
    map->size += past_of(channel);
    channel->z = calloc(past_of(channel) + map->steps * NODES, sizeof *channel->z);
    return channel->z;
}

static double *jacobian_at(const struct ds_monodromy *map, size_t step, int node)
{
    return map->jacobians + (step * NODES + (size_t)node) * map->n * map->n;
}

static bool linearise(struct ds_monodromy *map, size_t step, int node)
{
    const double *scales = map->scales->of;
    double *jacobian = jacobian_at(map, step, node);
    double u[DS_FIELD_MAX], probes[DS_FIELD_MAX];

    ds_orbit_sample(map->orbit, 2 * M_PI * ((double)step + nodes[node]) / (double)map->steps, false,
                    u);
    for (size_t i = 0; i < map->n; i++)
        probes[i] = 1e-5 * scales[i];
    if (!ds_field_jacobian(map->field, u, probes, jacobian))
        return false;

    for (size_t i = 0; i < map->n; i++) {
        for (size_t j = 0; j < map->n; j++)
            jacobian[i * map->n + j] *= scales[j] / scales[i];
    }
    return true;
}

/* How much of F_i at node b reaches u_i at node a within the same step. */
static double coupling(const struct ds_monodromy *map, size_t i, int a, int b)
{
    if (i < map->states)
        return map->h * map->integral[a][b];

    const struct channel *channel = &map->channels[i - map->states];

    return channel->lag == 0 ? channel->recent[a][b] : 0;
}

/* A channel's nodes follow the states. */
static size_t slot_of(const struct ds_monodromy *map, size_t i, int node)
{
    return i < map->states ? i : map->states + (i - map->states) * NODES + (size_t)node;
}

static void fill_column(struct ds_monodromy *map, size_t step, const struct ds_lu *lu,
                        size_t column)
{
    size_t n = map->n;
    double *entries = map->matrices + step * map->width * map->width + column;
    double stages[NODES * DS_FIELD_MAX];

    for (size_t k = 0; k < NODES * n; k++)
        stages[k] = slot_of(map, k % n, (int)(k / n)) == column;
    ds_lu_solve(lu, stages);

    entries[column * map->width] = column < map->states;
    for (int a = 0; a < NODES; a++) {
        for (size_t i = 0; i < n; i++)
            entries[slot_of(map, i, a) * map->width] +=
                (i < map->states ? map->h * weights[a] : 1) *
                ds_dot(n, jacobian_at(map, step, a) + i * n, stages + (size_t)a * n);
    }
}

static bool prepare_step(struct ds_monodromy *map, size_t step, struct ds_lu *lu)
{
    size_t n = map->n;

    for (int b = 0; b < NODES; b++) {
        const double *jacobian = jacobian_at(map, step, b);

        if (!linearise(map, step, b))
            return false;

        for (size_t row = 0; row < lu->n; row++) {
            double share = coupling(map, row % n, (int)(row / n), b);

            for (size_t j = 0; j < n; j++)
                lu->a[row * lu->n + (size_t)b * n + j] = -share * jacobian[row % n * n + j];
        }
    }
    for (size_t row = 0; row < lu->n; row++)
        lu->a[row * lu->n + row] += 1;
    if (!ds_lu_factor(lu))
        return false;

    for (size_t column = 0; column < map->width; column++)
        fill_column(map, step, lu, column);
    return true;
}

static bool prepare(struct ds_monodromy *map)
{
    for (int a = 0; a < NODES; a++) {
        for (int b = 0; b < NODES; b++) {
            for (int q = 0; q < NODES; q++)
                map->integral[a][b] += nodes[a] * weights[q] * lagrange(b, nodes[a] * nodes[q]);
        }
    }
    map->jacobians = calloc(map->distinct * NODES * map->n * map->n, sizeof *map->jacobians);
    map->width = slot_of(map, map->n, 0);
    map->matrices = calloc(map->distinct * map->width * map->width, sizeof *map->matrices);

    struct ds_lu lu;
    bool ready = ds_lu_create(&lu, NODES * map->n) && map->jacobians && map->matrices;

    for (size_t c = 0; ready && c < map->field->flow->channels; c++)
        ready = prepare_channel(map, &map->channels[c], map->field->flow->delays[c]);
    for (size_t step = 0; ready && step < map->distinct; step++)
        ready = prepare_step(map, step, &lu);
    ds_lu_destroy(&lu);
    return ready;
}

struct ds_monodromy *ds_monodromy_create(const struct ds_field *field, const struct ds_orbit *orbit,
                                         const struct ds_scales *scales, size_t steps)
{
    struct ds_monodromy *map = malloc(sizeof *map);
    size_t even = steps + steps % 2;

    if (!map)
        return NULL;

    *map = (struct ds_monodromy){.field = field,
                                 .orbit = orbit,
                                 .scales = scales,
                                 .n = field->size,
                                 .states = field->flow->states,
                                 .steps = even,
                                 .size = field->flow->states,
                                 .distinct = orbit->odd ? even / 2 : even,
                                 .h = 2 * M_PI / orbit->values[DS_ORBIT_OMEGA] / (double)even};
    if (prepare(map))
        return map;

    ds_monodromy_destroy(map);
    return NULL;
}

void ds_monodromy_destroy(struct ds_monodromy *map)
{
    for (size_t c = 0; c < DS_MAX_LOOP_CHANNELS; c++)
        free(map->channels[c].z);
    free(map->matrices);
    free(map->jacobians);
    free(map);
}

size_t ds_monodromy_size(const struct ds_monodromy *map)
{
    return map->size;
}

/* What the steps before this one give to w at a node. */
static double delayed(const struct channel *channel, size_t step, int node)
{
    const double *z = channel->z + step * NODES;
    double sum = ds_dot(NODES, channel->earlier[node], z);

    return channel->lag == 0 ? sum : sum + ds_dot(NODES, channel->recent[node], z + NODES);
}

static void advance(struct ds_monodromy *map, size_t step, double *x)
{
    const double *row = map->matrices + step % map->distinct * map->width * map->width;
    size_t channels = map->n - map->states;
    double before[DS_MAX_STATES + NODES * DS_MAX_LOOP_CHANNELS];

    memcpy(before, x, map->states * sizeof *x);
    for (size_t k = 0; k < NODES * channels; k++)
        before[map->states + k] = delayed(&map->channels[k / NODES], step, (int)(k % NODES));

    for (size_t i = 0; i < map->states; i++, row += map->width)
        x[i] = ds_dot(map->width, row, before);
    for (size_t k = 0; k < NODES * channels; k++, row += map->width) {
        struct channel *channel = &map->channels[k / NODES];

        channel->z[past_of(channel) + step * NODES + k % NODES] = ds_dot(map->width, row, before);
    }
}

void ds_monodromy_apply(struct ds_monodromy *map, double *disturbance)
{
    size_t channels = map->n - map->states;
    double *past = disturbance + map->states;

    for (size_t c = 0; c < channels; past += past_of(&map->channels[c++]))
        memcpy(map->channels[c].z, past, past_of(&map->channels[c]) * sizeof *past);
    for (size_t step = 0; step < map->steps; step++)
        advance(map, step, disturbance);

    past = disturbance + map->states;
    for (size_t c = 0; c < channels; past += past_of(&map->channels[c++]))
        memcpy(past, map->channels[c].z + map->steps * NODES,
               past_of(&map->channels[c]) * sizeof *past);
}

/* z at a time is w one delay later. */
void ds_monodromy_shift(const struct ds_monodromy *map, double *disturbance)
{
    double omega = map->orbit->values[DS_ORBIT_OMEGA];
    double u[DS_FIELD_MAX];

    ds_orbit_sample(map->orbit, 0, true, u);
    for (size_t i = 0; i < map->states; i++)
        *disturbance++ = u[i] / map->scales->of[i];

    for (size_t i = map->states; i < map->n; i++) {
        size_t c = i - map->states;

        for (size_t before = map->channels[c].lag + 1; before > 0; before--) {
            for (int a = 0; a < NODES; a++) {
                double time = (nodes[a] - (double)before) * map->h + map->field->flow->delays[c];

                ds_orbit_sample(map->orbit, omega * time, true, u);
                *disturbance++ = u[i] / map->scales->of[i];
            }
        }
    }
}

/* Solves a channel without delay for the others, and takes it out of the m by m matrix. */
static void eliminate(size_t m, double complex *gains, size_t c)
{
    for (size_t i = 0; i < m; i++) {
        for (size_t j = 0; j < m; j++) {
            if (i != c && j != c)
                gains[i * m + j] += gains[i * m + c] * gains[c * m + j] / (1 - gains[c * m + c]);
        }
    }
    for (size_t i = 0; i < m; i++)
        gains[i * m + c] = gains[c * m + i] = 0;
}

/* The spectral radius of dz/dw. */
static double direct_gain(const struct ds_monodromy *map, const double *jacobian)
{
    size_t m = map->n - map->states;
    double complex gains[DS_MAX_LOOP_CHANNELS * DS_MAX_LOOP_CHANNELS];

    for (size_t i = 0; i < m * m; i++)
        gains[i] = jacobian[(map->states + i / m) * map->n + map->states + i % m];
    for (size_t c = 0; c < m; c++) {
        if (map->field->flow->delays[c] == 0)
            eliminate(m, gains, c);
    }
    return ds_spectral_radius(m, gains);
}

double ds_monodromy_neutral_gain(const struct ds_monodromy *map)
{
    double sum = 0;

    for (size_t step = 0; step < map->distinct; step++) {
        for (int a = 0; a < NODES; a++)
            sum += weights[a] * log(direct_gain(map, jacobian_at(map, step, a)));
    }
    return exp(sum / (double)map->distinct);
}
