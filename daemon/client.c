#include "daemon/client.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "rpc/lines.h"

#define MAX_CLIENTS 128
#define MAX_OPEN_CALLS 16
#define MAX_UNSENT ((size_t)256 * 1024)

struct ds_client {
    struct ds_server *server;
    struct ds_client *next;
    struct ds_lines lines;
    sd_event_source *io;
    sd_event_source *turn; /* while it is on, a line may be waiting, or the client be done with */
    char name[DS_PATH_SIZE];
    struct ds_peer peer;
    size_t open_calls;
    bool kept;
    bool drained;  /* no whole line is left in the buffer */
    bool finished; /* it will send no more, but may still be reading */
    bool gone;     /* it will read no more */
};

static bool can_take_call(const struct ds_client *client)
{
    return (client->open_calls < MAX_OPEN_CALLS || client->peer.eager) &&
           (client->gone || ds_lines_unsent(&client->lines) < MAX_UNSENT);
}

static bool is_done(const struct ds_client *client)
{
    return ds_client_has_ended(client) && client->open_calls == 0 && !client->kept &&
           (client->gone || ds_lines_unsent(&client->lines) == 0);
}

/* Brings what the event loop watches into line with the client's state. */
static void watch(struct ds_client *client)
{
    bool reads = client->drained && !client->finished;
    bool writes = !client->gone && ds_lines_unsent(&client->lines) > 0;
    bool has_turn = is_done(client) || (!client->drained && can_take_call(client));

    sd_event_source_set_io_events(client->io, (reads ? EPOLLIN : 0U) | (writes ? EPOLLOUT : 0U));
    sd_event_source_set_enabled(client->io, client->gone && !reads ? SD_EVENT_OFF : SD_EVENT_ON);
    sd_event_source_set_enabled(client->turn, has_turn ? SD_EVENT_ONESHOT : SD_EVENT_OFF);
}

static void send_message(struct ds_client *client, json_t *message)
{
    if (client->gone)
        json_decref(message);
    else if (!ds_lines_queue(&client->lines, message) || !ds_lines_send(&client->lines))
        client->gone = true;
    watch(client);
}

static void destroy(struct ds_client *client)
{
    struct ds_client **link = &client->server->clients;

    while (*link != client)
        link = &(*link)->next;
    *link = client->next;
    client->server->client_count--;

    sd_event_source_disable_unref(client->io);
    sd_event_source_disable_unref(client->turn);
    ds_lines_close(&client->lines);
    free(client);
}

/* NULL for a sound request. */
static const char *fault_of(const json_t *request)
{
    const json_t *id = json_object_get(request, "id");
    const json_t *params = json_object_get(request, "params");
    const char *version = json_string_value(json_object_get(request, "jsonrpc"));

    if (json_is_array(request))
        return "batches are not taken; send one request a line";
    if (!version || !ds_text_equal(version, "2.0") ||
        !json_is_string(json_object_get(request, "method")))
        return "a request is an object like {\"jsonrpc\": \"2.0\", \"id\": 1, \"method\": "
               "\"status\"}";
    if (id && !json_is_string(id) && !json_is_number(id) && !json_is_null(id))
        return "an id is a number or a string";
    if (params && !json_is_object(params) && !json_is_null(params) &&
        !(json_is_array(params) && json_array_size(params) == 0))
        return "parameters go by name, in an object";
    return NULL;
}

static void begin_call(struct ds_client *client, json_t *request)
{
    struct ds_call *call = calloc(1, sizeof *call);

    if (!json_is_object(json_object_get(request, "params")))
        json_object_set_new(request, "params", json_object());
    if (!call) {
        send_message(client, ds_rpc_error(json_object_get(request, "id"), DS_RPC_REFUSED,
                                          "out of memory", NULL));
        return;
    }

    *call = (struct ds_call){.client = client,
                             .method = json_string_value(json_object_get(request, "method")),
                             .params = json_object_get(request, "params"),
                             .id = json_object_get(request, "id"),
                             .request = json_incref(request),
                             .by = client->name,
                             .peer = &client->peer};
    client->open_calls++;
    client->server->dispatch(client->server->context, call);
}

static void handle_line(struct ds_client *client, const char *line)
{
    json_error_t error;
    json_t *request = json_loads(line, JSON_DECODE_ANY | JSON_REJECT_DUPLICATES, &error);
    const char *fault = request ? fault_of(request) : NULL;
    json_t *id = json_object_get(request, "id");

    if (!request)
        send_message(client, ds_rpc_error(NULL, DS_RPC_PARSE_ERROR, error.text, NULL));
    else if (fault)
        send_message(client, ds_rpc_error(json_is_string(id) || json_is_number(id) ? id : NULL,
                                          DS_RPC_INVALID_REQUEST, fault, NULL));
    else
        begin_call(client, request);
    json_decref(request);
}

static int take_turn(sd_event_source *source, void *context)
{
    struct ds_client *client = context;

    (void)source;
    if (is_done(client)) {
        destroy(client);
        return 0;
    }
    if (can_take_call(client)) {
        const char *line = ds_lines_take(&client->lines);

        client->drained = !line;
        if (line && line[strspn(line, " \t\r")])
            handle_line(client, line);
    }
    watch(client);
    return 0;
}

static void receive(struct ds_client *client)
{
    ssize_t count = ds_lines_receive(&client->lines);

    if (count == -EMSGSIZE)
        send_message(client, ds_rpc_error(NULL, DS_RPC_INVALID_REQUEST,
                                          "a line may have at most 2 MiB", NULL));
    client->finished = count <= 0 && count != -EAGAIN && count != -EINTR;
    client->drained = false;
}

/* What a client sent before it hung up still counts: it may be an estop. */
static int on_io(sd_event_source *source, int fd, uint32_t events, void *context)
{
    struct ds_client *client = context;

    (void)source;
    (void)fd;
    if ((events & (EPOLLHUP | EPOLLERR)) || ((events & EPOLLOUT) && !ds_lines_send(&client->lines)))
        client->gone = true;
    if (client->drained && !client->finished && (events & ~(uint32_t)EPOLLOUT))
        receive(client);
    watch(client);
    return 0;
}

static void identify(struct ds_client *client)
{
    struct ucred peer = {.uid = (uid_t)-1};
    socklen_t size = sizeof peer;

    getsockopt(client->lines.fd, SOL_SOCKET, SO_PEERCRED, &peer, &size);
    client->peer = (struct ds_peer){++client->server->connections, .uid = peer.uid};
    ds_text_copy(client->peer.user, sizeof client->peer.user,
                 ds_users_name(&client->server->users, peer.uid));
    ds_text_format(client->name, sizeof client->name, "%s (pid %d)", client->peer.user, peer.pid);
}

static void turn_away(struct ds_lines *lines)
{
    if (ds_lines_queue(lines, ds_rpc_error(NULL, DS_RPC_REFUSED, "too many clients", NULL)))
        ds_lines_send(lines);
    ds_lines_close(lines);
}

static bool is_idle(const struct ds_client *client)
{
    char byte = 0;

    return client->open_calls == 0 && !client->kept && client->drained &&
           ds_lines_unsent(&client->lines) == 0 && recv(client->lines.fd, &byte, 1, MSG_PEEK) <= 0;
}

/*
 * Leaked connections must not lock out an estop, so an idle one gives way. It is the newest, since
 * an old one may be kept for just that.
 */
static bool make_room(struct ds_server *server)
{
    struct ds_client *client = server->clients;

    if (server->client_count < MAX_CLIENTS)
        return true;

    while (client && !is_idle(client))
        client = client->next;
    if (!client)
        return false;

    client->io = sd_event_source_disable_unref(client->io);
    turn_away(&client->lines);
    destroy(client);
    return true;
}

static int on_connection(sd_event_source *source, int listening, uint32_t events, void *context)
{
    struct ds_server *server = context;
    sd_event *event = sd_event_source_get_event(source);
    int fd = accept4(listening, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);

    (void)events;
    if (fd < 0)
        return 0;

    struct ds_client *client = make_room(server) ? calloc(1, sizeof *client) : NULL;

    if (!client) {
        turn_away(&(struct ds_lines){.fd = fd});
        return 0;
    }

    *client = (struct ds_client){server, server->clients, {.fd = fd}, .drained = true};
    server->clients = client;
    server->client_count++;
    identify(client);
    if (sd_event_add_io(event, &client->io, fd, EPOLLIN, on_io, client) < 0 ||
        sd_event_add_defer(event, &client->turn, take_turn, client) < 0)
        destroy(client);
    else
        watch(client);
    return 0;
}

bool ds_server_start(struct ds_server *server, sd_event *event, int fd)
{
    return sd_event_add_io(event, &server->source, fd, EPOLLIN, on_connection, server) >= 0;
}

void ds_server_stop(struct ds_server *server)
{
    for (struct ds_client *client = server->clients, *next = NULL; client; client = next) {
        next = client->next;
        destroy(client);
    }
    server->source = sd_event_source_disable_unref(server->source);
}

void ds_server_broadcast(struct ds_server *server, const char *method, json_t *params)
{
    for (struct ds_client *client = server->clients; client; client = client->next) {
        if (client->peer.listens && ds_lines_unsent(&client->lines) < MAX_UNSENT)
            send_message(client, ds_rpc_request(NULL, method, json_incref(params)));
    }
    json_decref(params);
}

void ds_call_reply(struct ds_call *call, json_t *result)
{
    if (call->id)
        send_message(call->client, ds_rpc_result(call->id, result));
    else
        json_decref(result);
    call->id = NULL;
}

void ds_call_notify(struct ds_call *call, const char *method, json_t *params)
{
    send_message(call->client, ds_rpc_request(NULL, method, params));
}

void ds_call_release(struct ds_call *call)
{
    call->client->open_calls--;
    watch(call->client);
    json_decref(call->request);
    free(call);
}

void ds_call_answer(struct ds_call *call, json_t *result)
{
    ds_call_reply(call, result);
    ds_call_release(call);
}

void ds_call_fail(struct ds_call *call, enum ds_rpc_code code, json_t *data, const char *format,
                  ...)
{
    char message[4 * DS_TEXT_SIZE];
    va_list arguments;

    va_start(arguments, format);
    ds_text_vformat(message, sizeof message, format, arguments);
    va_end(arguments);

    if (call->id)
        send_message(call->client, ds_rpc_error(call->id, code, message, data));
    else
        json_decref(data);
    ds_call_release(call);
}

bool ds_call_is_abandoned(const struct ds_call *call)
{
    return call->client->gone;
}

bool ds_call_is_congested(const struct ds_call *call)
{
    return ds_lines_unsent(&call->client->lines) >= MAX_UNSENT / 2;
}

size_t ds_client_open_calls(const struct ds_client *client)
{
    return client->open_calls;
}

bool ds_client_has_ended(const struct ds_client *client)
{
    return client->finished && client->drained;
}

void ds_client_keep(struct ds_client *client, bool kept)
{
    client->kept = kept;
    watch(client);
}
