/* What the doctor finds: an array of {check, level, message, remedy}. */
#ifndef DS_CTL_DIAGNOSE_FINDINGS_H
#define DS_CTL_DIAGNOSE_FINDINGS_H

#include <jansson.h>

enum ds_level {
    DS_LEVEL_OK,
    DS_LEVEL_WARNING, /* a test runs, but less well or less safely than it could */
    DS_LEVEL_PROBLEM, /* this rig does not run, or its runs are lost */
};

struct ds_finding {
    json_t *findings;
    const char *check;
};

/* Each adds a finding. One that is not ok then gets its ds_advise. */
void ds_find(struct ds_finding finding, enum ds_level level, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void ds_advise(struct ds_finding finding, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* For an error's message, which has its remedy after the last semicolon, or else `remedy`. */
void ds_find_error(struct ds_finding finding, enum ds_level level, const char *message,
                   const char *remedy);

long long ds_findings_count(const json_t *findings, enum ds_level level);
void ds_findings_print(const json_t *findings);

#endif
