/* What client.c and server.c share. */
#ifndef DS_DAEMON_CLIENT_PRIVATE_H
#define DS_DAEMON_CLIENT_PRIVATE_H

#include "daemon/client.h"
#include "rpc/lines.h"

#define DS_MAX_UNSENT ((size_t)256 * 1024)

struct ds_client {
    struct ds_server *server;
    struct ds_client *next;
    struct ds_lines lines;
    sd_event_source *io;
    bool wants_turn;    /* a line may be waiting, or the client be done with */
    uint64_t last_turn; /* by the server's count */
    char name[DS_PATH_SIZE];
    struct ds_peer peer;
    pid_t pid;
    bool named; /* until its user has been looked up, it may only stop the rig */
    size_t open_calls;
    bool seated; /* one that found no seat may only stop the rig */
    bool kept;
    bool drained;  /* no whole line is left in the buffer */
    bool finished; /* it will send no more, but may still be reading */
    bool gone;     /* it will read no more */
};

/* Takes the socket over. */
void ds_client_create(struct ds_server *server, int fd, bool seated);
void ds_client_destroy(struct ds_client *client);

void ds_client_name(struct ds_client *client, const struct ds_user *user);

/* Serves one line, or destroys a client that is done with. */
void ds_client_take_turn(struct ds_client *client);

/* Takes the message over. */
void ds_client_send(struct ds_client *client, json_t *message);

/* Drops what it has sent, tells it why, and reads no more. */
void ds_client_cut_off(struct ds_client *client, const char *reason);

bool ds_client_is_idle(const struct ds_client *client);

/* False, with the reason, if there is no room for a call that takes so many bytes. */
bool ds_server_admit(struct ds_client *client, const char *method, size_t bytes,
                     struct ds_error *error);

/* Keeps the long lines of all clients together within their limit. */
void ds_server_ration(struct ds_server *server);

#endif
