/* Tries a compensation on one link of a test: its settings, and whether the loop bears them. */
#ifndef DS_PROCEDURE_IDENTIFY_TRYOUT_H
#define DS_PROCEDURE_IDENTIFY_TRYOUT_H

#include "procedure/identify/findings.h"
#include "stability/guard.h"

struct ds_tryout {
    const struct ds_test *test; /* with the rig as it was measured */
    size_t link;
    char section[DS_PATH_SIZE]; /* the link's */
};

void ds_tryout_add_changes(const struct ds_tryout *tryout,
                           const struct ds_identify_compensation *compensation, json_t *changes);

/* With the loop closed, and without the delay that the test adds on purpose. */
enum ds_guard_verdict ds_tryout_judge(const struct ds_tryout *tryout,
                                      const struct ds_identify_compensation *compensation,
                                      struct ds_error *why);

/* Warns if another link had to be open for that. */
void ds_tryout_note_others(const struct ds_tryout *tryout, struct ds_identify_findings *findings);

#endif
