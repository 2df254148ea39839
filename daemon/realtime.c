#include "daemon/realtime.h"

#include <fcntl.h>
#include <linux/capability.h>
#include <malloc.h>
#include <math.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

#define STACK_BYTES ((size_t)512 * 1024)
#define AMPLE_LOCK_LIMIT ((rlim_t)256 * 1024 * 1024)
#define USUAL_SHARE 0.95
#define HEAP_SLACK_BYTES (4 * 1024 * 1024)

static rlim_t raise_limit(int resource)
{
    struct rlimit limit = {0};

    getrlimit((__rlimit_resource_t)resource, &limit);
    limit.rlim_cur = limit.rlim_max;
    setrlimit((__rlimit_resource_t)resource, &limit);
    return limit.rlim_max;
}

static bool may_exceed_lock_limit(void)
{
    struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
    struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {{0}};

    return syscall(SYS_capget, &header, sets) == 0 && (sets[0].effective & 1U << CAP_IPC_LOCK);
}

/* Under a tight limit the lock would succeed now, and make a later allocation fail. */
static bool lock_memory(void)
{
    /* One arena keeps the locked size small. Slack spares the loop the shoot-downs of unmapping. */
    mallopt(M_ARENA_MAX, 1);
    mallopt(M_TRIM_THRESHOLD, HEAP_SLACK_BYTES);
    mallopt(M_MMAP_THRESHOLD, HEAP_SLACK_BYTES);

    return (raise_limit(RLIMIT_MEMLOCK) >= AMPLE_LOCK_LIMIT || may_exceed_lock_limit()) &&
           mlockall(MCL_CURRENT | MCL_FUTURE) == 0;
}

static int hold_latency(void)
{
    const int32_t none = 0;
    int fd = open("/dev/cpu_dma_latency", O_WRONLY | O_CLOEXEC);

    if (fd >= 0 && write(fd, &none, sizeof none) != sizeof none) {
        close(fd);
        return -1;
    }
    return fd;
}

static double read_kernel_number(const char *path)
{
    char text[32] = "";
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    bool known = fd >= 0 && read(fd, text, sizeof text - 1) > 0;

    if (fd >= 0)
        close(fd);
    return known ? strtod(text, NULL) : NAN;
}

/* From Linux 6.12 ordinary tasks keep the usual part even where throttling is off. */
static double find_share(void)
{
    double share = read_kernel_number("/proc/sys/kernel/sched_rt_runtime_us") /
                   read_kernel_number("/proc/sys/kernel/sched_rt_period_us");

    return share >= 0 && share < USUAL_SHARE ? share : USUAL_SHARE;
}

int ds_realtime_start(const struct ds_realtime *realtime, pthread_t *thread, void *(*run)(void *),
                      void *context)
{
    struct sched_param parameters = {.sched_priority = realtime->priority};
    pthread_attr_t attributes;
    cpu_set_t cpus;
    sigset_t signals;

    CPU_ZERO(&cpus);
    CPU_SET((size_t)realtime->cpu, &cpus);
    sigfillset(&signals);

    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    pthread_attr_setaffinity_np(&attributes, sizeof cpus, &cpus);
    pthread_attr_setsigmask_np(&attributes, &signals);
    if (realtime->fifo) {
        pthread_attr_setinheritsched(&attributes, PTHREAD_EXPLICIT_SCHED);
        pthread_attr_setschedpolicy(&attributes, SCHED_FIFO);
        pthread_attr_setschedparam(&attributes, &parameters);
    }

    int failure = pthread_create(thread, &attributes, run, context);

    pthread_attr_destroy(&attributes);
    return failure;
}

static void *do_nothing(void *context)
{
    return context;
}

static bool can_start(const struct ds_realtime *realtime)
{
    pthread_t thread;

    return ds_realtime_start(realtime, &thread, do_nothing, NULL) == 0 &&
           pthread_join(thread, NULL) == 0;
}

bool ds_realtime_acquire(struct ds_realtime *realtime, int priority, int cpu,
                         struct ds_error *error)
{
    struct utsname kernel;
    cpu_set_t others;

    CPU_ZERO(&others);
    sched_getaffinity(0, sizeof others, &others);
    *realtime =
        (struct ds_realtime){.priority = priority, .cpu = cpu < 0 ? 0 : cpu, .latency_fd = -1};
    for (size_t i = 0; cpu < 0 && i < CPU_SETSIZE; i++)
        realtime->cpu = CPU_ISSET(i, &others) ? (int)i : realtime->cpu;
    if (!can_start(realtime))
        return DS_FAIL(error, "loop.cpu = %d: this process may not run there; the host has %ld",
                       realtime->cpu, sysconf(_SC_NPROCESSORS_ONLN));

    raise_limit(RLIMIT_RTPRIO);
    realtime->fifo = priority > 0;
    realtime->fifo = realtime->fifo && can_start(realtime);
    realtime->share = find_share();
    realtime->memory_locked = lock_memory();
    realtime->preempt_rt = uname(&kernel) == 0 && strstr(kernel.version, "PREEMPT_RT");
    if (realtime->fifo)
        realtime->latency_fd = hold_latency();

    CPU_CLR((size_t)realtime->cpu, &others);
    realtime->apart = CPU_COUNT(&others) > 0 && sched_setaffinity(0, sizeof others, &others) == 0;
    return true;
}

bool ds_realtime_check(const struct ds_realtime *realtime, struct ds_error *error)
{
    if (realtime->priority == 0)
        return DS_FAIL(error, "loop.priority is 0, which turns real-time scheduling off");
    if (realtime->fifo && realtime->memory_locked)
        return true;

    return DS_FAIL(
        error,
        "no right to %s%s%s; run it as the service (systemctl start dynsub), or give "
        "your user 'rtprio %d' and 'memlock unlimited' in /etc/security/limits.d and log "
        "in again",
        realtime->fifo ? "" : "use SCHED_FIFO",
        realtime->fifo || realtime->memory_locked ? "" : " or to ",
        realtime->memory_locked ? "" : "lock memory", realtime->priority);
}
