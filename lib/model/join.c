#include "model/join.h"

#include <math.h>

#include "base/linalg.h"

struct join {
    struct ds_structure base;
    struct ds_structure_ops ops;
    struct ds_structure *first, *second;
    size_t joint_count;
    size_t shared[DS_MAX_PORTS]; /* the second's coordinates that follow the first's ports */

    /* For each of the second's coordinates: the shape that it follows, or else its place. */
    const double *shapes[DS_MAX_COORDINATES];
    size_t places[DS_MAX_COORDINATES];

    bool counts_work; /* the last of z is then the work that the first has done on the second */
};

struct second_motion {
    double q[DS_MAX_COORDINATES], v[DS_MAX_COORDINATES], a[DS_MAX_COORDINATES];
};

/* The second's coordinates are T q. This applies T to any vector. */
static inline void gather(const struct join *join, const double *whole, double *part)
{
    for (size_t i = 0; i < join->second->size; i++)
        part[i] = join->shapes[i] ? ds_dot(join->first->size, join->shapes[i], whole)
                                  : whole[join->places[i]];
}

/* Adds `value` times row `coordinate` of T to the first `count` entries of a vector. */
static inline void scatter(const struct join *join, size_t coordinate, double value, double *whole,
                           size_t count)
{
    const double *shape = join->shapes[coordinate];

    if (!shape) {
        whole[join->places[coordinate]] += value;
        return;
    }
    for (size_t i = 0; i < join->first->size && i < count; i++)
        whole[i] += value * shape[i];
}

/* Adds T' part T, for a leading block of the second's, to a leading block of the whole. */
static void scatter_matrix(const struct join *join, double part[][DS_MAX_COORDINATES],
                           size_t part_size, double whole[][DS_MAX_COORDINATES], size_t size)
{
    for (size_t i = 0; i < part_size; i++) {
        double row[DS_MAX_COORDINATES] = {0};

        scatter(join, i, 1, row, size);
        for (size_t k = 0; k < size; k++) {
            for (size_t j = 0; j < part_size && row[k] != 0; j++)
                scatter(join, j, row[k] * part[i][j], whole[k], size);
        }
    }
}

static inline struct ds_motion move_second(const struct join *join, const struct ds_motion *motion,
                                           struct second_motion *storage)
{
    gather(join, motion->q, storage->q);
    gather(join, motion->v, storage->v);
    return (struct ds_motion){
        .t = motion->t, .q = storage->q, .v = storage->v, .z = motion->z + join->first->internal};
}

static void add_varying_mass(const struct join *join, struct ds_terms *second,
                             struct ds_terms *terms)
{
    size_t known = join->first->varying;

    for (size_t i = 0; i < join->base.varying; i++) {
        for (size_t j = i < known ? known : 0; j < join->base.varying; j++)
            terms->mass[i][j] = 0;
    }
    scatter_matrix(join, second->mass, join->second->varying, terms->mass, join->base.varying);
}

static void dynamics(const struct ds_structure *structure, const struct ds_motion *motion,
                     struct ds_terms *terms)
{
    const struct join *join = (const struct join *)structure;
    struct second_motion storage;
    struct ds_motion moved = move_second(join, motion, &storage);
    struct ds_terms second;

    terms->stiffening = second.stiffening = 0;
    join->first->ops->dynamics(join->first, motion, terms);
    join->second->ops->dynamics(join->second, &moved, &second);
    terms->stiffening += second.stiffening;

    for (size_t i = 0; i < join->second->size; i++) {
        if (join->shapes[i])
            scatter(join, i, second.f[i], terms->f, structure->size);
        else
            terms->f[join->places[i]] = second.f[i];
    }
    for (size_t i = 0; i < join->second->internal; i++)
        terms->z_rate[join->first->internal + i] = second.z_rate[i];
    if (join->counts_work)
        terms->z_rate[structure->internal - 1] = 0;
    if (join->second->varying)
        add_varying_mass(join, &second, terms);
}

/* The loads that the first puts on the second, for the second's own motion. Gives their power. */
static double find_joint_loads(const struct join *join, const struct ds_motion *moved,
                               double *loads)
{
    struct ds_terms terms;
    double power = 0;

    join->second->ops->dynamics(join->second, moved, &terms);
    for (size_t k = 0; k < join->joint_count; k++) {
        loads[k] = ds_structure_load(join->second, &terms, moved->a, join->shared[k]);
        power += loads[k] * moved->v[join->shared[k]];
    }
    return power;
}

static void commit(const struct ds_structure *structure, const struct ds_motion *motion, double *z)
{
    const struct join *join = (const struct join *)structure;
    struct second_motion storage;
    struct ds_motion moved = move_second(join, motion, &storage);

    if (join->first->ops->commit)
        join->first->ops->commit(join->first, motion, z);
    if (join->second->ops->commit)
        join->second->ops->commit(join->second, &moved, z + join->first->internal);
}

static void late_rates(const struct ds_structure *structure, const struct ds_motion *motion,
                       double *z_rate)
{
    const struct join *join = (const struct join *)structure;
    struct second_motion storage;
    struct ds_motion moved = move_second(join, motion, &storage);
    double loads[DS_MAX_PORTS];

    gather(join, motion->a, storage.a);
    moved.a = storage.a;
    z_rate[structure->internal - 1] = find_joint_loads(join, &moved, loads);
}

static double work_on_second(const struct join *join, const struct ds_motion *motion)
{
    return join->counts_work ? motion->z[join->base.internal - 1] : 0;
}

static void signals(const struct ds_structure *structure, const struct ds_motion *motion,
                    double *values)
{
    const struct join *join = (const struct join *)structure;
    struct ds_motion own = *motion;

    own.work -= work_on_second(join, motion);
    join->first->ops->signals(join->first, &own, values);
}

static void release(struct ds_structure *structure)
{
    struct join *join = (struct join *)structure;

    ds_structure_destroy(join->first);
    ds_structure_destroy(join->second);
}

/* The leading block of the whole that holds every coordinate on which a varying term acts. */
static size_t count_varying(const struct join *join)
{
    double reached[DS_MAX_COORDINATES] = {0};
    size_t count = join->base.size;

    for (size_t i = 0; i < join->second->varying; i++)
        scatter(join, i, 1, reached, count);
    while (count > join->first->varying && reached[count - 1] == 0)
        count--;
    return count;
}

/* A margin stays with its part's coordinates: the other's M may be exact however small it gets. */
static void add_margins(struct join *join)
{
    double *margins = join->base.mass_margin;

    for (size_t i = 0; i < join->second->size; i++) {
        double reached[DS_MAX_COORDINATES] = {0};

        scatter(join, i, 1, reached, join->base.size);
        for (size_t k = 0; k < join->base.size; k++) {
            if (reached[k] != 0)
                margins[k] = fmax(margins[k], join->second->mass_margin[i]);
        }
    }
}

static bool is_listed(const struct ds_port_list *list, size_t port)
{
    for (size_t k = 0; k < list->count; k++) {
        if (list->at[k] == port)
            return true;
    }
    return false;
}

static void assemble(struct join *join, const struct ds_port_list *second_ports)
{
    struct ds_structure *whole = &join->base;
    struct ds_structure *second = join->second;

    *whole = *join->first;
    whole->ops = &join->ops;
    whole->sharers = 0;
    whole->split = NULL;
    whole->hysteretic |= second->hysteretic;
    whole->internal += second->internal + join->counts_work;
    for (size_t i = 0; i < second->size; i++) {
        join->places[i] = whole->size;
        if (!join->shapes[i])
            ds_structure_add_coordinate(whole, second->coordinates[i], NULL);
    }
    whole->varying = count_varying(join);
    add_margins(join);
    scatter_matrix(join, second->mass, second->size, whole->mass, whole->size);

    for (size_t p = 0; p < second->port_count && whole->port_count < DS_MAX_PORTS; p++) {
        if (is_listed(second_ports, p))
            continue;

        struct ds_port *port = &whole->ports[whole->port_count++];

        *port = (struct ds_port){.name = second->ports[p].name, .unit = second->ports[p].unit};
        for (size_t i = 0; i < second->size; i++)
            scatter(join, i, second->ports[p].shape[i], port->shape, whole->size);
    }
}

/* The whole has the first's springs already. If the second's fit too, it needs neither part. */
static void merge_springs(struct join *join)
{
    const struct ds_springs *added = &join->second->springs;
    struct ds_springs *springs = &join->base.springs;

    if (!ds_is_springs(join->first) || !ds_is_springs(join->second) ||
        join->base.size > DS_MAX_SPRUNG || springs->count + added->count > DS_MAX_SPRINGS)
        return;

    for (size_t s = 0; s < added->count; s++) {
        size_t place = springs->count++;
        double shape[DS_MAX_COORDINATES] = {0};

        for (size_t i = 0; i < join->second->size; i++)
            scatter(join, i, added->shape[i][s], shape, join->base.size);
        for (size_t i = 0; i < DS_MAX_SPRUNG; i++)
            springs->shape[i][place] = shape[i];
        springs->c[place] = added->c[s];
        springs->k[place] = added->k[s];
        springs->k3[place] = added->k3[s];
    }
    join->ops.dynamics = ds_springs_dynamics;
}

static bool can_join(const struct ds_structure *first, size_t first_port,
                     const struct ds_structure *second, size_t second_port, struct ds_error *error)
{
    const struct ds_port *a = &first->ports[first_port];
    const struct ds_port *b = &second->ports[second_port];

    if (!ds_text_equal(a->unit, b->unit))
        return DS_FAIL(error, "port %s moves in %s, but port %s in %s", a->name, a->unit, b->name,
                       b->unit);
    if (ds_port_coordinate(second, second_port) < 0)
        return DS_FAIL(error, "port %s cannot be joined, since it is no single coordinate",
                       b->name);
    return true;
}

static bool can_join_all(const struct ds_structure *first, const struct ds_port_list *first_ports,
                         const struct ds_structure *second, const struct ds_port_list *second_ports,
                         struct ds_error *error)
{
    size_t count = first_ports->count;
    ds_coordinate_set shared = 0;

    for (size_t k = 0; k < count; k++) {
        if (!can_join(first, first_ports->at[k], second, second_ports->at[k], error))
            return false;

        int coordinate = ds_port_coordinate(second, second_ports->at[k]);

        if (ds_is_held(shared, (size_t)coordinate))
            return DS_FAIL(error, "port %s is joined twice",
                           second->ports[second_ports->at[k]].name);
        shared |= (ds_coordinate_set)1 << coordinate;
    }
    if (first->size + second->size - count > DS_MAX_COORDINATES ||
        first->internal + second->internal >= DS_MAX_INTERNAL)
        return DS_FAIL(error, "the two structures are too large to join");
    return true;
}

struct ds_structure *ds_join_ports(struct ds_structure *first, struct ds_port_list first_ports,
                                   struct ds_structure *second, struct ds_port_list second_ports,
                                   struct ds_error *error)
{
    struct join *join = NULL;

    if (first && second && can_join_all(first, &first_ports, second, &second_ports, error))
        join = ds_structure_allocate(sizeof *join, NULL, error);
    if (!join) {
        ds_structure_destroy(first);
        ds_structure_destroy(second);
        return NULL;
    }

    join->first = first;
    join->second = second;
    join->joint_count = first_ports.count;
    for (size_t k = 0; k < join->joint_count; k++) {
        join->shared[k] = (size_t)ds_port_coordinate(second, second_ports.at[k]);
        join->shapes[join->shared[k]] = first->ports[first_ports.at[k]].shape;
    }

    /* Only an extra signal can tell the work, and counting it slows the step. */
    join->counts_work = first->extra_count || second->extra_count;
    join->ops =
        (struct ds_structure_ops){dynamics, signals, release, join->counts_work ? late_rates : NULL,
                                  first->ops->commit || second->ops->commit ? commit : NULL};
    assemble(join, &second_ports);
    merge_springs(join);
    return &join->base;
}

struct ds_structure *ds_join(struct ds_structure *first, size_t first_port,
                             struct ds_structure *second, size_t second_port,
                             struct ds_error *error)
{
    return ds_join_ports(first, (struct ds_port_list){1, {first_port}}, second,
                         (struct ds_port_list){1, {second_port}}, error);
}

void ds_join_second_part(const struct ds_structure *joined, const double *whole, double *part)
{
    gather((const struct join *)joined, whole, part);
}

const struct ds_structure *ds_join_second(const struct ds_structure *joined)
{
    return ((const struct join *)joined)->second;
}

void ds_join_second_signals(const struct ds_structure *joined, const struct ds_motion *motion,
                            double *values, double *loads)
{
    const struct join *join = (const struct join *)joined;
    struct second_motion storage;
    struct ds_motion moved = move_second(join, motion, &storage);

    gather(join, motion->a, storage.a);
    moved.a = storage.a;
    moved.work = work_on_second(join, motion);
    ds_structure_signals(join->second, &moved, values);
    find_joint_loads(join, &moved, loads);
}
