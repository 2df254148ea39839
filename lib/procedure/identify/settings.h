/* The settings that an identification writes, as changes: see findings.h. */
#ifndef DS_PROCEDURE_IDENTIFY_SETTINGS_H
#define DS_PROCEDURE_IDENTIFY_SETTINGS_H

#include "procedure/identify/findings.h"

#define DS_IDENTIFY_WARN(findings, ...)                                                            \
    json_array_append_new((findings)->warnings, json_sprintf(__VA_ARGS__))

void ds_identify_set_text(json_t *changes, const char *section, const char *key, const char *text);

/* With six digits and its unit, which may be empty. */
void ds_identify_set_number(json_t *changes, const char *section, const char *key, double value,
                            const char *unit);

/* If the test states it. */
void ds_identify_remove(const struct ds_test *test, json_t *changes, const char *section,
                        const char *key);

/* Each of these adds to the findings' changes, or warns that it cannot. */

void ds_identify_set_actuator(const struct ds_test *test, const struct ds_identify_design *design,
                              struct ds_identify_findings *findings);

void ds_identify_set_responses(const struct ds_test *test, const struct ds_identify_design *design,
                               const struct ds_identify_sweep *sweep,
                               struct ds_identify_findings *findings);

/* After the other two, with which it checks the loop. `link` is from its command to its position.
 */
void ds_identify_set_compensation(const struct ds_test *test,
                                  const struct ds_identify_design *design,
                                  const struct ds_lag_fit *link, struct ds_identify_band tune,
                                  struct ds_identify_findings *findings);

#endif
