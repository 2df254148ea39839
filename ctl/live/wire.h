/* A connection to the daemon on which no call ever blocks. Start with DS_WIRE_CLOSED. */
#ifndef DS_CTL_LIVE_WIRE_H
#define DS_CTL_LIVE_WIRE_H

#include <poll.h>
#include <sys/un.h>

#include "rpc/lines.h"

struct ds_wire {
    struct ds_lines lines;
    int open_requests;
};
#define DS_WIRE_CLOSED ((struct ds_wire){.lines.fd = -1})

/* False if no daemon takes the connection at once. */
bool ds_wire_open(struct ds_wire *wire, const struct sockaddr_un *address);
void ds_wire_close(struct ds_wire *wire);
bool ds_wire_is_open(const struct ds_wire *wire);

/* Takes `params` over, which may be NULL. The answer's id is the method's name. */
void ds_wire_ask(struct ds_wire *wire, const char *method, json_t *params);

/* The next message, or NULL if none has come. Closes the wire once the daemon has gone. */
json_t *ds_wire_receive(struct ds_wire *wire);

struct pollfd ds_wire_pollfd(const struct ds_wire *wire);

#endif
