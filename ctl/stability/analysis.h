/* What the commands of the stability analysis share: their subject, ranges, and workers. */
#ifndef DS_CTL_STABILITY_ANALYSIS_H
#define DS_CTL_STABILITY_ANALYSIS_H

#include "ctl/configuration.h"
#include "stability/system.h"
#include "stability/workers.h"

extern const struct ds_option ds_option_ideal, ds_option_about, ds_option_over, ds_option_range;

/* What such a command puts first in its DS_USES. */
/* clang-format off */
#define DS_ANALYSIS_USES \
    DS_CONFIGURATION_USES, \
    {&ds_option_ideal, .help = "Analyse the continuous equations with their delays, as the " \
                               "papers do, rather than the loop as it runs."}, \
    {&ds_option_about, .help = "Seek the equilibrium from this coordinate's value, as in " \
                               "specimen.theta=180deg. Default: from rest."}
/* clang-format on */

struct ds_analysis {
    struct ds_test *test;
    struct ds_subject subject;
    struct ds_workers workers; /* on every core; with progress if standard error is a terminal */
    double began, shown;       /* s; of that progress */
};

/* These give false after noting the failure in the call. The analysis must not move once open. */
bool ds_analysis_open(struct ds_call *call, struct ds_analysis *analysis);
void ds_analysis_close(struct ds_analysis *analysis);

struct ds_interval {
    const struct ds_setting *setting; /* its full name, unit and present value */
    double from, to;                  /* from < to; both NaN if the range was not given */
};

/* Reads a pair of options like --over NAME and --range A:B. One end's unit serves for both. */
bool ds_analysis_interval(struct ds_call *call, const struct ds_analysis *analysis,
                          const struct ds_option *over, const struct ds_option *range,
                          struct ds_interval *interval);

/* A result's member `measured`: null for a band of all zeros. */
json_t *ds_analysis_describe_band(const struct ds_measured_band *band);

/* Prints what a result with that member rests on. */
void ds_analysis_print_band(const json_t *result);

#endif
