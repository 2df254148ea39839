/*
 * Watches the thread ds-loop, from its first sleep until its function returns. Its calls to the
 * allocator and to the C library's locks are counted, and a seccomp filter traps and counts every
 * system call but the clock and the sleep. The counts lie in the file that DS_WATCH names.
 */
#include <dlfcn.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The C library's own names for parameters are reserved ones. */
/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

struct counts {
    uint64_t sleeps, allocations, locks, system_calls, last_system_call;
};

static struct counts *counts;
static _Thread_local bool watched;
static int (*next_sleep)(clockid_t, int, const struct timespec *, struct timespec *);

static void give_up(const char *what)
{
    perror(what);
    abort();
}

static void on_trap(int signal, siginfo_t *info, void *context)
{
    (void)signal;
    (void)context;
    counts->system_calls++;
    counts->last_system_call = (uint64_t)info->si_syscall;
}

__attribute__((constructor)) static void set_up(void)
{
    const char *path = getenv("DS_WATCH");

    next_sleep = dlsym(RTLD_NEXT, "clock_nanosleep");
    if (!path)
        return;

    int fd = open(path, O_RDWR | O_CREAT | O_TRUNC, 0600);

    unsetenv("DS_WATCH"); /* or the guardian would clear the counts */
    if (fd < 0 || ftruncate(fd, sizeof *counts) != 0)
        give_up("DS_WATCH");
    counts = mmap(NULL, sizeof *counts, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (counts == MAP_FAILED)
        give_up("mmap");
    close(fd);

    sigaction(SIGSYS, &(struct sigaction){.sa_sigaction = on_trap, .sa_flags = SA_SIGINFO}, NULL);
}

#define ALLOW(call)                                                                                \
    BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1), BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)

static void begin_watching(void)
{
    struct sock_filter filter[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        ALLOW(SYS_clock_gettime),
        ALLOW(SYS_clock_nanosleep),
        ALLOW(SYS_rt_sigreturn), /* from on_trap */
        ALLOW(SYS_exit),         /* in run_thread */
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRAP),
    };
    struct sock_fprog program = {sizeof filter / sizeof *filter, filter};
    sigset_t trap;

    sigemptyset(&trap);
    sigaddset(&trap, SIGSYS);
    pthread_sigmask(SIG_UNBLOCK, &trap, NULL);
    if (prctl(PR_SET_NO_NEW_PRIVS, 1UL, 0UL, 0UL, 0UL) != 0 ||
        prctl(PR_SET_SECCOMP, (unsigned long)SECCOMP_MODE_FILTER, &program) != 0)
        give_up("seccomp");
    watched = true;
}

int clock_nanosleep(clockid_t clock, int flags, const struct timespec *time, struct timespec *left)
{
    char name[16] = "";

    if (!watched && prctl(PR_GET_NAME, name) == 0 && strcmp(name, "ds-loop") == 0)
        begin_watching();
    if (watched)
        counts->sleeps++;
    return next_sleep(clock, flags, time, left);
}

struct thread {
    void *(*run)(void *);
    void *context;
};

/* A filter cannot be lifted, so a watched thread skips the C library's clearing up. */
static void *run_thread(void *opaque)
{
    struct thread thread = *(struct thread *)opaque;

    free(opaque);

    void *result = thread.run(thread.context);

    if (watched)
        syscall(SYS_exit, 0);
    return result;
}

int pthread_create(pthread_t *id, const pthread_attr_t *attributes, void *(*run)(void *),
                   void *context)
{
    __typeof__(pthread_create) *next = dlsym(RTLD_NEXT, "pthread_create");
    struct thread *thread = malloc(sizeof *thread);

    if (!thread)
        give_up("malloc");
    *thread = (struct thread){run, context};
    return next(id, attributes, run_thread, thread);
}

/* Defines a function that counts its call, and passes it on to the one that it hides. */
#define COUNTED(counter, type, name, parameters, arguments)                                        \
    type name parameters                                                                           \
    {                                                                                              \
        static __typeof__(name) *next;                                                             \
                                                                                                   \
        if (watched)                                                                               \
            counts->counter++;                                                                     \
        if (!next)                                                                                 \
            next = dlsym(RTLD_NEXT, #name);                                                        \
        return next arguments;                                                                     \
    }

/* clang-format off */
COUNTED(allocations, void *, malloc, (size_t size), (size))
COUNTED(allocations, void *, calloc, (size_t count, size_t size), (count, size))
COUNTED(allocations, void *, realloc, (void *old, size_t size), (old, size))
COUNTED(allocations, void *, aligned_alloc, (size_t step, size_t size), (step, size))
COUNTED(allocations, int, posix_memalign, (void **out, size_t step, size_t size), (out, step, size))
COUNTED(allocations, void, free, (void *old), (old))

COUNTED(locks, int, pthread_mutex_lock, (pthread_mutex_t *lock), (lock))
COUNTED(locks, int, pthread_mutex_trylock, (pthread_mutex_t *lock), (lock))
COUNTED(locks, int, pthread_mutex_unlock, (pthread_mutex_t *lock), (lock))
COUNTED(locks, int, pthread_rwlock_unlock, (pthread_rwlock_t *lock), (lock))
COUNTED(locks, int, pthread_spin_unlock, (pthread_spinlock_t *lock), (lock))
COUNTED(locks, int, sem_wait, (sem_t *lock), (lock))
COUNTED(locks, int, sem_post, (sem_t *lock), (lock))
COUNTED(locks, void, funlockfile, (FILE *lock), (lock))
/* clang-format on */

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
