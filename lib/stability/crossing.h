/* Where stability changes along a line through the parameters. */
#ifndef DS_STABILITY_CROSSING_H
#define DS_STABILITY_CROSSING_H

#include "stability/system.h"
#include "stability/workers.h"

#define DS_MAX_CROSSINGS 256

enum ds_crossing_kind {
    DS_CROSSING_HOPF,
    DS_CROSSING_REAL,
    DS_CROSSING_NEUTRAL
};

const char *ds_crossing_kind_name(enum ds_crossing_kind kind);

struct ds_crossing {
    double t;
    enum ds_crossing_kind kind;
    double omega;      /* rad/s; NaN unless it is a Hopf point */
    bool stable_below; /* and so unstable above, or the other way round */
};

/* A place on a line. Where the test is refused there, `valid` is false and the error says why. */
struct ds_place {
    double t;
    bool valid;
    struct ds_verdict verdict;
};

/* False only if the count did not converge. */
bool ds_line_judge(const struct ds_line *line, double t, struct ds_place *place,
                   struct ds_error *error);

/* A crossing between two places, of which just one is stable, to about ten digits. */
bool ds_line_locate(const struct ds_line *line, struct ds_place a, struct ds_place b,
                    struct ds_crossing *crossing, struct ds_error *error);

/* How hard to look: at this many even cells, halved this often where a change could hide. */
struct ds_effort {
    size_t cells;
    int halvings;
    const struct ds_workers *workers; /* may be NULL */
};

struct ds_sweep {
    double from, to;         /* what was covered: the range without its refused ends */
    struct ds_error refusal; /* why an end was left out; or empty */
    bool stable_at_from;
    bool fragile; /* somewhere it is stable only because a delay is exactly zero */
    size_t count;
    struct ds_crossing crossings[DS_MAX_CROSSINGS]; /* ascending */
};

/* Every change of stability from `from` up to `to`. Fails if all, or a middle part, is refused. */
bool ds_line_sweep(const struct ds_line *line, double from, double to, struct ds_effort effort,
                   struct ds_sweep *sweep, struct ds_error *error);

/*
 * The first change on the way from `start` to `start + reach`, which may be negative. It feels its
 * way out in growing steps, so the reach may be generous. Without one, crossing->t is NaN, and
 * `reach` is cut to where the test is not refused.
 */
bool ds_line_nearest(const struct ds_line *line, double start, double *reach,
                     struct ds_effort effort, struct ds_crossing *crossing, struct ds_error *error);

#endif
