/*
 * The equations of a small structure that holds nothing but springs, given as numbers. They stay
 * numbers through a join, so the whole is evaluated, and stepped, with no call to its parts.
 *
 * Spring s stretches by d = sum of shape[i][s] q[i], and pulls with c d' + k d + k3 d^3.
 */
#ifndef DS_MODEL_SPRINGS_H
#define DS_MODEL_SPRINGS_H

#include <stddef.h>

#define DS_MAX_SPRINGS 2
#define DS_MAX_SPRUNG 2 /* coordinates */

/* A number for each spring, or for each coordinate. */
typedef double ds_pair __attribute__((vector_size(2 * sizeof(double)), aligned(sizeof(double))));

/* Those beyond the count are all zeros. */
struct ds_springs {
    size_t count;
    ds_pair c, k, k3;
    ds_pair shape[DS_MAX_SPRUNG];
};

#endif
