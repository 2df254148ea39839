/* The kinds of starting file, each made from a shipped one. */
#ifndef DS_CTL_INIT_KINDS_H
#define DS_CTL_INIT_KINDS_H

#include "ctl/init/shipped.h"

#define DS_INIT_MAX_FILES 4

struct ds_init_kind {
    const char *name; /* its file is NAME.yaml, unless the user says otherwise */
    const char *summary;
    const char *files[DS_INIT_MAX_FILES + 1]; /* shipped: that file, and those that it needs */
    const char *next[4];                      /* commands to try, with FILE for its path */
};

/* Ends with a row of zeros. */
extern const struct ds_init_kind ds_init_kinds[];
extern const char *const ds_init_kind_names[];

const struct ds_shipped_file *ds_init_shipped(const char *name);

/*
 * The kind's own file. Where its comments name shipped files, they now name what init writes, and
 * this one `word`. The caller frees the text.
 */
char *ds_init_text(const struct ds_init_kind *kind, const char *word);

#endif
