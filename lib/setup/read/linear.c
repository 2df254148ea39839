#include "setup/read/linear.h"

#include <stdlib.h>

#define ALL_PUBLISHED 30 /* rows, up to which that is the default */
#define FEW_PUBLISHED 3
#define FIRST_ROTATION 4 /* of a finite-element program's directions */

enum {
    SIGNALS,
    PORTS,
    ROTATIONS
};

static const struct ds_param row_params[] = {
    [SIGNALS] = {"signals",
                 "The rows that have signals: by default all of up to 30, else the first three.", 0,
                 DS_PARAM_LIST, .flags = DS_PARAM_OPTIONAL},
    [PORTS] =
        {"ports",
         "Up to seven rows that are ports, and have signals too: by default the first that have.",
         0, DS_PARAM_LIST, .flags = DS_PARAM_OPTIONAL},
    [ROTATIONS] =
        {"rotations",
         "The rows that are in rad, which the ground does not move. Abaqus's labels tell them.", 0,
         DS_PARAM_LIST, .flags = DS_PARAM_OPTIONAL},
    {0},
};

enum {
    INFLUENCE,
    DIRECTION,
    STEPPING
};

static const char *const integrators[] = {"exact", "kr_alpha", "runge_kutta", NULL};

#define FIELD(name) offsetof(struct ds_stepping, name)

static const struct ds_param model_params[] = {
    [INFLUENCE] =
        {"influence",
         "How far each row moves with the ground: a list, or a file of one column. By default 1.",
         0, DS_PARAM_TEXT, .flags = DS_PARAM_OPTIONAL},
    [DIRECTION] =
        {"direction",
         "In its place, for matrices with labels: the direction in which the ground moves.", 0,
         DS_PARAM_INTEGER, .fallback = "1", .min = 1, .max = 3},
    [STEPPING] = {"integrator",
                  "The method. All but exact take at most 32 rows with mass, and truncate nothing.",
                  FIELD(integrator), DS_PARAM_CHOICE, .fallback = "exact", .choices = integrators},
    {"spectral_radius", "KR-alpha's, at infinite frequency: 1 damps nothing, and 0 the most.",
     FIELD(spectral_radius), .fallback = "1", .max = 1},
    {"cutoff", "Modes above this act only statically; by default half of loop.rate.", FIELD(cutoff),
     .unit = "Hz", .flags = DS_PARAM_OPTIONAL | DS_PARAM_POSITIVE},
    {"modes", "So do all but this many of the lowest.", FIELD(modes), DS_PARAM_INTEGER,
     DS_PARAM_OPTIONAL, .min = 1, .max = DS_IMPORT_MAX_SIZE},
    {0},
};

void ds_list_linear(const struct ds_reference *reference, const char *path)
{
    ds_list(
        reference, path, "linear",
        "Matrices, and nonlinear elements. Row N, from 1, has the port xN and the signals xN, vN "
        "and aN, relative to the ground. A list of rows may hold ranges such as 4-9, and labels "
        "such as 12:1 for node and direction.",
        row_params);
    ds_list_matrices(reference);
    ds_list(reference, "model", "linear",
            "The model also has the port ground, whose load is the ground's acceleration.",
            model_params);
    ds_list_elements(reference);
}

/* Rows from `first` to `last`, both included. */
struct range {
    size_t first, last;
};

static bool find_label(const struct ds_linear_reading *reading, long node, long direction,
                       struct range *range, struct ds_error *error)
{
    for (size_t i = 0; reading->labels && i < reading->matrices.size; i++) {
        if (reading->labels[i].node == node && reading->labels[i].direction == direction) {
            *range = (struct range){i, i};
            return true;
        }
    }
    return DS_FAIL(error, "no row is labelled as node %ld, direction %ld", node, direction);
}

/* Reads one item of a list, and moves past its comma. */
static bool parse_range(const struct ds_linear_reading *reading, const char **text,
                        struct range *range, struct ds_error *error)
{
    char *end = NULL;
    long first = strtol(*text, &end, 10);
    bool has_number = end != *text;
    char joint = *end;
    long second = has_number && (joint == '-' || joint == ':') ? strtol(end + 1, &end, 10) : first;

    end += strspn(end, " ");
    if (!has_number || (*end && *end != ','))
        return DS_FAIL(error, "give the numbers of rows, as in [1, 2, 10-12]");

    *text = end + (*end == ',');
    if (joint == ':')
        return find_label(reading, first, second, range, error);
    if (first < 1 || second < first || (size_t)second > reading->matrices.size)
        return DS_FAIL(error, "the matrices have the rows 1 to %zu", reading->matrices.size);

    *range = (struct range){(size_t)first - 1, (size_t)second - 1};
    return true;
}

static bool append_row(struct ds_row_list *rows, size_t row, struct ds_error *error)
{
    if (ds_row_list_find(rows, row) >= 0)
        return DS_FAIL(error, "it lists one of them twice");
    if (rows->count == DS_MAX_COORDINATES)
        return DS_FAIL(error, "it may list at most %d rows", DS_MAX_COORDINATES);

    rows->at[rows->count++] = row;
    return true;
}

static bool parse_rows(const struct ds_linear_reading *reading, const char *text,
                       bool may_be_ground, struct ds_row_list *rows, struct ds_error *error)
{
    while (*(text += strspn(text, " ,"))) {
        struct range range = {DS_GROUND, DS_GROUND};

        if (may_be_ground && ds_text_starts(text, "ground"))
            text += strlen("ground");
        else if (!parse_range(reading, &text, &range, error))
            return false;

        for (size_t k = 0; k <= range.last - range.first; k++) {
            if (!append_row(rows, range.first + k, error))
                return false;
        }
    }
    return true;
}

void ds_read_rows(struct ds_linear_reading *reading, struct ds_section *section,
                  const struct ds_param *param, struct ds_row_list *rows)
{
    const char *text = NULL;
    struct ds_error error;

    reading->failed |= !ds_section_read_as(section, param->name, param, (void *)&text);
    if (text && reading->matrices.size &&
        !parse_rows(reading, text, ds_text_equal(param->name, "between"), rows, &error))
        DS_REFUSE(reading, section, param->name, "%s", error.message);
}

static void read_rotations(struct ds_linear_reading *reading)
{
    const char *text = ds_read_text(reading->section, &row_params[ROTATIONS]);
    struct ds_error error;

    for (size_t i = 0; reading->labels && i < reading->matrices.size; i++)
        reading->rotations[i] = reading->labels[i].direction >= FIRST_ROTATION;

    for (struct range range; reading->matrices.size && text && *text;) {
        if (!parse_range(reading, &text, &range, &error)) {
            DS_REFUSE(reading, reading->section, "rotations", "%s", error.message);
            return;
        }
        for (size_t i = range.first; i <= range.last; i++)
            reading->rotations[i] = true;
    }
}

/* A typed list comes as a diagonal, and a file's column as a record. */
static void read_stated_influence(struct ds_linear_reading *reading)
{
    struct ds_section *section = reading->section;
    const struct ds_param *param = &model_params[INFLUENCE];
    const struct ds_node *node = ds_node_child(section->node, param->name);
    bool typed = node->kind != DS_NODE_SCALAR || *node->text == '[';
    const struct ds_data *data =
        typed ? ds_read_matrix(reading->builder, section, param)
              : ds_read_record(reading->builder, section, param, (struct ds_import_hints){0});
    size_t n = reading->matrices.size;

    reading->failed |= !data;
    if (!data || !n)
        return;

    size_t count = typed ? data->matrix.size : data->record.count;

    if (count != n)
        DS_REFUSE(reading, section, param->name, "has %zu values, but the matrices have %zu rows",
                  count, n);
    for (size_t i = 0; count == n && i < n; i++)
        reading->influence[i] = typed ? data->matrix.values[i * n + i] : data->record.values[i];
}

static void read_influence(struct ds_linear_reading *reading)
{
    struct ds_section *section = reading->section;
    int direction = 1;

    reading->failed |=
        !ds_section_read_as(section, "direction", &model_params[DIRECTION], &direction);
    if (direction != 1 && reading->matrices.size && !reading->labels)
        DS_REFUSE(reading, section, "direction",
                  "the matrices have no labels; give influence instead");

    for (size_t i = 0; i < reading->matrices.size; i++)
        reading->influence[i] =
            reading->labels ? reading->labels[i].direction == direction : !reading->rotations[i];
    if (ds_section_has(section, "influence"))
        read_stated_influence(reading);
    else
        ds_read_text(section, &model_params[INFLUENCE]);
}

/* Without a reduction a massless row must be condensed, unless an actuator is to move it. */
static void publish_by_default(struct ds_linear_reading *reading)
{
    const struct ds_matrices *matrices = &reading->matrices;
    struct ds_assembly *assembly = &reading->assembly;
    size_t n = matrices->size;
    size_t count = n <= ALL_PUBLISHED ? n : assembly->ports.count ? 0 : FEW_PUBLISHED;
    bool has_mass = false;

    for (size_t i = 0; i < n; i++)
        has_mass |= matrices->M[i * n + i] != 0;
    for (size_t i = 0; i < count; i++) {
        bool may_be_moved = !reading->is_model && !assembly->ports.count && (i == 0 || !has_mass);

        if (reading->stepping.integrator == DS_INTEGRATOR_EXACT || matrices->M[i * n + i] != 0 ||
            may_be_moved)
            ds_row_list_add(&assembly->published, i);
    }
}

static void choose_ports(struct ds_linear_reading *reading)
{
    struct ds_assembly *assembly = &reading->assembly;
    const struct ds_row_list *wishes[] = {&reading->subtracted_at, &assembly->published};

    for (size_t k = 0; k < DS_COUNT(wishes); k++) {
        for (size_t i = 0; i < wishes[k]->count && assembly->ports.count < DS_MAX_PORTS - 1; i++)
            ds_row_list_add(&assembly->ports, wishes[k]->at[i]);
    }
}

static void read_published(struct ds_linear_reading *reading)
{
    struct ds_section *section = reading->section;
    struct ds_assembly *assembly = &reading->assembly;

    ds_read_rows(reading, section, &row_params[SIGNALS], &assembly->published);
    ds_read_rows(reading, section, &row_params[PORTS], &assembly->ports);
    if (assembly->ports.count >= DS_MAX_PORTS)
        DS_REFUSE(reading, section, "ports", "it may list at most %d rows", DS_MAX_PORTS - 1);
    if (reading->failed)
        return;

    if (!assembly->published.count)
        publish_by_default(reading);
    if (!assembly->ports.count)
        choose_ports(reading);
    if (!assembly->ports.count)
        DS_REFUSE(reading, section, NULL,
                  "its first rows have no mass; list some that have in 'ports'");
    for (size_t i = 0; i < assembly->ports.count && !reading->failed; i++) {
        if (!ds_row_list_add(&assembly->published, assembly->ports.at[i]))
            DS_REFUSE(reading, section, "signals", "with the ports, these are more than %d rows",
                      DS_MAX_COORDINATES);
    }
}

static struct ds_structure *read_all(struct ds_linear_reading *reading)
{
    struct ds_assembly *assembly = &reading->assembly;
    struct ds_error error;

    ds_read_matrices(reading);
    read_rotations(reading);
    reading->stepping.integrator = DS_INTEGRATOR_RUNGE_KUTTA;
    if (reading->is_model) {
        read_influence(reading);
        reading->failed |=
            !ds_section_read(reading->section, &model_params[STEPPING], &reading->stepping);
    }
    read_published(reading);
    ds_read_elements(reading);
    if (reading->failed)
        return NULL;

    assembly->rotations = reading->rotations;
    assembly->grounded = reading->is_model;
    assembly->part = ds_share_linear(reading, &error);

    struct ds_structure *structure = assembly->part ? ds_assemble(assembly, &error) : NULL;

    if (!structure)
        ds_section_problem(reading->section, NULL, "%s", error.message);
    return structure;
}

struct ds_structure *ds_read_linear(const struct ds_builder *builder, struct ds_section *section,
                                    struct ds_stepping *stepping)
{
    struct ds_linear_reading reading = {builder, section,
                                        .is_model = ds_text_equal(section->path, "model")};
    struct ds_structure *structure = read_all(&reading);

    *stepping = reading.stepping;
    free(reading.matrices.M);
    free(reading.matrices.C);
    free(reading.matrices.K);
    free(reading.matrices.ground);
    free(reading.rotations);
    free(reading.influence);
    return structure;
}
