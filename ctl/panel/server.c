#include "ctl/panel/server.h"

#include <errno.h>
#include <microhttpd.h>
#include <netinet/in.h>
#include <stdlib.h>
#include <unistd.h>

#include "ctl/call.h"
#include "ctl/panel/page.h"
#include "rpc/json.h"

#define MAX_BODY 16384
#define MAX_CONNECTIONS 256U
#define IDLE_SECONDS 600U /* longer than a browser keeps one, so none closes under an order */

struct upload {
    size_t size; /* may be more than was kept */
    char bytes[MAX_BODY];
};

static const struct route {
    const char *path;
    char *(*handle)(struct ds_panel_request *request);
} routes[] = {
    {"/api/frame", ds_panel_frame},
    {"/api/order", ds_panel_order},
    {"/api/estop", ds_panel_estop},
    {"/api/chart", ds_panel_chart},
};

static const char *const types[][2] = {
    {".html", "text/html; charset=utf-8"},
    {".css", "text/css; charset=utf-8"},
    {".js", "text/javascript; charset=utf-8"},
    {".svg", "image/svg+xml"},
};

/* What binds a page. The answers to its requests go without, to spare the tunnel. */
static const char *const page_headers[][2] = {
    {"Content-Security-Policy",
     "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
     "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
     "require-trusted-types-for 'script'"},
    {"Cross-Origin-Opener-Policy", "same-origin"},
    {"Cross-Origin-Resource-Policy", "same-origin"},
    {"Referrer-Policy", "same-origin"},
    {"Cache-Control", "no-store"},
};

static enum MHD_Result send_response(struct MHD_Connection *connection, unsigned status,
                                     const char *type, struct MHD_Response *response)
{
    MHD_add_response_header(response, "Content-Type", type);
    MHD_add_response_header(response, "X-Content-Type-Options", "nosniff");

    enum MHD_Result queued = MHD_queue_response(connection, status, response);

    MHD_destroy_response(response);
    return queued;
}

/* Takes the text over. */
static enum MHD_Result send_json(struct MHD_Connection *connection, unsigned status, char *text)
{
    return send_response(
        connection, status, "application/json",
        ds_allocated(MHD_create_response_from_buffer(strlen(text), text, MHD_RESPMEM_MUST_FREE)));
}

static enum MHD_Result send_error(struct MHD_Connection *connection, unsigned status,
                                  const char *message)
{
    json_t *body = json_pack("{s{so}}", "error", "message", ds_json_text(message));
    char *text = ds_allocated(json_dumps(body, JSON_COMPACT));

    json_decref(body);
    return send_json(connection, status, text);
}

static const char *find_file(const struct ds_panel_context *panel, const char *name)
{
    for (const struct ds_shipped_file *file = ds_panel_files; file->name; file++) {
        if (ds_text_equal(file->name, name))
            return file->bytes;
    }
    return ds_text_equal(name, "chart.min.js") ? panel->library : NULL;
}

/* The files are the same for everyone and tell nothing of the rig, so they need no token. */
static enum MHD_Result send_file(const struct ds_panel_context *panel,
                                 struct MHD_Connection *connection, const char *path)
{
    const char *name = ds_text_equal(path, "/") ? "index.html" : path + (*path == '/');
    const char *text = find_file(panel, name);
    const char *type = "text/plain";

    if (!text)
        return send_error(connection, MHD_HTTP_NOT_FOUND, "the panel has no such file");

    struct MHD_Response *response = ds_allocated(
        MHD_create_response_from_buffer(strlen(text), (void *)text, MHD_RESPMEM_PERSISTENT));

    for (size_t i = 0; i < DS_COUNT(types); i++) {
        if (ds_text_equal(strrchr(name, '.'), types[i][0]))
            type = types[i][1];
    }
    for (size_t i = 0; i < DS_COUNT(page_headers); i++)
        MHD_add_response_header(response, page_headers[i][0], page_headers[i][1]);
    return send_response(connection, MHD_HTTP_OK, type, response);
}

static enum MHD_Result send_answer(struct ds_panel_context *panel,
                                   struct MHD_Connection *connection, const char *path,
                                   const struct upload *upload)
{
    const struct route *route = NULL;

    for (size_t i = 0; i < DS_COUNT(routes); i++)
        route = ds_text_equal(path, routes[i].path) ? &routes[i] : route;
    if (!route)
        return send_error(connection, MHD_HTTP_NOT_FOUND, "the panel has no such request");
    if (upload->size > MAX_BODY)
        return send_error(connection, MHD_HTTP_CONTENT_TOO_LARGE, "the request is too long");

    json_t *body = json_loadb(upload->bytes, upload->size, JSON_REJECT_DUPLICATES, NULL);
    struct ds_panel_request request = {
        panel, body,
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd,
        json_is_object(body) ? MHD_HTTP_OK : MHD_HTTP_BAD_REQUEST,
        .error = {"the request is not a JSON object"}};
    char *text = json_is_object(body) ? route->handle(&request) : NULL;

    json_decref(body);
    return text ? send_json(connection, request.status, text)
                : send_error(connection, request.status, request.error.message);
}

static const char *header(struct MHD_Connection *connection, const char *name)
{
    return MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);
}

static enum MHD_Result respond(struct ds_panel_context *panel, struct MHD_Connection *connection,
                               const char *path, const char *method, const struct upload *upload)
{
    struct ds_error error;

    if (!ds_access_check_site(header(connection, "Host"), header(connection, "Origin"), &error))
        return send_error(connection, MHD_HTTP_FORBIDDEN, error.message);
    if (ds_text_equal(method, "GET") || ds_text_equal(method, "HEAD"))
        return send_file(panel, connection, path);
    if (!ds_text_equal(method, "POST"))
        return send_error(connection, MHD_HTTP_METHOD_NOT_ALLOWED, "the panel takes GET and POST");
    if (!ds_token_check(&panel->token, header(connection, "Authorization"), &error))
        return send_error(connection, MHD_HTTP_UNAUTHORIZED, error.message);
    return send_answer(panel, connection, path, upload);
}

/* It is called for the headers, for each piece of the body, and once more. */
static enum MHD_Result receive(void *panel, struct MHD_Connection *connection, const char *path,
                               const char *method, const char *version, const char *piece,
                               size_t *size, void **state)
{
    struct upload *upload = *state;

    (void)version;
    if (!upload) {
        *state = calloc(1, sizeof *upload);
        return *state ? MHD_YES : MHD_NO;
    }
    if (*size == 0)
        return respond(panel, connection, path, method, upload);

    if (upload->size + *size <= MAX_BODY)
        memcpy(upload->bytes + upload->size, piece, *size);
    upload->size += *size;
    *size = 0;
    return MHD_YES;
}

static void finish(void *context, struct MHD_Connection *connection, void **state,
                   enum MHD_RequestTerminationCode code)
{
    (void)context;
    (void)connection;
    (void)code;
    free(*state);
    *state = NULL;
}

int ds_panel_listen(uint16_t *port, struct ds_error *error)
{
    struct sockaddr_in address = {
        .sin_family = AF_INET, .sin_port = htons(*port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);

    if (fd >= 0 && setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
        bind(fd, (struct sockaddr *)&address, size) == 0 && listen(fd, SOMAXCONN) == 0 &&
        getsockname(fd, (struct sockaddr *)&address, &size) == 0) {
        *port = ntohs(address.sin_port);
        return fd;
    }

    ds_error_set(error, "cannot listen on port %u of 127.0.0.1: %s; choose another with --port",
                 *port, strerror(errno));
    if (fd >= 0)
        close(fd);
    return -1;
}

struct MHD_Daemon *ds_panel_serve(struct ds_panel_context *panel, int listener)
{
    return MHD_start_daemon(MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD |
                                MHD_USE_ITC | MHD_USE_SUPPRESS_DATE_NO_CLOCK,
                            0, NULL, NULL, receive, panel, MHD_OPTION_LISTEN_SOCKET, listener,
                            MHD_OPTION_NOTIFY_COMPLETED, finish, NULL, MHD_OPTION_CONNECTION_LIMIT,
                            MAX_CONNECTIONS, MHD_OPTION_CONNECTION_TIMEOUT, IDLE_SECONDS,
                            MHD_OPTION_END);
}

void ds_panel_stop_serving(struct MHD_Daemon *server)
{
    if (server)
        MHD_stop_daemon(server);
}
