/*
 * Follows a daemon for a display: its status, parameters and events, and some of its signals. It
 * never blocks, goes on across a `load`, and connects again after a loss. For one thread, which
 * polls its descriptors and then calls ds_live_step.
 */
#ifndef DS_CTL_LIVE_LIVE_H
#define DS_CTL_LIVE_LIVE_H

#include <poll.h>
#include <sys/un.h>

#include "ctl/live/trail.h"
#include "ctl/live/wire.h"

#define DS_LIVE_FDS 2
#define DS_LIVE_EVENTS 100

/* Whether what is known of the rig may be shown as its present. */
enum ds_live_health {
    DS_LIVE_CONNECTING, /* no status has come on this connection yet */
    DS_LIVE_LOST,       /* no daemon is there */
    DS_LIVE_SILENT,     /* it has not answered for a second and a half */
    DS_LIVE_HUNG,       /* it answers, but its loop does not tick */
    DS_LIVE_LAGGING,    /* the status is fresh, but the wanted signals are not, or not there yet */
    DS_LIVE_FRESH,
};

struct ds_live {
    /* For reading. Each step may replace them. */
    json_t *status;         /* the last answer; NULL before the first */
    json_t *list;           /* likewise; asked for again after each event */
    json_t *events;         /* the last DS_LIVE_EVENTS, oldest first */
    struct ds_trail *trail; /* NULL while there is no stream */
    double heard;           /* when that status was asked for, by ds_clock_seconds */

    /* Counts, which tell a reader what is new. */
    uint64_t lists;       /* answers to `list` */
    uint64_t trails;      /* streams begun */
    uint64_t connections; /* that gave a status; `events` begins anew with each */
    uint64_t event_count; /* events ever appended */

    struct sockaddr_un address;
    double seconds, period;
    json_t *wanted;
    struct ds_wire control, stream;
    bool answered, list_is_old;
    double asked, subscribed; /* when it last did, or tried to */
    json_int_t next_event;
};

/* Keeps `seconds` of trail, and asks for the status and the events every `period` seconds. */
void ds_live_open(struct ds_live *live, const struct sockaddr_un *address, double seconds,
                  double period);
void ds_live_close(struct ds_live *live);

/*
 * Takes over an array of signals' names, without patterns. Those that the test lacks are left out.
 * The trail begins anew, unless they are the same as before.
 */
void ds_live_want(struct ds_live *live, json_t *names);

/* Fills in what to poll, and gives how long to wait at most, in ms. */
int ds_live_prepare(const struct ds_live *live, struct pollfd fds[DS_LIVE_FDS]);

/* Reads what has come, and asks for what is due. */
void ds_live_step(struct ds_live *live);

/* Hangs up, as before a pause. The next step connects again. */
void ds_live_hang_up(struct ds_live *live);

enum ds_live_health ds_live_health(const struct ds_live *live);

#endif
