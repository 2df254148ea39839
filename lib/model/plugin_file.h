/*
 * A shared object, loaded so that the loop can call it: bound, in memory, and from a private copy,
 * so that writing over the file cannot touch a running test. Not for the loop thread.
 */
#ifndef DS_MODEL_PLUGIN_FILE_H
#define DS_MODEL_PLUGIN_FILE_H

#include <limits.h>
#include <sys/stat.h>

#include "base/error.h"

struct ds_plugin_file {
    char path[PATH_MAX];
    struct stat status; /* when it was read */
    int copy;
    void *handle; /* for dlsym */
};

/* After a failure there is nothing to close. */
bool ds_plugin_file_open(struct ds_plugin_file *file, const char *path, struct ds_error *error);
void ds_plugin_file_close(struct ds_plugin_file *file);

/* Whether its path now holds something else. */
bool ds_plugin_file_is_stale(const struct ds_plugin_file *file);

#endif
