#include "model/plugin.h"

#include <assert.h>
#include <dlfcn.h>
#include <math.h>
#include <stdlib.h>

#define SYMMETRY 1e-9 /* of the two diagonal entries' geometric mean */

static_assert(DS_PLUGIN_MAX_COORDINATES <= DS_MAX_COORDINATES &&
                  DS_PLUGIN_MAX_PORTS <= DS_MAX_PORTS &&
                  DS_PLUGIN_MAX_INTERNAL <= DS_MAX_INTERNAL &&
                  DS_PLUGIN_MAX_SIGNALS <= DS_MAX_EXTRA_SIGNALS,
              "the installed header promises these sizes");

struct adapter {
    struct ds_structure base;
    struct ds_structure_ops ops;
    struct ds_plugin_module *module;
    const struct ds_plugin *plugin;
    void *data;
    double p[DS_PLUGIN_MAX_PARAMETERS];
};

static const struct ds_param params[] = {
    {"plugin",
     "The bare name of an installed plug-in; or, in a file on your own command line, the path of "
     "its shared object.",
     0, .kind = DS_PARAM_TEXT},
    {0},
};

const struct ds_structure_type ds_plugin_type = {
    .name = "plugin",
    .help = "A structure of your own, from a shared object. Its further keys, its ports and its "
            "signals are those that it declares; 'dsctl init plugin' writes an example.",
    .params = params,
};

static bool find_plugin(struct ds_plugin_module *module, struct ds_error *error)
{
    module->plugin = dlsym(module->file.handle, "dynsub_plugin");
    return module->plugin ||
           DS_FAIL(error, "it has no symbol dynsub_plugin; include <dynsub/plugin.h>, and define "
                          "'const struct ds_plugin dynsub_plugin'");
}

struct ds_plugin_module *ds_plugin_open(const char *path, struct ds_error *error)
{
    struct ds_plugin_module *module = calloc(1, sizeof *module);

    ds_error_set(error, "out of memory");
    if (module && ds_plugin_file_open(&module->file, path, error)) {
        if (find_plugin(module, error) && ds_plugin_read_tables(module, error))
            return module;
        ds_plugin_file_close(&module->file);
    }
    free(module);
    ds_error_prefix(error, "%s", path);
    return NULL;
}

void ds_plugin_close(struct ds_plugin_module *module)
{
    if (module->sharers-- > 0)
        return;

    ds_plugin_file_close(&module->file);
    free(module);
}

static struct ds_plugin_state state_of(const struct adapter *adapter,
                                       const struct ds_motion *motion)
{
    return (struct ds_plugin_state){.p = adapter->p,
                                    .data = adapter->data,
                                    .t = motion->t,
                                    .q = motion->q,
                                    .v = motion->v,
                                    .z = motion->z};
}

/* The structure's constant part is M at rest. */
static void vary_mass(const struct adapter *adapter, const struct ds_plugin_state *state,
                      struct ds_terms *terms)
{
    double M[DS_PLUGIN_MAX_COORDINATES * DS_PLUGIN_MAX_COORDINATES];
    size_t n = adapter->base.size;

    memset(M, 0, n * n * sizeof *M);
    adapter->plugin->mass(state, M);
    for (size_t i = 0; i < n; i++) {
        for (size_t j = 0; j < n; j++)
            terms->mass[i][j] = M[i * n + j] - adapter->base.mass[i][j];
    }
}

static void dynamics(const struct ds_structure *structure, const struct ds_motion *motion,
                     struct ds_terms *terms)
{
    const struct adapter *adapter = (const struct adapter *)structure;
    struct ds_plugin_state state = state_of(adapter, motion);

    memset(terms->f, 0, structure->size * sizeof *terms->f);
    memset(terms->z_rate, 0, structure->internal * sizeof *terms->z_rate);
    adapter->plugin->dynamics(&state, terms->f, terms->z_rate);
    if (structure->varying)
        vary_mass(adapter, &state, terms);
}

static void signals(const struct ds_structure *structure, const struct ds_motion *motion,
                    double *values)
{
    const struct adapter *adapter = (const struct adapter *)structure;
    struct ds_plugin_state state = state_of(adapter, motion);

    state.a = motion->a;
    memset(values, 0, structure->extra_count * sizeof *values);
    adapter->plugin->signals(&state, values);
}

/* The plug-in gets the old z apart from the new, so the order of its statements cannot matter. */
static void commit(const struct ds_structure *structure, const struct ds_motion *motion, double *z)
{
    const struct adapter *adapter = (const struct adapter *)structure;
    struct ds_plugin_state state = state_of(adapter, motion);
    double before[DS_PLUGIN_MAX_INTERNAL];

    memcpy(before, z, structure->internal * sizeof *z);
    state.z = before;
    adapter->plugin->commit(&state, z);
}

static void release(struct ds_structure *structure)
{
    struct adapter *adapter = (struct adapter *)structure;

    if (adapter->data && adapter->plugin->destroy)
        adapter->plugin->destroy(adapter->data);
    ds_plugin_close(adapter->module);
}

static void declare(struct adapter *adapter)
{
    static const char *const notices[] = {"its modes and its sub-steps are found with its internal "
                                          "states held; 'dsctl stability' includes them",
                                          NULL};
    const struct ds_plugin *plugin = adapter->plugin;
    struct ds_structure *base = &adapter->base;

    adapter->ops = (struct ds_structure_ops){.dynamics = dynamics,
                                             .signals = signals,
                                             .release = release,
                                             .commit = plugin->commit ? commit : NULL};
    base->ops = &adapter->ops;
    for (size_t i = 0; i < plugin->coordinate_count; i++) {
        const struct ds_plugin_coordinate *row = &plugin->coordinates[i];
        struct ds_coordinate added = {{row->position, row->velocity, row->acceleration}, row->unit};

        ds_structure_add_coordinate(base, added, i < DS_PLUGIN_MAX_PORTS ? row->position : NULL);
    }
    for (size_t i = 0; i < plugin->signal_count; i++) {
        const struct ds_plugin_signal *row = &plugin->signal_table[i];

        base->extras[i] = (struct ds_extra_signal){row->name, row->unit ? row->unit : ""};
    }
    base->extra_count = plugin->signal_count;
    base->internal = plugin->internal_count;
    base->analysed = plugin->internal_count - plugin->memory_count;
    base->hysteretic = plugin->memory_count > 0;
    base->notices = base->analysed ? notices : NULL;
    base->varying = plugin->flags & DS_PLUGIN_VARYING_MASS ? base->size : 0;
}

static bool prepare(struct adapter *adapter, struct ds_error *error)
{
    char message[DS_TEXT_SIZE] = "";
    void *data = NULL;

    if (adapter->plugin->create &&
        adapter->plugin->create(adapter->p, &data, message, sizeof message - 1) != 0)
        return DS_FAIL(error, "the plug-in refuses these values%s%s", *message ? ": " : "",
                       message);

    adapter->data = data;
    return true;
}

static bool take_mass(struct adapter *adapter, const struct ds_motion *rest, struct ds_error *error)
{
    double M[DS_PLUGIN_MAX_COORDINATES * DS_PLUGIN_MAX_COORDINATES] = {0};
    struct ds_plugin_state state = state_of(adapter, rest);
    size_t n = adapter->base.size;

    adapter->plugin->mass(&state, M);
    for (size_t i = 0; i < n; i++) {
        for (size_t j = 0; j <= i; j++) {
            double entry = M[i * n + j];
            double mirrored = M[j * n + i];

            if (!isfinite(entry) || !isfinite(mirrored) || (i == j && entry < 0))
                return DS_FAIL(error, "the plug-in's M[%zu][%zu] is negative or not finite at rest",
                               i, j);
            if (fabs(entry - mirrored) > SYMMETRY * sqrt(fabs(M[i * n + i] * M[j * n + j])))
                return DS_FAIL(error,
                               "the plug-in's mass matrix is not symmetric: M[%zu][%zu] is %g, but "
                               "M[%zu][%zu] is %g; set both",
                               i, j, entry, j, i, mirrored);
            adapter->base.mass[i][j] = adapter->base.mass[j][i] = entry;
        }
    }
    return true;
}

static bool check_rest(const struct ds_structure *structure, const struct ds_motion *rest,
                       struct ds_error *error)
{
    struct ds_terms terms;

    dynamics(structure, rest, &terms);
    for (size_t i = 0; i < structure->size; i++) {
        if (!isfinite(terms.f[i]))
            return DS_FAIL(error, "the plug-in's f[%zu] is not finite at rest", i);
    }
    for (size_t i = 0; i < structure->internal; i++) {
        if (!isfinite(terms.z_rate[i]))
            return DS_FAIL(error, "the plug-in's g[%zu] is not finite at rest", i);
    }
    return true;
}

struct ds_structure *ds_plugin_create(struct ds_plugin_module *module,
                                      const double values[DS_PLUGIN_MAX_PARAMETERS],
                                      struct ds_error *error)
{
    static const double zeros[DS_PLUGIN_MAX_COORDINATES + DS_PLUGIN_MAX_INTERNAL];
    const struct ds_motion rest = {.q = zeros, .v = zeros, .z = zeros};
    struct adapter *adapter = ds_structure_allocate(sizeof *adapter, NULL, error);

    if (!adapter)
        return NULL;

    module->sharers++;
    adapter->module = module;
    adapter->plugin = module->plugin;
    memcpy(adapter->p, values, sizeof adapter->p);
    declare(adapter);
    if (prepare(adapter, error) && take_mass(adapter, &rest, error) &&
        check_rest(&adapter->base, &rest, error))
        return &adapter->base;

    ds_structure_destroy(&adapter->base);
    return NULL;
}
