/*
 * A user's structure from a shared object: include/dynsub/plugin.h, adapted to model/structure.h.
 * Opening one runs its code, so the caller decides which paths may be opened. Not for the loop
 * thread. An open plug-in is immutable, and any thread may create structures from it.
 */
#ifndef DS_MODEL_PLUGIN_H
#define DS_MODEL_PLUGIN_H

#include "include/dynsub/plugin.h"
#include "model/plugin_file.h"
#include "model/structure.h"

struct ds_plugin_module {
    struct ds_plugin_file file;
    const struct ds_plugin *plugin;
    struct ds_param params[DS_PLUGIN_MAX_PARAMETERS + 1]; /* fills an array of doubles */
    atomic_int sharers;                                   /* beside its first owner */
};

/* Its one parameter names the plug-in. It has no `create`. */
extern const struct ds_structure_type ds_plugin_type;

struct ds_plugin_module *ds_plugin_open(const char *path, struct ds_error *error);

/* Its code stays until the last of its structures is destroyed too. */
void ds_plugin_close(struct ds_plugin_module *module);

struct ds_structure *ds_plugin_create(struct ds_plugin_module *module,
                                      const double values[DS_PLUGIN_MAX_PARAMETERS],
                                      struct ds_error *error);

/* plugin_table.c. Checks all that the plug-in declares, and fills the module's params. */
bool ds_plugin_read_tables(struct ds_plugin_module *module, struct ds_error *error);

#endif
