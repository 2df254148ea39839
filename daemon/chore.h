/*
 * Work that is long, or may wait for the network or a driver, and so would hold up an estop.
 * Each chore has a thread for as long as it lasts. These functions are the server thread's.
 */
#ifndef DS_DAEMON_CHORE_H
#define DS_DAEMON_CHORE_H

#include <pthread.h>
#include <stdbool.h>
#include <systemd/sd-event.h>

/* An implementation embeds this as its first member. */
struct ds_chore {
    void (*work)(struct ds_chore *chore); /* on its own thread */

    /* Frees it; but one that a shutdown finds unfinished must be left to its thread. */
    void (*conclude)(struct ds_chore *chore, bool finished);

    /* Set by ds_chores_begin. */
    struct ds_chores *chores;
    struct ds_chore *next;
    pthread_t thread;
    int done_fd;
    sd_event_source *done;
};

struct ds_chores {
    sd_event *event;
    struct ds_chore *first;
    size_t count;
};

/* Takes the chore over. If there is no thread to be had, it is done and concluded at once. */
void ds_chores_begin(struct ds_chores *chores, struct ds_chore *chore);

/* Concludes it, however long that takes. */
void ds_chore_await(struct ds_chore *chore);

/* Concludes them all, within a second. */
void ds_chores_end(struct ds_chores *chores);

#endif
