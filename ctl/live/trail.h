/*
 * The newest rows of a stream at the full rate, by tick, and their min-max decimation, which keeps
 * every peak. Values are SI.
 */
#ifndef DS_CTL_LIVE_TRAIL_H
#define DS_CTL_LIVE_TRAIL_H

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

struct ds_trail {
    json_t *signals; /* each with name and unit */
    size_t width;    /* their number */
    double rate;     /* Hz */

    int64_t capacity;   /* in ticks */
    int64_t begin, end; /* the oldest tick that is kept, and the one after the newest */
    int64_t dropped;    /* ticks that the stream has lost */

    double *values; /* a ring for each signal */
    bool *lost;     /* a ring */
};

/* Takes the answer to `stream`. Keeps that many seconds, as far as 128 MB hold them. */
struct ds_trail *ds_trail_create(const json_t *answer, double seconds);
void ds_trail_destroy(struct ds_trail *trail);

/* Takes the parameters of the notification `rows`. */
void ds_trail_add(struct ds_trail *trail, const json_t *params);

/* NaN if that tick is not kept, or was lost. */
double ds_trail_value(const struct ds_trail *trail, size_t signal, int64_t tick);

struct ds_trail_column {
    double min, max; /* of the finite values; NaN if there is none */
    bool not_finite; /* the signal was NaN or infinite on some tick */
    bool gap;        /* some tick was lost */
};

/*
 * Of the ticks from `from` to before `to`, as far as they are kept. Columns whose edges are
 * multiples of their width do not shimmer as a trace moves.
 */
struct ds_trail_column ds_trail_column(const struct ds_trail *trail, size_t signal, int64_t from,
                                       int64_t to);

#endif
