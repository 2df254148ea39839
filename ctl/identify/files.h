/* What an identification leaves in its folder, and its result. */
#ifndef DS_CTL_IDENTIFY_FILES_H
#define DS_CTL_IDENTIFY_FILES_H

#include "ctl/call.h"
#include "procedure/identify/findings.h"

struct ds_identified {
    const struct ds_test *test;
    struct ds_identify_design design;
    struct ds_identify_sweep sweep;
    struct ds_identify_findings findings; /* without a model or changes after a failure */
};

/* Gain, phase and coherence. `source` names the measurement in the figure's stamp. */
bool ds_identified_plot(const struct ds_identified *identified, const char *source,
                        const char *path, struct ds_error *error);

/* A row for each frequency and input. */
bool ds_identified_table(const struct ds_identified *identified, const char *path,
                         struct ds_error *error);

/* The test with the changes. */
bool ds_identified_test(const struct ds_identified *identified, const char *path,
                        struct ds_error *error);

/* The changes as NAME=VALUE, one a line. */
bool ds_identified_changes(const struct ds_identified *identified, const char *path,
                           struct ds_error *error);

/* Continuous from one sound point to the next, in degrees; NaN for the others. */
void ds_identified_phases(const struct ds_identified *identified, size_t channel, double *phases);

json_t *ds_identified_describe(const struct ds_identified *identified);
void ds_identified_print(const json_t *result);

#endif
