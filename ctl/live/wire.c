#include "ctl/live/wire.h"

#include <errno.h>
#include <sys/socket.h>

#include "rpc/message.h"

bool ds_wire_open(struct ds_wire *wire, const struct sockaddr_un *address)
{
    ds_wire_close(wire);
    wire->lines.fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (wire->lines.fd >= 0 &&
        connect(wire->lines.fd, (const struct sockaddr *)address, sizeof *address) != 0)
        ds_wire_close(wire);
    return ds_wire_is_open(wire);
}

void ds_wire_close(struct ds_wire *wire)
{
    ds_lines_close(&wire->lines);
    wire->open_requests = 0;
}

bool ds_wire_is_open(const struct ds_wire *wire)
{
    return wire->lines.fd >= 0;
}

void ds_wire_ask(struct ds_wire *wire, const char *method, json_t *params)
{
    json_t *id = json_string(method);
    bool queued = ds_lines_queue(&wire->lines, ds_rpc_request(id, method, params));

    json_decref(id);
    wire->open_requests++;
    if (queued && ds_wire_is_open(wire))
        ds_lines_send(&wire->lines);
    else
        ds_wire_close(wire);
}

/* A daemon that refuses a client says why before it hangs up, so a failure to send ends nothing. */
static const char *next_line(struct ds_wire *wire, bool *gone)
{
    const char *line;

    ds_lines_send(&wire->lines);
    while (!(line = ds_lines_take(&wire->lines))) {
        ssize_t count = ds_lines_receive(&wire->lines);

        if (count <= 0) {
            *gone = count != -EAGAIN && count != -EINTR;
            break;
        }
    }
    return line;
}

json_t *ds_wire_receive(struct ds_wire *wire)
{
    bool gone = false;
    const char *line = ds_wire_is_open(wire) ? next_line(wire, &gone) : NULL;
    json_t *message = line ? json_loads(line, JSON_ALLOW_NUL, NULL) : NULL;

    if (gone || (line && !message))
        ds_wire_close(wire);
    else if (json_is_string(json_object_get(message, "id")))
        wire->open_requests--;
    return message;
}

struct pollfd ds_wire_pollfd(const struct ds_wire *wire)
{
    return (struct pollfd){.fd = wire->lines.fd,
                           .events = ds_lines_unsent(&wire->lines) ? POLLIN | POLLOUT : POLLIN};
}
