#include "ctl/diagnose/checks.h"

#include <limits.h>
#include <linux/capability.h>
#include <math.h>
#include <sched.h>
#include <stdlib.h>

#include "ctl/output.h"

#define CPUS "/sys/devices/system/cpu"
#define USUAL_PRIORITY 80
#define AMPLE_LOCK_BYTES (256.0 * 1024 * 1024) /* under this the daemon does not try */
#define LEAST_SHARE 0.9
#define SLOW_WAKE_US 10
#define MAX_IDLE_STATES 16

struct host {
    const struct ds_examination *examination;
    const json_t *realtime; /* of the daemon's status; NULL without one */
    cpu_set_t online, isolated;
    int cpu; /* the loop's */
};

/* Empty if the file or the line is missing. */
struct line {
    char text[4096];
};

/* The rest of a file's first line that begins with `key`. */
__attribute__((format(printf, 3, 4))) static struct line
read_line(const struct host *host, const char *key, const char *format, ...)
{
    char name[DS_TEXT_SIZE];
    char path[PATH_MAX];
    struct line line;
    struct line rest = {""};
    va_list arguments;

    va_start(arguments, format);
    ds_text_vformat(name, sizeof name, format, arguments);
    va_end(arguments);
    ds_text_format(path, sizeof path, "%s%s", host->examination->root, name);

    FILE *file = fopen(path, "re");

    while (file && fgets(line.text, sizeof line.text, file)) {
        if (!ds_text_starts(line.text, key))
            continue;

        const char *start = line.text + strlen(key);

        start += strspn(start, " \t:");
        ds_text_copy_part(rest.text, sizeof rest.text, start, strcspn(start, "\r\n"));
        break;
    }
    if (file)
        fclose(file);
    return rest;
}

/* NaN if there is none. */
static double number_in(const char *text)
{
    char *end = NULL;
    double number = strtod(text, &end);

    return end == text ? NAN : number;
}

/* From a list such as 0-3,6. */
static cpu_set_t cpus_in(const char *text)
{
    cpu_set_t cpus;

    CPU_ZERO(&cpus);
    for (char *end = NULL; *text >= '0' && *text <= '9'; text = end + (*end == ',')) {
        unsigned long first = strtoul(text, &end, 10);
        unsigned long last = *end == '-' ? strtoul(end + 1, &end, 10) : first;

        for (unsigned long cpu = first; cpu <= last && cpu < CPU_SETSIZE; cpu++)
            CPU_SET(cpu, &cpus);
    }
    return cpus;
}

/* -1 if there is none. `without` may be NULL. */
static int last_cpu(const cpu_set_t *cpus, const cpu_set_t *without)
{
    for (size_t cpu = CPU_SETSIZE; cpu-- > 0;) {
        if (CPU_ISSET(cpu, cpus) && !(without && CPU_ISSET(cpu, without)))
            return (int)cpu;
    }
    return -1;
}

static struct ds_finding about(const struct host *host, const char *check)
{
    return (struct ds_finding){host->examination->findings, check};
}

static void check_kernel(const struct host *host)
{
    struct ds_finding kernel = about(host, "kernel");
    struct line release = read_line(host, "", "/proc/sys/kernel/osrelease");
    struct line flags = read_line(host, "flags", "/proc/cpuinfo");

    if (strstr(read_line(host, "", "/proc/sys/kernel/version").text, "PREEMPT_RT")) {
        ds_find(kernel, DS_LEVEL_OK, "Linux %s is PREEMPT_RT", release.text);
    } else {
        ds_find(kernel, DS_LEVEL_WARNING,
                "Linux %s is not PREEMPT_RT, so a tick may come milliseconds late", release.text);
        ds_advise(kernel, "install linux-image-rt-amd64, and boot it");
    }
    if (strstr(flags.text, " hypervisor")) {
        ds_find(kernel, DS_LEVEL_WARNING, "this is a virtual machine, which its host can hold up");
        ds_advise(kernel, "rehearse here, and run a real rig on a computer of its own");
    }
}

/* The daemon raises its soft limits to the hard ones. */
static double hard_limit(const struct host *host, const char *name)
{
    struct line line = read_line(host, name, "/proc/self/limits");
    const char *hard = line.text + strcspn(line.text, " ");

    hard += strspn(hard, " ");
    return ds_text_starts(hard, "unlimited") ? INFINITY : number_in(hard);
}

static bool has_capability(const struct host *host, int capability)
{
    return strtoull(read_line(host, "CapEff", "/proc/self/status").text, NULL, 16) >> capability &
           1;
}

static void check_rights(const struct host *host)
{
    struct ds_finding rights = about(host, "rights");
    const json_t *daemon = host->realtime;
    bool fifo = daemon ? ds_member_flag(daemon, "fifo")
                       : has_capability(host, CAP_SYS_NICE) ||
                             hard_limit(host, "Max realtime priority") >= USUAL_PRIORITY;
    bool locks = daemon ? ds_member_flag(daemon, "memory_locked")
                        : has_capability(host, CAP_IPC_LOCK) ||
                              hard_limit(host, "Max locked memory") >= AMPLE_LOCK_BYTES;
    const char *who = daemon ? "the daemon" : "a daemon that you start";

    if (fifo && locks) {
        ds_find(rights, DS_LEVEL_OK, "%s has SCHED_FIFO and locked memory", who);
        return;
    }
    ds_find(rights,
            daemon && host->examination->outlook->bench ? DS_LEVEL_PROBLEM : DS_LEVEL_WARNING,
            "%s lacks %s%s%s, and so takes no card", who, fifo ? "" : "SCHED_FIFO",
            fifo || locks ? "" : " and ", locks ? "" : "locked memory");
    ds_advise(rights,
              "use the service ('systemctl start dynsub'), or give your user 'rtprio %d' and "
              "'memlock unlimited' in /etc/security/limits.d and log in again%s",
              USUAL_PRIORITY, daemon && !fifo ? "; loop.priority must not be 0" : "");
}

/* The loop sleeps between ticks, so the usual 95 % stops only one that has run away. */
static void check_throttling(const struct host *host)
{
    struct ds_finding throttling = about(host, "throttling");
    double runtime = number_in(read_line(host, "", "/proc/sys/kernel/sched_rt_runtime_us").text);
    double share =
        runtime / number_in(read_line(host, "", "/proc/sys/kernel/sched_rt_period_us").text);

    if (runtime < 0 || share >= 1) {
        ds_find(throttling, DS_LEVEL_OK, "real-time tasks are not throttled");
        return;
    }
    if (share >= LEAST_SHARE) {
        ds_find(throttling, DS_LEVEL_OK,
                "real-time tasks may use %.3g %% of a CPU, which is ample at a safe rate",
                100 * share);
        return;
    }
    if (isnan(share))
        ds_find(throttling, DS_LEVEL_WARNING, "the kernel does not tell its share for real time");
    else
        ds_find(throttling, share > 0 ? DS_LEVEL_WARNING : DS_LEVEL_PROBLEM,
                "the kernel stalls real-time tasks once they have used %.3g %% of a CPU",
                100 * share);
    ds_advise(throttling, "set kernel.sched_rt_runtime_us = -1 in a file in /etc/sysctl.d, and "
                          "run 'sysctl --system'");
}

static void check_governor(const struct host *host)
{
    struct ds_finding governor = about(host, "governor");
    struct line name = read_line(host, "", CPUS "/cpu%d/cpufreq/scaling_governor", host->cpu);

    if (!*name.text) {
        ds_find(governor, DS_LEVEL_OK, "the kernel does not vary the speed of CPU %d", host->cpu);
    } else if (ds_text_equal(name.text, "performance")) {
        ds_find(governor, DS_LEVEL_OK, "CPU %d runs at full speed", host->cpu);
    } else {
        ds_find(governor, DS_LEVEL_WARNING,
                "CPU %d has the governor %s, which slows it down between ticks", host->cpu,
                name.text);
        ds_advise(governor, "run 'cpupower frequency-set -g performance', and boot with "
                            "cpufreq.default_governor=performance");
    }
}

static double slowest_wake(const struct host *host)
{
    double slowest = 0;

    for (int i = 0; i < MAX_IDLE_STATES; i++) {
        struct line off = read_line(host, "", CPUS "/cpu%d/cpuidle/state%d/disable", host->cpu, i);
        struct line us = read_line(host, "", CPUS "/cpu%d/cpuidle/state%d/latency", host->cpu, i);

        if (number_in(off.text) != 1)
            slowest = fmax(slowest, number_in(us.text));
    }
    return slowest;
}

static void check_sleep(const struct host *host)
{
    struct ds_finding sleep = about(host, "sleep");
    double slowest = slowest_wake(host);

    if (ds_member_flag(host->examination->outlook->hardware, "keeps_awake")) {
        ds_find(sleep, DS_LEVEL_OK, "the daemon keeps the CPUs out of deep sleep");
    } else if (slowest <= SLOW_WAKE_US) {
        ds_find(sleep, DS_LEVEL_OK, "CPU %d has no sleep state that is slow to wake", host->cpu);
    } else {
        ds_find(sleep, DS_LEVEL_WARNING, "CPU %d may take %g us to wake from sleep", host->cpu,
                slowest);
        ds_advise(sleep,
                  "use the service, whose udev rule lets it hold /dev/cpu_dma_latency, or "
                  "run 'cpupower idle-set -D %d'",
                  SLOW_WAKE_US);
    }
}

static void check_isolation(const struct host *host)
{
    struct ds_finding isolation = about(host, "isolation");
    struct line threads =
        read_line(host, "", CPUS "/cpu%d/topology/thread_siblings_list", host->cpu);
    cpu_set_t core = cpus_in(threads.text);
    int sibling = last_cpu(&core, &host->isolated);
    int spare = last_cpu(&host->isolated, NULL);

    if (CPU_COUNT(&host->online) == 1) {
        ds_find(isolation, DS_LEVEL_WARNING, "the loop shares the only CPU with everything else");
        ds_advise(isolation, "use a computer with two cores or more");
    } else if (spare < 0) {
        ds_find(isolation, DS_LEVEL_WARNING, "the loop shares CPU %d with other tasks", host->cpu);
        ds_advise(isolation,
                  "boot with isolcpus=%s (in GRUB_CMDLINE_LINUX of /etc/default/grub), and give "
                  "the daemon loop.cpu: %d",
                  *threads.text ? threads.text : ds_number(host->cpu).text, host->cpu);
    } else if (!CPU_ISSET((size_t)host->cpu, &host->isolated)) {
        ds_find(isolation, DS_LEVEL_WARNING, "CPU %d is isolated, but the loop %s CPU %d", spare,
                host->realtime ? "runs on" : "would by default take", host->cpu);
        ds_advise(isolation, "start the daemon with loop.cpu: %d in its file", spare);
    } else if (sibling >= 0) {
        ds_find(isolation, DS_LEVEL_WARNING,
                "CPU %d is isolated, but shares its core with CPU %d, which is not", host->cpu,
                sibling);
        ds_advise(isolation, "boot with isolcpus=%s, or with nosmt", threads.text);
    } else {
        ds_find(isolation, DS_LEVEL_OK, "the loop has CPU %d to itself", host->cpu);
    }
}

void ds_check_host(const struct ds_examination *examination)
{
    struct host host = {examination,
                        .realtime = json_object_get(examination->outlook->status, "realtime")};

    host.online = cpus_in(read_line(&host, "", CPUS "/online").text);
    host.isolated = cpus_in(read_line(&host, "", CPUS "/isolated").text);

    /* A daemon takes the last CPU that it is allowed, and an isolated one is not among those. */
    host.cpu = host.realtime ? (int)ds_member_whole(host.realtime, "cpu")
                             : last_cpu(&host.online, &host.isolated);
    host.cpu = host.cpu < 0 ? 0 : host.cpu;

    check_kernel(&host);
    check_rights(&host);
    check_throttling(&host);
    check_governor(&host);
    check_sleep(&host);
    check_isolation(&host);
}
