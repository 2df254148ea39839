#include "tests/bench/race.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define COLD_ROUNDS 51
#define OTHER_BYTES ((size_t)96 << 20) /* more than any cache holds */
#define LINE 64

static double now_ns(clockid_t clock)
{
    struct timespec now;

    clock_gettime(clock, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

double race_median(double *values, size_t count)
{
    qsort(values, count, sizeof *values, ascending);
    return values[count / 2];
}

static struct result sum_up(double *ours, double *theirs, size_t rounds)
{
    double ratios[RACE_ROUNDS];

    for (size_t i = 0; i < rounds; i++)
        ratios[i] = ours[i] / theirs[i];
    return (struct result){race_median(ours, rounds), race_median(theirs, rounds),
                           race_median(ratios, rounds)};
}

static double time_steps(struct runner runner, int steps, clockid_t clock)
{
    double start = now_ns(clock);

    runner.run(runner.context, steps);
    return (now_ns(clock) - start) / steps;
}

struct result race(struct runner ours, struct runner theirs, int steps, int rounds)
{
    double times[2][RACE_ROUNDS];

    for (int i = 0; i < rounds; i++) {
        times[0][i] = time_steps(ours, steps, CLOCK_THREAD_CPUTIME_ID);
        times[1][i] = time_steps(theirs, steps, CLOCK_THREAD_CPUTIME_ID);
    }
    return sum_up(times[0], times[1], (size_t)rounds);
}

/* The thread's own clock takes a system call, which is longer than a step. */
static double time_cold(struct runner runner, volatile char *other)
{
    for (size_t i = 0; i < OTHER_BYTES; i += LINE)
        other[i]++;
    nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    now_ns(CLOCK_MONOTONIC);
    return time_steps(runner, 1, CLOCK_MONOTONIC);
}

struct result race_cold(struct runner ours, struct runner theirs)
{
    char *other = calloc(OTHER_BYTES, 1);
    double times[2][COLD_ROUNDS];

    if (!other)
        abort();

    for (int i = 0; i < COLD_ROUNDS; i++) {
        times[0][i] = time_cold(ours, other);
        times[1][i] = time_cold(theirs, other);
    }
    free(other);
    return sum_up(times[0], times[1], COLD_ROUNDS);
}

static void print_time(double ns)
{
    if (ns < 1000)
        printf("%.0f ns", ns);
    else
        printf("%.3g us", ns / 1000);
}

void race_print(const char *what, struct result result, const char *baseline, double target)
{
    printf("%s\t", what);
    print_time(result.ours);
    putchar('\t');
    print_time(result.theirs);
    printf(" %s\t%.2f times\t", baseline, result.ratio);
    if (target > 0)
        printf("at most %g\t%s", target, result.ratio <= target ? "met" : "MISSED");
    putchar('\n');
}
