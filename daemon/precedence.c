#include "daemon/precedence.h"

#include <sched.h>
#include <time.h>

#define PERIOD_USEC 100000
#define BUSY 0.5 /* of a period */

/* Less, since an ordinary thread under a flood gets only its share of the processor. */
#define CALM 0.2

static uint64_t worked_usec(void)
{
    struct timespec time;

    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (uint64_t)time.tv_sec * 1000000 + (uint64_t)time.tv_nsec / 1000;
}

/* No thread or process that it starts inherits this. */
static bool schedule(bool first)
{
    return sched_setscheduler(0, (first ? SCHED_RR : SCHED_OTHER) | SCHED_RESET_ON_FORK,
                              &(struct sched_param){.sched_priority = first}) == 0;
}

/*
 * The kernel counts all real-time threads of a processor together. On the loop's, the server could
 * fill the share that the loop leaves, and the kernel would then stall them both.
 */
static bool spares_loop(const struct ds_realtime *realtime)
{
    return realtime->fifo && realtime->priority > 1 && realtime->apart;
}

void ds_precedence_review(struct ds_precedence *precedence, const struct ds_realtime *realtime,
                          uint64_t now_usec)
{
    if (!spares_loop(realtime) || now_usec - precedence->since_usec < PERIOD_USEC)
        return;

    uint64_t worked = worked_usec();
    double part =
        (double)(worked - precedence->worked_usec) / (double)(now_usec - precedence->since_usec);
    bool deserved = part < (precedence->held ? BUSY : CALM);

    if (deserved != precedence->held && schedule(deserved))
        precedence->held = deserved;
    precedence->since_usec = now_usec;
    precedence->worked_usec = worked;
}
