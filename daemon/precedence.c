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

void ds_precedence_review(struct ds_precedence *precedence, uint64_t now_usec)
{
    if (now_usec - precedence->since_usec < PERIOD_USEC)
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
