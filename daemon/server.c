/* Taking connections, and sharing turns, seats and memory among them. */
#include "daemon/client_private.h"

#include <sys/socket.h>

#define SEATS 128
#define STANDING_ROOM 16

/* The daemon's memory is locked, so all clients together get only so much. */
#define MAX_LINE_BYTES ((size_t)16 * 1024 * 1024)
#define MAX_CALL_BYTES ((size_t)16 * 1024 * 1024)
#define SMALL_CALL_BYTES 4096 /* is always taken */

#define TURN_PRIORITY (SD_EVENT_PRIORITY_NORMAL + 1) /* after all the daemon's own work */
#define FULL "too many clients"

static size_t count_clients(const struct ds_server *server, bool seated)
{
    size_t count = 0;

    for (const struct ds_client *client = server->clients; client; client = client->next)
        count += client->seated == seated;
    return count;
}

/*
 * Closes an idle connection. Of the seated it is the newest, since an old one may be kept for an
 * estop. Of the others it is the oldest, since a new one may be about to send one.
 */
static bool make_room(struct ds_server *server, bool seated)
{
    struct ds_client *idle = NULL;

    for (struct ds_client *client = server->clients; client && !(idle && seated);
         client = client->next) {
        if (client->seated == seated && ds_client_is_idle(client))
            idle = client;
    }
    if (!idle)
        return false;

    ds_client_send(idle, ds_rpc_error(NULL, DS_RPC_REFUSED, FULL, NULL));
    ds_client_destroy(idle);
    return true;
}

bool ds_server_admit(struct ds_client *client, const char *method, size_t bytes,
                     struct ds_error *error)
{
    struct ds_server *server = client->server;

    if (bytes > SMALL_CALL_BYTES && server->call_bytes + bytes > MAX_CALL_BYTES)
        return DS_FAIL(error, "the open requests of all clients hold 16 MiB already; try again");
    if (!client->seated)
        client->seated = count_clients(server, true) < SEATS || make_room(server, true);
    return client->seated || ds_text_equal(method, "estop") || ds_text_equal(method, "stop") ||
           DS_FAIL(error, FULL ": %d are at work, so only estop and stop are taken", SEATS);
}

/* The oldest gives way, since it may have stalled in the middle of its line. */
void ds_server_ration(struct ds_server *server)
{
    size_t bytes = 0;

    for (struct ds_client *client = server->clients; client; client = client->next) {
        size_t held = client->lines.in.capacity;

        if (held > DS_LINE_SMALL && bytes + held > MAX_LINE_BYTES)
            ds_client_cut_off(client, "the long lines of all clients may hold 16 MiB; try again");
        else if (held > DS_LINE_SMALL)
            bytes += held;
    }
}

/* sd-event would always prefer the oldest of several deferred sources, so all share this one. */
static int on_turn(sd_event_source *source, void *context)
{
    struct ds_server *server = context;
    struct ds_client *next = NULL;

    for (struct ds_client *client = server->clients; client; client = client->next) {
        if (client->wants_turn && (!next || client->last_turn <= next->last_turn))
            next = client;
    }

    sd_event_source_set_priority(server->source, SD_EVENT_PRIORITY_IMPORTANT);
    if (!next)
        return sd_event_source_set_enabled(source, SD_EVENT_OFF);

    next->last_turn = ++server->turns;
    ds_client_take_turn(next);
    return 0;
}

static void turn_away(int fd)
{
    struct ds_lines lines = {.fd = fd};

    if (ds_lines_queue(&lines, ds_rpc_error(NULL, DS_RPC_REFUSED, FULL, NULL)))
        ds_lines_send(&lines);
    ds_lines_close(&lines);
}

/* A newcomer may bring an estop, so it goes first. But only one does between two turns. */
static int on_connection(sd_event_source *source, int listening, uint32_t events, void *context)
{
    struct ds_server *server = context;
    int fd = accept4(listening, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);
    bool seated = count_clients(server, true) < SEATS;

    (void)events;
    sd_event_source_set_priority(source, TURN_PRIORITY + 1);
    if (fd < 0)
        return 0;

    if (seated || count_clients(server, false) < STANDING_ROOM || make_room(server, false))
        ds_client_create(server, fd, seated);
    else
        turn_away(fd);
    return 0;
}

/* Names that user's clients, and goes on to the next who waits. */
static void on_user(void *context, const struct ds_user *user)
{
    struct ds_server *server = context;
    const struct ds_client *waiting = NULL;

    for (struct ds_client *client = server->clients; client; client = client->next) {
        if (!client->named && client->peer.uid == user->uid)
            ds_client_name(client, user);
        if (!client->named)
            waiting = client;
    }
    if (waiting)
        ds_users_ask(&server->users, waiting->peer.uid);
}

bool ds_server_start(struct ds_server *server, sd_event *event, int fd)
{
    server->chores = (struct ds_chores){.event = event};
    server->users = (struct ds_users){&server->chores, on_user, .context = server};
    ds_users_open(&server->users);
    return sd_event_add_io(event, &server->source, fd, EPOLLIN, on_connection, server) >= 0 &&
           sd_event_add_defer(event, &server->turn, on_turn, server) >= 0 &&
           sd_event_source_set_priority(server->turn, TURN_PRIORITY) >= 0;
}

void ds_server_stop(struct ds_server *server)
{
    ds_chores_end(&server->chores);
    for (struct ds_client *client = server->clients, *next = NULL; client; client = next) {
        next = client->next;
        ds_client_destroy(client);
    }
    server->source = sd_event_source_disable_unref(server->source);
    server->turn = sd_event_source_disable_unref(server->turn);
}

void ds_server_broadcast(struct ds_server *server, const char *method, json_t *params)
{
    for (struct ds_client *client = server->clients; client; client = client->next) {
        if (client->peer.listens && ds_lines_unsent(&client->lines) < DS_MAX_UNSENT)
            ds_client_send(client, ds_rpc_request(NULL, method, json_incref(params)));
    }
    json_decref(params);
}
