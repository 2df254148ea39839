#include "daemon/record/stall.h"

#include <math.h>
#include <unistd.h>

#include "base/clock.h"

#define JOIN_USEC 1000

void ds_stall_note(struct ds_stall *stall, double lag)
{
    stall->since = ds_clock_seconds() - lag;
}

void ds_stall_clear(struct ds_stall *stall)
{
    stall->since = 0;
}

double ds_stall_age(const struct ds_stall *stall)
{
    double since = stall->since;

    return since > 0 ? ds_clock_seconds() - since : 0;
}

bool ds_stall_join(const struct ds_stall *stall, pthread_t thread, double patience)
{
    while (pthread_tryjoin_np(thread, NULL) != 0) {
        if (ds_stall_age(stall) > patience) {
            pthread_detach(thread);
            return false;
        }
        usleep(JOIN_USEC);
    }
    return true;
}

void ds_doze(pthread_cond_t *wake, pthread_mutex_t *lock, double seconds)
{
    double whole = 0;
    double part = modf(ds_clock_seconds() + seconds, &whole);
    struct timespec until = {(time_t)whole, (long)(part * 1e9)};

    pthread_cond_clockwait(wake, lock, CLOCK_MONOTONIC, &until);
}
