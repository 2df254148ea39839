/* The branches that one dsctl branch follows: the test's own, and those to compare with it. */
#ifndef DS_CTL_STABILITY_BRANCHES_H
#define DS_CTL_STABILITY_BRANCHES_H

#include "ctl/stability/analysis.h"
#include "ctl/stability/diagram.h"

#define DS_BRANCHES_MAX_PLACES 64

/* One branch: of the test as given, or with the change of one --compare. */
struct ds_variant {
    char label[DS_TEXT_SIZE], key[DS_TEXT_SIZE]; /* in text, and in the picture */
    struct ds_test *changed;                     /* NULL for the first */
    struct ds_subject subject;
    struct ds_line line;
    struct ds_branch_request request;
    struct ds_branch branch;
    struct ds_stretch judged;
    struct ds_stretches stable;
    struct ds_workers workers;
    bool followed;
    struct ds_error error;
};

/* The caller fills this in, but of each variant only the texts and `changed`. */
struct ds_branches {
    struct ds_analysis analysis;
    struct ds_interval range;
    struct ds_signal coordinate;
    double start, max_amplitude; /* the second may be NaN */
    size_t place_count;
    double places[DS_BRANCHES_MAX_PLACES]; /* where every orbit is wanted */
    size_t count;
    struct ds_variant variants[DS_DIAGRAM_MAX_CURVES];
};

/* Follows each from its crossing nearest to `start`, and judges the equilibrium beside it. */
bool ds_branches_follow(struct ds_branches *branches, struct ds_error *error);

/* The greatest amplitude that a diagram should show. */
double ds_branches_height(const struct ds_branches *branches);

/* What a diagram of that height shows of the parameter. An infinite one shows all. */
struct ds_stretch ds_branches_view(const struct ds_branches *branches, double height);

/* Closes the analysis too. */
void ds_branches_release(struct ds_branches *branches);

#endif
