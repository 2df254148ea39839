/*
 * The server thread's state: the station, what the loop last reported of it, and the work that
 * waits on the loop. Everything here runs on that thread.
 */
#ifndef DS_DAEMON_DAEMON_H
#define DS_DAEMON_DAEMON_H

#include "base/exit.h"
#include "daemon/alerts.h"
#include "daemon/claim.h"
#include "daemon/client.h"
#include "daemon/gate.h"
#include "daemon/guardian.h"
#include "daemon/lease.h"
#include "daemon/logging.h"
#include "daemon/precedence.h"
#include "daemon/pulse.h"
#include "daemon/recent.h"
#include "daemon/reopen.h"
#include "daemon/station.h"
#include "daemon/uploads.h"

struct ds_daemon;

/* An order on its way through the loop. */
struct ds_errand {
    struct ds_call *call;    /* or NULL */
    const char *event;       /* its name in the journal and the run; NULL for none */
    json_t *details;         /* an object for both the event and the result; or NULL. Taken over. */
    struct ds_test *retired; /* by this order; or NULL */

    /* Optional. Answers the call in place of the usual answer, which is `result`. */
    void (*answer)(struct ds_daemon *daemon, struct ds_call *call, json_t *result);

    char by[DS_PATH_SIZE]; /* for an order without a call; or empty */

    /* Set by ds_daemon_order. */
    struct ds_errand *next;
    bool timed; /* its tick was still to come */
    bool stops;
    struct ds_order order;
};

/* A call that waits on ticks or states. An implementation embeds this as its first member. */
struct ds_watcher {
    struct ds_watcher *next;
    struct ds_call *call;

    /*
     * Gives true once it has ended the call; the watcher is then freed. With a reason, which is
     * that the station is going, it must.
     */
    bool (*poll)(struct ds_daemon *daemon, struct ds_watcher *watcher, const char *reason);
};

struct ds_daemon {
    sd_event *event;
    sd_event_source *timer;
    struct ds_server server;
    const char *socket_path;
    struct ds_realtime realtime;
    struct ds_precedence precedence;
    struct ds_station station;
    struct ds_logging logging;
    struct ds_gate gate;
    struct ds_judge judge;
    struct ds_lease lease;
    struct ds_claim claim;
    struct ds_pulse pulse;
    struct ds_reopen reopen;
    struct ds_guardian guardian;
    struct ds_alerts alerts;
    struct ds_recent recent;
    struct ds_counts counts;
    struct ds_uploads uploads;

    /* The bench of the first test, if that gave it by path: `save` names it so. */
    char bench_path[DS_TEXT_SIZE];
    char *bench_text;

    struct ds_engine_status status;
    struct ds_error fault_reason; /* with the tick, outlasts the engine that had the fault */
    uint64_t fault_tick;
    struct ds_errand *errands; /* newest first */
    size_t errand_count, timed_count;
    uint64_t last_at; /* the latest tick that an order waits for */
    struct ds_watcher *watchers;

    bool waits_for_card;    /* one that is missing at the launch is a fault, and no failure */
    struct ds_error unsafe; /* why a card's outputs may still be live; or empty */
    json_t *restart;        /* how the last daemon ended */
    bool ending;
    struct ds_error end; /* why */
};

/*
 * Takes the test over, and returns after the first tick. Set `socket_path`, `realtime`,
 * `waits_for_card` and `unsafe` first. Gives an exit status.
 */
enum ds_exit ds_daemon_open(struct ds_daemon *daemon, struct ds_test *test, int listening_fd,
                            struct ds_error *error);

/* Serves until SIGTERM or SIGINT has brought the outputs to rest. False if it had to give up. */
bool ds_daemon_serve(struct ds_daemon *daemon);

void ds_daemon_close(struct ds_daemon *daemon);

/* Takes the loop's reports. */
void ds_daemon_catch_up(struct ds_daemon *daemon);

/* The same, until no order is on its way. False if one awaits its tick, or the loop hangs. */
bool ds_daemon_flush(struct ds_daemon *daemon);

/* Refuses the call, and gives false, if it cannot. */
bool ds_daemon_order(struct ds_daemon *daemon, struct ds_order order, struct ds_errand errand);

/* Takes over a watcher from malloc. */
void ds_daemon_watch(struct ds_daemon *daemon, struct ds_watcher *watcher);

/* Writes an event, with the members of `details`, to the journal and the run. */
void ds_daemon_note(struct ds_daemon *daemon, uint64_t tick, const char *event, const char *by,
                    json_t *details);

/* False, with the remedy, unless no output is enabled and no order is on its way. */
bool ds_daemon_check_at_rest(struct ds_daemon *daemon, struct ds_error *error);

/* Changes to another test, with a new engine. Takes the test over if it succeeds. */
bool ds_daemon_replace(struct ds_daemon *daemon, struct ds_test *test, struct ds_error *error);

uint64_t ds_daemon_next_tick(const struct ds_daemon *daemon);
struct ds_row ds_daemon_newest_row(const struct ds_daemon *daemon);

#endif
