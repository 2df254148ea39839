/*
 * The connections, and the calls that arrive on them. Clients are served a line at a time in turn,
 * and one that does not read its answers is no longer read from, so none can hold up another.
 */
#ifndef DS_DAEMON_CLIENT_H
#define DS_DAEMON_CLIENT_H

#include <stdbool.h>
#include <sys/types.h>
#include <systemd/sd-event.h>

#include "base/error.h"
#include "base/text.h"
#include "daemon/users.h"
#include "rpc/message.h"

struct ds_client;

/* Who is at the other end of a connection, by the kernel's word. */
struct ds_peer {
    uint64_t connection; /* a serial number, from 1 */
    uid_t uid;
    char user[DS_PATH_SIZE];
    struct ds_error dismissal; /* why it may change nothing any more; or empty */

    /* It is read on however many calls it has open, so the dispatcher must refuse the excess. */
    bool eager;
    bool listens; /* to broadcasts */
};

/* A request. It lives until it is answered or released, even if its client has gone. */
struct ds_call {
    struct ds_client *client;
    const char *method;
    json_t *params; /* an object */
    json_t *id;     /* NULL for a notification, or once it has been replied to */
    json_t *request;
    const char *by; /* the user and the process that sent it */
    struct ds_peer *peer;
    size_t bytes; /* roughly, in memory */
};

struct ds_server {
    void (*dispatch)(void *context, struct ds_call *call);
    void *context;
    sd_event_source *source, *turn;
    uint64_t turns; /* so far */
    struct ds_client *clients;
    size_t call_bytes;    /* of all open calls */
    uint64_t connections; /* so far */
    struct ds_chores chores;
    struct ds_users users;
};

/* Accepts clients on a listening socket. Set `dispatch` and `context` first. */
bool ds_server_start(struct ds_server *server, sd_event *event, int fd);

/* Every call must have ended, but for those that wait for a chore. */
void ds_server_stop(struct ds_server *server);

/* Notifies every client that listens, unless it is congested. Takes `params` over. */
void ds_server_broadcast(struct ds_server *server, const char *method, json_t *params);

/* These end the call, and take the JSON over. */
void ds_call_answer(struct ds_call *call, json_t *result);
void ds_call_fail(struct ds_call *call, enum ds_rpc_code code, json_t *data, const char *format,
                  ...) __attribute__((format(printf, 4, 5)));
void ds_call_release(struct ds_call *call);

#define DS_REFUSE(call, ...) ds_call_fail(call, DS_RPC_REFUSED, NULL, __VA_ARGS__)

/* These let it go on, as a stream does. */
void ds_call_reply(struct ds_call *call, json_t *result);
void ds_call_notify(struct ds_call *call, const char *method, json_t *params);

bool ds_call_is_abandoned(const struct ds_call *call);

/* Whether so much is waiting to be sent that no more should be added. */
bool ds_call_is_congested(const struct ds_call *call);

size_t ds_client_open_calls(const struct ds_client *client);

/* Whether its last request has been taken, and it can send no more. */
bool ds_client_has_ended(const struct ds_client *client);

/* While it is kept, a client and its peer stay, and it does not give way to a newcomer. */
void ds_client_keep(struct ds_client *client, bool kept);

#endif
