#include "rpc/lines.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "rpc/json.h"

#define CHUNK 16384
#define ASCII_SUBSTITUTE '\x1a'

static bool reserve(struct ds_line_buffer *buffer, size_t room)
{
    if (buffer->start > 0) {
        memmove(buffer->bytes, buffer->bytes + buffer->start, buffer->end - buffer->start);
        buffer->end -= buffer->start;
        buffer->start = 0;
    }
    if (buffer->end + room <= buffer->capacity)
        return true;

    size_t capacity = buffer->end + buffer->end / 2 + room;
    char *bytes = realloc(buffer->bytes, capacity);

    if (!bytes)
        return false;
    buffer->bytes = bytes;
    buffer->capacity = capacity;
    return true;
}

ssize_t ds_lines_receive(struct ds_lines *lines)
{
    struct ds_line_buffer *in = &lines->in;

    if (in->end - in->start > DS_LINE_LIMIT)
        return -EMSGSIZE;
    if (!reserve(in, CHUNK))
        return -ENOMEM;

    ssize_t count = recv(lines->fd, in->bytes + in->end, CHUNK, 0);

    if (count < 0)
        return -errno;
    in->end += (size_t)count;

    /* A last line without its newline still counts. */
    if (count == 0 && in->end > 0 && in->bytes[in->end - 1] != '\n')
        in->bytes[in->end++] = '\n';
    return count;
}

char *ds_lines_take(struct ds_lines *lines)
{
    struct ds_line_buffer *in = &lines->in;

    if (in->start == in->end)
        return NULL;

    char *line = in->bytes + in->start;
    char *newline = memchr(line, '\n', in->end - in->start);

    if (!newline)
        return NULL;

    /* JSON allows neither byte anywhere, but a NUL would hide the rest of the line. */
    for (char *at = line; (at = memchr(at, '\0', (size_t)(newline - at)));)
        *at = ASCII_SUBSTITUTE;
    *newline = '\0';
    in->start += (size_t)(newline - line) + 1;
    return line;
}

bool ds_lines_has_line(const struct ds_lines *lines)
{
    const struct ds_line_buffer *in = &lines->in;

    return in->start < in->end && memchr(in->bytes + in->start, '\n', in->end - in->start);
}

bool ds_lines_queue(struct ds_lines *lines, json_t *message)
{
    struct ds_line_buffer *out = &lines->out;
    char *text = ds_json_dump(message, JSON_COMPACT);
    size_t length = text ? strlen(text) : 0;
    bool queued = text && reserve(out, length + 1);

    if (queued) {
        text[length] = '\n';
        memcpy(out->bytes + out->end, text, length + 1);
        out->end += length + 1;
    }
    free(text);
    json_decref(message);
    return queued;
}

bool ds_lines_send(struct ds_lines *lines)
{
    struct ds_line_buffer *out = &lines->out;

    while (out->start < out->end) {
        ssize_t count =
            send(lines->fd, out->bytes + out->start, out->end - out->start, MSG_NOSIGNAL);

        if (count >= 0)
            out->start += (size_t)count;
        else if (errno != EINTR)
            return errno == EAGAIN;
    }
    return true;
}

size_t ds_lines_unsent(const struct ds_lines *lines)
{
    return lines->out.end - lines->out.start;
}

static void trim(struct ds_line_buffer *buffer)
{
    size_t used = buffer->end - buffer->start;

    if (buffer->capacity <= DS_LINE_SMALL || used > CHUNK)
        return;

    char *bytes = malloc(used + CHUNK);

    if (!bytes)
        return;
    memcpy(bytes, buffer->bytes + buffer->start, used);
    free(buffer->bytes);
    *buffer = (struct ds_line_buffer){bytes, 0, used, used + CHUNK};
}

void ds_lines_trim(struct ds_lines *lines)
{
    trim(&lines->in);
    trim(&lines->out);
}

void ds_lines_close(struct ds_lines *lines)
{
    free(lines->in.bytes);
    free(lines->out.bytes);
    if (lines->fd >= 0)
        close(lines->fd);
    *lines = (struct ds_lines){.fd = -1};
}
