#include "record/disk.h"

#include <errno.h>
#include <liburing.h>
#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

#ifdef __SANITIZE_THREAD__
#include <sanitizer/tsan_interface.h>
#endif

struct ds_disk {
    bool has_ring;
    bool ring_failed; /* it then takes no more jobs */
    struct io_uring ring;
};

/*
 * liburing maps a ring by raw system calls, which ThreadSanitizer does not see. It must be told
 * that one ring's end comes before the next at the same address; any shared address serves as key.
 */
static bool open_ring(struct io_uring *ring)
{
    bool opened = io_uring_queue_init(DS_DISK_MAX_JOBS, ring, 0) == 0;

#ifdef __SANITIZE_THREAD__
    __tsan_acquire(&environ);
#endif
    return opened;
}

static void close_ring(struct io_uring *ring)
{
#ifdef __SANITIZE_THREAD__
    __tsan_release(&environ);
#endif
    io_uring_queue_exit(ring);
}

/* A sandbox may allow the ring and forbid its use, and an old kernel lacks the plain write. */
static bool ring_works(struct io_uring *ring)
{
    struct io_uring_probe *probe = io_uring_get_probe_ring(ring);
    bool can_write = probe && io_uring_opcode_supported(probe, IORING_OP_WRITE);
    struct io_uring_cqe *completion;

    io_uring_free_probe(probe);
    if (!can_write)
        return false;

    io_uring_prep_nop(io_uring_get_sqe(ring));
    if (io_uring_submit(ring) != 1 || io_uring_wait_cqe(ring, &completion) != 0)
        return false;

    io_uring_cqe_seen(ring, completion);
    return true;
}

struct ds_disk *ds_disk_create(void)
{
    struct ds_disk *disk = calloc(1, sizeof *disk);
    cpu_set_t cpus;

    if (!disk || !open_ring(&disk->ring))
        return disk;

    disk->has_ring = ring_works(&disk->ring);
    if (!disk->has_ring)
        close_ring(&disk->ring);
    else if (sched_getaffinity(0, sizeof cpus, &cpus) == 0) /* else workers run on any CPU */
        io_uring_register_iowq_aff(&disk->ring, sizeof cpus, &cpus);
    return disk;
}

void ds_disk_destroy(struct ds_disk *disk)
{
    if (disk && disk->has_ring)
        close_ring(&disk->ring);
    free(disk);
}

const char *ds_disk_method(const struct ds_disk *disk)
{
    return disk->has_ring && !disk->ring_failed ? "io_uring" : "pwrite";
}

const char *ds_disk_probe(void)
{
    struct ds_disk *disk = ds_disk_create();
    const char *method = disk ? ds_disk_method(disk) : "pwrite";

    ds_disk_destroy(disk);
    return method;
}

static void fail(struct ds_disk_job *job, int failure)
{
    job->failure = failure;
    job->busy = false;
}

/* `result` is a count of bytes or a negated errno. The job stays busy if there is more to do. */
static void account(struct ds_disk_job *job, long result)
{
    if (result == -EINTR)
        return;

    if (result < 0) {
        fail(job, (int)-result);
    } else if (result == 0 && job->written < job->size) {
        fail(job, EIO);
    } else {
        job->written += (size_t)result;
        job->busy = job->written < job->size;
    }
}

static void do_now(struct ds_disk_job *job)
{
    while (job->busy) {
        long result = job->bytes
                          ? pwrite(job->fd, job->bytes + job->written, job->size - job->written,
                                   (off_t)(job->offset + job->written))
                          : fdatasync(job->fd);

        account(job, result < 0 ? -errno : result);
    }
}

static void submit(struct ds_disk *disk, struct ds_disk_job *job)
{
    /* Entering a failed ring again would submit a request whose job has been given up. */
    if (disk->ring_failed) {
        do_now(job);
        return;
    }

    struct io_uring_sqe *request = io_uring_get_sqe(&disk->ring);
    int result;

    if (job->bytes)
        io_uring_prep_write(request, job->fd, job->bytes + job->written,
                            (unsigned)(job->size - job->written), job->offset + job->written);
    else
        io_uring_prep_fsync(request, job->fd, IORING_FSYNC_DATASYNC);
    io_uring_sqe_set_data(request, job);

    do
        result = io_uring_submit(&disk->ring);
    while (result == -EINTR);

    if (result != 1) {
        disk->ring_failed = true;
        do_now(job);
    }
}

static void start(struct ds_disk *disk, struct ds_disk_job *job)
{
    if (disk->has_ring)
        submit(disk, job);
    else
        do_now(job);
}

void ds_disk_write(struct ds_disk *disk, struct ds_disk_job *job, int fd, const void *bytes,
                   size_t size, uint64_t offset)
{
    *job = (struct ds_disk_job){
        .fd = fd, .bytes = bytes, .size = size, .offset = offset, .busy = size > 0};
    if (job->busy)
        start(disk, job);
}

void ds_disk_sync(struct ds_disk *disk, struct ds_disk_job *job, int fd)
{
    *job = (struct ds_disk_job){.fd = fd, .busy = true};
    start(disk, job);
}

static void complete(struct ds_disk *disk, struct io_uring_cqe *completion)
{
    struct ds_disk_job *job = io_uring_cqe_get_data(completion);

    account(job, completion->res);
    io_uring_cqe_seen(&disk->ring, completion);
    if (job->busy)
        submit(disk, job);
}

bool ds_disk_has_ended(struct ds_disk *disk, const struct ds_disk_job *job)
{
    struct io_uring_cqe *completion;

    while (job->busy && io_uring_peek_cqe(&disk->ring, &completion) == 0)
        complete(disk, completion);
    return !job->busy;
}

int ds_disk_wait(struct ds_disk *disk, struct ds_disk_job *job)
{
    while (job->busy) {
        struct io_uring_cqe *completion;

        /* The kernel has the job's bytes until it completes, so a failed wait is tried again. */
        if (io_uring_wait_cqe(&disk->ring, &completion) == 0)
            complete(disk, completion);
        else
            usleep(1000);
    }
    return job->failure;
}
