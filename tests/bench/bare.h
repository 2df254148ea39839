/* The baselines of modal.c, as runners over the chain's own numbers. */
#ifndef DS_TESTS_BENCH_BARE_H
#define DS_TESTS_BENCH_BARE_H

#include "tests/bench/chain.h"

#define ROWS (BRACED + 3) /* those, the roof, the ground's load, and one to make them even */

/*
 * The bare loops: each mode's exact recurrence for a held load. The compiler vectorises a loop over
 * these arrays, which makes it twice as quick as one over an array of modes.
 */
struct bare {
    struct modes {
        double q[MODES], v[MODES];
        double qq[MODES], qv[MODES], qu[MODES], vq[MODES], vv[MODES], vu[MODES];
        double roof[MODES];
    } modes;
    double roof;
    long step;

    const struct ds_structure *elements;
    double shapes[MODES][ROWS];
    double x[ROWS], v[ROWS], z[DS_MAX_INTERNAL];
};

/* With `premultiplied`, a mode's load is the ground's acceleration itself. */
struct bare *make_bare(const struct ds_structure *structure, bool premultiplied);

void run_bare(void *context, int steps);
void run_one_pass(void *context, int steps);

#endif
