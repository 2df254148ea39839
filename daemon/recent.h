/* The last events, for clients that show them live. It lives on the server thread. */
#ifndef DS_DAEMON_RECENT_H
#define DS_DAEMON_RECENT_H

#include <jansson.h>
#include <stdint.h>

#define DS_RECENT_EVENTS 100

/* All zeros is an empty one. Events are numbered from 0. */
struct ds_recent {
    uint64_t first, next;
    size_t bytes;
    struct {
        json_t *event;
        size_t bytes;
    } ring[DS_RECENT_EVENTS];
};

/* Keeps a copy. Large events, of so many bytes as text, push more of the old ones out. */
void ds_recent_note(struct ds_recent *recent, const json_t *event, size_t bytes);
void ds_recent_clear(struct ds_recent *recent);

#endif
