/* One JSON message a line over a stream socket, buffered both ways. Start with {.fd = socket}. */
#ifndef DS_RPC_LINES_H
#define DS_RPC_LINES_H

#include <jansson.h>
#include <stdbool.h>
#include <sys/types.h>

#define DS_LINE_LIMIT ((size_t)2 * 1024 * 1024)
#define DS_LINE_SMALL ((size_t)64 * 1024) /* a buffer up to this size is kept */

struct ds_line_buffer {
    char *bytes;
    size_t start, end, capacity;
};

struct ds_lines {
    int fd;
    struct ds_line_buffer in, out;
};

/* Reads once. Gives the count, 0 at the end, or -errno: -EMSGSIZE for a line over the limit. */
ssize_t ds_lines_receive(struct ds_lines *lines);

/* The next whole line, without its newline, or NULL. Valid until the next receive. */
char *ds_lines_take(struct ds_lines *lines);

bool ds_lines_has_line(const struct ds_lines *lines);

/* Adds a message to what is waiting to be sent, and releases it. False when out of memory. */
bool ds_lines_queue(struct ds_lines *lines, json_t *message);

/* Sends what the socket takes. False if the peer has gone. */
bool ds_lines_send(struct ds_lines *lines);

size_t ds_lines_unsent(const struct ds_lines *lines);

/* Gives back the room that a long line has left. That ends the life of a line that was taken. */
void ds_lines_trim(struct ds_lines *lines);

/* Frees the buffers and closes the socket. */
void ds_lines_close(struct ds_lines *lines);

#endif
