/* A linear structure's mass, damping and stiffness, and what is subtracted from them. */
#include <math.h>
#include <stdlib.h>

#include "setup/read/linear.h"

static const struct ds_param matrix_params[] = {
    [DS_MASS] = {"mass", "The mass matrix: rows, a diagonal, one mass for every row, or a file.", 0,
                 DS_PARAM_TEXT, .unit = "kg"},
    [DS_DAMPING] = {"damping", "The damping matrix, likewise; or the keys below.", 0, DS_PARAM_TEXT,
                    DS_PARAM_OPTIONAL, .unit = "N s/m"},
    [DS_STIFFNESS] = {"stiffness", "The stiffness matrix, likewise; or the key below.", 0,
                      DS_PARAM_TEXT, DS_PARAM_OPTIONAL, .unit = "N/m"},
    {0},
};

static const struct ds_param stiffness_params[] = {
    {"storeys", "Each storey's stiffness, from the ground up.", 0, DS_PARAM_TEXT, .unit = "N/m"},
    {0},
};

enum {
    RATIO,
    MODES,
    STOREYS,
    RAYLEIGH
};

static const struct ds_param damping_params[] = {
    [RATIO] = {"ratio",
               "Each mode's damping ratio, as a list whose last holds for all higher modes.", 0,
               DS_PARAM_TEXT, DS_PARAM_OPTIONAL},
    [MODES] = {"modes",
               "Two modes, from 1: Rayleigh damping then gives just these that ratio, or "
               "those two.",
               0, DS_PARAM_LIST, .flags = DS_PARAM_OPTIONAL},
    [STOREYS] = {"storeys", "Each storey's damper, from the ground up.", 0, DS_PARAM_TEXT,
                 DS_PARAM_OPTIONAL, .unit = "N s/m"},
    [RAYLEIGH] = {"mass", "Rayleigh's factor on the mass matrix.",
                  offsetof(struct ds_rayleigh, mass), .unit = "1/s", .fallback = "0",
                  .flags = DS_PARAM_NOT_NEGATIVE},
    {"stiffness", "Rayleigh's factor on the stiffness matrix.",
     offsetof(struct ds_rayleigh, stiffness), .unit = "s", .fallback = "0",
     .flags = DS_PARAM_NOT_NEGATIVE},
    {0},
};

static const struct ds_param subtract_params[] = {
    [DS_MASS] = {"mass", "The specimen's mass matrix, with a row for each of 'at'.", 0,
                 DS_PARAM_TEXT, DS_PARAM_OPTIONAL, .unit = "kg"},
    [DS_DAMPING] = {"damping", "Its damping matrix.", 0, DS_PARAM_TEXT, DS_PARAM_OPTIONAL,
                    .unit = "N s/m"},
    [DS_STIFFNESS] = {"stiffness", "Its stiffness matrix.", 0, DS_PARAM_TEXT, DS_PARAM_OPTIONAL,
                      .unit = "N/m"},
    [DS_MATRICES] = {"at", "The rows that it shares with the whole; by default the first.", 0,
                     DS_PARAM_LIST, .flags = DS_PARAM_OPTIONAL},
    {0},
};

void ds_list_matrices(const struct ds_reference *reference)
{
    ds_list(reference, "model, rig.specimen", "linear", NULL, matrix_params);
    ds_list(reference, "model.stiffness, rig.specimen.stiffness", NULL, "A shear building.",
            stiffness_params);
    ds_list(reference, "model.damping, rig.specimen.damping", NULL,
            "These add up. Modes are those of the matrices, before anything is subtracted.",
            damping_params);
    ds_list(
        reference, "model.subtract", NULL,
        "Takes the nominal specimen out of a whole structure's matrices. The ground still loads "
        "the whole mass.",
        subtract_params);
}

static const struct ds_data *read_matrix(struct ds_linear_reading *reading,
                                         struct ds_section *section, const struct ds_param *param)
{
    const struct ds_data *data = ds_read_matrix(reading->builder, section, param);

    reading->failed |=
        !data && (ds_section_has(section, param->name) || !(param->flags & DS_PARAM_OPTIONAL));
    return data;
}

/* A list of values that are not negative, which comes as a diagonal. */
static const struct ds_data *read_list(struct ds_linear_reading *reading,
                                       struct ds_section *section, const struct ds_param *param)
{
    const struct ds_data *data = read_matrix(reading, section, param);
    size_t n = data ? data->matrix.size : 0;

    for (size_t i = 0; i < n * n; i++) {
        if (i % (n + 1) ? data->matrix.values[i] != 0 : data->matrix.values[i] < 0) {
            DS_REFUSE(reading, section, param->name, "give a plain list, with no value below 0");
            return NULL;
        }
    }
    return data;
}

static void read_fitted_modes(struct ds_linear_reading *reading, struct ds_section *section)
{
    const char *text = ds_read_text(section, &damping_params[MODES]);
    char *end = NULL;

    if (!text)
        return;

    long first = strtol(text, &end, 10);
    long second = *end == ',' ? strtol(end + 1, &end, 10) : 0;

    if (*end || first < 1 || second <= first)
        DS_REFUSE(reading, section, "modes",
                  "give two modes' numbers, the lower first, as in [1, 3]");
    else if (!ds_section_has(section, "ratio") ||
             (reading->ratios && reading->ratios->matrix.size > 2))
        DS_REFUSE(reading, section, "modes", "needs a ratio, or one for each of the two");
    else
        reading->rayleigh.modes = (struct ds_row_list){2, {(size_t)first - 1, (size_t)second - 1}};
}

static void read_keys(struct ds_linear_reading *reading, size_t which)
{
    struct ds_section section = ds_section_open(reading->section, matrix_params[which].name);

    reading->data[which] = read_list(
        reading, &section, which == DS_DAMPING ? &damping_params[STOREYS] : stiffness_params);
    reading->storeys[which] = true;
    if (which == DS_DAMPING) {
        reading->ratios = read_list(reading, &section, &damping_params[RATIO]);
        read_fitted_modes(reading, &section);
        reading->failed |=
            !ds_section_read(&section, &damping_params[RAYLEIGH], &reading->rayleigh);
    }
    ds_section_close(&section);
}

/* ds_import_align wants the labels in the allocation of the values. */
static bool copy_matrix(const struct ds_matrix *from, struct ds_matrix *to)
{
    size_t bytes = from->size * from->size * sizeof *from->values;

    *to = *from;
    to->values = malloc(bytes + from->size * sizeof *from->labels);
    if (!to->values)
        return false;

    memcpy(to->values, from->values, bytes);
    if (from->labels)
        to->labels = memcpy(to->values + from->size * from->size, from->labels,
                            from->size * sizeof *from->labels);
    return true;
}

static void refuse_sizes(struct ds_linear_reading *reading, const struct ds_error *error)
{
    const struct ds_data *damping = reading->data[DS_DAMPING];
    char sizes[DS_TEXT_SIZE] = "";

    for (size_t k = 0; k < DS_MATRICES; k++) {
        if (reading->data[k])
            ds_text_append(sizes, sizeof sizes, "%s%s %zu", *sizes ? ", " : "",
                           matrix_params[k].name, reading->data[k]->matrix.size);
    }
    DS_REFUSE(reading, reading->section, NULL, "the matrices do not match (rows: %s): %s", sizes,
              damping && damping->matrix.size == 1
                  ? "for a damping ratio, write damping: {ratio: 5 %}"
                  : error->message);
}

/* Gives each matrix that is stated the same rows. One typed mass is left out, to be repeated. */
static bool align(struct ds_linear_reading *reading, struct ds_matrix *copies)
{
    struct ds_matrix *stated[DS_MATRICES];
    struct ds_error error = {"out of memory"};
    size_t count = 0;
    bool done = true;

    for (size_t k = DS_MATRICES; k-- > 0;) {
        const struct ds_data *data = reading->data[k];

        if (!data || (k == DS_MASS && count && data->matrix.size == 1 && !*data->source))
            continue;

        done &= copy_matrix(&data->matrix, &copies[k]);
        stated[count++] = &copies[k];
    }
    if (!count || !done || !ds_import_align(stated, count, &error)) {
        refuse_sizes(reading, &error);
        return false;
    }
    reading->matrices.size = stated[0]->size;
    for (size_t k = 0; k < count; k++)
        reading->labels = stated[k]->labels ? stated[k]->labels : reading->labels;
    return true;
}

static void load(struct ds_linear_reading *reading)
{
    struct ds_matrices *matrices = &reading->matrices;
    double **places[] = {
        [DS_MASS] = &matrices->M, [DS_DAMPING] = &matrices->C, [DS_STIFFNESS] = &matrices->K};
    struct ds_matrix copies[DS_MATRICES] = {0};
    bool aligned = align(reading, copies);
    size_t n = matrices->size;

    for (size_t k = 0; k < DS_MATRICES; k++)
        *places[k] = copies[k].values ? copies[k].values : calloc(n * n + 1, sizeof(double));
    matrices->ground = calloc(n + 1, sizeof *matrices->ground);
    reading->influence = calloc(n + 1, sizeof *reading->influence);
    reading->rotations = calloc(n + 1, sizeof *reading->rotations);
    if (!aligned)
        return;

    if (!matrices->M || !matrices->C || !matrices->K || !matrices->ground || !reading->influence ||
        !reading->rotations) {
        DS_REFUSE(reading, reading->section, NULL, "out of memory");
        matrices->size = 0;
        return;
    }
    for (size_t i = 0; !copies[DS_MASS].values && i < n; i++)
        matrices->M[i * n + i] = reading->data[DS_MASS]->matrix.values[0];
    for (size_t k = 0; k < DS_MATRICES; k++) {
        if (reading->storeys[k])
            ds_matrix_chain(n, *places[k]);
    }
}

static void read_subtract(struct ds_linear_reading *reading)
{
    struct ds_section section = ds_section_open(reading->section, "subtract");
    struct ds_row_list *at = &reading->subtracted_at;

    ds_read_rows(reading, &section, &subtract_params[DS_MATRICES], at);
    for (size_t k = 0; k < DS_MATRICES; k++) {
        const struct ds_data *data = read_matrix(reading, &section, &subtract_params[k]);
        size_t size = data ? data->matrix.size : 0;

        reading->subtracted[k] = data;
        if (!data || reading->failed)
            continue;

        for (bool unset = !at->count;
             unset && at->count < size && at->count < reading->matrices.size;)
            unset = ds_row_list_add(at, at->count);
        if (size != at->count)
            DS_REFUSE(
                reading, &section, subtract_params[k].name,
                "has %zu rows, but the specimen is at %zu of the structure's; list them in 'at'",
                size, at->count);
    }
    ds_section_close(&section);
}

void ds_read_matrices(struct ds_linear_reading *reading)
{
    for (size_t k = 0; k < DS_MATRICES; k++) {
        const struct ds_node *node = ds_node_child(reading->section->node, matrix_params[k].name);

        if (k != DS_MASS && node && node->kind == DS_NODE_MAP)
            read_keys(reading, k);
        else
            reading->data[k] = read_matrix(reading, reading->section, &matrix_params[k]);
    }
    if (!reading->failed)
        load(reading);
    if (reading->is_model)
        read_subtract(reading);
}
