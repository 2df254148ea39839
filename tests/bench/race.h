/* Times dynsub and a baseline in turns, and prints the result as a row for run.sh. */
#ifndef DS_TESTS_BENCH_RACE_H
#define DS_TESTS_BENCH_RACE_H

#include <stdbool.h>
#include <stddef.h>

#define RACE_ROUNDS 201

struct runner {
    void (*run)(void *context, int steps);
    void *context;
};

/* The medians over the rounds: ns a step, and the rounds' own ratios. */
struct result {
    double ours, theirs, ratio;
};

/* On the thread's own clock, which leaves out the time that other processes take. */
struct result race(struct runner ours, struct runner theirs, int steps, int rounds);

/* Single steps, each after a real sleep, and with the caches filled by other memory. */
struct result race_cold(struct runner ours, struct runner theirs);

/* `baseline` follows its time. A target of 0 is none. */
void race_print(const char *what, struct result result, const char *baseline, double target);

double race_median(double *values, size_t count);

#endif
