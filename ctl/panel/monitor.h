/* A thread that follows the daemon for all pages, and numbers what changes, so each gets it once.
 */
#ifndef DS_CTL_PANEL_MONITOR_H
#define DS_CTL_PANEL_MONITOR_H

#include <stdatomic.h>

#include "ctl/live/live.h"
#include "ctl/panel/stopper.h"

#define DS_MONITOR_SECONDS 60 /* the longest window */
#define DS_MONITOR_PERIOD 0.1 /* s, between two statuses */

enum ds_topic {
    DS_TOPIC_STATUS,
    DS_TOPIC_CATALOG, /* the parameters and signals, without their values */
    DS_TOPIC_VALUES,  /* of the parameters, by name */
    DS_TOPICS
};

/* Start with {target, stopper, .lock = PTHREAD_MUTEX_INITIALIZER}, and open `live`. */
struct ds_monitor {
    const struct ds_panel_target *target;
    struct ds_stopper *stopper; /* whose connection it keeps ready */
    atomic_int loop_cpu;        /* -1 if the loop is not pinned */
    pthread_mutex_t lock;       /* of all that follows */

    struct ds_live live;
    uint64_t connections, lists, event_count; /* as `live` had them when last published */
    double advanced;                          /* when the tick last had */
    json_t *wanted;                           /* for each signal, when a page last showed it */

    int64_t version; /* grows with each change of a topic, and each event */
    struct {
        json_t *value; /* replaced, never changed */
        int64_t version;
    } topics[DS_TOPICS];
    json_t *events; /* each also has its `version`, and its `time` since 1970 */
};

/* The thread's body. It returns when the panel ends. */
void *ds_monitor_run(void *context);
void ds_monitor_clear(struct ds_monitor *monitor);

/* The rest need the lock. This fails unless what the monitor knows is of this moment. */
bool ds_monitor_check(const struct ds_monitor *monitor, struct ds_error *error);

/* `version`, `connection`, and the `events` and topics that are newer than that version. */
json_t *ds_monitor_news(const struct ds_monitor *monitor, int64_t version);

/* Keeps a signal streaming for a while. Gives its place in the trail, if it is there yet. */
bool ds_monitor_want(struct ds_monitor *monitor, const char *name, size_t *signal);

#endif
