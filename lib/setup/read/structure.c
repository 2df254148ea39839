/* Structures and their ports: the model section, and what the rig's specimen shares with it. */
#include <stdlib.h>

#include "model/reduction.h"
#include "model/types.h"
#include "setup/read/linear.h"
#include "setup/read/plugin.h"

#define MAX_TYPES 32

enum {
    TYPE,
    SUBSTEPS
};

static const struct ds_param structure_params[] = {
    [TYPE] = {"type", "The kind of structure.", 0, .kind = DS_PARAM_TEXT},
    [SUBSTEPS] = {"substeps",
                  "At least this many steps a tick. A stiff structure gets more anyway.", 0,
                  DS_PARAM_INTEGER, DS_PARAM_LIVE, .fallback = "1", .min = 1,
                  .max = DS_MAX_SUBSTEPS},
    {0},
};

/* The rig cannot be put back without a jump, so its initial state is not live. */
static const struct ds_param model_initial_params[] = {
    {"SIGNAL", "A position or a velocity at each start, under its signal's name.", 0, .unit = "U",
     .fallback = "0", .flags = DS_PARAM_LIVE},
    {0},
};

static const struct ds_param specimen_initial_params[] = {
    {"SIGNAL", "A position or a velocity at the first start, under its signal's name.", 0,
     .unit = "U", .fallback = "0"},
    {0},
};

enum {
    PORT,
    UNIT
};

const struct ds_param ds_destination_params[] = {
    [PORT] = {"port", "The port of the model that it loads.", 0, DS_PARAM_TEXT,
              .flags = DS_PARAM_OPTIONAL},
    [UNIT] = {"unit", "Its SI unit, if it loads no port but serves as a source.", 0, DS_PARAM_UNIT,
              .flags = DS_PARAM_OPTIONAL},
    {0},
};

/* The last has a reader of its own, since its keys are more than a table. */
static void name_types(const char *names[MAX_TYPES])
{
    size_t count = 0;

    for (; ds_structure_types[count]; count++)
        names[count] = ds_structure_types[count]->name;
    names[count] = "linear";
}

void ds_list_structures(const struct ds_reference *reference)
{
    const char *path = "model, rig.specimen";
    const char *names[MAX_TYPES] = {0};

    name_types(names);
    ds_list_choice(
        reference, path,
        "Any structure can be the numerical model or the simulated specimen. The model's "
        "signals are model.NAME; a sensor reads the specimen's as specimen.NAME.",
        structure_params, names);
    for (const struct ds_structure_type *const *type = ds_structure_types; *type; type++)
        ds_list(reference, path, (*type)->name, (*type)->help, (*type)->params);
    ds_list_linear(reference, path);
    ds_list(reference, "model.initial", NULL, "U is that signal's unit.", model_initial_params);
    ds_list(reference, "rig.specimen.initial", NULL, "U is that signal's unit.",
            specimen_initial_params);
}

/* A row without mass has no motion of its own. */
static bool is_massless(const struct ds_structure *structure, size_t coordinate)
{
    const struct ds_reduction *reduction = structure->reduction;
    size_t length = reduction ? 2 * reduction->stride : 0;

    for (size_t k = 0; k < length; k++) {
        if (reduction->from_v[coordinate * length + k] != 0)
            return false;
    }
    return reduction != NULL;
}

static void read_initial(struct ds_section *section, const struct ds_structure *structure,
                         double *q, double *v)
{
    struct ds_section initial = ds_section_open(section, "initial");
    const struct ds_param *param =
        ds_text_equal(section->path, "model") ? model_initial_params : specimen_initial_params;

    for (size_t i = 0; i < structure->size; i++) {
        const struct ds_coordinate *coordinate = &structure->coordinates[i];

        for (int order = 0; coordinate->names[0] && order < 2; order++) {
            double *value = order ? &v[i] : &q[i];

            initial.units.U = ds_unit_rate(ds_unit_of(coordinate->unit, NULL), order);
            if (ds_section_read_as(&initial, coordinate->names[order], param, value) &&
                *value != 0 && is_massless(structure, i))
                ds_section_problem(&initial, coordinate->names[order],
                                   "this row has no mass in the modes that are kept, so it only "
                                   "follows the others; set a row that has");
        }
    }
    ds_section_close(&initial);
}

static bool is_same_tree(const struct ds_node *a, const struct ds_node *b)
{
    if (!a || !b || !ds_text_equal(a->key, b->key) || !ds_text_equal(a->text, b->text))
        return false;

    for (a = a->first, b = b->first; a && b; a = a->next, b = b->next) {
        if (!is_same_tree(a, b))
            return false;
    }
    return !a && !b;
}

/* An analysis builds thousands of tests, and mostly changes something else. NULL if it differs. */
static struct ds_structure *find_unchanged(const struct ds_builder *builder,
                                           const struct ds_section *section)
{
    const struct ds_test *old = builder->previous;

    if (!old || !old->options.analysed || old->options.coupled ||
        !is_same_tree(section->node, ds_tree_find(old->tree, section->path)))
        return NULL;

    const struct ds_body *body =
        ds_text_equal(section->path, "model") ? old->plan.model.body : old->rig.specimen;

    return body ? body->structure : NULL;
}

static struct ds_structure *create(struct ds_section *section, const struct ds_structure_type *type,
                                   struct ds_structure *unchanged)
{
    void *settings = calloc(1, type->settings_size);
    struct ds_structure *structure = NULL;
    struct ds_error error;

    if (!settings)
        ds_section_problem(section, NULL, "out of memory");
    else if (ds_section_read(section, type->params, settings) &&
             !(structure =
                   unchanged ? ds_structure_share(unchanged) : type->create(settings, &error)))
        ds_section_problem(section, NULL, "%s", error.message);
    free(settings);
    return structure;
}

static struct ds_structure *read_any(const struct ds_builder *builder, struct ds_section *section,
                                     double *q, double *v, int *least_substeps,
                                     struct ds_stepping *stepping)
{
    const char *names[MAX_TYPES] = {0};

    name_types(names);

    int index = ds_read_choice(section, &structure_params[TYPE], names);

    if (index < 0)
        return NULL;

    const struct ds_structure_type *type = ds_structure_types[index];
    struct ds_structure *structure = NULL;

    if (!type)
        structure = ds_read_linear(builder, section, stepping);
    else if (type == &ds_plugin_type)
        structure = ds_read_plugin(builder, section, find_unchanged(builder, section));
    else
        structure = create(section, type, find_unchanged(builder, section));

    ds_section_read(section, &structure_params[SUBSTEPS], least_substeps);
    if (structure)
        read_initial(section, structure, q, v);
    else
        ds_section_accept(section, "initial");
    ds_section_close(section);
    return structure;
}

struct ds_structure *ds_read_structure(const struct ds_builder *builder, struct ds_section *section,
                                       double *q, double *v, int *least_substeps)
{
    return read_any(builder, section, q, v, least_substeps, &(struct ds_stepping){0});
}

int ds_read_port(struct ds_section *section, const struct ds_param *param,
                 const struct ds_structure *structure)
{
    const char *names[DS_MAX_PORTS + 1] = {0};

    if (!structure) {
        ds_read_text(section, param);
        return -1;
    }
    for (size_t i = 0; i < structure->port_count; i++)
        names[i] = structure->ports[i].name;
    return ds_read_choice(section, param, names);
}

int ds_read_destination(struct ds_builder *builder, struct ds_section *section)
{
    const struct ds_body *body = builder->plan->model.body;
    int port = ds_read_port(section, &ds_destination_params[PORT], body ? body->structure : NULL);
    bool has_unit = ds_section_has(section, "unit");
    bool has_port = ds_section_has(section, "port");

    section->units_unknown =
        !ds_section_read(section, &ds_destination_params[UNIT], &section->units.U) || !has_unit;

    if (has_port && !body && !builder->model_failed)
        ds_section_problem(section, "port",
                           "the test has no model; give a unit instead, and name "
                           "this signal in an output's source");
    else if (!has_port && !has_unit && !section->malformed)
        ds_section_problem(section, NULL, "give the port of the model that it loads, or its unit");
    if (!body || port < 0)
        return -1;

    struct ds_unit load = ds_unit_load(ds_unit_of(body->structure->ports[port].unit, NULL));

    if (!section->units_unknown && !ds_unit_matches(section->units.U, load))
        ds_section_problem(section, "unit", "its port takes %s", ds_unit_words(load).text);
    section->units.U = load;
    section->units_unknown = false;
    return port;
}

void ds_read_model(struct ds_builder *builder)
{
    struct ds_section section = ds_section_open(&builder->root, "model");
    struct ds_model_plan *model = &builder->plan->model;
    struct ds_stepping stepping = {0};
    double period = builder->plan->period;
    int substeps = 1;
    struct ds_error error;

    if (!section.node)
        return;

    struct ds_structure *structure =
        read_any(builder, &section, model->q, model->v, &substeps, &stepping);

    if (structure) {
        model->body =
            stepping.integrator == DS_INTEGRATOR_KR_ALPHA
                ? ds_body_create_kr_alpha(structure, period, stepping.spectral_radius, &error)
                : ds_body_create(structure, (struct ds_port_list){0}, period, substeps, &error);
        if (!model->body)
            ds_section_problem(&section, NULL, "%s", error.message);
    }
    builder->model_failed = !model->body;
}

void ds_declare_model(struct ds_builder *builder)
{
    const struct ds_body *body = builder->plan->model.body;
    struct ds_structure_signal signals[DS_MAX_STRUCTURE_SIGNALS];
    size_t count = body ? ds_structure_list_signals(body->structure, signals) : 0;

    ds_begin_stage(builder, DS_STAGE_MODEL);
    for (size_t i = 0; i < count; i++)
        ds_declare_signal(builder, &builder->root, signals[i].name,
                          (struct ds_traits){signals[i].unit, .unfaded = true});
}
