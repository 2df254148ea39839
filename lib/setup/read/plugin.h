/*
 * A section of the type plugin, and which shared objects a test may load. A bare name comes from
 * the folder that DYNSUB_PLUGIN_DIR names, or else from the installed one. A path is opened only
 * for the user's own file: over the socket it is refused, and in a run or in a daemon's text it
 * stands for its bare name. A test that is built from another shares what that has loaded.
 */
#ifndef DS_SETUP_READ_PLUGIN_H
#define DS_SETUP_READ_PLUGIN_H

#include "model/plugin.h"
#include "setup/builder.h"

/* Shares `unchanged` unless that is NULL. Gives NULL after a problem, and when gathering. */
struct ds_structure *ds_read_plugin(const struct ds_builder *builder, struct ds_section *section,
                                    struct ds_structure *unchanged);

#endif
