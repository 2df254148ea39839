/*
 * A delay line: a ring that stores one sample a tick and is read at any whole or fractional
 * distance. All but create and destroy is real-time safe.
 *
 * It reads with the centred cubic, whose gain never passes 1, so it cannot invent an instability.
 * Less than one tick back, where that would need the future, it takes the parabola through the
 * newest three samples, of which the same holds.
 */
#ifndef DS_SIGNAL_DELAY_H
#define DS_SIGNAL_DELAY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define DS_DELAY_MAX_TICKS 4000000

struct ds_delay {
    double *samples;
    size_t mask;
    uint64_t pushed; /* since it was filled */
    double before;   /* what it was filled with */
};

/* The samples that a line holds, to be read that far back. */
size_t ds_delay_room(double max_ticks);

/* Room to read up to `max_ticks` back; filled with zeros. False when out of memory. */
bool ds_delay_create(struct ds_delay *line, double max_ticks);
void ds_delay_destroy(struct ds_delay *line);

/* Makes the whole past this value, in constant time. */
void ds_delay_fill(struct ds_delay *line, double value);

static inline void ds_delay_push(struct ds_delay *line, double sample)
{
    line->samples[line->pushed++ & line->mask] = sample;
}

/* `back` counts from the newest sample, which is 0. */
static inline double ds_delay_sample(const struct ds_delay *line, size_t back)
{
    return back < line->pushed ? line->samples[(line->pushed - 1 - back) & line->mask]
                               : line->before;
}

/* A distance, worked out once for many reads: `s` of the way from sample `near` to the next. */
struct ds_tap {
    size_t near;
    double s;
    double bends[2]; /* the weights of the second differences at those two */
};

static inline struct ds_tap ds_tap_at(double back)
{
    long whole = (long)back;
    double s = back - (double)whole;
    double bow = s * (s - 1) * (1.0 / 6);

    return (struct ds_tap){(size_t)whole, s, {bow * (2 - s), bow * (1 + s)}};
}

static inline double ds_delay_tap(const struct ds_delay *line, const struct ds_tap *tap)
{
    size_t near = tap->near;
    double y0 = ds_delay_sample(line, near);

    if (tap->s <= 0)
        return y0;

    /* Everett's form: a straight line, bent by the second differences at its two ends. */
    double y1 = ds_delay_sample(line, near + 1);
    double bend1 = y0 - 2 * y1 + ds_delay_sample(line, near + 2);
    double bend0 = near > 0 ? ds_delay_sample(line, near - 1) - 2 * y0 + y1 : bend1;

    return y0 + tap->s * (y1 - y0) + (tap->bends[0] * bend0 + tap->bends[1] * bend1);
}

double ds_delay_read(const struct ds_delay *line, double back);

/* A delay in ticks. One that misses a whole number by rounding alone becomes that number. */
double ds_delay_ticks(double seconds, double period);

#endif
