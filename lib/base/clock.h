/* The monotonic clock, for patience and progress. The loop keeps its own, in nanoseconds. */
#ifndef DS_BASE_CLOCK_H
#define DS_BASE_CLOCK_H

#include <time.h>

static inline double ds_clock_seconds(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

#endif
