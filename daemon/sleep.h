/*
 * How the loop waits for a deadline: asleep, and then perhaps spinning on the clock, which takes
 * the kernel's wake-up out of the tick's jitter. All is real-time safe, and in ns of the monotonic
 * clock.
 *
 * The kernel stalls a real-time thread that takes more than its share of a processor. So the spin
 * gives way to a rest after each tick, however long that tick took.
 */
#ifndef DS_DAEMON_SLEEP_H
#define DS_DAEMON_SLEEP_H

#include <errno.h>
#include <stdint.h>
#include <time.h>

#define DS_NS 1000000000
#define DS_SHARE_MARGIN 0.2
#define DS_LEAST_REST_NS 20000 /* a shorter sleep is all spent in the scheduler */

struct ds_sleep {
    int64_t spin_ns, rest_ns;
};

static inline int64_t ds_now_ns(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * DS_NS + now.tv_nsec;
}

/* For the share of a processor that the kernel allows. */
static inline int64_t ds_sleep_rest(double period_ns, double share)
{
    int64_t rest = (int64_t)(period_ns * (1 - share + DS_SHARE_MARGIN));

    return rest > DS_LEAST_REST_NS ? rest : DS_LEAST_REST_NS;
}

/* When the sleep ends, after a tick that was done at `done`. */
static inline int64_t ds_sleep_end(const struct ds_sleep *sleep, int64_t done, int64_t deadline)
{
    int64_t rested = done + sleep->rest_ns;
    int64_t early = deadline - sleep->spin_ns;

    return rested > deadline ? deadline : rested > early ? rested : early;
}

/* Gives the time, which is the deadline or later. */
static inline int64_t ds_sleep_until(const struct ds_sleep *sleep, int64_t done, int64_t deadline)
{
    int64_t now = ds_sleep_end(sleep, done, deadline);
    struct timespec end = {now / DS_NS, now % DS_NS};

    while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &end, NULL) == EINTR)
        continue;
    do
        now = ds_now_ns();
    while (now < deadline);
    return now;
}

#endif
