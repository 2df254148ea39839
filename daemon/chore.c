#include "daemon/chore.h"

#include <sys/eventfd.h>
#include <time.h>
#include <unistd.h>

#include "daemon/host/thread.h"

#define STACK_BYTES ((size_t)1024 * 1024)

static void *run(void *context)
{
    struct ds_chore *chore = context;

    pthread_setname_np(pthread_self(), "ds-chore");
    chore->work(chore);
    eventfd_write(chore->done_fd, 1);
    return NULL;
}

static void conclude(struct ds_chore *chore, bool finished)
{
    struct ds_chore **link = &chore->chores->first;

    while (*link != chore)
        link = &(*link)->next;
    *link = chore->next;
    chore->chores->count--;

    sd_event_source_disable_unref(chore->done);
    if (!finished)
        pthread_detach(chore->thread);
    else if (chore->done_fd >= 0)
        close(chore->done_fd);
    chore->conclude(chore, finished);
}

void ds_chore_await(struct ds_chore *chore)
{
    pthread_join(chore->thread, NULL);
    conclude(chore, true);
}

static int on_done(sd_event_source *source, int fd, uint32_t events, void *context)
{
    (void)source;
    (void)fd;
    (void)events;
    ds_chore_await(context);
    return 0;
}

void ds_chores_begin(struct ds_chores *chores, struct ds_chore *chore)
{
    chore->chores = chores;
    chore->next = chores->first;
    chore->done_fd = eventfd(0, EFD_CLOEXEC);
    chore->done = NULL;
    chores->first = chore;
    chores->count++;

    if (sd_event_add_io(chores->event, &chore->done, chore->done_fd, EPOLLIN, on_done, chore) < 0 ||
        ds_thread_start(&chore->thread, STACK_BYTES, run, chore) != 0) {
        chore->work(chore);
        conclude(chore, true);
    }
}

void ds_chores_end(struct ds_chores *chores)
{
    struct timespec deadline;

    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec++;
    while (chores->first)
        conclude(chores->first, pthread_timedjoin_np(chores->first->thread, NULL, &deadline) == 0);
}
