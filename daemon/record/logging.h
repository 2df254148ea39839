/* Which run is open, and the methods log.start and log.stop. The recorder thread does the work. */
#ifndef DS_DAEMON_LOGGING_H
#define DS_DAEMON_LOGGING_H

#include "daemon/client.h"
#include "daemon/record/recorder.h"

struct ds_daemon;
struct ds_logged_run;

struct ds_logging {
    struct ds_recorder *recorder;
    sd_event_source *source;
    struct ds_logged_run *runs; /* that the recorder still has, newest first */
    struct ds_error refusal;    /* of an automatic run, which has no caller to tell; or empty */
};

bool ds_logging_open(struct ds_daemon *daemon, struct ds_error *error);
void ds_logging_close(struct ds_logging *logging);

/* With log.auto, these begin and end a run. */
void ds_logging_test_began(struct ds_daemon *daemon, uint64_t tick);
void ds_logging_test_ended(struct ds_daemon *daemon);

/* Whether a run takes rows and events. */
bool ds_logging_is_active(const struct ds_logging *logging);

/* Whether a run is still being opened or closed. */
bool ds_logging_is_busy(const struct ds_logging *logging);

/* False, with the remedy, if a run is open. */
bool ds_logging_check_closed(const struct ds_logging *logging, struct ds_error *error);

/* Frees a ring as soon as no run reads it. */
void ds_logging_retire_rows(struct ds_logging *logging, struct ds_rows *rows);

#endif
