/* One connection, and its calls. */
#include "daemon/client_private.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

#include "rpc/request.h"

#define MAX_OPEN_CALLS 16
#define MAX_URGENT_BYTES 512

static bool holds_word(const struct ds_client *client, const char *word)
{
    const struct ds_line_buffer *in = &client->lines.in;
    size_t length = in->end - in->start;

    return length > 0 && length <= MAX_URGENT_BYTES &&
           memmem(in->bytes + in->start, length, word, strlen(word));
}

static bool holds_estop(const struct ds_client *client)
{
    return holds_word(client, "\"estop\"");
}

static bool can_take_call(const struct ds_client *client)
{
    return (client->named || holds_estop(client) || holds_word(client, "\"stop\"")) &&
           (client->open_calls < MAX_OPEN_CALLS || client->peer.eager) &&
           (client->gone || ds_lines_unsent(&client->lines) < DS_MAX_UNSENT);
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

    sd_event_source_set_io_events(client->io, (reads ? EPOLLIN : 0U) | (writes ? EPOLLOUT : 0U));
    sd_event_source_set_enabled(client->io, client->gone && !reads ? SD_EVENT_OFF : SD_EVENT_ON);

    client->wants_turn = is_done(client) || (!client->drained && can_take_call(client));
    if (client->wants_turn)
        sd_event_source_set_enabled(client->server->turn, SD_EVENT_ON);
}

void ds_client_send(struct ds_client *client, json_t *message)
{
    if (client->gone)
        json_decref(message);
    else if (!ds_lines_queue(&client->lines, message) || !ds_lines_send(&client->lines))
        client->gone = true;
    watch(client);
}

void ds_client_destroy(struct ds_client *client)
{
    struct ds_client **link = &client->server->clients;

    while (*link != client)
        link = &(*link)->next;
    *link = client->next;

    sd_event_source_disable_unref(client->io);
    ds_lines_close(&client->lines);
    free(client);
}

static void begin_call(struct ds_client *client, json_t *request, size_t bytes)
{
    const char *method = json_string_value(json_object_get(request, "method"));
    json_t *id = json_object_get(request, "id");
    struct ds_error error = {"out of memory"};
    struct ds_call *call =
        ds_server_admit(client, method, bytes, &error) ? malloc(sizeof *call) : NULL;

    if (!call) {
        if (id)
            ds_client_send(client, ds_rpc_error(id, DS_RPC_REFUSED, error.message, NULL));
        return;
    }

    *call = (struct ds_call){.client = client,
                             .method = method,
                             .params = json_object_get(request, "params"),
                             .id = id,
                             .request = json_incref(request),
                             .by = client->name,
                             .peer = &client->peer,
                             .bytes = bytes};
    client->open_calls++;
    client->server->call_bytes += bytes;
    client->server->dispatch(client->server->context, call);
}

static void serve_line(struct ds_client *client)
{
    const char *line = ds_lines_take(&client->lines);

    client->drained = !line || !ds_lines_has_line(&client->lines);
    if (line && line[strspn(line, " \t\r")]) {
        struct ds_request request = ds_rpc_parse(line);

        if (!request.json)
            ds_client_send(client, request.refusal);
        else
            begin_call(client, request.json, request.bytes);
        json_decref(request.json);
    }
    ds_lines_trim(&client->lines);
}

void ds_client_take_turn(struct ds_client *client)
{
    if (is_done(client)) {
        ds_client_destroy(client);
        return;
    }
    if (can_take_call(client))
        serve_line(client);
    watch(client);
}

void ds_client_cut_off(struct ds_client *client, const char *reason)
{
    client->finished = true;
    client->drained = true;
    client->lines.in.start = client->lines.in.end;
    ds_lines_trim(&client->lines);
    ds_client_send(client, ds_rpc_error(NULL, DS_RPC_INVALID_REQUEST, reason, NULL));
}

/* An estop does not wait for its turn. */
static void receive(struct ds_client *client)
{
    ssize_t count = ds_lines_receive(&client->lines);

    client->finished = count <= 0 && count != -EAGAIN && count != -EINTR;
    client->drained = false;
    if (count == -EMSGSIZE)
        ds_client_cut_off(client, "a line may have at most 2 MiB");
    if (client->lines.in.capacity > DS_LINE_SMALL)
        ds_server_ration(client->server);
    while (!client->drained && can_take_call(client) && holds_estop(client))
        serve_line(client);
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

void ds_client_name(struct ds_client *client, const struct ds_user *user)
{
    ds_text_copy(client->peer.user, sizeof client->peer.user, user->name);
    ds_text_format(client->name, sizeof client->name, "%s (pid %d)", user->name, client->pid);
    client->named = user->known;
    watch(client);
}

static void identify(struct ds_client *client)
{
    struct ucred peer = {.uid = (uid_t)-1};
    socklen_t size = sizeof peer;

    getsockopt(client->lines.fd, SOL_SOCKET, SO_PEERCRED, &peer, &size);
    client->peer = (struct ds_peer){++client->server->connections, .uid = peer.uid};
    client->pid = peer.pid;

    struct ds_user user = ds_users_recall(&client->server->users, peer.uid);

    ds_client_name(client, &user);
    if (!user.known)
        ds_users_ask(&client->server->users, peer.uid);
}

/* Reading comes before every turn. It cannot starve them, since each read then needs a turn. */
void ds_client_create(struct ds_server *server, int fd, bool seated)
{
    sd_event *event = sd_event_source_get_event(server->source);
    struct ds_client *client = malloc(sizeof *client);

    if (!client) {
        ds_lines_close(&(struct ds_lines){.fd = fd});
        return;
    }

    *client =
        (struct ds_client){server, server->clients, {.fd = fd}, .seated = seated, .drained = true};
    server->clients = client;
    if (sd_event_add_io(event, &client->io, fd, EPOLLIN, on_io, client) < 0 ||
        sd_event_source_set_priority(client->io, SD_EVENT_PRIORITY_IMPORTANT) < 0)
        ds_client_destroy(client);
    else
        identify(client);
}

bool ds_client_is_idle(const struct ds_client *client)
{
    char byte = 0;

    return client->open_calls == 0 && !client->kept && client->drained &&
           ds_lines_unsent(&client->lines) == 0 && recv(client->lines.fd, &byte, 1, MSG_PEEK) <= 0;
}

void ds_call_reply(struct ds_call *call, json_t *result)
{
    if (call->id)
        ds_client_send(call->client, ds_rpc_result(call->id, result));
    else
        json_decref(result);
    call->id = NULL;
}

void ds_call_notify(struct ds_call *call, const char *method, json_t *params)
{
    ds_client_send(call->client, ds_rpc_request(NULL, method, params));
}

void ds_call_release(struct ds_call *call)
{
    call->client->open_calls--;
    call->client->server->call_bytes -= call->bytes;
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
        ds_client_send(call->client, ds_rpc_error(call->id, code, message, data));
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
    return ds_lines_unsent(&call->client->lines) >= DS_MAX_UNSENT / 2;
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
