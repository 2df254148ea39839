/* The chain of equal storeys that modal.c times. Any failure ends the program. */
#ifndef DS_TESTS_BENCH_CHAIN_H
#define DS_TESTS_BENCH_CHAIN_H

#include <stdlib.h>

#include "setup/test.h"

#define MODES 1000
#define MASS 1e3       /* kg of a floor */
#define STOREY 1e9     /* N/m */
#define BY_MASS 0.1    /* Rayleigh's factors, 1/s */
#define BY_STOREY 1e-4 /* and s */
#define PERIOD 1e-3

#define BRACED 25 /* storeys from the ground, each with a yielding brace and a damper */

/* The ground's acceleration, held over a step so that every method is exact for it. */
static inline double shaking(long step)
{
    return (double)(labs(step % 400 - 200) - 100) / 50;
}

_Noreturn void give_up(const char *why);
void *allocate(size_t bytes);

/* With elements in so many storeys. */
struct ds_test *read_chain(int braced);

#endif
