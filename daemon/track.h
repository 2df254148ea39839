/*
 * A recorder as the server thread sees it: the runs that it still has, and the calls that wait for
 * them. The user's runs and the flight recorder's have a track each, so neither waits for the
 * other.
 */
#ifndef DS_DAEMON_TRACK_H
#define DS_DAEMON_TRACK_H

#include "daemon/client.h"
#include "daemon/record/recorder.h"

struct ds_daemon;

struct ds_logged_run {
    struct ds_logged_run *next;
    uint64_t number;
    struct ds_rows *rows;
    bool rows_retired; /* the last run that reads them frees them */
    uint64_t first_tick;
    double byte_rate;    /* a second */
    uint64_t connection; /* that asked for it; 0 if the daemon began it */
    bool opened, ending;
    struct ds_call *call; /* that waits for it to be opened, or to be closed; or NULL */
    json_t *result;       /* of that call, so far */
};

struct ds_track {
    struct ds_daemon *daemon;
    const char *subject; /* what it records, for the journal */
    struct ds_recorder *recorder;
    sd_event_source *source;
    struct ds_logged_run *runs; /* newest first */
    struct ds_error refusal;    /* of the last run, if it had no caller to tell; or empty */
    uint64_t opened, failed;    /* runs so far. A refusal that a caller got is no failure. */
};

bool ds_track_open(struct ds_track *track, struct ds_daemon *daemon, const char *subject,
                   struct ds_error *error);

/* False if the disk has hung, and the thread may still read a ring. */
bool ds_track_close(struct ds_track *track);

/* The run that takes rows and events, or NULL. */
struct ds_logged_run *ds_track_active(const struct ds_track *track);

/* Whether the disk has been silent for as long as the ring reaches. */
bool ds_track_is_hung(const struct ds_track *track);

/* Whether a run is being opened or closed, on a disk that answers. */
bool ds_track_is_busy(const struct ds_track *track);

/*
 * Orders a run of the station's rows, in the folder of `user`, and takes over what the task says.
 * It fills in the task's directory, rate and rows.
 */
struct ds_logged_run *ds_track_begin(struct ds_track *track, struct ds_recorder_task task,
                                     const char *user, struct ds_error *error);

/* Notes why a run that nobody waits for could not begin. */
void ds_track_refuse(struct ds_track *track, const struct ds_error *error);

/* Ends the active run just before that tick. */
void ds_track_end(struct ds_track *track, uint64_t tick);

/* The recorder's, with a refusal as its error. */
void ds_track_status(const struct ds_track *track, struct ds_recorder_status *status);

/* Gives whether a run reads the ring. When such a run ends, it retires the ring again. */
bool ds_track_keeps_rows(struct ds_track *track, const struct ds_rows *rows);

#endif
