/*
 * A procedure's two connections to a daemon. One holds the lease and carries the orders, and the
 * other carries the rows. Only waiting here renews the lease, so a procedure that hangs loses it.
 * Every `params` is taken over.
 */
#ifndef DS_PROCEDURE_REMOTE_H
#define DS_PROCEDURE_REMOTE_H

#include "procedure/site.h"
#include "rpc/lines.h"

struct ds_remote {
    struct ds_site *site; /* is told of runs, alerts, late orders and the daemon's loss */
    struct ds_site_options options;
    struct ds_lines orders, stream;

    size_t unanswered;
    json_t *answer;     /* the result of the last call */
    uint64_t ramps_end; /* of the last set that was answered */
    bool leased, resting;
    double renewed; /* s */
};

/* It must be closed even if this fails. */
bool ds_remote_open(struct ds_remote *remote, struct ds_site *site, struct ds_site_options options,
                    struct ds_error *error);

/* Unless it has `finished`, the lease is left to lapse. */
void ds_remote_close(struct ds_remote *remote, bool finished);

/* `restore` is the test, as a file, that the daemon loads if the lease lapses. */
bool ds_remote_lease(struct ds_remote *remote, const char *restore, struct ds_error *error);

/* At rest the lease bears a long silence. */
bool ds_remote_rest(struct ds_remote *remote, bool resting, struct ds_error *error);

/* Does not wait for the answer. `at` is the tick for which the request asks, or 0. */
bool ds_remote_send(struct ds_remote *remote, uint64_t at, const char *method, json_t *params,
                    struct ds_error *error);

/* Waits for every answer, also after a refusal, which it then gives. */
bool ds_remote_flush(struct ds_remote *remote, struct ds_error *error);

/* Sends and flushes. */
bool ds_remote_call(struct ds_remote *remote, const char *method, json_t *params,
                    struct ds_error *error);

/* While there is no stream. These two give a new reference, or NULL: the result, and a message. */
json_t *ds_remote_begin_stream(struct ds_remote *remote, json_t *names, struct ds_error *error);
json_t *ds_remote_next_message(struct ds_remote *remote, struct ds_error *error);

void ds_remote_end_stream(struct ds_remote *remote);

#endif
