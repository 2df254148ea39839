#include "model/body.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/linalg.h"
#include "model/methods.h"
#include "model/reduction.h"

static struct ds_body *allocate(struct ds_structure *structure, struct ds_port_list imposed,
                                double period, struct ds_error *error)
{
    struct ds_body *body = calloc(1, sizeof *body);

    if (!body) {
        ds_structure_destroy(structure);
        ds_error_set(error, "out of memory");
        return NULL;
    }

    body->structure = structure;
    body->imposed = imposed;
    body->period = period;
    body->state_size = 2 * structure->size + structure->internal + 1;
    return body;
}

struct ds_body *ds_body_create(struct ds_structure *structure, struct ds_port_list imposed,
                               double period, int least_substeps, struct ds_error *error)
{
    struct ds_body *body = allocate(structure, imposed, period, error);

    if (!body)
        return NULL;

    bool exact = structure->reduction || (structure->split && !imposed.count);

    if ((exact ? ds_exact_prepare : ds_runge_kutta_prepare)(body, least_substeps, error))
        return body;

    ds_body_destroy(body);
    return NULL;
}

struct ds_body *ds_body_create_kr_alpha(struct ds_structure *structure, double period,
                                        double radius, struct ds_error *error)
{
    struct ds_body *body = allocate(structure, (struct ds_port_list){0}, period, error);

    if (body && ds_kr_alpha_prepare(body, radius, error))
        return body;

    ds_body_destroy(body);
    return NULL;
}

void ds_body_destroy(struct ds_body *body)
{
    if (!body)
        return;

    ds_structure_destroy(body->structure);
    free(body->method);
    free(body);
}

void ds_body_place(const struct ds_body *body, struct ds_body_state *state, const double *q,
                   const double *v)
{
    size_t n = body->structure->size;

    *state = (struct ds_body_state){.room = state->room};
    memcpy(state->y, q, n * sizeof *q);
    memcpy(state->y + n, v, n * sizeof *v);
    for (size_t i = 0; i < body->room; i++)
        state->room[i] = 0;
    if (body->ops.place)
        body->ops.place(body, state);
}

struct ds_kinematics ds_body_port(const struct ds_body *body, const struct ds_body_state *state,
                                  size_t port)
{
    size_t n = body->structure->size;
    const double *shape = body->structure->ports[port].shape;

    return (struct ds_kinematics){ds_dot(n, shape, state->y), ds_dot(n, shape, state->y + n),
                                  ds_dot(n, shape, state->rate + n)};
}

void ds_body_expose(const struct ds_body *body, struct ds_body_state *state,
                    struct ds_exposure *exposure)
{
    if (body->blocks) {
        ds_expose(exposure, state->room, body->blocks);
        ds_expose(exposure, state->room + body->memory / 2, body->blocks);
    } else {
        ds_expose(exposure, state->y, 2 * body->structure->size + body->structure->analysed);
        ds_expose(exposure, state->room, body->memory);
    }
}

size_t ds_body_freedoms(const struct ds_body *body)
{
    if (!body)
        return 0;
    return 2 * (body->blocks ? body->blocks : body->structure->size - body->imposed.count) +
           body->structure->analysed;
}

/* Where each half of the unknowns lies in y or in the room. */
struct layout {
    size_t half, count;
    ds_coordinate_set held;
};

static struct layout layout_of(const struct ds_body *body)
{
    if (body->blocks)
        return (struct layout){body->memory / 2, body->blocks, 0};
    return (struct layout){body->structure->size, body->structure->size, body->solver.held};
}

static bool is_unknown(struct layout layout, size_t i)
{
    size_t place = i < layout.half ? i : i - layout.half;

    return place < layout.count && !(layout.held && ds_is_held(layout.held, place));
}

/*
 * Orbits are measured by the first unknown. So the first coordinate leads a reduction's too, and
 * the block's number that has the largest part in it drops out. This gives that number's place.
 */
static size_t replaced(const struct ds_body *body)
{
    const double *out = body->structure->reduction->out;
    size_t place = 0;

    for (size_t i = 1; i < body->memory; i++)
        place = fabs(out[i]) > fabs(out[place]) ? i : place;
    return place;
}

static bool leads_with_coordinate(const struct ds_body *body)
{
    return body->blocks && body->structure->reduction->out[replaced(body)] != 0;
}

static void gather(const struct ds_body *body, const double *from, double *x)
{
    struct layout layout = layout_of(body);
    size_t skipped = leads_with_coordinate(body) ? replaced(body) : SIZE_MAX;

    if (skipped != SIZE_MAX)
        *x++ = ds_dot(body->memory, body->structure->reduction->out, from);
    for (size_t i = 0; i < 2 * layout.half; i++) {
        if (is_unknown(layout, i) && i != skipped)
            *x++ = from[i];
    }
    for (size_t i = 0; i < body->structure->analysed; i++)
        *x++ = from[2 * layout.half + i];
}

void ds_body_pack(const struct ds_body *body, const struct ds_body_state *state, double *x)
{
    if (body)
        gather(body, body->blocks ? state->room : state->y, x);
}

void ds_body_pack_rates(const struct ds_body *body, const struct ds_body_state *state, double *x)
{
    if (body)
        gather(body, body->blocks ? state->room + body->memory : state->rate, x);
}

void ds_body_unpack(const struct ds_body *body, const double *x, struct ds_body_state *state)
{
    if (!body)
        return;

    struct layout layout = layout_of(body);
    double *to = body->blocks ? state->room : state->y;
    size_t skipped = leads_with_coordinate(body) ? replaced(body) : SIZE_MAX;
    double first = skipped != SIZE_MAX ? *x++ : 0;

    for (size_t i = 0; i < 2 * layout.half; i++)
        to[i] = is_unknown(layout, i) && i != skipped ? *x++ : 0;
    if (skipped != SIZE_MAX) {
        const double *out = body->structure->reduction->out;

        to[skipped] = (first - ds_dot(body->memory, out, to)) / out[skipped];
    }
    for (size_t i = 2 * body->structure->size; i < body->state_size; i++)
        state->y[i] = i - 2 * body->structure->size < body->structure->analysed ? *x++ : 0;
}
