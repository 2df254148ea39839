#include "model/structure.h"

#include <stdlib.h>

#include "base/linalg.h"

void *ds_structure_allocate(size_t bytes, const struct ds_structure_ops *ops,
                            struct ds_error *error)
{
    struct ds_structure *structure = calloc(1, bytes);

    if (structure)
        structure->ops = ops;
    else
        ds_error_set(error, "out of memory");
    return structure;
}

struct ds_structure *ds_structure_share(struct ds_structure *structure)
{
    structure->sharers++;
    return structure;
}

void ds_structure_destroy(struct ds_structure *structure)
{
    if (!structure || structure->sharers-- > 0)
        return;

    if (structure->ops->release)
        structure->ops->release(structure);
    free(structure);
}

void ds_structure_add_coordinate(struct ds_structure *structure, struct ds_coordinate coordinate,
                                 const char *port)
{
    if (port) {
        struct ds_port *added = &structure->ports[structure->port_count++];

        *added = (struct ds_port){.name = port, .unit = coordinate.unit};
        added->shape[structure->size] = 1;
    }
    structure->coordinates[structure->size++] = coordinate;
}

int ds_port_coordinate(const struct ds_structure *structure, size_t port)
{
    const double *shape = structure->ports[port].shape;

    for (size_t i = 0; i < structure->size; i++) {
        if (shape[i] == 1 && ds_dot(structure->size, shape, shape) == 1)
            return (int)i;
    }
    return -1;
}

size_t ds_structure_list_signals(const struct ds_structure *structure,
                                 struct ds_structure_signal *signals)
{
    size_t count = 0;

    for (size_t i = 0; i < structure->size; i++) {
        const struct ds_coordinate *coordinate = &structure->coordinates[i];

        for (int order = 0; coordinate->names[0] && order < 3; order++)
            signals[count++] = (struct ds_structure_signal){
                coordinate->names[order], ds_unit_rate(ds_unit_of(coordinate->unit, NULL), order)};
    }
    for (size_t i = 0; i < structure->extra_count; i++)
        signals[count++] = (struct ds_structure_signal){
            structure->extras[i].name, ds_unit_of(structure->extras[i].unit, NULL)};
    return count;
}

double ds_structure_load(const struct ds_structure *structure, const struct ds_terms *terms,
                         const double *a, size_t row)
{
    return terms->f[row] + ds_dot(structure->size, structure->mass[row], a) +
           (row < structure->varying ? ds_dot(structure->varying, terms->mass[row], a) : 0);
}
