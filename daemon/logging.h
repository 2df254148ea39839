/*
 * All that the daemon records, as the server thread sees it: the open run, the flight recorder, and
 * the runs on the disk. Other threads do the disk's work, so nothing here waits for it.
 */
#ifndef DS_DAEMON_LOGGING_H
#define DS_DAEMON_LOGGING_H

#include "daemon/flight.h"
#include "daemon/health.h"
#include "daemon/loop.h"
#include "daemon/record/archive.h"
#include "daemon/record/history.h"

struct ds_logging {
    struct ds_track track; /* of log.start and log.auto */
    struct ds_flight flight;
    struct ds_archive *archive;
    size_t job_count; /* that it has */
    struct ds_history history;
    struct ds_health health;
    sd_event_source *timer, *archive_source;

    const struct ds_rows *rows; /* of which the history tells */
    double patience;            /* s without an answer, after which the disk counts as hung */
    char user[DS_PATH_SIZE];    /* whose test it is, and so whose the runs that nobody asked for */
    bool user_known;            /* otherwise that is the daemon's own */
    void *snapshot;             /* from the report that is being taken; or NULL */
};

bool ds_logging_open(struct ds_daemon *daemon, struct ds_error *error);
void ds_logging_close(struct ds_daemon *daemon);

/* Before a new engine's loop runs. */
void ds_logging_take_station(struct ds_daemon *daemon);

/* Frees a ring as soon as no run reads it. */
void ds_logging_retire_rows(struct ds_logging *logging, struct ds_rows *rows);

/* With log.auto, gives a start the room for its run's snapshot, and its details a warning. */
void ds_logging_equip(struct ds_daemon *daemon, struct ds_order *order, json_t *details);

/*
 * Sees each report first, and takes the order's snapshot over. `order` and `call` may be NULL. With
 * log.auto, this and the next begin and end a run.
 */
void ds_logging_take_report(struct ds_daemon *daemon, const struct ds_report *report,
                            const struct ds_order *order, const struct ds_call *call);
void ds_logging_test_ended(struct ds_daemon *daemon, uint64_t tick);

/* Takes over an event, for the open run and the flight recorder. */
void ds_logging_note(struct ds_daemon *daemon, json_t *event);

/* Ends the open run, if that connection opened it. */
void ds_logging_end_for(struct ds_daemon *daemon, uint64_t connection);

/* Whether a run takes rows and events. */
bool ds_logging_is_active(const struct ds_logging *logging);

/* Whether a run is still being opened or closed. */
bool ds_logging_is_busy(const struct ds_logging *logging);

/* False, with the remedy, if a run is open. */
bool ds_logging_check_closed(const struct ds_logging *logging, struct ds_error *error);

/* Whether the open or the last run has failed, lost rows or is held up; and how. It is cheap. */
bool ds_logging_trouble(const struct ds_logging *logging, struct ds_error *trouble);

/* For status: its member `log`, and what belongs in its warnings. */
json_t *ds_logging_describe(const struct ds_logging *logging);
void ds_logging_warn(const struct ds_daemon *daemon, json_t *warnings);

#endif
