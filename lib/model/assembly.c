#include "model/assembly.h"

#include <math.h>

#include "base/linalg.h"

_Static_assert(DS_MAX_ELEMENTS <= DS_MAX_EXTRA_SIGNALS, "each element has a signal");

struct member {
    struct ds_element element;
    int ends[2];     /* coordinates; -1 for the ground */
    size_t z;        /* if it is hysteretic */
    double mobility; /* the acceleration of its deformation under a unit force */
};

struct assembled {
    struct ds_structure base;
    struct ds_structure *split; /* owned */
    const struct ds_linear_part *part;
    size_t member_count;
    struct member members[DS_MAX_ELEMENTS];
    char names[DS_MAX_COORDINATES][3][16];
    const char *notices[DS_MAX_NOTICES + 1];
};

static double across(const struct member *member, const double *values)
{
    return (member->ends[1] < 0 ? 0 : values[member->ends[1]]) -
           (member->ends[0] < 0 ? 0 : values[member->ends[0]]);
}

static struct ds_deformation deformation(const struct member *member,
                                         const struct ds_motion *motion)
{
    return (struct ds_deformation){across(member, motion->q), across(member, motion->v),
                                   member->element.type->hysteretic ? motion->z[member->z] : 0};
}

static struct ds_resistance resist(const struct member *member, const struct ds_motion *motion)
{
    return member->element.type->resist(&member->element.settings, deformation(member, motion));
}

static void elements_alone(const struct ds_structure *structure, const struct ds_motion *motion,
                           struct ds_terms *terms)
{
    const struct assembled *assembled = (const struct assembled *)structure;
    double stiffness = 0;
    double damping = 0;
    double settling = 0;

    memset(terms->f, 0, structure->size * sizeof *terms->f);
    for (size_t k = 0; k < assembled->member_count; k++) {
        const struct member *member = &assembled->members[k];
        struct ds_resistance resistance = resist(member, motion);

        if (member->ends[0] >= 0)
            terms->f[member->ends[0]] -= resistance.force;
        if (member->ends[1] >= 0)
            terms->f[member->ends[1]] += resistance.force;
        if (member->element.type->hysteretic)
            terms->z_rate[member->z] = resistance.z_rate;

        stiffness += member->mobility * resistance.stiffness;
        damping += member->mobility * resistance.damping;
        settling = fmax(settling, resistance.settling);
    }

    /* A z must be accurate, not only stable, so its rate counts twice. */
    terms->stiffening = stiffness + damping * damping + 4 * settling * settling;
}

static void dynamics(const struct ds_structure *structure, const struct ds_motion *motion,
                     struct ds_terms *terms)
{
    const struct ds_linear_part *part = ((const struct assembled *)structure)->part;
    size_t n = structure->size;

    elements_alone(structure, motion, terms);
    for (size_t i = 0; i < n; i++)
        terms->f[i] += ds_dot(n, part->C[i], motion->v) + ds_dot(n, part->K[i], motion->q);
}

static void signals(const struct ds_structure *structure, const struct ds_motion *motion,
                    double *values)
{
    const struct assembled *assembled = (const struct assembled *)structure;

    for (size_t k = 0; k < assembled->member_count; k++)
        values[k] = resist(&assembled->members[k], motion).force;
}

static void commit(const struct ds_structure *structure, const struct ds_motion *motion, double *z)
{
    const struct assembled *assembled = (const struct assembled *)structure;

    for (size_t k = 0; k < assembled->member_count; k++) {
        const struct member *member = &assembled->members[k];

        if (member->element.type->commit)
            z[member->z] = member->element.type->commit(&member->element.settings,
                                                        deformation(member, motion));
    }
}

static void release(struct ds_structure *structure)
{
    ds_structure_destroy(((struct assembled *)structure)->split);
}

static const struct ds_structure_ops whole_ops = {dynamics, signals, release, .commit = commit};
static const struct ds_structure_ops reduced_ops = {elements_alone, signals, .commit = commit};

static void add_coordinate(struct assembled *assembled, const struct ds_assembly *assembly,
                           size_t row)
{
    struct ds_structure *structure = &assembled->base;
    char(*names)[16] = assembled->names[structure->size];
    struct ds_coordinate coordinate = {.unit = assembly->rotations[row] ? "rad" : "m"};

    for (size_t order = 0; order < 3 && ds_row_list_find(&assembly->published, row) >= 0; order++) {
        ds_text_format(names[order], sizeof names[order], "%c%zu", "xva"[order], row + 1);
        coordinate.names[order] = names[order];
    }
    ds_structure_add_coordinate(structure, coordinate,
                                ds_row_list_find(&assembly->ports, row) >= 0 ? names[0] : NULL);
}

/* An acceleration does work on a mass times a length. */
static void add_ground(struct ds_structure *structure, const struct ds_linear_part *part)
{
    struct ds_port *port = &structure->ports[structure->port_count];

    if (!part->whole) {
        ds_structure_add_coordinate(structure, (struct ds_coordinate){.unit = "kg m"}, "ground");
        return;
    }
    *port = (struct ds_port){.name = "ground", .unit = "kg m"};
    memcpy(port->shape, part->ground, sizeof port->shape);
    structure->port_count++;
}

/* Without a reduction, lumped masses stand in. */
static double mobility_of(const struct ds_linear_part *part, const int *ends)
{
    double sum = 0;

    for (size_t k = 0; k < 2; k++) {
        int i = ends[k];

        if (i >= 0 && part->reduction)
            sum += part->reduction->mobility[i][i] -
                   (ends[!k] < 0 ? 0 : part->reduction->mobility[i][ends[!k]]);
        else if (i >= 0 && part->M[i][i] > 0)
            sum += 1 / part->M[i][i];
    }
    return fmax(sum, 0);
}

static void add_member(struct assembled *assembled, const struct ds_element *element)
{
    struct ds_structure *structure = &assembled->base;
    struct member *member = &assembled->members[assembled->member_count++];

    member->element = *element;
    for (size_t k = 0; k < 2; k++)
        member->ends[k] = ds_row_list_find(&assembled->part->rows, element->ends[k]);
    member->mobility = mobility_of(assembled->part, member->ends);
    member->z = structure->internal;

    structure->internal += element->type->hysteretic;
    structure->hysteretic |= element->type->hysteretic;
    structure->extras[structure->extra_count++] =
        (struct ds_extra_signal){member->element.signal, element->turns ? "N m" : "N"};
}

static struct assembled *create(const struct ds_assembly *assembly,
                                const struct ds_structure_ops *ops, struct ds_error *error)
{
    const struct ds_linear_part *part = assembly->part;
    struct assembled *assembled = ds_structure_allocate(sizeof *assembled, ops, error);

    if (!assembled)
        return NULL;

    assembled->part = part;
    for (size_t i = 0; i < part->rows.count - !part->whole; i++)
        add_coordinate(assembled, assembly, part->rows.at[i]);
    if (assembly->grounded)
        add_ground(&assembled->base, part);
    for (size_t k = 0; k < assembly->element_count; k++)
        add_member(assembled, &assembly->elements[k]);
    for (size_t k = 0; k < part->notice_count; k++)
        assembled->notices[k] = part->notices[k];
    assembled->base.notices = assembled->notices;
    return assembled;
}

struct ds_structure *ds_assemble(const struct ds_assembly *assembly, struct ds_error *error)
{
    const struct ds_linear_part *part = assembly->part;
    struct assembled *reduced = part->reduction ? create(assembly, &reduced_ops, error) : NULL;

    if (part->reduction && !reduced)
        return NULL;

    struct ds_structure *split = reduced ? &reduced->base : NULL;

    if (split)
        split->reduction = part->reduction;
    if (!part->whole)
        return split;

    struct assembled *whole = create(assembly, &whole_ops, error);

    if (!whole) {
        ds_structure_destroy(split);
        return NULL;
    }
    memcpy(whole->base.mass, part->M, sizeof part->M);
    whole->base.split = whole->split = split;
    return &whole->base;
}

bool ds_assembly_is_bare(const struct ds_structure *structure)
{
    return structure->ops == &reduced_ops && !((const struct assembled *)structure)->member_count;
}
